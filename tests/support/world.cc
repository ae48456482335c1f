#include "tests/support/world.h"

#include <fmt/format.h>

namespace signpost::testing {

World::World(std::mt19937& random, size_t most_nodes, CostKind kind)
    : map_(RandomMap(random, most_nodes, kind)), whole_factors_(random() % 2 == 0) {
  std::erase_if(map_.links, [](const PlainMap::Link& link) { return link.source == link.target; });
  const auto part = [&] {
    return Part{std::array{"mud", "gate", "", "", "", "", "", ""}[random() % 8],
                random() % 4 == 0 ? fmt::format("door{}", random() % 20) : "",
                random() % 8 == 0 ? 1.0 + static_cast<double>(random() % 3) : 0};
  };
  while (nodes_.size() < size()) nodes_.push_back(part());
  while (links_.size() < map_.links.size()) links_.push_back(part());
}

std::string World::Json() const {
  const auto fields = [](const Part& part) {
    return fmt::format(R"("width": {}, "tags": [{}])", part.width,
                       part.tag.empty() ? "" : '"' + part.tag + '"');
  };
  std::vector<std::string> nodes(size());
  std::vector<std::string> edges(links_.size());
  for (size_t i = 0; i < size(); ++i)
    nodes[i] =
        fmt::format(R"({{"id": {}, "move_mod": {}, {}}})", i, map_.move_mods[i], fields(nodes_[i]));
  for (size_t i = 0; i < links_.size(); ++i) {
    const PlainMap::Link& link = map_.links[i];
    edges[i] = fmt::format(
        R"({{"source": {}, "target": {}, "cost": {}, "one_way": {}, "name": "{}", {}}})",
        link.source, link.target, link.cost, link.one_way, links_[i].name, fields(links_[i]));
  }
  return fmt::format(R"({{"nodes": [{}], "edges": [{}], "profiles": [{{"name": "wide", "width": 2}},
      {{"name": "picky", "avoid_tags": ["gate"], "tag_factors": {{"mud": 3}}}}]}})",
                     fmt::join(nodes, ","), fmt::join(edges, ","));
}

Edit World::RandomEdit(std::mt19937& random) {
  using Kind = EditTarget::Kind;
  Edit edit{{Kind::kNodeId, static_cast<NodeId>(random() % size())}};
  if (const unsigned choice = random() % 12; choice > 2 && !links_.empty()) {
    const size_t i = random() % links_.size();
    edit.target = {choice < 6 ? Kind::kEdgeDirection : Kind::kEdge,
                   static_cast<NodeId>(map_.links[i].source),
                   static_cast<NodeId>(map_.links[i].target)};
    if (choice == 10 && !links_[i].name.empty())
      edit.target = {Kind::kEdgeName, 0, 0, links_[i].name};
    if (choice == 11 && !links_[i].tag.empty()) edit.target = {Kind::kTag, 0, 0, links_[i].tag};
  }
  const unsigned what = random() % 5;
  if (what <= 2) edit.closed = random() % 5 < 3;
  if (what >= 2)
    edit.cost_factor = whole_factors_ ? std::array{1.0, 2.0, 3.0, 50.0}[random() % 4]
                                      : std::array{1.0, 0.5, 1.7, 0.01, 1e5}[random() % 5];
  Apply(edit);
  return edit;
}

void World::Apply(const Edit& edit) {
  using Kind = EditTarget::Kind;
  const EditTarget& target = edit.target;
  for (size_t i = 0; i < size(); ++i) {
    const bool named = target.kind == Kind::kNodeId && std::cmp_equal(i, target.source);
    if (named || (target.kind == Kind::kTag && nodes_[i].tag == target.text))
      nodes_[i].forward.Set(edit);
  }
  for (size_t i = 0; i < links_.size(); ++i) {
    const PlainMap::Link& link = map_.links[i];
    const bool by_ends = target.kind == Kind::kEdge || target.kind == Kind::kEdgeDirection;
    const bool along = by_ends && std::cmp_equal(link.source, target.source) &&
                       std::cmp_equal(link.target, target.target);
    const bool against = by_ends && !link.one_way && std::cmp_equal(link.target, target.source) &&
                         std::cmp_equal(link.source, target.target);
    const bool whole = (target.kind == Kind::kEdge && (along || against)) ||
                       (target.kind == Kind::kTag && links_[i].tag == target.text) ||
                       (target.kind == Kind::kEdgeName && links_[i].name == target.text);
    if (whole || along) links_[i].forward.Set(edit);
    if (whole || against) links_[i].backward.Set(edit);
  }
}

void World::ClearEdits() {
  for (std::vector<Part>* parts : {&nodes_, &links_}) {
    for (Part& part : *parts) part.forward = part.backward = {};
  }
}

PlainMap World::AsSeenBy(const std::string& profile) const {
  // Zero for closed.
  const auto factor = [&](const Part& part, const State& state) {
    if (state.closed || (profile == "picky" && part.tag == "gate") ||
        (profile == "wide" && part.width == 1))
      return 0.0;
    return state.factor * (profile == "picky" && part.tag == "mud" ? 3 : 1);
  };
  PlainMap seen{map_.move_mods, {}};
  for (size_t i = 0; i < links_.size(); ++i) {
    const auto add = [&](size_t from, size_t to, const State& state) {
      const double total = factor(links_[i], state) * factor(nodes_[to], nodes_[to].forward);
      if (total > 0) seen.links.push_back({from, to, map_.links[i].cost * total, true});
    };
    add(map_.links[i].source, map_.links[i].target, links_[i].forward);
    if (!map_.links[i].one_way) add(map_.links[i].target, map_.links[i].source, links_[i].backward);
  }
  return seen;
}

}  // namespace signpost::testing
