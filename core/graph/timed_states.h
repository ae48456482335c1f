// What timed edits set for the nodes, or the arcs, of a graph.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>
#include <span>

#include "core/base/shared_map.h"

namespace signpost {

// Keeps the settings of timed edits apart from the lasting ones, so that ending one takes time only
// for its own parts.
//
// A value type. Copies share their memory. Const use is thread-safe.
template <class Part>
class TimedStates {
 public:
  // What one edit sets: either `closed` or the factor.
  struct Setting {
    bool operator==(const Setting&) const = default;

    uint64_t sequence;  // Identifies the edit.
    std::optional<bool> closed;
    std::optional<double> cost_factor;
  };

  void CountIn(const std::shared_ptr<MemoryBudget>& budget) { by_part_.CountIn(budget); }
  bool empty() const { return by_part_.empty(); }
  void Clear() { by_part_.Clear(); }

  // Returns the part's settings, oldest first.
  std::span<const Setting> Of(Part part) const {
    const Settings* settings = by_part_.Find(part);
    return settings != nullptr ? std::span(*settings) : std::span<const Setting>();
  }

  void Add(std::span<const Part> parts, const Setting& setting) {
    for (const Part part : parts) {
      const std::span<const Setting> old = Of(part);
      Settings settings(old.begin(), old.end());
      settings.push_back(setting);
      by_part_.Set(part, std::move(settings));
    }
  }

  template <class Test>
  void RemoveIf(std::span<const Part> parts, const Test& is_over) {
    for (const Part part : parts) {
      if (std::ranges::none_of(Of(part), is_over)) continue;
      Settings kept;
      std::ranges::remove_copy_if(Of(part), std::back_inserter(kept), is_over);
      if (kept.empty()) {
        by_part_.Erase(part);
      } else {
        by_part_.Set(part, std::move(kept));
      }
    }
  }

  void AddDifferences(const TimedStates& other, std::vector<Part>& differences) const {
    by_part_.ForEachDifference(other.by_part_,
                               [&](Part part, auto, auto) { differences.push_back(part); });
  }

 private:
  using Settings = absl::InlinedVector<Setting, 1>;

  SharedMap<Part, Settings> by_part_;
};

}  // namespace signpost
