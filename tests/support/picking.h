// Hessler and Irnich's instances of single picker routing, and TSPLIB's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/tour/wave.h"
#include "tests/support/oracle.h"

namespace signpost::testing {

struct PickingInstance {
  struct Pick {
    int aisle;
    int cell;  // Cell 0 is the furthest from the depot's cross-aisle.
  };

  static std::vector<PickingInstance> All();

  // As a layout file, with a depot named "depot".
  std::string Layout(int blocks) const;
  // A round trip from the depot, on the graph of that layout.
  TourRequest Request(const Graph& graph) const;
  // In one block: through every aisle that has a pick, but into and back out of an odd last one.
  double SShapeLength() const;

  std::string name;
  int aisles = 0;
  int cells = 0;
  int depot_aisle = 0;
  std::vector<Pick> picks;
  std::array<double, 2> optima{};  // As published, for one block and for two.
};

// Their instances in which each article lies in several bins.
struct ScatteredInstance {
  static std::vector<ScatteredInstance> All();

  TourRequest Request(const Graph& graph) const;

  PickingInstance hall;          // With every bin as a pick, and the optimum for one block.
  std::vector<size_t> articles;  // For each of the hall's picks.
  size_t article_count = 0;
};

// Oxenstierna's instances of order batching, all in one hall.
struct BatchingInstance {
  static std::filesystem::path HallPath();
  static std::vector<BatchingInstance> All();

  WaveRequest Request(const Graph& graph) const;

  std::string name;
  size_t max_orders = 0;
  std::vector<std::vector<NodeId>> orders;
  double published_length = 0;
};

// A complete graph. Reads the kinds of distance that att48, bayg29, burma14, ftv33 and si175 have.
PlainMap ReadTsplib(const std::string& name);

}  // namespace signpost::testing
