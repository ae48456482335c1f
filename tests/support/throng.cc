#include "tests/support/throng.h"

#include "core/query/clear_walk.h"
#include "tests/support/fleet.h"
#include "tests/support/surfaces.h"

namespace signpost::testing {
namespace {

std::vector<Agent> Spread(const Arena& arena, size_t count, double radius, std::mt19937& random,
                          const std::optional<Box>& within) {
  const Graph& graph = *arena.graph;
  std::vector<Position> all;
  if (graph.has_surface()) {
    all = RandomGround(graph, 100 * count, random, /*island=*/0);
  } else {
    for (const NodeIndex node : MainNodes(arena.index))
      all.push_back(graph.AsGiven(graph.position(node) + MiddleOfBody(*arena.index.costs)));
  }
  std::erase_if(
      all, [&](const Position& place) { return within && within->SquaredDistance(place) > 0; });
  const auto draw = [&] {
    std::ranges::shuffle(all, random);
    std::vector<Position> places;
    for (size_t i = 0; i < all.size() && places.size() < count; ++i) {
      if (std::ranges::none_of(places, [&](const Position& other) {
            return Distance(other, all[i]) < 2.4 * radius;
          }))
        places.push_back(all[i]);
    }
    return places;
  };
  const std::vector<Position> starts = draw();
  const std::vector<Position> goals = draw();
  std::vector<Agent> agents(std::min(starts.size(), goals.size()));
  for (size_t i = 0; i < agents.size(); ++i) agents[i] = {starts[i], goals[i]};
  return agents;
}

}  // namespace

Throng::Throng(const Arena& in, size_t count, const FreeBody& body, std::mt19937& random,
               const std::optional<Box>& within)
    : Throng(in, Spread(in, count, body.radius, random, within), body) {}

Throng::Throng(const Arena& in, std::vector<Agent> given, const FreeBody& body)
    : arena(in),
      agents(std::move(given)),
      bodies(agents.size(), body),
      answers(agents.size()),
      has_arrived(agents.size()) {}

void Throng::StepAvoiding() {
  const std::vector<Position> velocities =
      SteerCrowd(arena.terrain(), options, 0, agents, bodies, answers);
  for (size_t i = 0; i < agents.size(); ++i) bodies[i].velocity = velocities[i];
  Move();
}

void Throng::StepIgnoring() {
  SteerOptions smooth = options;
  smooth.smooth = true;
  Steerer(arena.terrain(), smooth).Steer(agents, answers);
  for (size_t i = 0; i < agents.size(); ++i) {
    const Position way = answers[i].point - agents[i].position;
    bodies[i].velocity = way * std::min(bodies[i].max_speed / Distance(way, {}), 1 / tick_seconds);
  }
  Move();
}

void Throng::Move() {
  for (size_t i = 0; i < agents.size(); ++i) {
    const bool leaps = answers[i].arc != kNoArc && arena.graph->is_leap(answers[i].arc);
    const Position next =
        leaps ? answers[i].point : agents[i].position + bodies[i].velocity * tick_seconds;
    agents[i].position = {static_cast<float>(next.x), static_cast<float>(next.y),
                          static_cast<float>(next.z)};
    agents[i].heading = answers[i].next;
    agents[i].mark = answers[i].mark;
    if (answers[i].outcome == Outcome::kArrived) has_arrived[i] = true;
  }
}

size_t Throng::CountOverlapping(double depth) const {
  const UpAxis up = arena.graph->up_axis();
  std::vector<bool> overlaps(agents.size());
  for (size_t a = 0; a < agents.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      const Position offset = agents[a].position - agents[b].position;
      const double apart = (1 - depth) * (bodies[a].radius + bodies[b].radius);
      if (std::abs(Height(offset, up)) < 1.5 &&
          Dot(OnGround(offset, up), OnGround(offset, up)) < apart * apart)
        overlaps[a] = overlaps[b] = true;
    }
  }
  return std::ranges::count(overlaps, true);
}

}  // namespace signpost::testing
