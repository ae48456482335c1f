// The commands that call MapService, and check.
#include "core/base/text.h"
#include "core/build/encoding.h"
#include "core/formats/map_files.h"
#include "core/map/hash.h"
#include "server/cli/changes.h"
#include "server/cli/connection.h"
#include "server/cli/output.h"
#include "server/cli/requests.h"
#include "signpost/v1/map_service.grpc.pb.h"

namespace signpost {
namespace {

using MapStub = v1::MapService::Stub;

constexpr size_t kChunkBytes = size_t{1} << 20;

absl::StatusOr<v1::UploadMapResponse> Send(const Connection& connection,
                                           const ClientOptions& options) {
  std::vector<MapFile> files;
  size_t total = 0;
  for (const std::string& path : options.files) {
    SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path));
    // Chunks that bear one name would be read as one file.
    if (std::ranges::count(files, file.name, &MapFile::name) > 0)
      return Invalid("two of the files are named {}", Quote(file.name));
    total += file.bytes.size();
    files.push_back(std::move(file));
  }

  MapStub stub(connection.channel());
  grpc::ClientContext context;
  v1::UploadMapResponse reply;
  const auto stream = stub.UploadMap(&context, &reply);
  v1::UploadMapRequest message;
  message.mutable_header()->set_map(Printable(options.map));
  ToMessage(options.rules, *message.mutable_header());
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
  SP_RETURN_IF_ERROR(connection.Explain(stream->Finish()));
  return reply;
}

// Calls on_change with each state of the map, until it returns false.
absl::Status Watch(const Connection& connection, const std::string& map, int64_t min_revision,
                   const std::function<bool(const v1::WatchMapResponse&)>& on_change) {
  MapStub stub(connection.channel());
  grpc::ClientContext context;
  v1::WatchMapRequest request;
  request.set_map(Printable(map));
  request.set_min_revision(min_revision);
  const auto stream = stub.WatchMap(&context, request);
  bool wanted = true;
  for (v1::WatchMapResponse reply; wanted && stream->Read(&reply);) wanted = on_change(reply);
  if (!wanted) context.TryCancel();
  const grpc::Status status = stream->Finish();
  return wanted ? connection.Explain(status) : absl::OkStatus();
}

absl::Status Replaced() { return absl::AbortedError("a newer upload has replaced this one"); }

// Brings reply.map up to date.
template <class Reply>
absl::Status WaitUntilServing(const Connection& connection, const ClientOptions& options,
                              Reply& reply) {
  const ProgressBar bar;
  const absl::Status status =
      Watch(connection, options.map, reply.revision(), [&](const v1::WatchMapResponse& change) {
        const v1::Map& map = *reply.mutable_map() = change.map();
        bar.Show(NameOf(map.progress().layer()), map.progress().fraction());
        return map.compiling() && (options.wait_for_table || !map.pending_hash().empty());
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

absl::Status PrintChanges(const Connection& connection, const ClientOptions& options) {
  std::string last_line;
  const absl::Status status =
      Watch(connection, options.map, 0, [&](const v1::WatchMapResponse& change) {
        const std::string line = fmt::format("serving revision {}; {}\n", change.revision(),
                                             DescribeState(change.map()));
        if (options.json) PrintJson(change);
        if (std::exchange(last_line, line) != line && !options.json) fmt::print("{}", line);
        return std::fflush(stdout) == 0;
      });
  return absl::IsNotFound(status) && !last_line.empty() ? absl::NotFoundError("the map was deleted")
                                                        : status;
}

absl::Status ListAll(const Connection& connection, const ClientOptions& options) {
  v1::ListMapsRequest request;
  v1::ListMapsResponse all;
  do {
    SP_ASSIGN_OR_RETURN(const v1::ListMapsResponse page,
                        connection.Call(&MapStub::ListMaps, request));
    all.mutable_maps()->MergeFrom(page.maps());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());

  if (options.json) {
    PrintJson(all);
  } else if (all.maps().empty()) {
    fmt::print(stderr, "There are no maps. Add one with \"signpost upload MAP FILE\".\n");
  } else {
    std::vector<std::vector<std::string>> rows = {
        {"NAME", "REVISION", "NODES", "EDGES", "MEMORY", "ANSWERS FROM", "STATE"}};
    for (const v1::Map& map : all.maps()) {
      rows.push_back({map.name(), std::to_string(map.revision()), std::to_string(map.node_count()),
                      std::to_string(map.edge_count()), FormatBytes(map.memory_bytes()),
                      std::string(FastestLayer(map.layers())), DescribeState(map)});
    }
    PrintTable(rows);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RunUpload(const ClientOptions& options) {
  const Connection connection(options);
  SP_ASSIGN_OR_RETURN(v1::UploadMapResponse reply, Send(connection, options));
  if (reply.superseded()) return Replaced();
  if (!options.no_wait) SP_RETURN_IF_ERROR(WaitUntilServing(connection, options, reply));
  options.json ? PrintJson(reply) : PrintUpload(reply);
  return absl::OkStatus();
}

absl::Status RunMaps(const ClientOptions& options) {
  const Connection connection(options);
  if (options.map.empty()) return ListAll(connection, options);
  if (options.watch) return PrintChanges(connection, options);
  return AskAndPrint(options, &MapStub::GetMap, RequestFor<v1::GetMapRequest>(options),
                     [](const auto& reply) { PrintMap(reply.map()); });
}

absl::Status RunDelete(const ClientOptions& options) {
  return AskAndPrint(options, &MapStub::DeleteMap, RequestFor<v1::DeleteMapRequest>(options),
                     [&](const auto&) { fmt::print("Deleted {}.\n", options.map); });
}

absl::Status RunEdit(const ClientOptions& options) {
  SP_ASSIGN_OR_RETURN(const v1::EditMapRequest request, EditRequestFor(options));
  return AskAndPrint(options, &MapStub::EditMap, request, [&](const auto& reply) {
    fmt::print("{}: serving revision {}.\n", options.map, reply.revision());
    for (const v1::Edit& edit : reply.dropped_edits())
      fmt::print("This ends when the newest upload serves, which lacks its target: {}\n",
                 Describe(edit));
  });
}

absl::Status RunEdits(const ClientOptions& options) {
  return AskAndPrint(options, &MapStub::ListEdits, RequestFor<v1::ListEditsRequest>(options),
                     [](const v1::ListEditsResponse& reply) {
                       if (reply.edits().empty()) fmt::print(stderr, "No edits are in force.\n");
                       for (const v1::Edit& edit : reply.edits())
                         fmt::print("{}\n", Describe(edit));
                     });
}

absl::Status RunAmend(const ClientOptions& options) {
  const Connection connection(options);
  SP_ASSIGN_OR_RETURN(const v1::AmendMapRequest request, AmendRequestFor(options));
  SP_ASSIGN_OR_RETURN(v1::AmendMapResponse reply, connection.Call(&MapStub::AmendMap, request));
  if (!options.no_wait) SP_RETURN_IF_ERROR(WaitUntilServing(connection, options, reply));
  options.json ? PrintJson(reply) : PrintUpload(reply);
  return absl::OkStatus();
}

absl::Status RunFork(const ClientOptions& options) {
  auto request = RequestFor<v1::ForkMapRequest>(options);
  request.set_fork(Sendable(options.fork));
  request.set_build_table(options.build_table);
  if (options.ttl_seconds) {
    request.mutable_ttl()->set_seconds(static_cast<int64_t>(*options.ttl_seconds));
    request.mutable_ttl()->set_nanos(
        static_cast<int32_t>(std::fmod(*options.ttl_seconds, 1) * 1e9));
  }
  return AskAndPrint(options, &MapStub::ForkMap, request, [&](const auto& reply) {
    fmt::print(
        "{}: forked from {}, and serving revision {}{}.\n", options.fork, options.map,
        reply.revision(),
        reply.map().has_expire_time() ? " until " + Describe(reply.map().expire_time()) : "");
  });
}

absl::Status RunCheck(const ClientOptions& options) {
  Account account;
  SP_ASSIGN_OR_RETURN(const auto graph, ReadMapAt({options.files.begin(), options.files.end()},
                                                  options.rules, nullptr, &account));
  v1::Map map;
  ToMessage(account, *map.mutable_account());
  map.set_hash(Sha256Hex(EncodeGraph(*graph)));
  ToMessage(*graph, map);
  ToMessage(*graph, MakeReports(graph), *map.mutable_report());
  if (options.json) {
    PrintJson(map);
  } else {
    fmt::print("{}{}\nHash {}\n", DescribeSize(map), map.has_positions() ? "" : ", no positions",
               map.hash());
    PrintAccount(map.account());
    PrintReport(map.report());
  }
  if (!options.strict) return absl::OkStatus();
  if (HasFindings(map.report())) return Invalid("some nodes cannot reach each other");
  for (const v1::ProfileReport& profile : map.report().profiles()) {
    if (HasFindings(profile.report()))
      return Invalid("some nodes cannot reach each other with the profile {}",
                     Quote(profile.name()));
  }
  return absl::OkStatus();
}

}  // namespace signpost
