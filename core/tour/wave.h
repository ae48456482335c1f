// Puts many orders on carts, and gives each cart its tour. PlanWave() is thread-safe.
#pragma once

#include <optional>
#include <vector>

#include "core/base/memory_budget.h"
#include "core/tour/tour.h"

namespace signpost {

inline constexpr size_t kMaxWaveOrders = 2'000;
inline constexpr size_t kMaxWaveLines = 20'000;
// Of one line, and on one shelf. Quantities count to six decimals.
inline constexpr double kMaxQuantity = 1e9;

inline constexpr size_t kMaxSpares = 5;  // Of one visit.

// Fails with RESOURCE_EXHAUSTED if a wave may not have so many orders and lines.
absl::Status CheckWaveSize(size_t orders, size_t lines);

struct WaveRequest {
  // A place at which a line may be picked.
  struct Source {
    Choices nodes;                  // None, if the place is unknown.
    bool closed = false;            // It is out of use, although its nodes may be open.
    std::optional<size_t> shelf{};  // Into `stock`. Without one, the source never runs out.
  };
  struct Line {
    std::vector<Source> sources;
    int group = 0;
    double quantity = 1;
  };
  struct Order {
    std::vector<Line> lines;
    double weight = 0;
  };

  // What every cart's tour is asked, apart from its stops. `skip`, `out_of_time` and `abandoned`
  // apply to the whole wave.
  TourRequest tour;
  std::vector<Order> orders{};
  // What one cart takes; zero for no limit. It also keeps to the limits of a tour.
  size_t max_orders = 0;
  double max_weight = 0;
  std::vector<double> stock{};
};

// The answer of PlanWave(). It names orders, lines and sources by their indexes in the request.
struct Wave {
  struct Visit {
    size_t order;
    size_t line;
    size_t source;
    double quantity;
    // Other sources that can be visited, and have enough even after the wave; the fullest first.
    std::vector<size_t> spares;
  };
  struct Cart {
    std::vector<size_t> orders{};  // Ascending.
    std::vector<Visit> visits{};
    std::vector<Tour::Walk> legs{};  // To each visit, then to the end if there is one.
    double cost = 0;
  };
  struct Problem {
    enum class Kind : uint8_t {
      kObstacle,  // The line cannot be visited.
      kShort,     // The sources that can be visited have too little for the line.
      kTooHeavy,  // The order weighs more than a cart takes.
      kTooLong,   // The order has more visits than a tour may.
    };

    Kind kind;
    size_t order;
    std::optional<size_t> line{};
    Tour::Obstacle obstacle{};  // For kObstacle.
    double available = 0;       // For kShort.
  };

  // kFound; kPartial if something was skipped; otherwise there is no plan, but only `problems`.
  Outcome outcome = Outcome::kUnreachable;
  std::vector<Problem> problems;  // By order and line.
  std::vector<Cart> carts;        // By their first orders.
  double cost = 0;
  // Of carts that are filled in the request's order, with each line at its first source that can
  // serve it, and with the best tours. It is never less than `cost`.
  double first_come_cost = 0;
  size_t first_come_carts = 0;
  bool stopped_early = false;
};

// Chooses the carts, the sources and the routes together, so that their costs have a low sum. An
// order stays on one cart, and no shelf gives more than it has. A line is split if no source has
// enough left for it. Unless time runs out, the same request gives the same plan. Grows `memory` by
// what the search takes.
//
// Fails with RESOURCE_EXHAUSTED past the limits or the memory, and with CANCELLED if it is
// abandoned. What cannot be picked is no error; see Wave::problems.
absl::StatusOr<Wave> PlanWave(const TourMap& map, const WaveRequest& request, Reservation& memory);

}  // namespace signpost
