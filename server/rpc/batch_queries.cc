// BatchNextHop and Steer. In both, a malformed item counts as unknown, so that one agent's NaN does
// not stop the others.
#include <algorithm>

#include "core/base/text.h"
#include "core/query/steering.h"
#include "server/rpc/messages.h"
#include "server/rpc/path_queries.h"

namespace signpost {
namespace {

// Each is about a millisecond's worth.
constexpr int kQuickHops = 4'096;
constexpr int kQuickPlaces = 256;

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

  void Resolve(const Query& query, int first, std::span<NodeIndex> nodes) const {
    for (int item = first; NodeIndex & node : nodes) {
      node = places_.empty() ? query.graph().FindId(ids_[item])
                             : query.Resolve(name_, places_[item]).value_or(kNoNode);
      ++item;
    }
  }

  std::span<const NodeIndex> Choices(const Query& query, int item,
                                     const NodeIndex& resolved) const {
    return places_.empty() ? std::span(&resolved, 1) : query.Choices(places_[item], resolved);
  }

 private:
  const char* name_;
  const google::protobuf::RepeatedField<int64_t>& ids_;
  const Places& places_;
};

Position PositionAt(const google::protobuf::RepeatedField<double>& packed, int item) {
  return {packed[3 * item], packed[3 * item + 1], packed[3 * item + 2]};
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

void AddSteering(const Query& query, int item, Position point, const Steering& steering,
                 v1::SteerResponse& reply) {
  const Graph& graph = query.graph();
  reply.add_outcomes(query.Tally(steering.outcome));
  reply.add_next_ids(steering.next == kNoNode ? 0 : graph.id(steering.next));
  if (steering.outcome == Outcome::kFound) point = graph.given_position(steering.next);
  AddPoint(point, *reply.mutable_points());
  if (steering.arc == kNoArc || !IsLink(graph, steering.arc)) return;
  const Note& note = graph.note(graph.edge(steering.arc));
  v1::SteerResponse::Link& link = *reply.add_links();
  link.set_item(item);
  link.set_name(note.name);
  for (const std::string& tag : note.tags) link.add_tags(tag);
  link.set_leap(SpatialIndex::IsLeap(graph, steering.arc));
}

}  // namespace

bool IsQuick(const Index& index, const v1::BatchNextHopRequest& request) {
  return index.answers_by_lookup() && request.starts_size() <= kQuickHops / Slowdown(index) &&
         request.start_places_size() + request.goal_places_size() <=
             (ResolvesQuickly(index) ? kQuickPlaces : 0);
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

  constexpr int kBlock = 1'024;
  const int step = query.index.answers_by_lookup() ? kBlock : 1;
  std::array<NodeIndex, kBlock> start_nodes;
  std::array<NodeIndex, kBlock> goal_nodes;
  std::array<NodeIndex, kBlock> nexts;
  std::array<Outcome, kBlock> outcomes;
  for (int first = 0; first < size; first += step) {
    if (first > 0) SP_RETURN_IF_ERROR(query.CheckWanted());
    const int count = std::min(step, size - first);
    starts.Resolve(query, first, std::span(start_nodes).first(count));
    goals.Resolve(query, first, std::span(goal_nodes).first(count));
    for (int i = 0; query.graph().names().any_shared() && i < count; ++i) {
      const std::span<const NodeIndex> from = starts.Choices(query, first + i, start_nodes[i]);
      const std::span<const NodeIndex> to = goals.Choices(query, first + i, goal_nodes[i]);
      if (from.size() * to.size() == 1) continue;
      const Ends ends = CheapestEnds(query.index, from, to);
      start_nodes[i] = ends.start;
      goal_nodes[i] = ends.goal;
    }
    FindHops(query.index, std::span(start_nodes).first(count), goal_nodes, outcomes, nexts);
    for (int i = 0; i < count; ++i) {
      reply.set_outcomes(first + i, query.Tally(outcomes[i]));
      reply.set_next_ids(
          first + i, nexts[i] == kNoNode ? starts.given_id(first + i) : query.graph().id(nexts[i]));
    }
  }
  return absl::OkStatus();
}

bool IsQuick(const Index& index, const v1::SteerRequest& request) {
  return index.answers_by_lookup() &&
         request.positions_size() <= 3 * kQuickPlaces / Slowdown(index) && SnapsQuickly(index) &&
         (request.has_max_distance() || !request.has_max_vertical_distance());
}

absl::Status Answer(const Query& query, const v1::SteerRequest& request, v1::SteerResponse& reply) {
  SP_RETURN_IF_ERROR(CheckShape(query, request));
  SteerOptions options{request.arrive_radius() / query.graph().unit()};
  SP_ASSIGN_OR_RETURN(options.limits, LimitsOf(query.graph(), request));
  const int size = request.positions_size() / 3;
  query.record.batch_items = size;
  for (int item = 0; item < size; ++item) {
    if (item % 64 == 63 || !query.index.answers_by_lookup())
      SP_RETURN_IF_ERROR(query.CheckWanted());
    NodeIndex goal = kNoNode;
    if (!request.goals().empty()) {
      goal = query.graph().FindId(request.goals(item));
    } else if (const auto place =
                   query.graph().FromGiven(PositionAt(request.goal_positions(), item));
               place.ok()) {
      goal = query.Snap(*place);
    }
    const Position given = PositionAt(request.positions(), item);
    const absl::StatusOr<Position> agent = query.graph().FromGiven(given);
    const NodeIndex heading = request.last_next_ids().empty()
                                  ? kNoNode
                                  : query.graph().FindId(request.last_next_ids(item));
    AddSteering(query, item, given,
                agent.ok() ? Steer(query.index, query.spatial, *agent, goal, options, heading)
                           : Steering{Outcome::kUnknownStart},
                reply);
  }
  return absl::OkStatus();
}

}  // namespace signpost
