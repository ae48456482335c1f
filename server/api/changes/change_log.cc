#include "server/api/changes/change_log.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr int kMaxItemsLogged = 5;  // The limit applies to each list in a request.

std::string PlaceInLog(const v1::Place& place) {
  if (place.has_name()) return "node " + Quote(place.name());
  if (!place.has_position()) return fmt::format("node {}", place.id());
  const v1::Position& at = place.position();
  return fmt::format("the node at ({}, {}, {})", at.x(), at.y(), at.z());
}

// Describes a v1::Edge or a v1::EdgeRef.
template <class Edge>
std::string EdgeInLog(const Edge& edge) {
  const auto end = [](int64_t id, const std::string& name) {
    return name.empty() ? std::to_string(id) : Quote(name);
  };
  return fmt::format("the {} from {} to {}", edge.one_way() ? "way" : "edge",
                     end(edge.source(), edge.source_name()),
                     end(edge.target(), edge.target_name()));
}

// Describes the target of a v1::Edit or a v1::Target.
template <class Message>
std::string TargetInLog(const Message& target) {
  if (target.has_node()) return PlaceInLog(target.node());
  if (target.has_edge()) return EdgeInLog(target.edge());
  return target.has_tag() ? "tag " + Quote(target.tag()) : "edge " + Quote(target.edge_name());
}

std::string EditInLog(const v1::Edit& edit) {
  std::vector<std::string> actions;
  if (edit.has_closed()) actions.emplace_back(edit.closed() ? "closed" : "opened");
  if (edit.has_cost_factor()) actions.push_back(fmt::format("scaled by {}", edit.cost_factor()));
  return fmt::format(
      "{} {}{}", edit.has_area() ? "area " + Quote(edit.area().name()) : TargetInLog(edit),
      fmt::join(actions, " and "), edit.has_ttl() || edit.has_expire_time() ? " for a time" : "");
}

// A line that names the first few items of each list, and counts the others.
class ChangeLine {
 public:
  void Add(std::string part) { parts_.push_back(std::move(part)); }

  template <class Items, class Describe>
  void AddEach(const Items& items, const Describe& describe) {
    for (const auto& item : items | std::views::take(kMaxItemsLogged)) Add(describe(item));
    unnamed_ += std::max(items.size() - kMaxItemsLogged, 0);
  }

  void Log(const std::string& map, std::string_view verb, int64_t revision) {
    if (unnamed_ > 0) Add(fmt::format("and {} more", FormatCount(unnamed_)));
    spdlog::info("map {}: {} as revision {}: {}", map, verb, revision, fmt::join(parts_, ", "));
  }

 private:
  std::vector<std::string> parts_;
  size_t unnamed_ = 0;
};

}  // namespace

void LogChange(const v1::EditMapRequest& request, const v1::EditMapResponse& reply) {
  ChangeLine line;
  if (request.clear_edits()) line.Add("all edits cleared");
  line.AddEach(request.edits(), EditInLog);
  line.Log(request.map(), "edited", reply.revision());
}

void LogChange(const v1::AmendMapRequest& request, const v1::AmendMapResponse& reply) {
  if (reply.unchanged()) return;
  ChangeLine line;
  line.AddEach(request.remove(),
               [](const v1::Target& target) { return TargetInLog(target) + " removed"; });
  line.AddEach(request.paint(), [](const v1::AmendMapRequest::Paint& paint) {
    const std::string cells = Count(paint.cells_size() / 2, "cell");
    return paint.has_cost() ? fmt::format("{} painted at cost {}", cells, paint.cost())
                            : cells + " painted as walls";
  });
  line.AddEach(request.move_nodes(), [](const v1::AmendMapRequest::Move& move) {
    return PlaceInLog(move.node()) + " moved";
  });
  line.AddEach(request.add_nodes(), [](const v1::Node& node) {
    return fmt::format("node {} added",
                       node.name().empty() ? std::to_string(node.id()) : Quote(node.name()));
  });
  line.AddEach(request.add_edges(),
               [](const v1::Edge& edge) { return EdgeInLog(edge) + " added"; });
  line.Log(request.map(), "amended", reply.revision());
}

}  // namespace signpost
