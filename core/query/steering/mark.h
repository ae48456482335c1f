// What an agent on a surface carries from one tick to the next, since the server keeps nothing.
#pragma once

#include <bit>
#include <optional>

#include "core/surface/plan.h"

namespace signpost {

// The line along which an agent was sent. Any point of it has the same shortest route, so an agent
// that is still on it, for the same goal on the same revision, needs no new one.
//
// It comes back from callers, so it may be anything. It then leads at worst to a corner in sight.
struct Mark {
  static constexpr uint32_t kFingerprints = 1 << 22;
  static constexpr uint32_t kBearings = 1 << 10;
  static constexpr uint32_t kReaches = 1 << 7;
  static constexpr uint32_t kTargets = 1 << 23;
  static constexpr uint32_t kGoalItself = kTargets - 1;

  // `offset` leads from the agent to its target.
  static Mark Of(uint32_t target, PlanPoint offset, uint32_t fingerprint) {
    // Any number that grows with the angle will do. This one goes round a diamond.
    const double share = Ratio(offset.x, int64_t{1} + std::abs(offset.x) + std::abs(offset.y));
    const double quarters = offset.y < 0 ? 3 + share : 1 - share;
    // The exponent and two bits of the mantissa, which rise by about a fifth at a time.
    const uint32_t magnitude =
        std::bit_cast<uint32_t>(static_cast<float>(1 + Length(offset))) >> 21;
    return {target, (magnitude - (127 << 2)) % kReaches,
            static_cast<uint32_t>(quarters * (kBearings / 4.0)) % kBearings, fingerprint};
  }
  // Numbers from -2^62 up are no marks, and are left for the ids of nodes.
  static std::optional<Mark> Unpack(int64_t number) {
    if (number >= -(int64_t{1} << 62)) return std::nullopt;
    auto bits = static_cast<uint64_t>(number);
    const auto take = [&bits](uint32_t count) {
      return static_cast<uint32_t>(std::exchange(bits, bits / count) % count);
    };
    Mark mark;
    mark.fingerprint = take(kFingerprints);
    mark.bearing = take(kBearings);
    mark.reach = take(kReaches);
    mark.target = take(kTargets);
    return mark;
  }
  int64_t Pack() const {
    return INT64_MIN +
           ((int64_t{target} * kReaches + reach) * kBearings + bearing) * kFingerprints +
           fingerprint;
  }

  // Whether an agent at this offset from the target is on the line, to within so many bearings. One
  // is about half a degree.
  bool Covers(PlanPoint offset, uint32_t leeway) const {
    const Mark now = Of(target, offset, fingerprint);
    return now.reach <= reach && (now.bearing - bearing + leeway) % kBearings <= 2 * leeway;
  }

  uint32_t target = 0;  // A Vertex, or kGoalItself.
  uint32_t reach = 0;
  uint32_t bearing = 0;
  uint32_t fingerprint = 0;  // Of the goal and the revision.
};

}  // namespace signpost
