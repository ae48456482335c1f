// A random map with tags, widths and profiles, and its own account of what edits do to it.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "core/graph/edits.h"
#include "tests/support/oracle.h"

namespace signpost::testing {

class World {
 public:
  static constexpr std::array<const char*, 3> kProfiles = {"", "picky", "wide"};

  World(std::mt19937& random, size_t most_nodes, CostKind kind);

  size_t size() const { return map_.move_mods.size(); }
  // As a native map file. Node i has id i.
  std::string Json() const;

  // Makes up a valid edit, and applies it here.
  Edit RandomEdit(std::mt19937& random);
  void ClearEdits();
  // What the map comes to for one profile, under the edits so far.
  PlainMap AsSeenBy(const std::string& profile) const;

 private:
  struct State {
    void Set(const Edit& edit) {
      closed = edit.closed.value_or(closed);
      factor = edit.cost_factor.value_or(factor);
    }

    bool closed = false;
    double factor = 1;
  };
  struct Part {
    std::string tag;
    std::string name;
    double width = 0;
    State forward{};  // For a node, its only state.
    State backward{};
  };

  void Apply(const Edit& edit);

  PlainMap map_;
  std::vector<Part> nodes_;
  std::vector<Part> links_;
  bool whole_factors_;
};

}  // namespace signpost::testing
