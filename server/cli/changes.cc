#include "server/cli/changes.h"

#include "core/formats/map_files.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/text/text_file.h"
#include "server/cli/output.h"
#include "server/cli/requests.h"

namespace signpost {
namespace {

// Into an Edit or a Target.
template <class Message>
Message& SetTarget(const std::string& text, Message& out) {
  const std::string rest = Sendable(text.substr(text.find(':') + 1));
  const size_t dots = rest.find("..");
  if (text.starts_with("tag:")) {
    out.set_tag(rest);
  } else if ((text.starts_with("edge:") || text.starts_with("way:")) && dots != std::string::npos) {
    v1::EdgeRef& edge = *out.mutable_edge();
    const v1::Place source = ParsePlace(rest.substr(0, dots));
    const v1::Place target = ParsePlace(rest.substr(dots + 2));
    source.has_id()
        ? edge.set_source(source.id())
        : edge.set_source_name(source.has_name() ? source.name() : rest.substr(0, dots));
    target.has_id()
        ? edge.set_target(target.id())
        : edge.set_target_name(target.has_name() ? target.name() : rest.substr(dots + 2));
    edge.set_one_way(text.starts_with("way:"));
  } else if (text.starts_with("edge:")) {
    out.set_edge_name(rest);
  } else {
    *out.mutable_node() = ParsePlace(text);
  }
  return out;
}

absl::StatusOr<Additions> ReadAdditions(const std::string& json_or_path) {
  MapFile file{"--add", json_or_path};
  if (!Trim(json_or_path).starts_with('{')) {
    SP_ASSIGN_OR_RETURN(file, LoadMapFile(json_or_path));
  }
  SP_ASSIGN_OR_RETURN(const TextFile text, TextFile::Decode(file.name, std::move(file.bytes)));
  return ReadJsonAdditions(text);
}

}  // namespace

absl::StatusOr<v1::EditMapRequest> EditRequestFor(const ClientOptions& options) {
  auto request = RequestFor<v1::EditMapRequest>(options);
  request.set_clear_edits(options.clear);
  for (const std::string& target : options.close)
    SetTarget(target, *request.add_edits()).set_closed(true);
  for (const std::string& target : options.open)
    SetTarget(target, *request.add_edits()).set_closed(false);
  for (const auto& [target, text] : options.scale) {
    const std::optional<double> factor = ParseNumber(text);
    if (!factor) return Invalid("--scale: the factor {} is not a number", Quote(text));
    SetTarget(target, *request.add_edits()).set_cost_factor(*factor);
  }
  return request;
}

absl::StatusOr<v1::AmendMapRequest> AmendRequestFor(const ClientOptions& options) {
  auto request = RequestFor<v1::AmendMapRequest>(options);
  for (const std::string& target : options.remove) SetTarget(target, *request.add_remove());
  for (const auto& [place, text] : options.move) {
    const std::optional<Position> position = ParsePosition(text);
    if (!position) return Invalid("--move: {} is not a position such as 3,4,0", Quote(text));
    v1::AmendMapRequest::Move& move = *request.add_move_nodes();
    *move.mutable_node() = ParsePlace(place);
    ToMessage(*position, *move.mutable_position());
  }
  for (const std::string& additions : options.files) {
    SP_ASSIGN_OR_RETURN(const Additions read, ReadAdditions(additions));
    for (const NodeSpec& node : read.nodes) ToMessage(node, *request.add_add_nodes());
    for (const EdgeSpec& edge : read.edges) ToMessage(edge, *request.add_add_edges());
  }
  return request;
}

std::string Describe(const v1::Edit& edit) {
  std::string target =
      edit.node().has_id() ? std::to_string(edit.node().id()) : "name:" + edit.node().name();
  if (edit.has_tag()) target = "tag:" + edit.tag();
  if (edit.has_edge_name()) target = "edge:" + edit.edge_name();
  if (edit.has_edge())
    target = fmt::format("{}:{}..{}", edit.edge().one_way() ? "way" : "edge", edit.edge().source(),
                         edit.edge().target());
  if (edit.has_cost_factor())
    return fmt::format("scale {} {}", Printable(target), FormatNumber(edit.cost_factor()));
  return fmt::format("{} {}", edit.closed() ? "close" : "open", Printable(target));
}

v1::Target ParseTarget(const std::string& text) {
  v1::Target target;
  return SetTarget(text, target);
}

}  // namespace signpost
