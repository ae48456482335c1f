// Free bodies that walk to goals, as a game moves them: in single precision, a tick at a time.
#pragma once

#include <random>

#include "core/crowd/avoidance.h"
#include "tests/support/arena.h"

namespace signpost::testing {

struct Throng {
  // Puts bodies on the largest part of the map, where they do not overlap, and gives each a goal.
  // With `within`, all of those lie in that box.
  Throng(const Arena& in, size_t count, const FreeBody& body, std::mt19937& random,
         const std::optional<Box>& within = std::nullopt);
  Throng(const Arena& in, std::vector<Agent> given, const FreeBody& body);

  // Each of these moves every body for one tick.
  void StepAvoiding();
  void StepIgnoring();

  // How many bodies are in another, by more than `depth` of their radii.
  size_t CountOverlapping(double depth = 1e-3) const;
  size_t CountArrived() const { return std::ranges::count(has_arrived, true); }

  const Arena& arena;
  std::vector<Agent> agents;
  std::vector<FreeBody> bodies;
  std::vector<Steering> answers;
  std::vector<bool> has_arrived;  // At any time so far.
  double tick_seconds = 0.1;
  SteerOptions options{.arrive_radius = 0.25};

 private:
  void Move();
};

}  // namespace signpost::testing
