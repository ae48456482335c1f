// Answers Steer. A malformed item counts as unknown, so that one agent's NaN does not stop the
// others.
#include <algorithm>

#include "core/base/text.h"
#include "core/crowd/avoidance.h"
#include "core/query/nearest_reachable.h"
#include "core/query/steering/steering.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// With `smooth`, an agent on a game's grid looks along about this many steps of its route.
constexpr int kStepsInSight = 40;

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

Agent AgentOf(const Graph& graph, const v1::SteerRequest& request, int item) {
  const int64_t last = request.last_next_ids().empty() ? 0 : request.last_next_ids(item);
  return {PointAt(request.positions(), item),
          request.goals().empty() ? Place(PointAt(request.goal_positions(), item))
                                  : Place(request.goals(item)),
          request.last_next_ids().empty() ? kNoNode : graph.FindId(last), last};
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
    link.set_leap(graph.is_leap(steering.arc));
  }
  if (!to_tags) return;
  for (const std::string& tag : graph.note(steering.next).tags) {
    link.add_node_tags(tag);
    if (std::ranges::find(link.tags(), tag) == link.tags().end()) link.add_tags(tag);
  }
}

void SetSteering(const Query& query, int item, const Steering& steering, v1::SteerResponse& reply) {
  const Graph& graph = query.graph();
  reply.set_outcomes(item, query.Tally(steering.outcome));
  const bool names_node = steering.next != kNoNode && steering.mark == 0;
  reply.set_next_ids(item, names_node ? graph.id(steering.next) : steering.mark);
  AddPoint(steering.point, *reply.mutable_points());
  AddLink(graph, item, steering, reply);
}

bool AvoidsOthers(const v1::SteerRequest& request) {
  return !request.radii().empty() || !request.max_speeds().empty() || !request.velocities().empty();
}

absl::Status CheckBodies(const Query& query, const v1::SteerRequest& request) {
  if (!query.graph().grid() && !query.graph().has_surface())
    return Invalid(
        "radii: bodies move freely only on a grid or a surface; on a graph, use PlanMoves");
  const int agents = request.positions_size() / 3;
  for (const auto& [name, given] :
       {std::pair("radii", request.radii_size()), {"max_speeds", request.max_speeds_size()}}) {
    if (given != agents && given != 1)
      return Invalid("positions has {}; give as many {}, or one for all", Count(agents, "agent"),
                     name);
  }
  if (!request.velocities().empty() && request.velocities_size() != 3 * agents)
    return Invalid("positions has {}; give x, y and z of each one's velocity, or none",
                   Count(agents, "agent"));
  if (std::isinf(request.tick_seconds())) return Invalid("tick_seconds must be finite");
  return CheckNotNegative("tick_seconds", request.tick_seconds());
}

absl::Status SteerWithAvoidance(const Query& query, const v1::SteerRequest& request,
                                SteerOptions options, v1::SteerResponse& reply) {
  SP_RETURN_IF_ERROR(CheckBodies(query, request));
  const int size = request.positions_size() / 3;
  if (query.scratch) SP_RETURN_IF_ERROR(query.Reserve(kCrowdBytesPerAgent * size));
  std::vector<Agent> agents(size);
  std::vector<FreeBody> bodies(size);
  for (int i = 0; i < size; ++i) {
    agents[i] = AgentOf(query.graph(), request, i);
    bodies[i] = {request.velocities().empty() ? Position() : PointAt(request.velocities(), i),
                 request.radii(i % request.radii_size()),
                 request.max_speeds(i % request.max_speeds_size())};
  }
  std::vector<Steering> answers(size);
  const std::vector<Position> velocities =
      SteerCrowd(query.view(), std::move(options), request.tick_seconds(), agents, bodies, answers);
  SP_RETURN_IF_ERROR(query.CheckWanted());
  for (int i = 0; i < size; ++i) {
    SetSteering(query, i, answers[i], reply);
    AddPoint(velocities[i], *reply.mutable_velocities());
  }
  return absl::OkStatus();
}

}  // namespace

// Each agent is placed, and then compares the routes from a few nodes near it or follows its own.
WorkEstimate EstimateWork(const Index& index, const v1::SteerRequest& request) {
  const int agents = request.positions_size() / 3;
  const double places = (request.positions_size() + request.goal_positions_size()) / 3.0;
  const bool looks_ahead = (request.smooth() || AvoidsOthers(request)) && index.graph->grid() &&
                           index.answers_by_lookup();
  const bool may_flood = request.allow_partial() && FloodsToFindNearest(index);
  return {places * PlaceWork(index) + (may_flood ? WholeMapSearch(index) : Work()) +
              static_cast<double>(agents) * (looks_ahead ? kStepsInSight : 4) * LookupWork(index),
          AreQuickLookups(index, agents * kLookupsPerAgent) && LocatesQuickly(index) && !may_flood};
}

absl::Status Answer(const Query& query, const v1::SteerRequest& request, v1::SteerResponse& reply) {
  SP_RETURN_IF_ERROR(CheckShape(query, request));
  SteerOptions options{.arrive_radius = request.arrive_radius() / query.graph().unit(),
                       .smooth = request.smooth(),
                       .allow_partial = request.allow_partial(),
                       .abandoned = std::cref(query.abandoned),
                       .revision = query.revision};
  SP_ASSIGN_OR_RETURN(options.limits, LimitsOf(query, request));
  if (request.allow_partial() && FloodsToFindNearest(query.index))
    SP_RETURN_IF_ERROR(query.ReserveSearch());
  const int size = request.positions_size() / 3;
  query.record.batch_items = size;
  reply.mutable_outcomes()->Resize(size, 0);
  reply.mutable_next_ids()->Resize(size, 0);
  reply.mutable_points()->Reserve(3 * size);
  if (AvoidsOthers(request)) return SteerWithAvoidance(query, request, std::move(options), reply);

  Steerer steerer(query.view(), std::move(options));
  std::array<Agent, Steerer::kBlock> agents;
  std::array<Steering, Steerer::kBlock> answers;
  const int block = query.index.answers_by_lookup() ? Steerer::kBlock : 1;
  for (int first = 0; first < size; first += block) {
    if (first > 0) SP_RETURN_IF_ERROR(query.CheckWanted());
    const int count = std::min(block, size - first);
    for (int i = 0; i < count; ++i) agents[i] = AgentOf(query.graph(), request, first + i);
    steerer.Steer(std::span(agents).first(count), answers);
    for (int i = 0; i < count; ++i) SetSteering(query, first + i, answers[i], reply);
  }
  return absl::OkStatus();
}

}  // namespace signpost
