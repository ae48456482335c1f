// The calls about many goals at once: FlowField, NearestGoal, Reachable and CostMatrix.
#include "core/base/text.h"
#include "core/query/many_goals.h"
#include "core/search/flood.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// These two keep a reply under the 4 MB that clients take by default.
constexpr size_t kRowsInAChunk = 32'768;
constexpr size_t kMaxReachableNodes = 200'000;
constexpr size_t kMaxMatrixCells = 4'000'000;

void ListUnknown(const std::vector<NodeIndex>& nodes,
                 google::protobuf::RepeatedField<int32_t>& indexes) {
  for (int i = 0; i < std::ssize(nodes); ++i) {
    if (nodes[i] == kNoNode) indexes.Add(i);
  }
}

// Closed bins become kNoNode, to which nothing has a route.
void DropClosedBins(const Query& query, const Places& places, std::vector<NodeIndex>& goals) {
  for (int i = 0; i < places.size(); ++i) {
    if (query.IsClosedBin(places[i])) goals[i] = kNoNode;
  }
}

// Waypoints are too far apart for one to stand for a position.
bool RunsOverFloor(const Query& query, const v1::Place& start, const v1::Place& goal) {
  return query.graph().open_floor() && (start.has_position() || goal.has_position());
}

// For places that have been resolved, and so are well formed.
TripHop HopOverFloor(const Query& query, const v1::Place& start, const v1::Place& goal) {
  const Query::Locations ends = *query.LocateEnds(start, goal);
  return FindTripHop(query.terrain(), ends.start, ends.goal);
}

// CostsToGoals, where an alias of several nodes stands for the best of them.
void CostsToPlaces(const Query& query, const v1::Place& start, NodeIndex start_node,
                   const Places& places, std::span<const NodeIndex> goals,
                   std::span<double> costs) {
  const std::span<const NodeIndex> starts = query.Choices(start, start_node);
  CostsToGoals(query.index, starts.front(), goals, costs, query.work);
  for (int i = 0; query.graph().names().any_shared() && i < places.size(); ++i) {
    const std::span<const NodeIndex> choices = query.Choices(places[i], goals[i]);
    if (starts.size() * choices.size() > 1 && query.SpendOnLookups(starts.size() * choices.size()))
      costs[i] = CheapestEnds(query.index, starts, choices, query.work).cost;
  }
  for (int i = 0; query.graph().open_floor() && i < places.size() && Spend(query.work, 0); ++i) {
    if (start_node != kNoNode && goals[i] != kNoNode && RunsOverFloor(query, start, places[i]))
      costs[i] = HopOverFloor(query, start, places[i]).remaining_cost;
  }
}

}  // namespace

bool FlowFieldChunks::Take(v1::FlowFieldResponse& chunk) {
  chunk.Clear();
  chunk.set_revision(revision_);
  for (const size_t end = std::min(taken_ + kRowsInAChunk, rows_.size()); taken_ < end; ++taken_) {
    chunk.add_node_ids(graph_->id(rows_[taken_].node));
    chunk.add_next_ids(graph_->id(rows_[taken_].next));
    chunk.add_costs(rows_[taken_].cost);
  }
  return !chunk.node_ids().empty();
}

bool IsQuick(const Index& /*index*/, const v1::FlowFieldRequest& /*request*/) { return false; }

absl::Status Answer(const Query& query, const v1::FlowFieldRequest& request,
                    FlowFieldChunks& reply) {
  if (request.goals().empty()) return Invalid("goals is empty; give at least one");
  SP_RETURN_IF_ERROR(CheckNotNegative("max_cost", request.max_cost()));
  SP_ASSIGN_OR_RETURN(const std::vector<NodeIndex> resolved,
                      query.Resolve("goals", request.goals()));
  std::vector<Flood::Origin> goals;
  for (int i = 0; i < request.goals_size(); ++i) {
    if (query.IsClosedBin(request.goals(i))) continue;
    for (const NodeIndex goal : query.Choices(request.goals(i), resolved[i]))
      goals.push_back({goal});
    if (resolved[i] == kNoNode)
      return absl::NotFoundError(query.WhyUnknown(fmt::format("goals[{}]", i), request.goals(i)));
  }
  Flood::Limits limits{.abandoned = query.abandoned};
  if (request.has_max_cost()) limits.max_cost = request.max_cost();
  SP_RETURN_IF_ERROR(query.ReserveSearch());
  const Flood flood(*query.index.costs, query.index.scale, Heading::kToOrigins, goals, limits);
  SP_RETURN_IF_ERROR(query.CheckWanted());

  const Costs& costs = *query.index.costs;
  absl::flat_hash_map<NodeIndex, FlowFieldChunks::Row> shut_in;
  ForEachShutIn(
      costs,
      [&](NodeIndex exit) {
        const bool is_closed_goal = flood.cost(exit) == 0 && costs.barred(exit);
        return is_closed_goal ? kNoRoute : flood.cost(exit);
      },
      [&](const ShutIn& each) {
        if (each.cost <= limits.max_cost) shut_in[each.node] = {each.node, each.next, each.cost};
      });

  reply.graph_ = query.index.graph;
  for (const NodeIndex node : query.graph().nodes()) {
    if (!std::isinf(flood.cost(node))) {
      const bool moves = flood.routes().arc(node) != kNoArc;
      reply.rows_.push_back(
          {node, moves ? flood.routes().towards_origin(node) : node, flood.cost(node)});
    } else if (const auto row = shut_in.find(node); row != shut_in.end()) {
      reply.rows_.push_back(row->second);
    } else if (!request.has_max_cost()) {
      reply.rows_.push_back({node, node, kNoRoute});
    }
  }
  reply.memory_ = query.scratch;
  reply.memory_->Resize(reply.rows_.size() * sizeof(reply.rows_[0]));
  return absl::OkStatus();
}

bool IsQuick(const Index& index, const v1::NearestGoalRequest& request) {
  return request.count() <= 8 && AreQuickLookups(index, 8 * (request.goals_size() + size_t{1})) &&
         LocatesQuickly(index);
}

absl::Status Answer(const Query& query, const v1::NearestGoalRequest& request,
                    v1::NearestGoalResponse& reply) {
  SP_ASSIGN_OR_RETURN(const size_t count, MatchCount(request.count()));
  SP_ASSIGN_OR_RETURN(const NodeIndex start, query.Resolve("start", request.start()));
  if (request.goals().empty()) return Invalid("goals is empty; give at least one");
  SP_ASSIGN_OR_RETURN(std::vector<NodeIndex> goals, query.Resolve("goals", request.goals()));
  ListUnknown(goals, *reply.mutable_unknown_goals());
  DropClosedBins(query, request.goals(), goals);
  Outcome outcome = reply.unknown_goals_size() == request.goals_size() ? Outcome::kUnknownGoal
                                                                       : Outcome::kUnreachable;
  if (outcome == Outcome::kUnknownGoal)
    reply.set_detail(query.WhyUnknown("goals[0]", request.goals(0)));
  if (start == kNoNode) {
    outcome = Outcome::kUnknownStart;
    reply.set_detail(query.WhyUnknown("start", request.start()));
  }
  std::vector<double> costs(goals.size());
  CostsToPlaces(query, request.start(), start, request.goals(), goals, costs);
  for (const size_t place : Cheapest(costs, count)) {
    SP_RETURN_IF_ERROR(query.CheckWanted());
    const v1::Place& goal = request.goals(static_cast<int>(place));
    const Ends ends = CheapestEnds(query.index, query.Choices(request.start(), start),
                                   query.Choices(goal, goals[place]), query.work);
    Hop hop = FindHop(query.index, ends.start, ends.goal, query.work);
    if (RunsOverFloor(query, request.start(), goal)) {
      const TripHop over_floor = HopOverFloor(query, request.start(), goal);
      hop = {over_floor.outcome, over_floor.towards, kNoArc, over_floor.remaining_cost};
    } else if (ends.start == ends.goal) {
      hop.outcome = query.OutcomeAtOneNode(request.start(), goal);
    }
    if (reply.matches().empty()) outcome = hop.outcome;
    v1::NearestGoalResponse::Match& match = *reply.add_matches();
    match.set_index(static_cast<int32_t>(place));
    ToMessage(query.graph(), ends.goal, *match.mutable_node());
    match.set_cost(hop.remaining_cost);
    match.set_next_id(query.graph().id(hop.next));
  }
  reply.set_outcome(query.Tally(outcome));
  return absl::OkStatus();
}

bool IsQuick(const Index& /*index*/, const v1::ReachableRequest& /*request*/) { return false; }

absl::Status Answer(const Query& query, const v1::ReachableRequest& request,
                    v1::ReachableResponse& reply) {
  if (!request.has_max_cost()) return Invalid("max_cost is required");
  SP_RETURN_IF_ERROR(CheckNotNegative("max_cost", request.max_cost()));
  SP_ASSIGN_OR_RETURN(const NodeIndex start, query.Resolve("start", request.start()));
  reply.set_outcome(query.Tally(start == kNoNode ? Outcome::kUnknownStart : Outcome::kFound));
  if (start == kNoNode) {
    reply.set_detail(query.WhyUnknown("start", request.start()));
    return absl::OkStatus();
  }
  SP_RETURN_IF_ERROR(query.ReserveSearch());
  const Flood flood(*query.index.costs, query.index.scale, Heading::kFromOrigins,
                    OriginsOf(*query.index.costs, query.Choices(request.start(), start)),
                    {request.max_cost(), kMaxReachableNodes, query.abandoned});
  for (const NodeIndex node : flood.nodes()) {
    reply.add_node_ids(query.graph().id(node));
    reply.add_costs(flood.cost(node));
  }
  reply.set_truncated(flood.truncated());
  return query.CheckWanted();
}

bool IsQuick(const Index& /*index*/, const v1::CostMatrixRequest& /*request*/) { return false; }

absl::Status Answer(const Query& query, const v1::CostMatrixRequest& request,
                    v1::CostMatrixResponse& reply) {
  const size_t cells = static_cast<size_t>(request.starts_size()) * request.goals_size();
  if (cells > kMaxMatrixCells)
    return OverLimit("the matrix has {}; the limit is {}", Count(cells, "cell"),
                     Count(kMaxMatrixCells, "cell"));
  SP_ASSIGN_OR_RETURN(const std::vector<NodeIndex> starts,
                      query.Resolve("starts", request.starts()));
  SP_ASSIGN_OR_RETURN(std::vector<NodeIndex> goals, query.Resolve("goals", request.goals()));
  ListUnknown(starts, *reply.mutable_unknown_starts());
  ListUnknown(goals, *reply.mutable_unknown_goals());
  DropClosedBins(query, request.goals(), goals);
  SP_RETURN_IF_ERROR(query.Reserve(2 * cells * sizeof(double)));  // The reply, and its bytes.
  if (!query.index.answers_by_lookup()) SP_RETURN_IF_ERROR(query.ReserveSearch());
  query.record.batch_items = cells;
  reply.mutable_costs()->Resize(static_cast<int>(cells), 0);
  const std::span costs(reply.mutable_costs()->mutable_data(), cells);
  for (size_t row = 0; row < starts.size(); ++row) {
    SP_RETURN_IF_ERROR(query.CheckWanted());
    CostsToPlaces(query, request.starts(row), starts[row], request.goals(), goals,
                  costs.subspan(row * goals.size(), goals.size()));
  }
  return absl::OkStatus();
}

}  // namespace signpost
