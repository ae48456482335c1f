// Finding what a layout's author meant to be connected, and is not.
#include <limits>
#include <numeric>
#include <set>

#include "core/base/text.h"
#include "core/graph/layout_names.h"
#include "core/map/geometry.h"
#include "core/warehouse/steps.h"

namespace signpost {
namespace {

// Junctions nearly meet if they are within a pitch and this much, but never beyond kWidestGap.
constexpr double kGapBeyondPitch = 1;
constexpr double kWidestGap = 10;

using Neighbours = std::vector<std::vector<uint32_t>>;  // By spot.

Neighbours ListNeighbours(const Site& site, bool forwards, bool backwards) {
  Neighbours neighbours(site.spot_count());
  for (const auto& [from, to, one_way] : site.links()) {
    if (forwards || !one_way) neighbours[from].push_back(to);
    if (backwards || !one_way) neighbours[to].push_back(from);
  }
  return neighbours;
}

// Gives each spot the first of `starts` that reaches it.
std::vector<uint32_t> Flood(const Neighbours& neighbours, const std::vector<uint32_t>& starts) {
  constexpr uint32_t kUnreached = std::numeric_limits<uint32_t>::max();
  std::vector<uint32_t> reached_by(neighbours.size(), kUnreached);
  std::vector<uint32_t> waiting;
  for (const uint32_t start : starts) {
    waiting.push_back(start);
    while (!waiting.empty()) {
      const uint32_t spot = waiting.back();
      waiting.pop_back();
      if (reached_by[spot] != kUnreached) continue;
      reached_by[spot] = start;
      waiting.insert(waiting.end(), neighbours[spot].begin(), neighbours[spot].end());
    }
  }
  return reached_by;
}

// All spots, starting with the one that a depth-first search finishes last.
std::vector<uint32_t> LastFinishedFirst(Neighbours untried) {
  std::vector<uint32_t> finished;
  std::vector<bool> seen(untried.size());
  for (uint32_t root = 0; root < untried.size(); ++root) {
    if (seen[root]) continue;
    seen[root] = true;
    for (std::vector<uint32_t> path = {root}; !path.empty();) {
      std::vector<uint32_t>& next = untried[path.back()];
      if (next.empty()) {
        finished.push_back(path.back());
        path.pop_back();
        continue;
      }
      if (!seen[next.back()]) path.push_back(next.back());
      seen[next.back()] = true;
      next.pop_back();
    }
  }
  std::ranges::reverse(finished);
  return finished;
}

// The nearest junctions of two blocks.
struct BlockGap {
  const Site::Junction* earlier = nullptr;
  const Site::Junction* later = nullptr;
  double length = 0;
};

// Does the work of CheckGaps().
class GapChecker {
 public:
  explicit GapChecker(Site& site) : site_(site) {
    std::vector<uint32_t> all(site.spot_count());
    std::iota(all.begin(), all.end(), 0);
    part_of_ = Flood(ListNeighbours(site, /*forwards=*/true, /*backwards=*/true), all);
    for (const std::string& depot : site.plan.depots)
      parts_with_depots_.insert(part_of_[*site.Find(depot)]);
    ListJoinedBlocks();
  }

  absl::Status Run() && {
    for (size_t later = 0; later < site_.blocks.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (site_.blocks[earlier].floor != site_.blocks[later].floor ||
            joined_.contains({earlier, later}))
          continue;
        SP_RETURN_IF_ERROR(Check(site_.blocks[earlier], site_.blocks[later]));
      }
    }
    return absl::OkStatus();
  }

 private:
  // Those that share a junction, or have an edge between two of their junctions.
  void ListJoinedBlocks() {
    absl::flat_hash_map<Site::Spot, std::vector<size_t>> blocks_at;
    for (size_t block = 0; block < site_.blocks.size(); ++block) {
      for (const Site::Junction& junction : site_.blocks[block].junctions)
        blocks_at[junction.spot].push_back(block);
    }
    for (const Site::Edge& link : site_.links()) {
      const auto from = blocks_at.find(link.from);
      const auto to = blocks_at.find(link.to);
      if (from != blocks_at.end() && to != blocks_at.end()) MarkJoined(from->second, to->second);
    }
    for (const auto& [spot, blocks] : blocks_at) MarkJoined(blocks, blocks);
  }

  void MarkJoined(const std::vector<size_t>& some, const std::vector<size_t>& others) {
    for (const size_t one : some) {
      for (const size_t other : others) joined_.insert(std::minmax(one, other));
    }
  }

  BlockGap FindGap(const Site::Block& earlier, const Site::Block& later) const {
    const double pitch = std::max(earlier.shape.block->aisle_pitch, later.shape.block->aisle_pitch);
    BlockGap gap{.length = std::min(pitch + kGapBeyondPitch, kWidestGap)};
    const auto surroundings = [&](const Site::Block& block) {
      return block.shape.ground.Grown(block.shape.CrossAisleWidth() / 2 + gap.length);
    };
    const GroundBox near_earlier = surroundings(earlier);
    if (!near_earlier.Overlaps(surroundings(later))) return gap;
    for (const Site::Junction& ours : later.junctions) {
      const Position position = site_.PositionOf(ours.spot);
      if (near_earlier.DistanceTo(position) > 0) continue;
      for (const Site::Junction& theirs : earlier.junctions) {
        const double length = RoundLength(Distance(position, site_.PositionOf(theirs.spot)));
        if (length < gap.length) gap = {&theirs, &ours, length};
      }
    }
    return gap;
  }

  absl::Status Check(const Site::Block& earlier, const Site::Block& later) {
    const BlockGap gap = FindGap(earlier, later);
    if (gap.earlier == nullptr) return absl::OkStatus();
    SP_ASSIGN_OR_RETURN(const bool is_free, IsFreeFloor(gap.earlier->spot, gap.later->spot, site_));
    if (!is_free) return absl::OkStatus();

    const Warehouse::Block& block = *later.shape.block;
    const Position shift = site_.PositionOf(gap.earlier->spot) - site_.PositionOf(gap.later->spot);
    std::string mend = fmt::format("add \"paths: [{{between: [{}, {}]}}]\"",
                                   Printable(gap.earlier->name), Printable(gap.later->name));
    // Blocks that stand side by side would overlap if they were moved together.
    if (std::abs(block.along_x ? shift.y : shift.x) < block.aisle_pitch / 2)
      mend = fmt::format("give {} \"origin: [{}, {}]\", or {}", Quote(block.name),
                         RoundLength(block.origin.x + shift.x) + 0.0,  // Never "-0".
                         RoundLength(block.origin.y + shift.y) + 0.0, mend);
    const std::string message = fmt::format(
        "{}: blocks {} and {} do not meet, since there is a gap of {} m between {} and {}; to join "
        "them, {}",
        block.source, Quote(earlier.shape.block->name), Quote(block.name), gap.length,
        Quote(gap.earlier->name), Quote(gap.later->name), mend);

    const uint32_t one = part_of_[gap.earlier->spot];
    const uint32_t other = part_of_[gap.later->spot];
    const bool is_stranded =
        one != other && !(parts_with_depots_.contains(one) && parts_with_depots_.contains(other));
    if (is_stranded && gap.length < block.aisle_pitch / 2)
      return Invalid("{}. If they are meant to be apart, put a wall between them", message);
    site_.Warn(message);
    return absl::OkStatus();
  }

  Site& site_;
  std::vector<uint32_t> part_of_;  // Equal for spots that edges connect, in whichever direction.
  std::set<uint32_t> parts_with_depots_;
  std::set<std::pair<size_t, size_t>> joined_;
};

// For a Neighbours, a search's stack and its result.
size_t BytesToSearch(const Site& site) { return 72 * site.spot_count() + 16 * site.links().size(); }

}  // namespace

absl::Status CheckGaps(Site& site) {
  if (site.blocks.size() < 2) return absl::OkStatus();
  SP_RETURN_IF_ERROR(site.Reserve(BytesToSearch(site)));
  return GapChecker(site).Run();
}

absl::Status ReportTraps(Site& site) {
  const auto is_two_way = [](const Site::Block& laid) { return laid.one_way_steps.empty(); };
  if (std::ranges::all_of(site.blocks, is_two_way)) return absl::OkStatus();
  SP_RETURN_IF_ERROR(site.Reserve(BytesToSearch(site)));
  // Kosaraju's algorithm: two spots get the same value if each can reach the other.
  const std::vector<uint32_t> order =
      LastFinishedFirst(ListNeighbours(site, /*forwards=*/true, /*backwards=*/false));
  const std::vector<uint32_t> part_of =
      Flood(ListNeighbours(site, /*forwards=*/false, /*backwards=*/true), order);
  for (const Site::Block& laid : site.blocks) {
    std::optional<size_t> reported;
    for (const auto& [aisle, from, to] : laid.one_way_steps) {
      if (part_of[from] == part_of[to] || reported == aisle) continue;
      reported = aisle;
      site.Warn(fmt::format(
          "{} is one-way as given, although that makes a trap: nothing leads back from {} to {}",
          Quote(std::string(kAisleWord) + laid.shape.LabelOf(aisle)), Quote(site.NameOf(to)),
          Quote(site.NameOf(from))));
    }
  }
  return absl::OkStatus();
}

}  // namespace signpost
