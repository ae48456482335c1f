// The commands that change a map: upload, amend and edit.
#include <future>

#include "core/formats/map_paths.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/text/text_file.h"
#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"

namespace signpost {
namespace {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

constexpr size_t kChunkBytes = size_t{1} << 20;

void ShowBake(const MapOptions& options, const ProgressBar& bar) {
  v1::ListMapsRequest request;
  request.set_page_size(1);
  const auto list =
      options.connection.Call(&MapStub::ListMaps, request).value_or(v1::ListMapsResponse());
  for (const v1::Bake& bake : list.bakes()) {
    if (bake.map() == options.map) bar.Show("baking", bake.fraction());
  }
}

absl::StatusOr<v1::UploadMapResponse> Send(const MapOptions& options,
                                           const std::vector<std::string>& paths,
                                           const ReadRules& rules) {
  std::vector<std::filesystem::path> taken_along;
  SP_ASSIGN_OR_RETURN(const std::vector<MapFile> files,
                      LoadWithNamedFiles({paths.begin(), paths.end()}, &taken_along));
  for (const std::filesystem::path& path : taken_along)
    fmt::print(stderr, "Sending {} too, since the map names it.\n", Printable(path.string()));
  size_t total = 0;
  for (const MapFile& file : files) {
    // Chunks that bear one name would be read as one file.
    if (std::ranges::count(files, file.name, &MapFile::name) > 1)
      return Invalid("two of the files are named {}", Quote(file.name));
    total += file.bytes.size();
  }

  MapStub stub(options.connection.channel());
  grpc::ClientContext context;
  v1::UploadMapResponse reply;
  const auto stream = stub.UploadMap(&context, &reply);
  v1::UploadMapRequest message;
  message.mutable_header()->set_map(Printable(options.map));
  ToMessage(rules, *message.mutable_header());
  bool open = stream->Write(message);
  const ProgressBar bar;
  size_t sent = 0;
  for (const MapFile& file : files) {
    message.mutable_file()->set_name(Printable(file.name));
    for (size_t start = 0; open && (start == 0 || start < file.bytes.size());
         start += kChunkBytes) {
      message.mutable_file()->set_data(file.bytes.substr(start, kChunkBytes));
      open = stream->Write(message);
      sent += message.file().data().size();
      bar.Show(sent < total ? "sending" : "reading",
               static_cast<double>(sent) / static_cast<double>(total + 1));
    }
  }
  stream->WritesDone();
  std::future<grpc::Status> finished =
      std::async(std::launch::async, [&] { return stream->Finish(); });
  while (finished.wait_for(std::chrono::milliseconds(300)) != std::future_status::ready) {
    if (bar.is_shown()) ShowBake(options, bar);
  }
  SP_RETURN_IF_ERROR(options.connection.Explain(finished.get()));
  return reply;
}

absl::Status Replaced() { return absl::AbortedError("a newer upload has replaced this one"); }

// Brings reply.map up to date.
template <class Reply>
absl::Status WaitUntilServing(const MapOptions& options, bool wait_for_table, Reply& reply) {
  const ProgressBar bar;
  const absl::Status status =
      WatchMap(options, reply.revision(), [&](const v1::WatchMapResponse& change) {
        *reply.mutable_map() = change.map();
        const v1::Map& map = reply.map();
        bar.Show(NameOf(map.progress().layer()), map.progress().fraction());
        return map.compiling() && (wait_for_table || !map.pending_hash().empty());
      });
  SP_RETURN_IF_ERROR(At("the upload was stored, but waiting for it failed", status));
  if (!reply.map().pending_hash().empty())
    return absl::InternalError("the compile failed: " + reply.map().error());
  if (reply.map().hash() != reply.hash()) return Replaced();
  return absl::OkStatus();
}

template <class Reply>
void PrintUpload(const Reply& reply) {
  const v1::Map& map = reply.map();
  if (!map.pending_hash().empty()) {
    fmt::print("{}: {} revision {}; it is compiling.\n", map.name(),
               reply.unchanged() ? "unchanged from" : "stored as", reply.revision());
  } else {
    fmt::print("{}: {}serving revision {} ({}){}.\n", map.name(),
               reply.unchanged() ? "unchanged; " : "", map.revision(), DescribeSize(map),
               std::ranges::count(map.layers(), v1::LAYER_STATE_PENDING, &v1::Layer::state) > 0
                   ? "; the table follows in the background"
                   : "");
    const auto lacking = std::ranges::find_if(
        map.layers(), [](const v1::Layer& layer) { return !layer.reason().empty(); });
    if (lacking != map.layers().end()) {
      fmt::print("{} the {}: {}. Answers are exact, but slower.\n",
                 lacking->state() == v1::LAYER_STATE_READY ? "Cut down" : "Skipped",
                 NameOf(lacking->kind()), Printable(lacking->reason()));
    }
  }
  if constexpr (requires { reply.account(); }) PrintAccount(reply.account());
  for (const v1::Edit& edit : reply.dropped_edits())
    fmt::print("Dropped an edit whose target is gone: {}\n", Describe(edit));
  PrintReport(map.report());
}

absl::StatusOr<Additions> ReadAdditions(const std::string& json_or_path) {
  MapFile file{"--add", json_or_path};
  if (!Trim(json_or_path).starts_with('{')) {
    SP_ASSIGN_OR_RETURN(file, LoadMapFile(json_or_path));
  }
  SP_ASSIGN_OR_RETURN(const TextFile text, TextFile::Decode(file.name, std::move(file.bytes)));
  return ReadJsonAdditions(text);
}

CLI::Option* AddNoWaitFlag(Flags& flags, bool& no_wait) {
  return flags.AddSwitch("--no-wait", no_wait, "Return once the map is stored");
}

void AddRevisionFlag(Flags& flags, std::optional<int64_t>& expected) {
  flags.AddChecked("--expect-revision", "N", "Fail unless the map is at this revision",
                   Into(expected, ParseInteger, "7"));
}

}  // namespace

absl::Status RunUpload(Flags& flags) {
  MapOptions options(flags);
  std::vector<std::string> files;
  ReadRules rules;
  bool no_wait = false, wait_for_table = false;
  AddFileFlags(flags, files, rules);
  CLI::Option* no_wait_flag = AddNoWaitFlag(flags, no_wait);
  flags.AddSwitch("--wait-compiled", wait_for_table, "Wait for every layer, the table too")
      ->excludes(no_wait_flag);
  flags.SetFooter("Example: signpost upload den den520d.map");
  flags.Parse();

  absl::StatusOr<v1::UploadMapResponse> reply = Send(options, files, rules);
  if (reply.ok() && reply->superseded()) return Replaced();
  if (reply.ok() && !no_wait) SP_RETURN_IF_ERROR(WaitUntilServing(options, wait_for_table, *reply));
  return options.Print(reply, PrintUpload<v1::UploadMapResponse>);
}

absl::Status RunAmend(Flags& flags) {
  MapOptions options(flags);
  std::vector<std::string> additions, removals;
  TextPairs moves;
  bool no_wait = false;
  std::optional<int64_t> expected_revision;
  flags.Add("--add", "JSON", additions, "Nodes and edges, as JSON or in a JSON file");
  flags.Add("--remove", "TARGET", removals, "Remove these first");
  AddNoWaitFlag(flags, no_wait);
  flags.Add("--move", "PLACE POSITION", moves, "Move a node, and link it again");
  AddRevisionFlag(flags, expected_revision);
  ExplainTargets(
      flags,
      R"(amend demo-level --add '{"edges": [{"source_name": "spawn", "target_name": "medkit"}]}')");
  flags.Parse();

  auto request = options.NewRequest<v1::AmendMapRequest>();
  if (expected_revision) request.set_expected_revision(*expected_revision);
  for (const std::string& target : removals) SetTarget(target, *request.add_remove());
  for (const auto& [place, text] : moves) {
    const std::optional<Position> position = ParsePosition(text);
    if (!position) return Invalid("--move: {} is not a position such as 3,4,0", Quote(text));
    v1::AmendMapRequest::Move& move = *request.add_move_nodes();
    *move.mutable_node() = ParsePlace(place);
    ToMessage(*position, *move.mutable_position());
  }
  for (const std::string& json_or_path : additions) {
    SP_ASSIGN_OR_RETURN(const Additions read, ReadAdditions(json_or_path));
    for (const NodeSpec& node : read.nodes) ToMessage(node, *request.add_add_nodes());
    for (const EdgeSpec& edge : read.edges) ToMessage(edge, *request.add_add_edges());
  }
  absl::StatusOr<v1::AmendMapResponse> reply = options.connection.Call(&MapStub::AmendMap, request);
  if (reply.ok() && !no_wait)
    SP_RETURN_IF_ERROR(WaitUntilServing(options, /*wait_for_table=*/false, *reply));
  return options.Print(reply, PrintUpload<v1::AmendMapResponse>);
}

absl::Status RunEdit(Flags& flags) {
  MapOptions options(flags);
  bool clear = false;
  std::vector<std::string> close, open;
  TextPairs scale;
  std::optional<int64_t> expected_revision;
  flags.AddSwitch("--clear", clear, "First end all edits in force");
  flags.Add("--close", "TARGET", close, "Close these");
  flags.Add("--open", "TARGET", open, "Then reopen these");
  flags.Add("--scale", "TARGET FACTOR", scale, "Multiply its uploaded cost; 1 restores it");
  std::optional<double> ttl_seconds, max_vertical;
  flags.AddChecked("--ttl", "TIME", "End these edits after this long, such as 5s or 2h",
                   Into(ttl_seconds, ParseSeconds, "5s or 2h"));
  flags.AddChecked("--max-vertical", "D", "How far an area reaches up and down on a graph",
                   Into(max_vertical, ParseNumber, "2.5"));
  AddRevisionFlag(flags, expected_revision);
  ExplainTargets(flags,
                 "edit demo-level --close tag:lift --scale edge:teleporter 2\n\n"
                 "It may also be an area: area:NAME=box:X,Y:X,Y, area:NAME=circle:X,Y:RADIUS or\n"
                 "area:NAME=polygon:X,Y:X,Y:X,Y. After that, area:NAME is enough.\n\n"
                 "Example: signpost edit demo-dungeon --close area:fire=circle:5,5:2 --ttl 30s");
  flags.Parse();

  auto request = options.NewRequest<v1::EditMapRequest>();
  if (expected_revision) request.set_expected_revision(*expected_revision);
  request.set_clear_edits(clear);
  const auto add = [&](const std::string& target) -> absl::StatusOr<v1::Edit*> {
    v1::Edit& edit = *request.add_edits();
    if (ttl_seconds) SetSeconds(*ttl_seconds, *edit.mutable_ttl());
    if (!target.starts_with(kAreaPrefix)) return &SetTarget(target, edit);
    SP_ASSIGN_OR_RETURN(*edit.mutable_area(), ParseArea(target));
    if (max_vertical) edit.mutable_area()->set_max_vertical_distance(*max_vertical);
    return &edit;
  };
  for (const bool closed : {true, false}) {
    for (const std::string& target : closed ? close : open) {
      SP_ASSIGN_OR_RETURN(v1::Edit * edit, add(target));
      edit->set_closed(closed);
    }
  }
  for (const auto& [target, text] : scale) {
    const std::optional<double> factor = ParseNumber(text);
    if (!factor) return Invalid("--scale: the factor {} is not a number", Quote(text));
    SP_ASSIGN_OR_RETURN(v1::Edit * edit, add(target));
    edit->set_cost_factor(*factor);
  }
  return options.Print(options.connection.Call(&MapStub::EditMap, request), [&](const auto& reply) {
    fmt::print("{}: serving revision {}.\n", options.map, reply.revision());
    for (const v1::Edit& edit : reply.dropped_edits())
      fmt::print("This ends when the newest upload serves, which lacks its target: {}\n",
                 Describe(edit));
  });
}

}  // namespace signpost
