// Answers PlanMoves.
#include "core/base/text.h"
#include "core/crowd/moves.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

absl::Status CheckColumns(const Query& query, const v1::PlanMovesRequest& request) {
  SP_RETURN_IF_ERROR(query.CheckHasNodesEverywhere("PlanMoves"));
  const int size = request.nodes_size();
  SP_RETURN_IF_ERROR(query.CheckItemCount("nodes", size));
  if (request.goals_size() != size)
    return Invalid("nodes has {} and goals has {}; they must match", Count(size, "item"),
                   request.goals_size());
  for (const auto& [name, given] : {std::pair("priorities", request.priorities_size()),
                                    {"profiles", request.profiles_size()}}) {
    if (given != 0 && given != size)
      return Invalid("nodes has {}; give as many {}, or none", Count(size, "item"), name);
  }
  if (!request.profile().empty() && !request.profiles().empty())
    return Invalid("give profile or profiles, not both");
  return absl::OkStatus();
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::PlanMovesRequest& request) {
  const size_t lookups = request.nodes_size() * std::min<size_t>(index.graph->max_degree(), 8);
  return {static_cast<double>(lookups) * LookupWork(index), AreQuickLookups(index, lookups) &&
                                                                request.profiles().empty() &&
                                                                index.costs->footprint() <= 2};
}

absl::Status Answer(const Query& query, const v1::PlanMovesRequest& request,
                    v1::PlanMovesResponse& reply) {
  SP_RETURN_IF_ERROR(CheckColumns(query, request));
  const Graph& graph = query.graph();
  query.record.batch_items = request.nodes_size();
  std::vector<Mover> units(request.nodes_size());
  size_t covered = 0;
  for (int i = 0; i < request.nodes_size(); ++i) {
    const Index* index = &query.index;
    if (!request.profiles().empty()) {
      SP_ASSIGN_OR_RETURN(index, FindIndex(query.all_indexes, request.profiles(i)));
    }
    units[i] = {index, graph.FindId(request.nodes(i)), graph.FindId(request.goals(i)),
                request.priorities().empty() ? 0 : request.priorities(i)};
    covered += index->costs->footprint() * index->costs->footprint();
  }
  if (query.scratch) SP_RETURN_IF_ERROR(query.Reserve(kMoveBytesPerNode * covered));
  const std::vector<MoverStep> moves = PlanMoves(units, query.work);
  SP_RETURN_IF_ERROR(query.CheckWanted());
  for (int i = 0; i < request.nodes_size(); ++i) {
    reply.add_outcomes(query.Tally(moves[i].outcome));
    reply.add_next_ids(moves[i].next != kNoNode ? graph.id(moves[i].next) : request.nodes(i));
    reply.add_priorities(moves[i].priority);
  }
  return absl::OkStatus();
}

}  // namespace signpost
