#include "core/surface/footing.h"

#include <absl/container/inlined_vector.h>

namespace signpost {
namespace {

constexpr double kPreference = 3;

// One search of FindFooting().
class FootingSearch {
 public:
  FootingSearch(const Surface& surface, const Position& position, double max_distance,
                double max_height_difference, WorkLimit* work)
      : surface_(surface),
        position_(position),
        loose_(surface.lattice().ToLoose(position)),
        point_(Rounded(loose_)),
        height_(Height(position, surface.lattice().up())),
        max_distance_(max_distance + surface.lattice().step()),
        max_height_difference_(max_height_difference),
        work_(work) {}

  std::optional<Footing> Run() {
    const std::optional<Footing> plumb = FindPlumb();
    if (!plumb) return FindNearest(max_distance_);
    const double drop = std::abs(height_ - Height(plumb->point, surface_.lattice().up()));
    if (surface_.is_flat() || drop <= kPreference * surface_.height_tolerance()) return plumb;
    // An agent that is far above the ground stands on something, such as a crate on an upper floor.
    const std::optional<Footing> nearer =
        FindNearest(drop > surface_.assumed_height() ? drop * (1 - 1e-6) : drop / kPreference);
    return nearer ? nearer : plumb;
  }

 private:
  std::optional<Footing> FindPlumb() const {
    std::optional<Footing> best;
    double least = INFINITY;
    const std::span<const uint32_t> candidates = surface_.buckets().At(point_);
    Spend(work_, 1 + candidates.size() / 4);
    for (const uint32_t item : candidates) {
      const PolygonIndex polygon{item};
      if (!surface_.Holds(polygon, point_)) continue;
      const double ground = surface_.HeightAt(polygon, loose_);
      if (std::abs(height_ - ground) > std::min(max_distance_, max_height_difference_)) continue;
      const double gap = ground <= height_ ? height_ - ground : kPreference * (ground - height_);
      // Where walls pinch, a point belongs to the cell of a grid that has it as its low corner.
      if (gap > least || (gap == least && !surface_.Holds(polygon, {point_.x + 1, point_.y + 1})))
        continue;
      least = gap;
      const UpAxis up = surface_.lattice().up();
      best = {{polygon, point_}, AtHeight(OnGround(position_, up), ground, up), true};
    }
    return best;
  }

  // Looks in ever larger boxes, until all that is outside one must be further than the best.
  std::optional<Footing> FindNearest(double reach) const {
    const Lattice& lattice = surface_.lattice();
    const Position outside = surface_.box().OffsetOf(position_);
    const double rise = std::abs(Height(outside, lattice.up()));
    if (rise > max_height_difference_ + surface_.agent_height()) return std::nullopt;
    std::optional<Footing> best;
    const auto offer = [&](uint32_t item) {
      const PolygonIndex polygon{item};
      if (surface_.box(polygon).DistanceTo(point_) * lattice.step() > reach || !Spend(work_, 2))
        return;
      const Spot spot = surface_.NearestIn(polygon, loose_);
      const Position point = surface_.PositionOf(spot);
      if (Distance(point, position_) >= reach ||
          std::abs(Height(point, lattice.up()) - height_) > max_height_difference_)
        return;
      reach = Distance(point, position_);
      best = {spot, point, spot.point == point_};
    };
    const PlanBox& whole = surface_.buckets().box();
    double steps = std::min(whole.DistanceTo(point_) + surface_.buckets().bucket_size() / 8,
                            reach / lattice.step());
    while (Spend(work_, 0)) {
      surface_.buckets().ForEachIn(PlanBox::Around(point_, steps), offer);
      const double searched = steps * lattice.step();
      if (std::hypot(searched, rise) >= reach || steps > 2.0 * Lattice::kReach) return best;
      steps = std::min(2 * steps, reach / lattice.step() + 1);
    }
    return std::nullopt;
  }

  const Surface& surface_;
  const Position& position_;
  const Position loose_;
  const PlanPoint point_;
  const double height_;
  const double max_distance_;
  const double max_height_difference_;
  WorkLimit* work_;
};

// Thins out the heights along a walk. A line from the last point that was kept may go on for as
// long as its slope passes all those since within the tolerance.
class HeightThinner {
 public:
  struct Sample {
    double fraction;
    double height;
  };

  HeightThinner(double first_height, double tolerance)
      : tolerance_(tolerance), kept_{0, first_height}, last_(kept_) {}

  // Returns the sample before this one, if that has to be kept.
  std::optional<Sample> Add(const Sample& sample) {
    constexpr double kSamePlace = 1e-7;
    if (sample.fraction < last_.fraction + kSamePlace) return std::nullopt;
    std::optional<Sample> bend;
    if (const double slope = SlopeTo(sample, 0); slope < least_slope_ || slope > most_slope_) {
      bend = kept_ = last_;
      least_slope_ = -INFINITY;
      most_slope_ = INFINITY;
    }
    least_slope_ = std::max(least_slope_, SlopeTo(sample, -tolerance_));
    most_slope_ = std::min(most_slope_, SlopeTo(sample, tolerance_));
    last_ = sample;
    return bend;
  }

 private:
  double SlopeTo(const Sample& sample, double lift) const {
    return (sample.height + lift - kept_.height) / (sample.fraction - kept_.fraction);
  }

  double tolerance_;
  Sample kept_;
  Sample last_;
  double least_slope_ = -INFINITY;
  double most_slope_ = INFINITY;
};

// The fractions of a walk, within `stretch`, at which it crosses a side of a facet; and the last.
absl::InlinedVector<double, 16> CreasesAlong(std::span<const Facet> facets, PlanPoint from,
                                             PlanPoint to, const Stretch& stretch) {
  absl::InlinedVector<double, 16> fractions = {stretch.end};
  for (size_t i = 0; facets.size() > 1 && i < facets.size(); ++i) {
    for (PlanPoint a = facets[i].corners.back(); const PlanPoint b : facets[i].corners) {
      if (SideOf(from, to, a) <= 0 && SideOf(from, to, b) > 0) {
        const double fraction = Ratio(Cross(a - from, b - a), Cross(to - from, b - a));
        if (fraction > stretch.begin && fraction < stretch.end) fractions.push_back(fraction);
      }
      a = b;
    }
  }
  std::ranges::sort(fractions);
  return fractions;
}

// Calls keep(point, fraction) for each point of AddPointsOnGround(), until it returns false.
template <class Keep>
void TraceHeights(const Surface& surface, const Spot& from, const Spot& to, const Keep& keep) {
  if (surface.is_flat()) return;
  const auto at = [&](double fraction) {
    return Loose(from.point) + Loose(to.point - from.point) * fraction;
  };
  HeightThinner thinner(surface.HeightAt(from.polygon, at(0)), surface.height_tolerance());
  surface.Follow(from, to.point, [&](PolygonIndex polygon, const Stretch& stretch) {
    const auto creases = CreasesAlong(surface.facets(polygon), from.point, to.point, stretch);
    return std::ranges::all_of(creases, [&](double fraction) {
      const auto bend = thinner.Add({fraction, surface.HeightAt(polygon, at(fraction))});
      return !bend ||
             keep(surface.lattice().ToPosition(at(bend->fraction), bend->height), bend->fraction);
    });
  });
}

}  // namespace

std::optional<Footing> FindFooting(const Surface& surface, const Position& position,
                                   double max_distance, double max_height_difference,
                                   WorkLimit* work) {
  return FootingSearch(surface, position, max_distance, max_height_difference, work).Run();
}

void AddPointsOnGround(const Surface& surface, const Spot& from, const Spot& to,
                       std::vector<Position>& line) {
  TraceHeights(surface, from, to, [&line](const Position& point, double) {
    line.push_back(point);
    return true;
  });
}

std::optional<Position> NextPointOnGround(const Surface& surface, const Spot& from, const Spot& to,
                                          double min_distance) {
  std::optional<Position> next;
  TraceHeights(surface, from, to, [&](const Position& point, double fraction) {
    if (fraction * Length(to.point - from.point) * surface.lattice().step() > min_distance)
      next = point;
    return !next;
  });
  return next;
}

}  // namespace signpost
