#include "core/build/mesh_ground.h"

#include <numbers>

namespace signpost {
namespace {

// Faces count as this many steps of the lattice larger, which closes the seams between them.
constexpr double kSeam = 2;

// The part of a walk that is over one face.
struct Tread {
  double HeightAt(double fraction) const { return first_height + rise * fraction; }

  Stretch stretch;
  double first_height;  // That of the face's plane, at the start of the whole walk.
  double rise;
  bool gives_footing;
};

}  // namespace

Box BoxOf(const Mesh& mesh) {
  Box box{mesh.vertices[mesh.triangles[0][0]], mesh.vertices[mesh.triangles[0][0]]};
  for (const auto& corners : mesh.triangles) {
    for (const uint32_t corner : corners) box.Add(mesh.vertices[corner]);
  }
  return box;
}

MeshGround::MeshGround(const Mesh& mesh, UpAxis up, double max_slope_degrees)
    : lattice_(BoxOf(mesh), up),
      max_slope_(std::tan(max_slope_degrees * std::numbers::pi / 180) * lattice_.step() *
                 (1 + 1e-6)) {
  facets_.reserve(mesh.triangles.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Triangle triangle = {mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]};
    if (const std::optional<Facet> facet = Facet::Of(lattice_, triangle)) facets_.push_back(*facet);
  }
  if (facets_.empty()) return;
  buckets_ = PlanBuckets(facets_.size(), [this](uint32_t facet) {
    return std::span<const PlanPoint>(facets_[facet].corners);
  });
}

std::optional<double> MeshGround::HeightUnder(const Position& position, double above) const {
  std::optional<double> highest;
  if (facets_.empty()) return highest;
  const Position loose = lattice_.ToLoose(position);
  for (const uint32_t item : buckets_.At(Rounded(loose))) {
    const Facet& facet = facets_[item];
    const double height = facet.HeightAt(loose);
    if (height <= Height(position, lattice_.up()) + above && height > highest &&
        GivesFooting(facet) && StretchIn(facet.corners, loose, loose, kSeam))
      highest = height;
  }
  return highest;
}

// The walk is cut wherever it enters or leaves a face. On each piece, the feet are on the highest
// face that they can step up to.
bool MeshGround::CanWalk(const Position& from, const Position& to, double max_climb,
                         double headroom, const MeshSight& sight, size_t& work) const {
  const UpAxis up = lattice_.up();
  const Position a = lattice_.ToLoose(from);
  const Position b = lattice_.ToLoose(to);
  const double length = Distance(a, b) * lattice_.step();
  max_climb += kSeam * lattice_.step() * 16;
  std::vector<Tread> treads;
  std::vector<double> cuts = {0, 1};
  for (const uint32_t item : buckets_.Near(std::array{Rounded(a), Rounded(b)}, kSeam)) {
    const Facet& facet = facets_[item];
    ++work;
    const std::optional<Stretch> over = StretchIn(facet.corners, a, b, kSeam);
    if (!over) continue;
    treads.push_back(
        {*over, facet.HeightAt(a), facet.HeightAt(b) - facet.HeightAt(a), GivesFooting(facet)});
    cuts.insert(cuts.end(), {over->begin, over->end});
  }
  SortUnique(cuts);
  work += treads.size() * cuts.size() / 32;

  // A wall shows as a face that blocks the line just above the highest step. Each straight run of
  // ground has its own line, and they overlap a little, since a line may end on a face.
  Tread run{{0, 0}, Height(from, up), 0, true};
  const auto is_run_clear = [&] {
    const auto knee_at = [&](double fraction) {
      fraction = std::clamp(fraction, 0.0, 1.0);
      return lattice_.ToPosition(Between(a, b, fraction),
                                 run.HeightAt(fraction) + 1.01 * max_climb);
    };
    return sight(knee_at(run.stretch.begin - 1e-4), knee_at(run.stretch.end + 1e-4));
  };
  double feet = Height(from, up);  // Where they last had footing.
  for (size_t i = 1; i < cuts.size(); ++i) {
    const double begin = cuts[i - 1];
    const double end = cuts[i];
    const Tread* under = nullptr;
    for (const Tread& tread : treads) {
      if (tread.stretch.begin > begin || tread.stretch.end < end) continue;
      const double rise = tread.HeightAt(begin) - feet;
      if (rise > max_climb && rise < headroom) return false;
      if (std::abs(rise) <= max_climb &&
          (under == nullptr || tread.HeightAt(begin) > under->HeightAt(begin)))
        under = &tread;
    }
    if (under == nullptr || !under->gives_footing) {
      // A foot spans a crack between planks, or the bevel of a step.
      const double span = under == nullptr ? max_climb / 8 : max_climb;
      if ((end - run.stretch.end) * length > span) return false;
      continue;
    }
    feet = under->HeightAt(end);
    if (std::abs(feet - run.HeightAt(end)) > max_climb / 200) {
      run.stretch.end = begin;
      if (!is_run_clear()) return false;
      run = {{begin, end}, under->first_height, under->rise, true};
    }
    run.stretch.end = end;
  }
  return std::abs(feet - Height(to, up)) <= max_climb && is_run_clear();
}

}  // namespace signpost
