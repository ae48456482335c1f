#include "tests/support/generated_site.h"

#include <random>

namespace signpost::testing {

std::string GeneratedSite::Layout() {
  return R"(code: "{aisle}-{bay}-{level}-{side}"
blocks:
  - aisles: 1-50
    aisle_pitch: 3.5
    bays: 120
    bay_pitch: 1
    levels: 5
    sides: [L, R]
    cross_aisles_after: [40, 80]
    cross_aisle_width: 3
depots: [{name: depot, at: 1 front}]
)";
}

GeneratedSite::GeneratedSite(size_t order_count, size_t most_lines, unsigned seed)
    : orders(order_count) {
  std::mt19937 random(seed);
  for (std::vector<Line>& order : orders) {
    order.resize(1 + random() % most_lines);
    for (Line& line : order) {
      line.resize(1 + random() % 3);
      for (std::string& bin : line) {
        const size_t number = random() % 60'000;
        bin = fmt::format("{}-{}-{}-{}", 1 + number / 1'200, 1 + number / 10 % 120,
                          1 + number / 2 % 5, "LR"[number % 2]);
      }
    }
  }
}

WaveRequest GeneratedSite::Request(const Graph& graph) const {
  WaveRequest request{{{graph.FindName("depot")}, {}, {}, /*round_trip=*/true}, {}, 8};
  for (const std::vector<Line>& lines : orders) {
    WaveRequest::Order& order = request.orders.emplace_back();
    for (const Line& bins : lines) {
      WaveRequest::Line& line = order.lines.emplace_back();
      for (const std::string& bin : bins) line.sources.push_back({{graph.FindName(bin)}});
    }
  }
  return request;
}

}  // namespace signpost::testing
