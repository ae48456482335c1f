#pragma once

#include <functional>

#include "core/base/status.h"
#include "core/graph/graph.h"

namespace signpost {

absl::Status CheckLinkRule(const LinkRule& rule);

// Calls link(a, b), with a < b, for each pair of nodes that the rule joins. Of `graph`, it uses
// only the positions, the up axis and link_sight(). Links are not stored, so what this gives is
// part of the stored format; see docs/storage.md.
absl::Status ForEachLink(const Graph& graph, const LinkRule& rule,
                         const std::function<absl::Status(NodeIndex, NodeIndex)>& link);

}  // namespace signpost
