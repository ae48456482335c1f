#include "core/warehouse/way_round.h"

#include <limits>
#include <utility>

namespace signpost {
namespace {

constexpr double kNoWay = std::numeric_limits<double>::infinity();
constexpr double kRounding = 1e-5;

// A box, and how far a walk keeps from it.
struct Barrier {
  bool Blocks(const Position& a, const Position& b) const {
    const double room = std::min({clearance, box.DistanceTo(a), box.DistanceTo(b)});
    return box.Grown(std::max(room, least_room) - kRounding).Entry(a, b).has_value();
  }
  // A corner with less room lies in a gap between two boxes that is too narrow to walk through.
  bool Crowds(const Position& corner) const {
    return box.DistanceTo(corner) <= clearance - kRounding;
  }

  GroundBox box;
  double clearance;
  double least_room;  // However close the walk's end is.
};

bool IsInTheWay(const Barrier& barrier, Position from, const WayRound& way, const Position& goal) {
  for (const Position& bend : way.bends) {
    if (barrier.Crowds(bend) || barrier.Blocks(std::exchange(from, bend), bend)) return true;
  }
  return barrier.Blocks(from, goal);
}

// Runs one search of FindWayRound(), over the corners of the boxes grown by their clearances.
class WayFinder {
 public:
  WayFinder(const Position& start, std::span<const Position> goals, std::span<const Barrier> boxes,
            const std::function<absl::Status(size_t)>& spend)
      : goals_(goals), boxes_(boxes), spend_(spend) {
    turns_.reserve(1 + 4 * boxes.size());
    turns_.push_back({start, 0});
    for (const Barrier& barrier : boxes) {
      for (const Position& corner : barrier.box.Grown(barrier.clearance).Corners())
        turns_.push_back({corner});
    }
  }

  absl::StatusOr<std::optional<WayRound>> Run() && {
    // Usually the nearest goal is in sight, and then no other need be tried.
    const auto distance = [&](const Position& goal) { return Distance(turns_[0].position, goal); };
    const auto nearest = std::ranges::min_element(goals_, {}, distance);
    SP_RETURN_IF_ERROR(spend_(goals_.size() + boxes_.size()));
    if (nearest != goals_.end() && IsClear(turns_[0].position, *nearest))
      return WayRound{{}, static_cast<size_t>(nearest - goals_.begin())};

    while (const std::optional<size_t> turn = NextTurn()) SP_RETURN_IF_ERROR(WalkOnFrom(*turn));
    if (best_length_ == kNoWay) return std::nullopt;
    WayRound way{{}, best_goal_};
    for (size_t turn = last_turn_; turn != 0; turn = turns_[turn].before)
      way.bends.push_back(turns_[turn].position);
    std::ranges::reverse(way.bends);
    return way;
  }

 private:
  // The start, or a corner.
  struct Turn {
    Position position;
    double length = kNoWay;  // The length of the shortest walk to it so far.
    size_t before = 0;
    bool settled = false;
  };

  bool IsClear(const Position& a, const Position& b) {
    return std::ranges::none_of(boxes_, [&](const Barrier& barrier) {
      ++comparisons_;
      return barrier.Blocks(a, b);
    });
  }

  bool HasRoom(const Position& corner) {
    comparisons_ += boxes_.size();
    return std::ranges::none_of(boxes_,
                                [&](const Barrier& barrier) { return barrier.Crowds(corner); });
  }

  // Returns nullopt once no turn can lead to a shorter walk.
  std::optional<size_t> NextTurn() const {
    const auto length = [](const Turn& turn) { return turn.settled ? kNoWay : turn.length; };
    const auto next = std::ranges::min_element(turns_, {}, length);
    if (length(*next) >= best_length_) return std::nullopt;
    return next - turns_.begin();
  }

  absl::Status WalkOnFrom(size_t index) {
    turns_[index].settled = true;
    const Turn from = turns_[index];
    for (size_t goal = 0; goal < goals_.size(); ++goal) {
      const double length = from.length + Distance(from.position, goals_[goal]);
      if (length < best_length_ && IsClear(from.position, goals_[goal])) {
        best_length_ = length;
        best_goal_ = goal;
        last_turn_ = index;
      }
      SP_RETURN_IF_ERROR(Pay());
    }
    for (Turn& to : turns_) {
      const double length = from.length + Distance(from.position, to.position);
      // Without the rounding, a walk along several boxes could bend at each by nothing.
      if (length + kRounding < std::min(to.length, best_length_) &&
          IsClear(from.position, to.position) && HasRoom(to.position)) {
        to.length = length;
        to.before = index;
      }
      SP_RETURN_IF_ERROR(Pay());
    }
    return absl::OkStatus();
  }

  absl::Status Pay() { return spend_(1 + std::exchange(comparisons_, 0)); }

  std::span<const Position> goals_;
  std::span<const Barrier> boxes_;
  const std::function<absl::Status(size_t)>& spend_;
  std::vector<Turn> turns_;
  size_t comparisons_ = 0;  // Those that `spend_` has not yet been told of.
  double best_length_ = kNoWay;
  size_t best_goal_ = 0;
  size_t last_turn_ = 0;  // The last turn before that goal.
};

}  // namespace

absl::StatusOr<std::optional<WayRound>> FindWayRound(
    const Position& start, std::span<const Position> goals, const Barriers& barriers,
    const std::function<absl::Status(size_t)>& spend) {
  std::vector<Barrier> heeded;
  heeded.reserve(barriers.racks.size());
  for (const GroundBox& box : barriers.racks) heeded.push_back({box, kRackClearance, 0});
  std::vector<Barrier> unmet;
  unmet.reserve(barriers.obstacles.size());
  // A walk may touch a rack, but not an obstacle.
  for (const GroundBox& box : barriers.obstacles)
    unmet.push_back({box, kObstacleClearance, 1.01 * kRounding});
  while (true) {
    SP_ASSIGN_OR_RETURN(std::optional<WayRound> way, WayFinder(start, goals, heeded, spend).Run());
    if (!way) return way;
    SP_RETURN_IF_ERROR(spend(unmet.size() * (1 + way->bends.size())));
    const auto met = std::ranges::stable_partition(unmet, [&](const Barrier& barrier) {
      return !IsInTheWay(barrier, start, *way, goals[way->goal]);
    });
    if (met.empty()) return way;
    heeded.insert(heeded.end(), met.begin(), met.end());
    unmet.erase(met.begin(), met.end());
  }
}

}  // namespace signpost
