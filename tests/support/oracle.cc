#include "tests/support/oracle.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/build/built_map.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

double RandomCost(std::mt19937& random, CostKind kind) {
  const double unit = std::uniform_real_distribution<double>()(random);
  switch (kind) {
    case CostKind::kTies:
      return 1 + std::floor(unit * 2);
    case CostKind::kWhole:
      return 1 + std::floor(unit * 1000);
    case CostKind::kHuge:  // Each fits in 32 bits, but not their sums.
      return 2e8 + std::floor(unit * 3);
    case CostKind::kFractions:
      return 0.5 + unit * 10;
    case CostKind::kWide:
      return std::pow(10, unit * 8 - 4);
    case CostKind::kExtreme:
      return std::pow(10, unit * 24 - 12);
  }
  return 1;
}

}  // namespace

PlainMap PlainMap::FromDimacs(const std::filesystem::path& path) {
  PlainMap map;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("a ")) continue;
    Link link{0, 0, 0, true};
    std::istringstream(line.substr(2)) >> link.source >> link.target >> link.cost;
    map.links.push_back(link);
    map.move_mods.resize(std::max({map.move_mods.size(), link.source + 1, link.target + 1}));
  }
  return map;
}

std::shared_ptr<const BuiltMap> PlainMap::ToGraph() const {
  MapSpec spec;
  for (size_t node = 0; node < move_mods.size(); ++node) {
    Must(spec.AddNode({.id = static_cast<NodeId>(node), .move_mod = move_mods[node]}));
  }
  for (const Link& link : links) {
    Must(spec.AddEdge({static_cast<NodeId>(link.source), static_cast<NodeId>(link.target),
                       link.cost, link.one_way}));
  }
  return Must(BuildMap(std::move(spec)));
}

PlainMap RandomMap(std::mt19937& random, size_t most_nodes, CostKind kind) {
  const auto one_in = [&](unsigned n) { return random() % n == 0; };
  const size_t size = 1 + random() % most_nodes;
  const bool has_one_ways = !one_in(3);
  const bool has_zeros = one_in(3);
  const bool has_mods = one_in(3);
  const size_t reach = one_in(2) ? size : 6;  // A short reach gives small separators.
  PlainMap map{std::vector<double>(size), {}};
  for (double& mod : map.move_mods) {
    if (has_mods && one_in(8)) mod = one_in(2) ? 1 : 0.5;
  }
  const auto link = [&](size_t source, size_t target) {
    if (one_in(2)) std::swap(source, target);
    map.links.push_back({source, target, has_zeros && one_in(5) ? 0 : RandomCost(random, kind),
                         has_one_ways && one_in(2)});
  };
  for (size_t left = size * (1 + random() % 8) / 2; left > 0; --left) {
    const size_t source = random() % size;
    link(source, (source + random() % reach) % size);
  }
  for (size_t hubs = one_in(3) ? 1 + random() % 3 : 0; hubs > 0; --hubs) {
    const size_t hub = random() % size;
    for (size_t spokes = 25 + random() % 70; spokes > 0; --spokes) link(hub, random() % size);
  }
  return map;
}

struct Oracle::Boost {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property,
                        boost::property<boost::edge_weight_t, double>>
      graph;
};

Oracle::Oracle(const PlainMap& map) : boost_(new Boost{{map.move_mods.size()}}) {
  const auto add = [&](size_t from, size_t to, double cost) {
    if (map.move_mods[to] < 1)
      boost::add_edge(from, to, cost / (1 - map.move_mods[to]), boost_->graph);
  };
  for (const PlainMap::Link& link : map.links) {
    add(link.source, link.target, link.cost);
    if (!link.one_way) add(link.target, link.source, link.cost);
  }
}

Oracle::~Oracle() = default;

std::vector<double> Oracle::CostsFrom(size_t start) const {
  std::vector<double> costs(boost::num_vertices(boost_->graph));
  boost::dijkstra_shortest_paths_no_color_map(
      boost_->graph, start,
      boost::distance_map(costs.data()).distance_inf(std::numeric_limits<double>::infinity()));
  return costs;
}

}  // namespace signpost::testing
