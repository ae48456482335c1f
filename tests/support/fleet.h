// Units that follow PlanMoves(), watched by a checker that shares no code with it.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "core/crowd/moves.h"

namespace signpost::testing {

struct Fleet {
  // Puts a unit of each index on a node of `nodes` where it overlaps no other, if it finds one. Its
  // goal is that node.
  void Scatter(std::span<const Index* const> kinds, std::span<const NodeIndex> nodes,
               std::mt19937& random);

  // Plans and takes one step. Returns what is wrong with it, or an empty string.
  std::string Step();
  void Take(const std::vector<MoverStep>& planned);
  // Steps until all are at their goals at once. Returns what went wrong, or an empty string.
  std::string Settle(int max_steps);

  std::vector<Mover> units{};
  std::vector<MoverStep> moves{};  // The last.
};

// The nodes that the profile may stand on, in the largest part where each can reach every other.
std::vector<NodeIndex> MainNodes(const Index& index);

}  // namespace signpost::testing
