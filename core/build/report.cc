#include "core/build/report.h"

#include <algorithm>

#include "core/build/built_map.h"
#include "core/graph/components.h"
#include "core/surface/ground.h"

namespace signpost {
namespace {

size_t MaxListed(const Costs& costs) {
  return costs.profile().name.empty() ? Report::kMaxListed : Report::kMaxListedPerProfile;
}

// What each node counts for in the size of a region; or empty, if each counts for one.
using Weights = Array<NodeIndex, double>;

std::vector<double> Sizes(const Components& components, const Weights& weights) {
  std::vector<double> sizes(components.count);
  for (const NodeIndex node : components.of_node.keys())
    sizes[components.of_node[node]] += weights.empty() ? 1 : weights[node];
  return sizes;
}

// Describes the components for which `chosen` is true.
Report::Regions Describe(const Components& components, const std::vector<bool>& chosen,
                         const Weights& weights, size_t max_listed) {
  const std::vector<double> sizes = Sizes(components, weights);
  std::vector<uint32_t> listed;
  std::vector<bool> seen(components.count);
  for (const uint32_t component : components.of_node) {
    if (chosen[component] && !seen[component]) listed.push_back(component);
    seen[component] = true;
  }
  Report::Regions regions{listed.size(), {}};
  std::ranges::stable_sort(listed, std::greater(), [&](uint32_t c) { return sizes[c]; });
  listed.resize(std::min(listed.size(), max_listed));

  regions.largest.resize(listed.size());
  std::vector<Report::Region*> region_of(components.count);
  for (size_t i = 0; i < listed.size(); ++i) {
    region_of[listed[i]] = &regions.largest[i];
    if (!weights.empty()) regions.largest[i].area = sizes[listed[i]];
  }
  for (const NodeIndex node : components.of_node.keys()) {
    Report::Region* region = region_of[components.of_node[node]];
    if (region != nullptr && region->size++ < Report::kMaxExamples) {
      region->examples.push_back(node);
    }
  }
  return regions;
}

// Marks each net's largest strong component. Among equals it takes the one furthest upstream, so
// that in "A leads to B" the trap is B.
std::vector<bool> MainParts(const Components& nets, const Components& parts,
                            const Weights& weights) {
  const std::vector<double> sizes = Sizes(parts, weights);
  std::vector<std::pair<double, uint32_t>> best(nets.count);
  for (const NodeIndex node : nets.of_node.keys()) {
    const uint32_t part = parts.of_node[node];
    best[nets.of_node[node]] = std::max(best[nets.of_node[node]], {sizes[part], part});
  }
  std::vector<bool> is_main(parts.count);
  for (const auto& [size, part] : best) is_main[part] = true;
  return is_main;
}

void FindOneWayParts(const Costs& costs, const Components& nets, const Weights& weights,
                     Report& report) {
  const Graph& graph = costs.graph();
  const Components parts = StrongComponents(graph, [&](ArcIndex arc) { return costs.open(arc); });
  std::vector<std::pair<uint32_t, uint32_t>> crossings;  // From one part to another.
  for (const NodeIndex node : graph.nodes()) {
    if (costs.barred(node)) continue;
    for (const ArcIndex arc : graph.arcs(node)) {
      const uint32_t from = parts.of_node[node];
      const uint32_t to = parts.of_node[graph.head(arc)];
      if (from != to && costs.open(arc)) crossings.emplace_back(from, to);
    }
  }
  // Crossings lead to lower numbers, so one ascending pass finds all that reach a main part.
  std::ranges::sort(crossings);
  const std::vector<bool> is_main = MainParts(nets, parts, weights);
  std::vector<bool> reaches_main = is_main;
  std::vector<bool> entered(parts.count);
  for (const auto& [from, to] : crossings) {
    if (reaches_main[to]) reaches_main[from] = true;
    entered[to] = true;
  }
  std::vector<bool> trap(parts.count);
  std::vector<bool> no_entry(parts.count);
  for (uint32_t part = 0; part < parts.count; ++part) {
    trap[part] = entered[part] && !reaches_main[part];
    no_entry[part] = !trap[part] && !is_main[part];
  }
  report.traps = Describe(parts, trap, weights, MaxListed(costs));
  report.no_entry = Describe(parts, no_entry, weights, MaxListed(costs));
}

Report ReportOnNodes(const Costs& costs, const Weights& weights) {
  const Graph& graph = costs.graph();
  // An agent may leave a barred node, but that does not join the nodes round it.
  const Components nets = WeakComponents(
      graph, [&](ArcIndex arc) { return costs.open(arc) && !costs.barred(graph.tail(arc)); });
  Report report;
  std::vector<bool> is_net(nets.count);
  for (const NodeIndex node : graph.nodes()) {
    if (costs.barred(node)) {
      ++report.closed_count;
    } else if (!weights.empty() || graph.arcs(node).size() + graph.incoming(node).size() > 0) {
      is_net[nets.of_node[node]] = true;
    } else if (report.unlinked_count++ < MaxListed(costs)) {
      report.unlinked.push_back(node);
    }
  }
  report.nets = Describe(nets, is_net, weights, MaxListed(costs));
  // An edit can close one direction of a two-way edge.
  if (costs.edits().changes_arcs() || std::ranges::any_of(graph.listed_edges(), &Edge::one_way))
    FindOneWayParts(costs, nets, weights, report);
  return report;
}

// Reports on a small graph that has a node for each island, largest first, and the open edges.
Report ReportOnIslands(const Costs& costs) {
  const Graph& graph = costs.graph();
  const Ground& ground = *graph.ground();
  const std::vector<Ground::Island>& islands = ground.islands();
  MapSpec spec;
  Weights areas;
  for (const Ground::Island& island : islands) {
    spec.AddNode({.id = std::ssize(areas)}).IgnoreError();
    areas.push_back(island.area);
  }
  const auto island_of = [&](NodeIndex node) {
    return NodeId{ground.island(ground.corners()[Raw(node)].spot.polygon)};
  };
  size_t closed_count = 0;
  for (const NodeIndex node : graph.nodes()) {
    closed_count += costs.barred(node) ? 1 : 0;
    if (graph.is_corner(node) || costs.barred(node)) continue;
    for (const ArcIndex arc : graph.arcs(node)) {
      if (costs.open(arc) && !graph.is_on_surface(arc))
        spec.AddEdge(
                {.source = island_of(node), .target = island_of(graph.head(arc)), .one_way = true})
            .IgnoreError();
    }
  }
  Report report =
      ReportOnNodes(Costs(*BuildMap(std::move(spec)), {costs.profile().name, {}, {}}), areas);
  report.closed_count = closed_count;
  for (Report::Regions* regions : {&report.nets, &report.traps, &report.no_entry}) {
    for (Report::Region& region : regions->largest)
      region = {
          .examples = {}, .area = region.area, .point = islands[Raw(region.examples[0])].point};
  }
  return report;
}

}  // namespace

Report MakeReport(const Costs& costs) {
  return costs.graph().has_surface() ? ReportOnIslands(costs) : ReportOnNodes(costs, {});
}

Reports MakeReports(const std::shared_ptr<const Graph>& graph) {
  Reports reports;
  reports.reserve(1 + graph->profiles().size());
  reports.push_back(MakeReport(Costs(graph)));
  for (const Profile& profile : graph->profiles())
    reports.push_back(MakeReport(Costs(graph, profile)));
  return reports;
}

}  // namespace signpost
