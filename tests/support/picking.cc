#include "tests/support/picking.h"

#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "core/base/text.h"
#include "tests/support/files.h"

namespace signpost::testing {
namespace {

// The words of a file, with colons as spaces.
class Words {
 public:
  explicit Words(const std::filesystem::path& path) : text_(ReadFile(path)) {
    SplitWords(text_, " :\t\r\n", all);
  }

  size_t Find(std::string_view key) const { return std::ranges::find(all, key) - all.begin(); }
  std::string_view After(std::string_view key) const {
    return Find(key) < all.size() ? all[Find(key) + 1] : "";
  }
  int Integer(size_t index) const { return std::stoi(std::string(all.at(index))); }

  std::vector<std::string_view> all;

 private:
  std::string text_;
};

// The number in a column of the first line that starts with `start`.
double Published(const std::string& file, const std::string& start, size_t column) {
  const std::string text = ReadFile(DataFolder() / "picking" / file);
  std::vector<std::string_view> cells;
  SplitWords(std::string_view(text).substr(text.find("\n" + start), 300), ",\r\n", cells);
  return std::stod(std::string(cells.at(column)));
}

// As TSPLIB's documentation defines them.
double AttDistance(const Position& a, const Position& b) {
  return std::ceil(std::sqrt(((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)) / 10));
}

double GeoDistance(const Position& a, const Position& b) {
  const auto radians = [](double value) {
    return 3.141592 * (std::trunc(value) + 5 * (value - std::trunc(value)) / 3) / 180;
  };
  const double q1 = std::cos(radians(a.y) - radians(b.y));
  const double q2 = std::cos(radians(a.x) - radians(b.x));
  const double q3 = std::cos(radians(a.x) + radians(b.x));
  return std::floor(6378.388 * std::acos(((1 + q1) * q2 - (1 - q1) * q3) / 2) + 1);
}

}  // namespace

std::vector<PickingInstance> PickingInstance::All() {
  std::set<std::filesystem::path> paths;
  for (const auto& file : std::filesystem::directory_iterator(DataFolder() / "picking")) {
    if (file.path().extension() == ".txt") paths.insert(file.path());
  }
  std::vector<PickingInstance> instances;
  for (const std::filesystem::path& path : paths) {
    const Words words(path);
    const auto number = [&](std::string_view key) { return words.Integer(words.Find(key) + 1); };
    PickingInstance& each = instances.emplace_back(PickingInstance{
        path.filename(), number("NUM_AISLES"), number("NUM_CELLS"), number("DEPOT_AISLE"), {}});
    for (size_t i = 0; i < words.all.size(); ++i) {
      if (words.all[i] == "AISLE")
        each.picks.push_back({words.Integer(i + 1), words.Integer(i + 3)});
    }
    each.optima = {Published("results_SPRP.csv",
                             fmt::format("SPRP,true,{},{},{},1,0,", each.aisles, each.cells,
                                         number("NUM_ARTICLES")),
                             12),
                   Published("results_SPRP_two_block.csv", each.name, 6)};
  }
  return instances;
}

std::string PickingInstance::Layout(int blocks) const {
  return fmt::format(R"(code: "{{aisle}}/{{bay}}"
blocks:
  - aisles: 0-{}
    aisle_pitch: 3
    bays: {}-0
    bay_pitch: 1
    cross_aisle_width: 1
    cross_aisles_after: [{}]
depots: [{{name: depot, at: {} front}}]
)",
                     aisles - 1, cells - 1, blocks == 2 ? std::to_string(cells / 2) : "",
                     depot_aisle);
}

TourRequest PickingInstance::Request(const Graph& graph) const {
  TourRequest request{{graph.FindName("depot")}, {}, {graph.FindName("depot")}};
  for (const Pick& pick : picks)
    request.stops.push_back({{graph.FindName(fmt::format("{}/{}", pick.aisle, pick.cell))}});
  return request;
}

double PickingInstance::SShapeLength() const {
  std::map<int, int> depths;
  for (const Pick& pick : picks)
    depths[pick.aisle] = std::max(depths[pick.aisle], cells - pick.cell);
  const auto [last, last_depth] = *depths.rbegin();
  const int count = static_cast<int>(depths.size());
  const int across = std::max(last, depot_aisle) - std::min(depths.begin()->first, depot_aisle);
  return 2 * 3 * across + (count - count % 2) * (cells + 1) + count % 2 * 2 * last_depth;
}

PlainMap ReadTsplib(const std::string& name) {
  const Words words(DataFolder() / "tsplib" / name);
  const size_t size = words.Integer(words.Find("DIMENSION") + 1);
  const std::string_view type = words.After("EDGE_WEIGHT_TYPE");
  const std::string_view format = words.After("EDGE_WEIGHT_FORMAT");
  const auto point = [&](size_t node) {
    const size_t first = words.Find("NODE_COORD_SECTION") + 3 * node + 2;
    return Position{*ParseNumber(words.all[first]), *ParseNumber(words.all[first + 1])};
  };
  PlainMap map{std::vector<double>(size), {}};
  const bool full = format == "FULL_MATRIX";
  size_t next = words.Find("EDGE_WEIGHT_SECTION") + 1;
  for (size_t a = 0; a < size; ++a) {
    for (size_t b = full ? 0 : a + (format == "UPPER_DIAG_ROW" ? 0 : 1); b < size; ++b) {
      const double cost = type == "EXPLICIT"
                              ? words.Integer(next++)
                              : (type == "ATT" ? AttDistance : GeoDistance)(point(a), point(b));
      if (a != b) map.links.push_back({a, b, cost, full});
    }
  }
  return map;
}

}  // namespace signpost::testing
