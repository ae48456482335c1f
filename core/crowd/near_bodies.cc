#include "core/crowd/near_bodies.h"

#include <tuple>

namespace signpost {
namespace {

// Bodies in a heap would otherwise take time in the square of their number.
constexpr size_t kMaxComparedEach = 1'024;

// A body in a band of the plan. The bands are as wide as the usual body reaches across.
struct Banded {
  auto operator<=>(const Banded&) const = default;

  double band;
  double x;
  uint32_t body;
};

// Lists at least the bodies within `range` of a place. Returns false if there are too many.
bool ListWithin(const std::vector<Banded>& sorted, double width, const Position& place,
                double range, std::vector<uint32_t>& found) {
  found.clear();
  const double last_band = std::floor((place.y + range) / width);
  const auto first_from = [&](auto from, double band) {
    return std::lower_bound(from, sorted.end(), Banded{band, place.x - range, 0});
  };
  auto at = first_from(sorted.begin(), std::floor((place.y - range) / width));
  for (size_t steps = 0; at != sorted.end() && at->band <= last_band; ++steps) {
    if (steps == kMaxComparedEach) return false;
    if (std::abs(at->x - place.x) <= range) {
      found.push_back((at++)->body);
    } else {
      at = first_from(at + 1, at->band + (at->x > place.x ? 1 : 0));
    }
  }
  return true;
}

}  // namespace

// Of two bodies, the one that reaches further finds the other.
NearBodies::NearBodies(std::span<const Disc> discs, double floor_height, WorkLimit* work)
    : lists_(discs.size() * kMaxEach), counts_(discs.size()), known_gaps_(discs.size(), INFINITY) {
  std::vector<double> reaches;
  for (const Disc& disc : discs) {
    if (disc.reach > 0) reaches.push_back(disc.reach);
  }
  if (reaches.empty()) return;
  std::ranges::nth_element(reaches, reaches.begin() + std::ssize(reaches) / 2);
  const double width = 2 * reaches[reaches.size() / 2];
  std::vector<Banded> sorted;
  sorted.reserve(reaches.size());
  for (uint32_t body = 0; body < discs.size(); ++body) {
    const Position& place = discs[body].place;
    if (discs[body].reach > 0) sorted.push_back({std::floor(place.y / width), place.x, body});
  }
  std::ranges::sort(sorted, std::less());

  std::vector<uint32_t> found;
  for (const Banded& own : sorted) {
    const Disc& disc = discs[own.body];
    double range = 2 * disc.reach;
    while (!ListWithin(sorted, width, disc.place, range, found) &&
           range > disc.radius + disc.reach / 1'000)
      range /= 2;
    if (range < 2 * disc.reach) known_gaps_[own.body] = range - 2 * disc.radius;
    for (const uint32_t body : found) {
      const Disc& other = discs[body];
      if (std::tie(other.reach, body) >= std::tie(disc.reach, own.body)) continue;
      const Position offset = other.place - disc.place;
      const double distance = std::sqrt(offset.x * offset.x + offset.y * offset.y);
      if (distance > disc.reach + other.reach || std::abs(offset.z) > floor_height) continue;
      const auto gap = static_cast<float>(distance - disc.radius - other.radius);
      Offer(own.body, {gap, body});
      Offer(body, {gap, own.body});
    }
    if (!Spend(work, 4 + found.size())) return;
  }
}

void NearBodies::Offer(size_t body, const Neighbour& neighbour) {
  Neighbour* list = &lists_[body * kMaxEach];
  size_t place = counts_[body];
  if (place < kMaxEach) ++counts_[body];
  for (; place > 0 && list[place - 1].gap > neighbour.gap; --place) {
    if (place < kMaxEach) list[place] = list[place - 1];
  }
  if (place < kMaxEach) list[place] = neighbour;
}

}  // namespace signpost
