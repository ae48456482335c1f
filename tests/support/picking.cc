#include "tests/support/picking.h"

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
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
  int Number(std::string_view key) const { return Integer(Find(key) + 1); }

  std::vector<std::string_view> all;

 private:
  std::string text_;
};

// The number in a column of the first line that starts with `start`.
double Published(const std::string& file, const std::string& start, size_t column) {
  const std::string text = ReadFile(DataFolder() / file);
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

std::set<std::filesystem::path> InstancesIn(const std::string& folder) {
  std::set<std::filesystem::path> paths;
  for (const auto& file : std::filesystem::directory_iterator(DataFolder() / folder)) {
    if (file.path().extension() == ".txt") paths.insert(file.path());
  }
  return paths;
}

// All but the optima. With the depot at the top, the hall is turned round.
PickingInstance HallOf(const std::filesystem::path& path, const Words& words) {
  PickingInstance hall{path.filename(),
                       words.Number("NUM_AISLES"),
                       words.Number("NUM_CELLS"),
                       words.Number("DEPOT_AISLE"),
                       {}};
  const bool is_turned = words.After("DEPOT_LOCATION") == "top";
  for (size_t i = 0; i < words.all.size(); ++i) {
    if (words.all[i] != "AISLE") continue;
    const int cell = words.Integer(i + 3);
    hall.picks.push_back({words.Integer(i + 1), is_turned ? hall.cells - 1 - cell : cell});
  }
  return hall;
}

}  // namespace

std::vector<PickingInstance> PickingInstance::All() {
  std::vector<PickingInstance> instances;
  for (const std::filesystem::path& path : InstancesIn("picking")) {
    const Words words(path);
    PickingInstance& each = instances.emplace_back(HallOf(path, words));
    each.optima = {Published("picking/results_SPRP.csv",
                             fmt::format("SPRP,true,{},{},{},1,0,", each.aisles, each.cells,
                                         words.Number("NUM_ARTICLES")),
                             12),
                   Published("picking/results_SPRP_two_block.csv", each.name, 6)};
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

std::vector<ScatteredInstance> ScatteredInstance::All() {
  std::vector<ScatteredInstance> instances;
  for (const std::filesystem::path& path : InstancesIn("scattered")) {
    const Words words(path);
    ScatteredInstance& each = instances.emplace_back(ScatteredInstance{
        HallOf(path, words), {}, static_cast<size_t>(words.Number("NUM_ARTICLES"))});
    for (size_t i = 0; i < words.all.size(); ++i) {
      if (words.all[i] == "AISLE") each.articles.push_back(words.Integer(i - 1));
    }
    const char alpha = each.hall.name[each.hall.name.find('F') + 1];
    each.hall.optima[0] =
        Published("scattered/results_SPRP-SS.csv",
                  fmt::format("SPRP with Scattered Storage,true,{},{},{},{},0,", each.hall.aisles,
                              each.hall.cells, each.article_count, alpha),
                  10);
  }
  return instances;
}

TourRequest ScatteredInstance::Request(const Graph& graph) const {
  TourRequest request = hall.Request(graph);
  const std::vector<TourRequest::Stop> bins = std::exchange(request.stops, {});
  request.stops.resize(article_count);
  for (size_t i = 0; i < bins.size(); ++i)
    request.stops[articles[i]].nodes.push_back(bins[i].nodes[0]);
  return request;
}

std::filesystem::path BatchingInstance::HallPath() {
  return DataFolder() / "batching" / "twelve-racks.json";
}

std::vector<BatchingInstance> BatchingInstance::All() {
  std::vector<BatchingInstance> instances;
  for (const nlohmann::json& each :
       nlohmann::json::parse(ReadFile(DataFolder() / "batching" / "twelve-racks-waves.json")))
    instances.push_back(
        {each["name"], each["max_orders"], each["orders"], each["published_length"]});
  return instances;
}

WaveRequest BatchingInstance::Request(const Graph& graph) const {
  WaveRequest request{{{graph.FindId(0)}, {}, {graph.FindId(1)}}, {}, max_orders};
  for (const std::vector<NodeId>& ids : orders) {
    WaveRequest::Order& order = request.orders.emplace_back();
    for (const NodeId id : ids) order.lines.push_back({{{{graph.FindId(id)}}}});
  }
  return request;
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
