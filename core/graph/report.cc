#include "core/graph/report.h"

#include <algorithm>
#include <numeric>

#include "core/graph/components.h"

namespace signpost {
namespace {

std::vector<uint32_t> Sizes(const Components& components) {
  std::vector<uint32_t> sizes(components.count);
  for (const uint32_t component : components.of_node) ++sizes[component];
  return sizes;
}

// Describes the components for which `chosen` is true.
Report::Regions Describe(const Components& components, const std::vector<bool>& chosen) {
  const std::vector<uint32_t> sizes = Sizes(components);
  std::vector<uint32_t> listed;
  std::vector<bool> seen(components.count);
  for (const uint32_t component : components.of_node) {
    if (chosen[component] && !seen[component]) listed.push_back(component);
    seen[component] = true;
  }
  Report::Regions regions{listed.size(), {}};
  std::ranges::stable_sort(listed, std::greater(), [&](uint32_t c) { return sizes[c]; });
  listed.resize(std::min(listed.size(), Report::kMostListed));

  regions.largest.resize(listed.size());
  std::vector<Report::Region*> region_of(components.count);
  for (size_t i = 0; i < listed.size(); ++i) region_of[listed[i]] = &regions.largest[i];
  for (const NodeIndex node : components.of_node.keys()) {
    Report::Region* region = region_of[components.of_node[node]];
    if (region != nullptr && region->size++ < Report::kMostExamples) {
      region->examples.push_back(node);
    }
  }
  return regions;
}

// Marks each net's largest strong component. Among equals it takes the one furthest upstream, so
// that in "A leads to B" the trap is B.
std::vector<bool> MainParts(const Components& nets, const Components& parts) {
  const std::vector<uint32_t> sizes = Sizes(parts);
  std::vector<std::pair<uint32_t, uint32_t>> best(nets.count);
  for (const NodeIndex node : nets.of_node.keys()) {
    const uint32_t part = parts.of_node[node];
    best[nets.of_node[node]] = std::max(best[nets.of_node[node]], {sizes[part], part});
  }
  std::vector<bool> is_main(parts.count);
  for (const auto& [size, part] : best) is_main[part] = true;
  return is_main;
}

void FindOneWayParts(const Graph& graph, const Components& nets, Report& report) {
  const Components parts =
      StrongComponents(graph, [&](ArcIndex arc) { return !graph.closed(graph.head(arc)); });
  std::vector<std::pair<uint32_t, uint32_t>> crossings;  // From one part to another.
  for (const Edge& edge : graph.edges()) {
    const uint32_t from = parts.of_node[edge.source];
    const uint32_t to = parts.of_node[edge.target];
    if (from != to && !graph.closed(edge.source) && !graph.closed(edge.target)) {
      crossings.emplace_back(from, to);
    }
  }
  // Crossings lead to lower numbers, so one ascending pass finds all that reach a main part.
  std::ranges::sort(crossings);
  const std::vector<bool> is_main = MainParts(nets, parts);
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
  report.traps = Describe(parts, trap);
  report.no_entry = Describe(parts, no_entry);
}

}  // namespace

Report MakeReport(const Graph& graph) {
  std::vector<bool> linked(graph.node_count());
  for (const Edge& edge : graph.edges()) {
    if (edge.source != edge.target) linked[Raw(edge.source)] = linked[Raw(edge.target)] = true;
  }
  Report report;
  const Components nets = WeakComponents(graph);
  std::vector<bool> is_net(nets.count);
  for (const NodeIndex node : graph.nodes()) {
    if (graph.closed(node)) {
      ++report.closed_count;
    } else if (linked[Raw(node)]) {
      is_net[nets.of_node[node]] = true;
    } else if (report.unlinked_count++ < Report::kMostListed) {
      report.unlinked.push_back(node);
    }
  }
  report.nets = Describe(nets, is_net);
  if (std::ranges::any_of(graph.listed_edges(), &Edge::one_way))
    FindOneWayParts(graph, nets, report);
  return report;
}

}  // namespace signpost
