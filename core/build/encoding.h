// The canonical bytes of a map. Their SHA-256 is the map's hash, and they are what the store
// keeps, so this format must stay readable for good. docs/storage.md specifies it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/memory_budget.h"
#include "core/base/status.h"
#include "core/graph/edits.h"

namespace signpost {

// Equal maps give equal bytes, whatever their row order or file format.
std::string EncodeGraph(const Graph& graph);

absl::StatusOr<std::shared_ptr<const Graph>> DecodeGraph(std::string_view bytes,
                                                         Reservation* memory = nullptr);

// Edits are stored beside a map, and are no part of its hash.
std::string EncodeEdits(std::span<const Edit> edits);
absl::StatusOr<std::vector<Edit>> DecodeEdits(std::string_view bytes);

}  // namespace signpost
