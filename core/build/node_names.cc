#include <algorithm>

#include "core/base/text.h"
#include "core/build/steps.h"

namespace signpost {

absl::Status RepeatedName(std::string_view place, std::string_view name, uint32_t other) {
  return Invalid("{}: the name {} is already used by nodes[{}]", place, Quote(name), other);
}

absl::Status IndexNames(MapSpec& spec, std::vector<Alias>& aliases, Names& names) {
  const auto where = [&spec](NodeIndex node) { return spec.Where(spec.nodes[Raw(node)]); };
  const auto repeated = [&](NodeIndex node, std::string_view name) {
    return RepeatedName(where(node), name, spec.nodes[Raw(names.Find(name).front())].ordinal);
  };
  std::vector<NodeIndex> by_ordinal(spec.aliases.empty() ? 0 : spec.aliases.back().second + 1);
  for (const NodeIndex node : Range<NodeIndex>(spec.nodes.size())) {
    const MapSpec::Node& listed = spec.nodes[Raw(node)];
    if (listed.ordinal < by_ordinal.size()) by_ordinal[listed.ordinal] = node;
    const std::string& name = spec.notes[listed.note].name;
    if (!name.empty() && !names.Add(name, node)) return repeated(node, name);
  }
  for (auto& [name, ordinal] : std::exchange(spec.aliases, {})) {
    const std::span<const NodeIndex> owners = names.Find(name);
    if (owners.empty()) {
      aliases.push_back({by_ordinal[ordinal], std::move(name)});
    } else if (owners.front() != by_ordinal[ordinal]) {
      return repeated(by_ordinal[ordinal], name);
    }
  }
  std::ranges::sort(aliases);
  aliases.erase(std::unique(aliases.begin(), aliases.end()), aliases.end());

  std::vector<std::pair<std::string_view, NodeIndex>> by_name;
  by_name.reserve(aliases.size());
  for (const Alias& alias : aliases) by_name.emplace_back(alias.name, alias.node);
  std::ranges::sort(by_name);
  for (const auto& [name, node] : by_name) {
    names.Add(name, node, /*share=*/true);
    if (names.Find(name).size() <= kMaxNodesOfAnAlias) continue;
    return OverLimit("{}: more than {} share the alias {}, which is the limit", where(node),
                     Count(kMaxNodesOfAnAlias, "node"), Quote(name));
  }
  names.PrepareSuggestions();
  return absl::OkStatus();
}

}  // namespace signpost
