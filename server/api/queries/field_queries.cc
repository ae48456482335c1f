// The calls about many goals at once: FlowField, NearestGoal, Reachable and the matrices.
#include "core/base/text.h"
#include "core/query/many_goals.h"
#include "core/query/way_out.h"
#include "core/search/flood.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/ground_places.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// The first three keep a reply under the 4 MB that clients take by default.
constexpr size_t kRowsPerChunk = 32'768;
constexpr int kCellsPerChunk = 131'072;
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

// Returns whether the route must be found across the open floor. That is so for a position on a map
// of waypoints, which are too far apart for the nearest to stand for it.
bool RunsOverFloor(const Query& query, const v1::Place& start, const v1::Place& goal) {
  return query.graph().open_floor() && (start.has_position() || goal.has_position());
}

// On a map of waypoints: replaces the costs of the pairs that run over the floor.
absl::Status MeasureOverFloor(const Query& query, const Places& starts, const Places& goals,
                              std::span<double> costs) {
  if (!query.graph().open_floor() || (std::ranges::none_of(starts, &v1::Place::has_position) &&
                                      std::ranges::none_of(goals, &v1::Place::has_position)))
    return absl::OkStatus();
  GroundPlaces from;
  GroundPlaces to;
  SP_RETURN_IF_ERROR(from.Add(query, "starts", starts));
  SP_RETURN_IF_ERROR(to.Add(query, "goals", goals));
  SP_ASSIGN_OR_RETURN(const std::vector<double> over_floor, CostsOverGround(query, from, to));
  for (int cell = 0; cell < std::ssize(costs); ++cell) {
    if (RunsOverFloor(query, starts[cell / goals.size()], goals[cell % goals.size()]))
      costs[cell] = over_floor[cell];
  }
  return absl::OkStatus();
}

absl::Status NearestGoalOnSurface(const Query& query, const v1::NearestGoalRequest& request,
                                  size_t count, v1::NearestGoalResponse& reply) {
  GroundPlaces start;
  GroundPlaces goals;
  SP_RETURN_IF_ERROR(start.Add(query, "start", request.start()));
  SP_RETURN_IF_ERROR(goals.Add(query, "goals", request.goals()));
  goals.ListUnknown(*reply.mutable_unknown_goals());
  if (!start.is_known(0))
    return query.AnswerUnknown(Outcome::kUnknownStart, "start", request.start(), reply);
  if (reply.unknown_goals_size() == request.goals_size())
    return query.AnswerUnknown(Outcome::kUnknownGoal, "goals[0]", request.goals(0), reply);
  SP_ASSIGN_OR_RETURN(const std::vector<double> costs, CostsOverGround(query, start, goals));
  Outcome outcome = Outcome::kUnreachable;
  for (const size_t place : Cheapest(costs, count)) {
    SP_RETURN_IF_ERROR(query.CheckWanted());
    SP_ASSIGN_OR_RETURN(const TripEnds ends,
                        query.LocateEnds(request.start(), request.goals(static_cast<int>(place))));
    const TripHop hop = FindTripHop(query.view(), ends);
    if (reply.matches().empty()) outcome = hop.outcome;
    v1::NearestGoalResponse::Match& match = *reply.add_matches();
    match.set_index(static_cast<int32_t>(place));
    ToMessage(ends.goal.point, *match.mutable_node()->mutable_position());
    if (ends.goal.node != kNoNode) ToMessage(query.graph(), ends.goal.node, *match.mutable_node());
    match.set_cost(hop.remaining_cost);
    if (hop.towards != kNoNode) match.set_next_id(query.graph().id(hop.towards));
    ToMessage(hop.next != kNoNode ? query.graph().position(hop.next) : hop.point,
              *match.mutable_next_point());
  }
  reply.set_outcome(query.Tally(outcome));
  return absl::OkStatus();
}

template <class Request, class Reply>
absl::Status FillMatrixOnSurface(const Query& query, const Request& request, Reply& reply) {
  GroundPlaces starts;
  GroundPlaces goals;
  SP_RETURN_IF_ERROR(starts.Add(query, "starts", request.starts()));
  SP_RETURN_IF_ERROR(goals.Add(query, "goals", request.goals()));
  starts.ListUnknown(*reply.mutable_unknown_starts());
  goals.ListUnknown(*reply.mutable_unknown_goals());
  SP_ASSIGN_OR_RETURN(const std::vector<double> costs, CostsOverGround(query, starts, goals));
  reply.mutable_costs()->Assign(costs.begin(), costs.end());
  return absl::OkStatus();
}

// Works like CostsToGoals(), except that an alias of several nodes stands for the best of them.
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
}

struct FlowRow {
  NodeIndex node;
  NodeIndex next;
  double cost;
};

// The rows of the nodes that are shut in by a closure, whose way out the flood does not take.
absl::flat_hash_map<NodeIndex, FlowRow> ShutInRows(const Costs& costs, const Flood& flood,
                                                   double max_cost) {
  absl::flat_hash_map<NodeIndex, FlowRow> rows;
  const auto cost_from_exit = [&](NodeIndex exit) {
    const bool is_closed_goal = flood.cost(exit) == 0 && costs.barred(exit);
    return is_closed_goal ? kNoRoute : flood.cost(exit);
  };
  ForEachShutIn(costs, cost_from_exit, [&](const ShutIn& each) {
    if (each.cost <= max_cost) rows[each.node] = {each.node, each.next, each.cost};
  });
  return rows;
}

// Returns the rows as a stream. The stream keeps the call's share of the budget, cut down to the
// size of the rows.
Chunks ChunksOf(const Query& query, std::vector<FlowRow> all_rows) {
  query.scratch->Resize(all_rows.size() * sizeof(FlowRow));
  return [revision = query.revision, graph = query.index.graph, memory = query.scratch,
          rows = std::move(all_rows), sent = size_t{0}]() mutable {
    if (sent == rows.size()) return std::unique_ptr<v1::FlowFieldResponse>();
    auto chunk = std::make_unique<v1::FlowFieldResponse>();
    chunk->set_revision(revision);
    for (const size_t end = std::min(sent + kRowsPerChunk, rows.size()); sent < end; ++sent) {
      chunk->add_node_ids(graph->id(rows[sent].node));
      chunk->add_next_ids(graph->id(rows[sent].next));
      chunk->add_costs(rows[sent].cost);
    }
    return chunk;
  };
}

// Answers CostMatrix, or StreamCostMatrix as if in one chunk.
template <class Request, class Reply>
absl::Status FillMatrix(const Query& query, const Request& request, Reply& reply) {
  const size_t cells = static_cast<size_t>(request.starts_size()) * request.goals_size();
  if (cells > kMaxMatrixCells)
    return OverLimit("the matrix has {}; the limit is {}", Count(cells, "cell"),
                     Count(kMaxMatrixCells, "cell"));
  // The reply and its serialized bytes each hold every cell.
  SP_RETURN_IF_ERROR(query.Reserve(2 * cells * sizeof(double)));
  query.record.batch_items = cells;
  if (query.graph().has_surface()) return FillMatrixOnSurface(query, request, reply);
  SP_ASSIGN_OR_RETURN(const std::vector<NodeIndex> starts,
                      query.Resolve("starts", request.starts()));
  SP_ASSIGN_OR_RETURN(std::vector<NodeIndex> goals, query.Resolve("goals", request.goals()));
  ListUnknown(starts, *reply.mutable_unknown_starts());
  ListUnknown(goals, *reply.mutable_unknown_goals());
  DropClosedBins(query, request.goals(), goals);
  if (!query.index.answers_by_lookup()) SP_RETURN_IF_ERROR(query.ReserveSearch());
  reply.mutable_costs()->Resize(static_cast<int>(cells), 0);
  const std::span costs(reply.mutable_costs()->mutable_data(), cells);
  for (size_t row = 0; row < starts.size(); ++row) {
    SP_RETURN_IF_ERROR(query.CheckWanted());
    CostsToPlaces(query, request.starts(row), starts[row], request.goals(), goals,
                  costs.subspan(row * goals.size(), goals.size()));
  }
  return MeasureOverFloor(query, request.starts(), request.goals(), costs);
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::FlowFieldRequest& request) {
  const double max_cost = request.has_max_cost() ? request.max_cost() : kNoRoute;
  return {request.goals_size() * PlaceWork(index) +
          FloodWork(index, request.goals_size(), max_cost)};
}

absl::Status Answer(const Query& query, const v1::FlowFieldRequest& request, Chunks& reply) {
  SP_RETURN_IF_ERROR(query.CheckHasNodesEverywhere("FlowField"));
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

  const auto shut_in = ShutInRows(*query.index.costs, flood, limits.max_cost);
  std::vector<FlowRow> rows;
  for (const NodeIndex node : query.graph().nodes()) {
    if (!std::isinf(flood.cost(node))) {
      const bool moves = flood.routes().arc(node) != kNoArc;
      rows.push_back({node, moves ? flood.routes().towards_origin(node) : node, flood.cost(node)});
    } else if (const auto row = shut_in.find(node); row != shut_in.end()) {
      rows.push_back(row->second);
    } else if (!request.has_max_cost()) {
      rows.push_back({node, node, kNoRoute});
    }
  }
  reply = ChunksOf(query, std::move(rows));
  return absl::OkStatus();
}

WorkEstimate EstimateWork(const Index& index, const v1::NearestGoalRequest& request) {
  const size_t lookups = 8 * (request.goals_size() + size_t{1});
  return {MatrixWork(index, 1, request.goals_size()),
          request.count() <= 8 && AreQuickLookups(index, lookups) && LocatesQuickly(index)};
}

absl::Status Answer(const Query& query, const v1::NearestGoalRequest& request,
                    v1::NearestGoalResponse& reply) {
  SP_ASSIGN_OR_RETURN(const size_t count, MatchCount(request.count()));
  SP_ASSIGN_OR_RETURN(const NodeIndex start, query.Resolve("start", request.start()));
  if (request.goals().empty()) return Invalid("goals is empty; give at least one");
  if (query.graph().has_surface()) return NearestGoalOnSurface(query, request, count, reply);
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
  if (query.graph().open_floor()) {
    Places starts;
    *starts.Add() = request.start();
    SP_RETURN_IF_ERROR(MeasureOverFloor(query, starts, request.goals(), costs));
  }
  for (const size_t place : Cheapest(costs, count)) {
    SP_RETURN_IF_ERROR(query.CheckWanted());
    const v1::Place& goal = request.goals(static_cast<int>(place));
    if (start == kNoNode || goals[place] == kNoNode) continue;
    const Ends ends = CheapestEnds(query.index, query.Choices(request.start(), start),
                                   query.Choices(goal, goals[place]), query.work);
    Hop hop = FindHop(query.index, ends.start, ends.goal, query.work);
    if (RunsOverFloor(query, request.start(), goal)) {
      const TripHop over_floor =
          FindTripHop(query.view(), *query.LocateEnds(request.start(), goal));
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

WorkEstimate EstimateWork(const Index& index, const v1::ReachableRequest& request) {
  return {FloodWork(index, 1, request.max_cost())};
}

absl::Status Answer(const Query& query, const v1::ReachableRequest& request,
                    v1::ReachableResponse& reply) {
  SP_RETURN_IF_ERROR(query.CheckHasNodesEverywhere("Reachable"));
  if (!request.has_max_cost()) return Invalid("max_cost is required");
  SP_RETURN_IF_ERROR(CheckNotNegative("max_cost", request.max_cost()));
  SP_ASSIGN_OR_RETURN(const NodeIndex start, query.Resolve("start", request.start()));
  if (start == kNoNode)
    return query.AnswerUnknown(Outcome::kUnknownStart, "start", request.start(), reply);
  reply.set_outcome(query.Tally(Outcome::kFound));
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

WorkEstimate EstimateWork(const Index& index, const v1::CostMatrixRequest& request) {
  return {MatrixWork(index, request.starts_size(), request.goals_size())};
}

absl::Status Answer(const Query& query, const v1::CostMatrixRequest& request,
                    v1::CostMatrixResponse& reply) {
  return FillMatrix(query, request, reply);
}

WorkEstimate EstimateWork(const Index& index, const v1::StreamCostMatrixRequest& request) {
  return {MatrixWork(index, request.starts_size(), request.goals_size())};
}

absl::Status Answer(const Query& query, const v1::StreamCostMatrixRequest& request, Chunks& reply) {
  const auto whole = std::make_shared<v1::StreamCostMatrixResponse>();
  SP_RETURN_IF_ERROR(FillMatrix(query, request, *whole));
  query.scratch->Resize(whole->SpaceUsedLong());
  const int row = std::max(request.goals_size(), 1);
  reply = [revision = query.revision, memory = query.scratch, whole, sent = 0, is_first = true,
           cells_each = std::max(kCellsPerChunk / row, 1) * row]() mutable {
    if (!std::exchange(is_first, false) && sent == whole->costs_size())
      return std::unique_ptr<v1::StreamCostMatrixResponse>();
    auto chunk = std::make_unique<v1::StreamCostMatrixResponse>();
    chunk->set_revision(revision);
    chunk->mutable_unknown_starts()->Swap(whole->mutable_unknown_starts());
    chunk->mutable_unknown_goals()->Swap(whole->mutable_unknown_goals());
    const int end = std::min(sent + cells_each, whole->costs_size());
    chunk->mutable_costs()->Add(whole->costs().begin() + sent, whole->costs().begin() + end);
    sent = end;
    return chunk;
  };
  return absl::OkStatus();
}

}  // namespace signpost
