// Answers Search, with a textbook search on the graph itself.
#include "core/query/way_out.h"
#include "core/search/live_search.h"
#include "server/api/messages/targets.h"
#include "server/api/queries/path_message.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// A trace this long, with its positions, stays under the 4 MB that clients take by default.
constexpr int kMaxTraceEntries = 60'000;
constexpr int kMaxAvoided = 1'000;

absl::Status AddAvoided(const Query& query, const v1::SearchRequest& request, Coverage& avoid) {
  if (request.avoid_size() > kMaxAvoided)
    return OverLimit("avoid has {} items; the limit is {}", request.avoid_size(), kMaxAvoided);
  for (int i = 0; i < request.avoid_size(); ++i) {
    SP_RETURN_IF_ERROR(query.CheckWanted());
    const absl::StatusOr<EditTarget> target =
        TargetOf(query.graph(), query.spatial, request.avoid(i));
    const absl::StatusOr<Coverage> coverage =
        target.ok() ? Coverage::Of(query.graph(), *target) : target.status();
    SP_RETURN_IF_ERROR(At(fmt::format("avoid[{}]", i), coverage.status()));
    SP_RETURN_IF_ERROR(query.Reserve(8 * (coverage->nodes.size() + coverage->arcs.size())));
    std::ranges::copy(coverage->nodes, std::back_inserter(avoid.nodes));
    std::ranges::copy(coverage->arcs, std::back_inserter(avoid.arcs));
  }
  return absl::OkStatus();
}

// The enums are in the order of their messages' values, which start with "unspecified".
static_assert(Raw(Algorithm::kAStar) + 1 == v1::ALGORITHM_A_STAR &&
              Raw(Heuristic::kNone) + 1 == v1::HEURISTIC_NONE);

absl::StatusOr<SearchOptions> OptionsOf(const Query& query, const v1::SearchRequest& request) {
  if (!v1::Algorithm_IsValid(request.algorithm()) || !v1::Heuristic_IsValid(request.heuristic()))
    return Invalid("algorithm or heuristic is not a known value");
  SP_RETURN_IF_ERROR(
      CheckNotNegative("max_expansions", static_cast<double>(request.max_expansions())));
  SP_RETURN_IF_ERROR(CheckNotNegative("max_cost", request.max_cost()));
  SP_RETURN_IF_ERROR(CheckNotNegative("max_trace_entries", request.max_trace_entries()));
  if (request.max_trace_entries() > kMaxTraceEntries)
    return OverLimit("max_trace_entries is {}; the limit is {}", request.max_trace_entries(),
                     kMaxTraceEntries);
  SearchOptions options{.max_trace_entries = static_cast<size_t>(request.max_trace_entries()),
                        .abandoned = query.abandoned};
  if (request.algorithm() != v1::ALGORITHM_UNSPECIFIED)
    options.algorithm = static_cast<Algorithm>(request.algorithm() - 1);
  if (request.heuristic() != v1::HEURISTIC_UNSPECIFIED)
    options.heuristic = static_cast<Heuristic>(request.heuristic() - 1);
  if (options.heuristic < Heuristic::kNone && !query.graph().has_positions())
    return Invalid("heuristic: the map has no positions to measure by");
  if (request.max_expansions() > 0) options.max_expansions = request.max_expansions();
  if (request.has_max_cost()) options.max_cost = request.max_cost();
  SP_RETURN_IF_ERROR(AddAvoided(query, request, options.avoid));
  return options;
}

void AddTrace(const Graph& graph, const SearchResult& result, bool with_positions,
              v1::SearchTrace& trace) {
  trace.set_truncated(result.trace_truncated);
  for (const SearchResult::TraceEntry& entry : result.trace) {
    trace.add_node_ids(graph.id(entry.node));
    trace.add_closes(entry.closes);
    trace.add_g(entry.g);
    trace.add_h(entry.h);
    with_positions = with_positions && graph.has_position(entry.node);
    if (with_positions) AddPoint(graph.given_position(entry.node), *trace.mutable_points());
  }
  if (!with_positions) trace.clear_points();
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::SearchRequest& request) {
  if (request.max_expansions() <= 0) return {WholeMapSearch(index)};
  return {BoundedSearch(index, static_cast<double>(request.max_expansions()))};
}

absl::Status Answer(const Query& query, const v1::SearchRequest& request,
                    v1::SearchResponse& reply) {
  SP_RETURN_IF_ERROR(query.CheckHasNodesEverywhere("Search"));
  SP_ASSIGN_OR_RETURN(SearchOptions options, OptionsOf(query, request));
  SP_ASSIGN_OR_RETURN(const NodeIndex start, query.Resolve("start", request.start()));
  SP_ASSIGN_OR_RETURN(const NodeIndex goal, query.Resolve("goal", request.goal()));
  if (start == kNoNode)
    return query.AnswerUnknown(Outcome::kUnknownStart, "start", request.start(), reply);
  if (goal == kNoNode)
    return query.AnswerUnknown(Outcome::kUnknownGoal, "goal", request.goal(), reply);
  if (query.IsClosedBin(request.goal())) {
    reply.set_outcome(query.Tally(Outcome::kUnreachable));
    return absl::OkStatus();
  }
  SP_RETURN_IF_ERROR(query.ReserveSearch());
  SP_RETURN_IF_ERROR(query.Reserve(128 * options.max_trace_entries));
  // A start that is shut in takes its way out, and the search begins there.
  const std::span<const NodeIndex> goals = query.Choices(request.goal(), goal);
  std::vector<WayOut> ways_out = FindWaysOut(*query.index.costs, start);
  if (query.Choices(request.start(), start).size() > 1 || std::ranges::count(goals, start) > 0 ||
      query.index.costs->barred(goal))
    ways_out.clear();
  std::vector<NodeIndex> exits;
  exits.reserve(ways_out.size());
  for (const WayOut& way : ways_out) exits.push_back(way.exit());
  if (!ways_out.empty()) options.max_cost -= ways_out.front().cost;
  const SearchResult result =
      Search(*query.index.costs, exits.empty() ? query.Choices(request.start(), start) : exits,
             goals, options);
  SP_RETURN_IF_ERROR(query.CheckWanted());

  reply.set_expanded(static_cast<int64_t>(result.expanded));
  reply.set_guaranteed_optimal(result.optimal);
  if (options.max_trace_entries > 0)
    AddTrace(query.graph(), result, request.include_positions(), *reply.mutable_trace());
  if (result.ending != SearchResult::Ending::kFound) {
    reply.set_outcome(query.Tally(result.ending == SearchResult::Ending::kCutOff
                                      ? Outcome::kBudgetExceeded
                                      : Outcome::kUnreachable));
    return absl::OkStatus();
  }
  Path path{Outcome::kFound, result.arcs};
  if (!ways_out.empty())
    path.way_out = std::ranges::find(ways_out, result.start, &WayOut::exit)->legs;
  const std::vector<Leg> legs = LegsOf(query.index, path);
  reply.set_outcome(query.Tally(
      legs.empty() ? query.OutcomeAtOneNode(request.start(), request.goal()) : Outcome::kFound));
  AddLegs(query, ways_out.empty() ? result.start : start, legs, request, reply);
  return absl::OkStatus();
}

}  // namespace signpost
