#include "core/tour/assignment.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace signpost {

// The rows are placed one by one. Each takes the cheapest chain of displacements that ends at a
// free column, found as Dijkstra would. The columns' prices keep every step of a chain positive.
std::vector<size_t> CheapestAssignment(std::span<const double> costs, size_t size) {
  constexpr size_t kNone = SIZE_MAX;
  std::vector<size_t> row_of(size, kNone);
  std::vector<double> prices(size);
  std::vector<double> distances(size);
  std::vector<size_t> came_from(size);
  std::vector<uint8_t> is_settled(size);
  for (size_t new_row = 0; new_row < size; ++new_row) {
    std::ranges::fill(distances, INFINITY);
    std::ranges::fill(is_settled, 0);
    size_t column = kNone;
    for (size_t row = new_row; row != kNone; row = row_of[column]) {
      const size_t left = column;
      const double so_far =
          left == kNone ? 0 : distances[left] - (costs[row * size + left] - prices[left]);
      column = kNone;
      for (size_t next = 0; next < size; ++next) {
        if (is_settled[next] != 0) continue;
        if (const double distance = so_far + costs[row * size + next] - prices[next];
            distance < distances[next]) {
          distances[next] = distance;
          came_from[next] = left;
        }
        if (column == kNone || distances[next] < distances[column]) column = next;
      }
      is_settled[column] = 1;
    }
    for (size_t other = 0; other < size; ++other) {
      if (is_settled[other] != 0) prices[other] += distances[other] - distances[column];
    }
    for (; column != kNone; column = came_from[column])
      row_of[column] = came_from[column] == kNone ? new_row : row_of[came_from[column]];
  }
  return row_of;
}

}  // namespace signpost
