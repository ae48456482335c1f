// Right answers from Boost.Graph, on a description of the map that shares no code with Signpost's.
#pragma once

#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "core/build/built_map.h"

namespace signpost::testing {

// Node i has id i.
struct PlainMap {
  struct Link {
    size_t source;
    size_t target;
    double cost;
    bool one_way;
  };

  // Reads the "a" lines of a DIMACS file.
  static PlainMap FromDimacs(const std::filesystem::path& path);

  std::shared_ptr<const BuiltMap> ToGraph() const;

  std::vector<double> move_mods;  // One a node.
  std::vector<Link> links;
};

enum class CostKind : uint8_t { kTies, kWhole, kHuge, kFractions, kWide, kExtreme };
inline constexpr int kCostKindCount = 6;

// Any mix of one-way and parallel edges, self-loops, zero costs, hubs, slow and closed nodes, and
// separate parts.
PlainMap RandomMap(std::mt19937& random, size_t most_nodes, CostKind kind);

class Oracle {
 public:
  explicit Oracle(const PlainMap& map);
  ~Oracle();

  // By node; infinity where there is no route.
  std::vector<double> CostsFrom(size_t start) const;

 private:
  struct Boost;
  std::unique_ptr<Boost> boost_;
};

}  // namespace signpost::testing
