// When each profile of a map was last asked about.
#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "core/map/types.h"

namespace signpost {

// A fork's edit repairs only the profiles that are in use. The others catch up when they are next
// asked about. A profile is known by its place among the map's indexes. Thread-safe.
class ProfileUse {
 public:
  using Clock = std::chrono::steady_clock;

  void Note(size_t profile, Clock::time_point now) {
    in_use_until_[profile].store(now + kLinger, std::memory_order_relaxed);
  }
  bool in_use(size_t profile) const {
    return Clock::now() < in_use_until_[profile].load(std::memory_order_relaxed);
  }

 private:
  static constexpr auto kLinger = std::chrono::seconds(10);

  std::array<std::atomic<Clock::time_point>, kMaxProfiles + 1> in_use_until_{};
};

}  // namespace signpost
