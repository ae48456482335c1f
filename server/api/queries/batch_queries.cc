// BatchNextHop and Steer. In both, a malformed item counts as unknown, so that one agent's NaN does
// not stop the others.
#include <algorithm>

#include "core/base/text.h"
#include "core/query/steering.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// Locating and routing one agent is about as much work as this many lookups.
constexpr size_t kLookupsPerAgent = 6;

// One side of a batch, given as ids or as places.
class BatchColumn {
 public:
  BatchColumn(const char* name, const google::protobuf::RepeatedField<int64_t>& ids,
              const Places& places)
      : name_(name), ids_(ids), places_(places) {}

  size_t size() const { return ids_.size() + places_.size(); }
  NodeId given_id(int item) const { return places_.empty() ? ids_[item] : places_[item].id(); }

  absl::Status Check(const Query& query) const {
    if (!ids_.empty() && !places_.empty())
      return Invalid("give {0}s or {0}_places, not both", name_);
    SP_RETURN_IF_ERROR(query.CheckItemCount(std::string(name_) + "s", size()));
    const bool by_position = std::ranges::any_of(places_, &v1::Place::has_position);
    return by_position ? At(fmt::format("{}_places", name_), query.CheckedPosition({}).status())
                       : absl::OkStatus();
  }

  bool by_id() const { return places_.empty(); }
  NodeIndex FindId(const Graph& graph, int item) const { return graph.FindId(ids_[item]); }
  // Returns an item as a place. If the column has only ids, the place is built in `scratch`.
  const v1::Place& place(int item, v1::Place& scratch) const {
    if (!by_id()) return places_[item];
    scratch.set_id(ids_[item]);
    return scratch;
  }

 private:
  const char* name_;
  const google::protobuf::RepeatedField<int64_t>& ids_;
  const Places& places_;
};

absl::Status AnswerByIds(const Query& query, const BatchColumn& starts, const BatchColumn& goals,
                         v1::BatchNextHopResponse& reply) {
  constexpr int kBlock = 1'024;
  const Graph& graph = query.graph();
  const auto size = static_cast<int>(starts.size());
  const int step = query.index.answers_by_lookup() ? kBlock : 1;
  std::array<NodeIndex, kBlock> start_nodes;
  std::array<NodeIndex, kBlock> goal_nodes;
  std::array<NodeIndex, kBlock> nexts;
  std::array<Outcome, kBlock> outcomes;
  for (int first = 0; first < size; first += step) {
    if (first > 0) SP_RETURN_IF_ERROR(query.CheckWanted());
    const int count = std::min(step, size - first);
    for (int i = 0; i < count; ++i) start_nodes[i] = starts.FindId(graph, first + i);
    for (int i = 0; i < count; ++i) goal_nodes[i] = goals.FindId(graph, first + i);
    FindHops(query.index, std::span(start_nodes).first(count), goal_nodes, outcomes, nexts,
             query.work);
    for (int i = 0; i < count; ++i) {
      reply.set_outcomes(first + i, query.Tally(outcomes[i]));
      reply.set_next_ids(first + i,
                         nexts[i] == kNoNode ? starts.given_id(first + i) : graph.id(nexts[i]));
    }
  }
  return absl::OkStatus();
}

absl::Status AnswerByPlaces(const Query& query, const BatchColumn& starts, const BatchColumn& goals,
                            v1::BatchNextHopResponse& reply) {
  v1::Place start_scratch;
  v1::Place goal_scratch;
  for (int item = 0; std::cmp_less(item, starts.size()); ++item) {
    if (item % 64 == 63 || !query.index.answers_by_lookup() || !Spend(query.work, 0))
      SP_RETURN_IF_ERROR(query.CheckWanted());
    const v1::Place& start = starts.place(item, start_scratch);
    absl::StatusOr<TripEnds> ends = query.LocateEnds(start, goals.place(item, goal_scratch));
    if (!ends.ok()) ends = TripEnds{query.Locate("start", start).value_or(Location()), {}};
    const TripHop hop = FindTripHop(query.view(), *ends);
    reply.set_outcomes(item, query.Tally(hop.outcome));
    reply.set_next_ids(
        item, hop.towards == kNoNode ? starts.given_id(item) : query.graph().id(hop.towards));
  }
  return absl::OkStatus();
}

absl::Status CheckShape(const Query& query, const v1::SteerRequest& request) {
  SP_RETURN_IF_ERROR(At("positions", query.CheckedPosition({}).status()));
  if (request.positions_size() % 3 != 0)
    return Invalid("positions has {}; it needs x, y and z for each agent",
                   Count(request.positions_size(), "number"));
  const int agents = request.positions_size() / 3;
  SP_RETURN_IF_ERROR(query.CheckItemCount("positions", agents));
  if (!request.goals().empty() && !request.goal_positions().empty())
    return Invalid("give goals or goal_positions, not both");
  if (3 * request.goals_size() + request.goal_positions_size() != 3 * agents) {
    return Invalid("positions has {}; give as many goals, or three times as many goal_positions",
                   Count(agents, "agent"));
  }
  if (!request.last_next_ids().empty() && request.last_next_ids_size() != agents) {
    return Invalid("positions has {}; give as many last_next_ids, or none", Count(agents, "agent"));
  }
  return CheckNotNegative("arrive_radius", request.arrive_radius());
}

Location LocateGiven(const Query& query, const Position& given, const SteerOptions& options) {
  const absl::StatusOr<Position> position = query.graph().FromGiven(given);
  return position.ok() ? LocateForSteering(query.spatial, *position, options) : Location();
}

void AddLink(const Graph& graph, int item, const Steering& steering, v1::SteerResponse& reply) {
  const bool by_link = steering.arc != kNoArc && IsReportedEdge(graph, steering.arc);
  const bool to_tags = steering.point_is_node && !graph.note(steering.next).tags.empty();
  if (!by_link && !to_tags) return;
  v1::SteerResponse::Link& link = *reply.add_links();
  link.set_item(item);
  if (by_link) {
    const Note& note = graph.note(graph.edge(steering.arc));
    link.set_name(note.name);
    link.mutable_tags()->Assign(note.tags.begin(), note.tags.end());
    link.set_leap(SpatialIndex::IsLeap(graph, steering.arc));
  }
  if (!to_tags) return;
  for (const std::string& tag : graph.note(steering.next).tags) {
    link.add_node_tags(tag);
    if (std::ranges::find(link.tags(), tag) == link.tags().end()) link.add_tags(tag);
  }
}

void AddSteering(const Query& query, int item, Position point, const Steering& steering,
                 v1::SteerResponse& reply) {
  const Graph& graph = query.graph();
  reply.add_outcomes(query.Tally(steering.outcome));
  reply.add_next_ids(steering.next == kNoNode ? 0 : graph.id(steering.next));
  if (steering.outcome == Outcome::kFound) {
    point = steering.point_is_node ? graph.given_position(steering.next)
                                   : graph.AsGiven(steering.point);
    AddLink(graph, item, steering, reply);
  }
  AddPoint(point, *reply.mutable_points());
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::BatchNextHopRequest& request) {
  const size_t places = request.start_places_size() + request.goal_places_size();
  const int items = request.starts_size() + request.start_places_size();
  return {items * LookupWork(index) + static_cast<double>(places) * PlaceWork(index),
          AreQuickLookups(index, request.starts_size() + places * kLookupsPerAgent) &&
              (places == 0 || LocatesQuickly(index))};
}

absl::Status Answer(const Query& query, const v1::BatchNextHopRequest& request,
                    v1::BatchNextHopResponse& reply) {
  const BatchColumn starts("start", request.starts(), request.start_places());
  const BatchColumn goals("goal", request.goals(), request.goal_places());
  SP_RETURN_IF_ERROR(starts.Check(query));
  SP_RETURN_IF_ERROR(goals.Check(query));
  if (starts.size() != goals.size()) {
    return Invalid("starts has {} and goals has {}; they must match", Count(starts.size(), "item"),
                   goals.size());
  }
  const auto size = static_cast<int>(starts.size());
  query.record.batch_items = size;
  reply.mutable_outcomes()->Resize(size, 0);
  reply.mutable_next_ids()->Resize(size, 0);
  return starts.by_id() && goals.by_id() ? AnswerByIds(query, starts, goals, reply)
                                         : AnswerByPlaces(query, starts, goals, reply);
}

// Each agent is placed, and then compares the routes from a few nodes near it.
WorkEstimate EstimateWork(const Index& index, const v1::SteerRequest& request) {
  const double agents = request.positions_size() / 3.0;
  const double goals = request.goal_positions_size() / 3.0;
  return {(agents + goals) * PlaceWork(index) + 4 * agents * LookupWork(index),
          AreQuickLookups(index, request.positions_size() / 3 * kLookupsPerAgent) &&
              LocatesQuickly(index)};
}

absl::Status Answer(const Query& query, const v1::SteerRequest& request, v1::SteerResponse& reply) {
  SP_RETURN_IF_ERROR(CheckShape(query, request));
  SteerOptions options{request.arrive_radius() / query.graph().unit()};
  SP_ASSIGN_OR_RETURN(options.limits, LimitsOf(query, request));
  const Graph& graph = query.graph();
  const int size = request.positions_size() / 3;
  query.record.batch_items = size;
  reply.mutable_outcomes()->Reserve(size);
  reply.mutable_next_ids()->Reserve(size);
  reply.mutable_points()->Reserve(3 * size);
  for (int item = 0; item < size; ++item) {
    if (item % 64 == 63 || !query.index.answers_by_lookup() || !Spend(query.work, 0))
      SP_RETURN_IF_ERROR(query.CheckWanted());
    const Position given = PointAt(request.positions(), item);
    const Location agent = LocateGiven(query, given, options);
    const Location goal = request.goals().empty()
                              ? LocateGiven(query, PointAt(request.goal_positions(), item), options)
                              : Location::AtNode(graph, graph.FindId(request.goals(item)));
    const NodeIndex heading =
        request.last_next_ids().empty() ? kNoNode : graph.FindId(request.last_next_ids(item));
    AddSteering(query, item, given,
                Steer(query.view(), agent, goal, options.arrive_radius, heading), reply);
  }
  return absl::OkStatus();
}

}  // namespace signpost
