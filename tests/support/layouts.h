// A small warehouse layout, and checks of any layout's geometry.
#pragma once

#include <string>
#include <vector>

#include "core/formats/map_files.h"
#include "core/map/geometry.h"
#include "tests/support/sketch.h"

namespace signpost::testing {

// Aisles at x = 0, 4, ... 20. The racks cover x from -2 to 22, and y from 2 to 30.8.
inline std::string Hall(const std::string& block, const std::string& rest) {
  return "code: A-01-03\nblocks:\n  - {name: main, aisles: A-F, aisle_pitch: 4, bays: 24, "
         "bay_pitch: 1.2, levels: 4, " +
         block + "}\n" + rest;
}

inline absl::Status StatusOfLayout(const std::string& text) {
  return ReadMap({{"w.yaml", text}}).status();
}

inline std::vector<std::string> AssumedIn(const std::string& text) {
  Account account;
  Must(ReadMap({{"w.yaml", text}}, {}, nullptr, &account));
  return account.assumed();
}

// By separating axes, which is not how the product tests it. Racks are a hair smaller than drawn.
inline bool CutsThrough(const Position& a, const Position& b, const FloorPlan::Rack& rack) {
  const double half_x = rack.size_x / 2 - 1e-3;
  const double half_y = rack.size_y / 2 - 1e-3;
  const Position half = (b - a) * 0.5;
  const Position apart = a + half - Position{rack.x + rack.size_x / 2, rack.y + rack.size_y / 2};
  return std::abs(apart.x) < half_x + std::abs(half.x) &&
         std::abs(apart.y) < half_y + std::abs(half.y) &&
         std::abs(half.x * apart.y - half.y * apart.x) <=
             half_x * std::abs(half.y) + half_y * std::abs(half.x);
}

// Empty if no edge crosses a box of the floor plan, which are its racks and obstacles.
inline std::string EdgeThroughARack(const BuiltMap& graph) {
  for (const Edge& edge : graph.edges()) {
    const Position& a = graph.position(edge.source);
    const Position& b = graph.position(edge.target);
    for (const FloorPlan::Floor& floor : graph.parts().floor_plan.floors) {
      if (a.z != floor.z || b.z != floor.z) continue;
      for (const FloorPlan::Rack& rack : floor.racks) {
        if (CutsThrough(a, b, rack))
          return graph.Describe(edge.source) + " to " + graph.Describe(edge.target);
      }
    }
  }
  return "";
}

}  // namespace signpost::testing
