#include "core/crowd/velocity_bounds.h"

namespace signpost {

// The bounds are added one at a time. If the best so far breaks the new one, the best lies on its
// border, within the stretch that the earlier ones leave.
Position NearestAllowed(const Position& wish, double max_speed,
                        std::span<const VelocityBound> bounds) {
  const double slack = 1e-9 * max_speed;
  const double speed = LengthOf(wish);
  Position best = speed > max_speed ? wish * (max_speed / speed) : wish;
  for (size_t i = 0; i < bounds.size(); ++i) {
    const VelocityBound& bound = bounds[i];
    if (Dot(best, bound.normal) <= bound.speed + slack) continue;
    const Position foot = bound.normal * bound.speed;
    const Position along = LeftOf(bound.normal);
    double high = std::sqrt(std::max(max_speed * max_speed - bound.speed * bound.speed, 0.0));
    double low = -high;
    for (const VelocityBound& earlier : bounds.first(i)) {
      const double rate = Dot(along, earlier.normal);
      const double room = earlier.speed + slack - Dot(foot, earlier.normal);
      if (rate > 0) high = std::min(high, room / rate);
      if (rate < 0) low = std::max(low, room / rate);
    }
    if (low > high) return {};  // Only rounding can do that.
    best = foot + along * std::clamp(Dot(wish, along), low, high);
  }
  return best;
}

}  // namespace signpost
