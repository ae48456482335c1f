#include "core/routing/pathfinder.h"

#include "core/base/text.h"
#include "core/build/built_map.h"
#include "core/index/repair.h"
#include "core/query/places.h"
#include "core/query/snapping.h"

namespace signpost {

absl::StatusOr<Pathfinder> Pathfinder::Build(MapSpec spec, const CompileOptions& options,
                                             const BuildOptions& build) {
  SP_ASSIGN_OR_RETURN(auto graph, BuildMap(std::move(spec), build));
  return Compile(std::move(graph), options);
}

absl::StatusOr<Pathfinder> Pathfinder::Compile(std::shared_ptr<const Graph> graph,
                                               const CompileOptions& options) {
  Pathfinder map;
  map.options_ = options;
  SP_ASSIGN_OR_RETURN(const Index first, signpost::Compile(graph, options));
  map.indexes_.push_back(first);
  for (const Profile& profile : graph->profiles()) {
    SP_ASSIGN_OR_RETURN(Index beside,
                        CompileBeside(first, std::make_shared<Costs>(graph, profile), options));
    map.indexes_.push_back(std::move(beside));
  }
  map.spatial_ = std::make_shared<SpatialIndex>(std::move(graph));
  return map;
}

absl::Status Pathfinder::AddTables() {
  std::vector<Index> indexes = indexes_;
  for (Index& each : indexes) {
    SP_ASSIGN_OR_RETURN(each, AddTable(each, options_));
  }
  indexes_ = std::move(indexes);
  return absl::OkStatus();
}

absl::Status Pathfinder::SetClosed(const Place& place, bool closed) {
  SP_ASSIGN_OR_RETURN(const EditTarget target, NodeTarget(*spatial_, place));
  return Apply({{.target = target, .closed = closed}});
}

absl::Status Pathfinder::Apply(const std::vector<Edit>& edits) {
  Edits after = edits_;
  after.CountIn(options_.budget);
  for (Edit edit : edits) {
    if (edit.is_timed()) return Invalid("only the server ends an edit at its expiry");
    if (edit.closed) edit.target = TargetOfClosure(graph(), edit.target);
    SP_RETURN_IF_ERROR(after.Add(graph(), edit));
    if (after.areas().over_limit())
      return OverLimit("the areas would cover more than {} nodes and arcs",
                       FormatCount(kMaxPartsInAreas));
    if (after.over_limit())
      return OverLimit("the map would have more than {} in force", Count(kMaxEdits, "edit"));
  }
  return SetEdits(std::move(after));
}

absl::Status Pathfinder::SetEdits(Edits edits) {
  std::vector<Index> indexes = indexes_;
  for (Index& each : indexes) {
    SP_ASSIGN_OR_RETURN(each, ApplyEdits(each, edits, options_));
  }
  indexes_ = std::move(indexes);
  edits_ = std::move(edits);
  return absl::OkStatus();
}

absl::StatusOr<Pathfinder::Step> Pathfinder::NextHop(const Place& start, const Place& goal,
                                                     std::string_view profile) const {
  SP_ASSIGN_OR_RETURN(const Index* found, index(profile));
  const MapView map{*found, *spatial_};
  SP_ASSIGN_OR_RETURN(const TripEnds ends, LocateEnds(map, edits_, start, goal));
  const TripHop hop = FindTripHop(map, ends);
  Step step{.outcome = hop.outcome, .remaining_cost = hop.remaining_cost};
  if (hop.next != kNoNode) {
    step.node = graph().id(hop.next);
    if (graph().has_position(hop.next)) step.point = graph().given_position(hop.next);
  } else if (ends.start.known()) {
    step.point = graph().AsGiven(hop.point);
  }
  return step;
}

absl::StatusOr<Pathfinder::Route> Pathfinder::Path(const Place& start, const Place& goal,
                                                   std::string_view profile) const {
  SP_ASSIGN_OR_RETURN(const Index* found, index(profile));
  const MapView map{*found, *spatial_};
  SP_ASSIGN_OR_RETURN(const TripEnds ends, LocateEnds(map, edits_, start, goal));
  const Trip trip = FindTrip(map, ends);
  Route route{trip.outcome, trip.cost};
  const auto pass = [&](NodeIndex node) {
    route.nodes.push_back(graph().id(node));
    if (trip.line.empty() && graph().has_position(node))
      route.points.push_back(graph().given_position(node));
  };
  if (trip.first != kNoNode) pass(trip.first);
  for (const Leg& leg : trip.legs) pass(leg.to);
  for (const Position& point : trip.line) route.points.push_back(graph().AsGiven(point));
  return route;
}

absl::StatusOr<double> Pathfinder::Cost(const Place& start, const Place& goal,
                                        std::string_view profile) const {
  SP_ASSIGN_OR_RETURN(const Step step, NextHop(start, goal, profile));
  return step.remaining_cost;
}

absl::StatusOr<std::optional<NodeId>> Pathfinder::ClosestNode(const Position& position,
                                                              std::string_view profile) const {
  SP_ASSIGN_OR_RETURN(const Index* found, index(profile));
  SP_ASSIGN_OR_RETURN(const Position checked, CheckedPosition(graph(), position));
  const std::vector<NearbyNode> nodes = SnapToNodes(*found, *spatial_, checked);
  return nodes.empty() ? std::nullopt : std::optional(graph().id(nodes.front().node));
}

}  // namespace signpost
