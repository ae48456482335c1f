// How the server shares its memory budget between revisions. An old revision serves until the new
// one is compiled, so labels and tables leave room for any one map's next upload.
#pragma once

#include <algorithm>
#include <memory>

#include "core/index/compiler.h"
#include "server/runtime/allocator.h"

namespace signpost {

// Ends the error of a call that the budget has no room for.
inline constexpr const char* kBudgetAdvice =
    "try again when the server is less busy, delete a map, or raise --memory-budget";

// What the next upload of this map needs in order to get as far as its hierarchy.
inline size_t NextUploadBytes(const Index& index) {
  const Graph& graph = *index.graph;
  const size_t hierarchy = index.layer(LayerKind::kHierarchy).bytes();
  const size_t each_profile = index.costs->bytes() + hierarchy;
  const size_t compiling =
      graph.bytes() + index.costs->bytes() + std::max(hierarchy * 9 / 8, OrderingBytes(graph));
  return std::max(graph.BytesToRebuild(), compiling + graph.profiles().size() * each_profile);
}

// The options that every compile and repair in the server starts from. `outgoing_bytes` is the size
// of the revision that the result replaces.
inline CompileOptions ServerCompileOptions(std::shared_ptr<MemoryBudget> budget,
                                           size_t outgoing_bytes = 0) {
  return {.budget = std::move(budget),
          .freed_later = {outgoing_bytes, "the old revision"},
          .headroom = {NextUploadBytes, "the next upload"},
          .scratch_freed = [](size_t bytes) {
            if (bytes > kWorthReturning) ReturnFreedMemory();
          }};
}

}  // namespace signpost
