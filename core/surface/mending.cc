#include "core/surface/mending.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <tuple>

#include "core/base/text.h"
#include "core/base/work_limit.h"
#include "core/map/validation.h"
#include "core/surface/convex_parts.h"
#include "core/surface/surface.h"

namespace signpost {
namespace {

// How far apart two points may be and still be one, as shares of the median side and of the whole.
constexpr double kWeldOfSide = 1e-3;
constexpr double kWeldOfDiagonal = 1e-4;
// The default step between sides, as shares of the median side and of the agent's height.
constexpr double kClimbOfSide = 0.1;
constexpr double kClimbOfAgent = 0.25;
// Each part of a face that is cut has all of its relief. This many more points may come of that.
constexpr size_t kMaxAddedRelief = 1'000'000;
// The pairs of faces or of sides that may be compared: about ten seconds' work.
constexpr size_t kMaxComparisons = 300'000'000;

auto KeyOf(const Position& point) { return std::tie(point.x, point.y, point.z); }
bool ComesBefore(const std::vector<Position>& a, const std::vector<Position>& b) {
  return std::ranges::lexicographical_compare(a, b, {}, KeyOf, KeyOf);
}

double MedianSide(const std::vector<SurfacePolygon>& polygons, UpAxis up) {
  std::vector<double> lengths;
  for (const SurfacePolygon& polygon : polygons) {
    for (Position from = polygon.points.back(); const Position& to : polygon.points) {
      const double length = Distance(OnGround(std::exchange(from, to), up), OnGround(to, up));
      if (length > 0) lengths.push_back(length);
    }
  }
  if (lengths.empty()) return 0;
  std::ranges::nth_element(lengths, lengths.begin() + std::ssize(lengths) / 2);
  return lengths[lengths.size() / 2];
}

// The steps of MendSurface(), on faces that share numbered vertices.
class Mender {
 public:
  // The lattice is coarser than the surface's own, so its points are on that one too.
  Mender(SurfaceSpec& spec, UpAxis up, PolygonSource source, Account& account)
      : spec_(spec),
        box_(Surface::BoxOf(spec.polygons)),
        lattice_(box_, up, /*coarseness=*/2),
        is_file_(source == PolygonSource::kFile),
        account_(account) {
    const double side = MedianSide(spec.polygons, up);
    climb_ = spec.max_climb.value_or(
        is_file_ ? std::min(kClimbOfSide * side, kClimbOfAgent * spec.assumed_height()) : 0);
    const double weld =
        std::min(kWeldOfSide * side, kWeldOfDiagonal * Distance(box_.low, box_.high));
    weld_ = is_file_ ? std::max(weld / lattice_.step(), 2.0) : 0;
  }

  absl::Status Run() {
    Weld();
    SP_RETURN_IF_ERROR(CutAndOrient());
    DropRepeats();
    if (faces_.empty())
      return Invalid("{}: no face has an area as seen from above; check the up axis", Whole());
    if (is_file_) SP_RETURN_IF_ERROR(CheckOverlaps());
    SP_RETURN_IF_ERROR(MendJunctions());
    SP_RETURN_IF_ERROR(CutAndOrient());
    if (faces_.size() > kMaxPolygons) return TooMany(kMaxPolygons, "polygon");
    if (is_file_) GiveAccount();
    return Finish();
  }

 private:
  struct Vertex {
    PlanPoint point;
    double height;
  };
  struct Face {
    std::vector<uint32_t> corners;
    uint32_t polygon;  // In the spec.
  };
  // A side that no other face has, from corner `place` of a face.
  struct OpenSide {
    uint32_t face;
    uint32_t place;
    uint32_t from;
    uint32_t to;
  };

  std::string Whole() const { return spec_.file.empty() ? "surface" : spec_.file; }
  absl::Status TooTangled() const {
    return OverLimit("{}: too many faces lie over one place to compare them", Whole());
  }
  std::vector<PlanPoint> PointsOf(const Face& face) const {
    std::vector<PlanPoint> points(face.corners.size());
    std::ranges::transform(face.corners, points.begin(),
                           [this](uint32_t corner) { return vertices_[corner].point; });
    return points;
  }

  // Each point goes to the first vertex that is near enough. Points are taken in order of place, so
  // that the order of the faces makes no difference.
  void Weld() {
    std::vector<std::tuple<PlanPoint, double, uint32_t*>> points;
    faces_.reserve(spec_.polygons.size());
    for (const SurfacePolygon& polygon : spec_.polygons) {
      Face& face = faces_.emplace_back(
          Face{std::vector<uint32_t>(polygon.points.size()), static_cast<uint32_t>(faces_.size())});
      for (size_t i = 0; const Position& point : polygon.points)
        points.emplace_back(lattice_.ToPoint(point), Height(point, lattice_.up()),
                            &face.corners[i++]);
    }
    std::ranges::sort(points);
    // Within a square, later vertices are nearer to the point at hand.
    absl::flat_hash_map<PlanPoint, absl::InlinedVector<uint32_t, 2>> by_square;
    const auto square_of = [this](PlanPoint point, double dx, double dy) {
      return Rounded((Loose(point) + Position{dx, dy}) * (1 / std::max(2 * weld_, 1.0)));
    };
    const auto find = [&](const Vertex& vertex) -> std::optional<uint32_t> {
      constexpr size_t kMaxTried = 64;
      for (const double dx : {-weld_, weld_}) {
        for (const double dy : {-weld_, weld_}) {
          const auto square = by_square.find(square_of(vertex.point, dx, dy));
          if (square == by_square.end()) continue;
          const auto& near = square->second;
          for (size_t i = near.size() - std::min(near.size(), kMaxTried); i < near.size(); ++i) {
            if (Length(vertices_[near[i]].point - vertex.point) <= weld_ &&
                std::abs(vertices_[near[i]].height - vertex.height) <= climb_)
              return near[i];
          }
        }
      }
      return std::nullopt;
    };
    for (const auto& [point, height, corner] : points) {
      *corner = find({point, height}).value_or(vertices_.size());
      if (*corner == vertices_.size()) {
        by_square[square_of(point, 0, 0)].push_back(*corner);
        vertices_.push_back({point, height});
      }
      moved_ += vertices_[*corner].point != point || vertices_[*corner].height != height ? 1 : 0;
    }
  }

  // Drops the corners that repeat the one before in plan, or at which the outline doubles back.
  void DropSpikes(std::vector<uint32_t>& corners) const {
    for (size_t i = 0, sound = 0; corners.size() >= 3 && sound < corners.size();) {
      const size_t size = corners.size();
      const PlanPoint here = vertices_[corners[i % size]].point;
      const PlanPoint in = here - vertices_[corners[(i + size - 1) % size]].point;
      const PlanPoint out = vertices_[corners[(i + 1) % size]].point - here;
      if (Cross(in, out) != 0 || Dot(in, out) > 0) {
        ++sound;
        i = (i + 1) % size;
      } else {
        corners.erase(corners.begin() + static_cast<ptrdiff_t>(i % size));
        i = (i + size - 2) % (size - 1);
        sound = 0;
      }
    }
  }

  absl::Status CutAndOrient() {
    for (Face& face : std::exchange(faces_, {})) {
      DropSpikes(face.corners);
      if (face.corners.size() < 3) {
        if (flat_count_++ == 0) first_flat_ = face.polygon;
        continue;
      }
      if (DoubleArea(PointsOf(face)) < 0) std::ranges::reverse(face.corners);
      std::ranges::rotate(face.corners, std::ranges::min_element(face.corners));
      std::vector<std::vector<uint32_t>> parts = ConvexParts(PointsOf(face));
      if (parts.empty() && is_file_)
        return Invalid(
            "{}: the face crosses itself as seen from above{}", PlaceOf(spec_, face.polygon),
            face.corners.size() > kMaxPointsToCut
                ? fmt::format(", or is not convex and has over {} points", kMaxPointsToCut)
                : "");
      for (std::vector<uint32_t>& part : parts) {
        for (uint32_t& corner : part) corner = face.corners[corner];
        faces_.push_back({std::move(part), face.polygon});
      }
    }
    return absl::OkStatus();
  }

  // A mesh with two sides has every face twice.
  void DropRepeats() {
    for (Face& face : faces_)
      std::ranges::rotate(face.corners, std::ranges::min_element(face.corners));
    std::ranges::stable_sort(faces_, {}, &Face::corners);
    const auto repeats = std::ranges::unique(faces_, {}, &Face::corners);
    repeat_count_ = repeats.size();
    faces_.erase(repeats.begin(), repeats.end());
  }

  // The height of a convex face at a point in it.
  double HeightOf(const Face& face, const Position& loose) const {
    const auto at = [&](size_t i) {
      const Vertex& vertex = vertices_[face.corners[i]];
      return lattice_.ToPosition(vertex.point, vertex.height);
    };
    std::pair<double, double> nearest(-INFINITY, 0);
    const auto offer = [&](const Triangle& triangle) {
      if (const std::optional<Facet> facet = Facet::Of(lattice_, triangle))
        nearest = std::max(nearest, {facet->DepthOf(loose), facet->HeightAt(loose)});
    };
    const std::vector<Position>& relief = spec_.polygons[face.polygon].relief;
    for (size_t i = 0; i < relief.size(); i += 3) offer({relief[i], relief[i + 1], relief[i + 2]});
    for (size_t i = 2; relief.empty() && i < face.corners.size(); ++i)
      offer({at(0), at(i - 1), at(i)});
    return nearest.second;
  }

  // Whether two faces cover the same ground, and not two floors or a ramp and the floor under it.
  bool Overlap(const Face& a, std::span<const PlanPoint> of_a, const Face& b,
               std::span<const PlanPoint> of_b) const {
    const auto has_side_between = [](auto own, auto other) {
      for (PlanPoint from = own.back(); const PlanPoint to : own) {
        if (std::ranges::all_of(other, [&](PlanPoint p) { return SideOf(from, to, p) <= 0; }))
          return true;
        from = to;
      }
      return false;
    };
    if (has_side_between(of_a, of_b) || has_side_between(of_b, of_a)) return false;
    std::vector<Position> shared(of_a.size());
    std::ranges::transform(of_a, shared.begin(), Loose);
    shared = Clipped(Clipped(std::move(shared), of_a, weld_), of_b, weld_);
    return !shared.empty() && std::ranges::all_of(shared, [&](const Position& point) {
      return std::abs(HeightOf(a, point) - HeightOf(b, point)) <= climb_;
    });
  }

  absl::Status CheckOverlaps() {
    std::vector<std::vector<PlanPoint>> outlines(faces_.size());
    std::ranges::transform(faces_, outlines.begin(),
                           [this](const Face& face) { return PointsOf(face); });
    const PlanBuckets buckets(faces_.size(),
                              [&](uint32_t face) { return std::span(outlines[face]); });
    for (uint32_t a = 0; a < faces_.size(); ++a) {
      for (const uint32_t b : buckets.Near(outlines[a])) {
        if (!comparisons_.Spend(outlines[a].size() + outlines[b].size())) return TooTangled();
        if (b <= a || !Overlap(faces_[a], outlines[a], faces_[b], outlines[b])) continue;
        const auto [first, second] = std::minmax(faces_[a].polygon, faces_[b].polygon);
        return Invalid(
            "{}: the face overlaps that of {} at the same height; remove one, or if this is a "
            "level and no navigation mesh, have it baked",
            PlaceOf(spec_, second), PlaceOf(spec_, first));
      }
    }
    return absl::OkStatus();
  }

  std::vector<OpenSide> FindOpenSides() const {
    absl::flat_hash_set<std::pair<uint32_t, uint32_t>> all;
    std::vector<OpenSide> sides;
    for (uint32_t face = 0; face < faces_.size(); ++face) {
      const std::vector<uint32_t>& corners = faces_[face].corners;
      for (uint32_t place = 0; place < corners.size(); ++place) {
        sides.push_back({face, place, corners[place], corners[(place + 1) % corners.size()]});
        all.emplace(sides.back().from, sides.back().to);
      }
    }
    std::erase_if(sides, [&](const OpenSide& side) { return all.contains({side.to, side.from}); });
    return sides;
  }

  // How far along `side` the vertex is, where 1 is its end.
  double FractionOf(const OpenSide& side, uint32_t vertex) const {
    const PlanPoint along = vertices_[side.to].point - vertices_[side.from].point;
    return Ratio(Dot(vertices_[vertex].point - vertices_[side.from].point, along),
                 Dot(along, along));
  }
  bool IsOn(const OpenSide& side, uint32_t vertex) const {
    const Vertex& from = vertices_[side.from];
    const Vertex& to = vertices_[side.to];
    const double fraction = FractionOf(side, vertex);
    const auto offset = static_cast<double>(SideOf(from.point, to.point, vertices_[vertex].point));
    if (fraction < 0 || fraction > 1 || std::abs(offset) > weld_ * Length(to.point - from.point))
      return false;
    const Face& face = faces_[side.face];
    const double height = spec_.polygons[face.polygon].relief.empty()
                              ? std::lerp(from.height, to.height, fraction)
                              : HeightOf(face, Loose(vertices_[vertex].point));
    return std::abs(height - vertices_[vertex].height) <= climb_;
  }
  // Whether two sides face each other along a stretch, and are close at both its ends.
  bool RunAlong(const OpenSide& a, const OpenSide& b) const {
    const double begin = FractionOf(a, b.to);
    const double end = FractionOf(a, b.from);
    return a.face != b.face && std::max(begin, 0.0) < std::min(end, 1.0) &&
           (begin >= 0 ? IsOn(a, b.to) : IsOn(b, a.from)) &&
           (end <= 1 ? IsOn(a, b.from) : IsOn(b, a.to));
  }

  absl::Status MendJunctions() {
    const std::vector<OpenSide> sides = FindOpenSides();
    if (sides.empty()) return absl::OkStatus();
    std::array<PlanPoint, 2> ends;
    const auto ends_of = [&](uint32_t side) {
      ends = {vertices_[sides[side].from].point, vertices_[sides[side].to].point};
      return std::span<const PlanPoint>(ends);
    };
    const PlanBuckets buckets(sides.size(), ends_of);
    // From the last, so that the places of a face's other sides stay as they are.
    for (auto index = static_cast<uint32_t>(sides.size()); index-- > 0;) {
      const OpenSide& side = sides[index];
      std::vector<std::pair<double, uint32_t>> added;
      for (const uint32_t other : buckets.Near(ends_of(index), weld_)) {
        if (!comparisons_.Spend(1)) return TooTangled();
        if (!RunAlong(side, sides[other])) continue;
        for (const uint32_t vertex : {sides[other].from, sides[other].to}) {
          const double fraction = FractionOf(side, vertex);
          if (fraction > 0 && fraction < 1) added.emplace_back(-fraction, vertex);
        }
      }
      SortUnique(added);
      junction_count_ += added.size();
      std::vector<uint32_t>& corners = faces_[side.face].corners;
      for (const auto& [order, vertex] : added)
        corners.insert(corners.begin() + side.place + 1, vertex);
    }
    return absl::OkStatus();
  }

  void GiveAccount() {
    if (flat_count_ > 0)
      account_.PassOver(fmt::format("{} with no area as seen from above; the first is at {}",
                                    Count(flat_count_, "face"), PlaceOf(spec_, first_flat_)));
    if (repeat_count_ > 0)
      account_.PassOver(fmt::format("{} that another repeats", Count(repeat_count_, "face")));
    if (moved_ + junction_count_ == 0) return;
    account_.Assume(fmt::format(
        "sides within {:.2g} of each other, and {:.2g} in height (--max-climb), are joined, which "
        "moved {} and mended {}",
        weld_ * lattice_.step(), climb_, Count(moved_, "point"),
        Count(junction_count_, "T-junction")));
  }

  absl::Status Finish() {
    size_t relief = 0;
    size_t allowed = kMaxAddedRelief;
    for (const Face& face : faces_) relief += spec_.polygons[face.polygon].relief.size();
    for (const SurfacePolygon& polygon : spec_.polygons) allowed += 2 * polygon.relief.size();
    if (relief > allowed)
      return OverLimit("{}: faces that are not convex have too much relief; cut them", Whole());
    std::vector<SurfacePolygon> polygons(faces_.size());
    for (size_t i = 0; i < faces_.size(); ++i) {
      for (const uint32_t corner : faces_[i].corners)
        polygons[i].points.push_back(
            lattice_.ToPosition(vertices_[corner].point, vertices_[corner].height));
      polygons[i].relief = spec_.polygons[faces_[i].polygon].relief;
    }
    SortPolygons(polygons);
    spec_.polygons = std::move(polygons);
    spec_.is_exact = true;
    return absl::OkStatus();
  }

  SurfaceSpec& spec_;
  const Box box_;
  const Lattice lattice_;
  const bool is_file_;
  Account& account_;
  double climb_;
  double weld_;  // In steps of the lattice.
  WorkLimit comparisons_{kMaxComparisons};
  std::vector<Vertex> vertices_;  // In order of place.
  std::vector<Face> faces_;
  size_t moved_ = 0;
  size_t junction_count_ = 0;
  size_t repeat_count_ = 0;
  size_t flat_count_ = 0;
  uint32_t first_flat_ = 0;
};

}  // namespace

absl::Status MendSurface(SurfaceSpec& spec, UpAxis up, PolygonSource source, Account& account) {
  if (spec.polygons.empty()) return Invalid("the surface has no polygons");
  return Mender(spec, up, source, account).Run();
}

void SortPolygons(std::vector<SurfacePolygon>& polygons) {
  for (SurfacePolygon& polygon : polygons)
    std::ranges::rotate(polygon.points, std::ranges::min_element(polygon.points, {}, KeyOf));
  std::ranges::sort(polygons, ComesBefore, &SurfacePolygon::points);
}

}  // namespace signpost
