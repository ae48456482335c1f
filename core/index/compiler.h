// Turns a Graph into an Index. Each layer is estimated first, and skipped, with the reason noted,
// if it would not fit in memory or would take too long. The answers stay exact either way.
//
//   SP_ASSIGN_OR_RETURN(Index index, Compile(graph, {}));  // Ready to serve.
//   SP_ASSIGN_OR_RETURN(index, AddTable(index, {}));       // Slower to build, fastest to ask.
//
// No function changes an index that it is given, so queries may go on meanwhile. All are
// thread-safe. Compiling touches neither the program's rand() nor the settings of its allocator.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/index/index.h"

namespace signpost {

// The defaults suit a game: no limit on memory, one thread, and no callbacks. Callbacks are called
// only during the call that was given the options.
struct CompileOptions {
  // Memory that is reserved in the budget and that the caller will free after the compile. A layer
  // that fits only then is postponed; see Resume(). `holder` goes into the layer's reason.
  struct FreedLater {
    size_t bytes = 0;
    std::string holder = "another index";
  };
  // Memory that labels and tables must leave free. `bytes` is asked once an index has its
  // hierarchy, and the largest answer for any living index of the budget holds for all of them.
  // `purpose` goes into the reason of a layer that is skipped.
  struct Headroom {
    std::function<size_t(const Index&)> bytes = [](const Index&) { return size_t{0}; };
    std::string purpose = "other uses";
  };

  std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(SIZE_MAX);
  FreedLater freed_later{};
  Headroom headroom{};
  // The most steps that one layer may take. A core does several hundred million a second.
  double work_limit = 2e11;
  unsigned threads = 1;
  // Told how far each layer has got. Returns false to cancel, which fails the call with CANCELLED.
  std::function<bool(LayerKind, double fraction)> progress = [](LayerKind, double) { return true; };
  // Asked to free about this much when the labels that an edit changes do not fit. Returns whether
  // it freed any.
  std::function<bool(size_t bytes)> make_room = [](size_t) { return false; };
  // Keeps edits quick and small, at the price of slower lookups: labels of which an edit changes
  // much are narrowed, and those that are compiled anew are kept for the top of the tree only.
  bool frugal = false;
  // Told when the ordering has freed its scratch, which malloc may otherwise keep for later.
  std::function<void(size_t bytes)> scratch_freed = [](size_t) {};
};

// The scratch that ordering the nodes takes at its peak, which is METIS's copies of the graph.
inline size_t OrderingBytes(const Graph& graph) {
  return 80 * graph.node_count() + 56 * graph.edges().size();
}

// Builds the hierarchy and the labels, for the default profile and no edits. A layer that does not
// fit is skipped, which is no error. Fails if it is cancelled, if METIS fails, or if the costs span
// too wide a range for ticks.
absl::StatusOr<Index> Compile(std::shared_ptr<const Graph> graph, const CompileOptions& options);

// Compiles other costs on the graph of `first`, such as a profile's, and shares its node order.
absl::StatusOr<Index> CompileBeside(const Index& first, std::shared_ptr<const Costs> costs,
                                    const CompileOptions& options);

// Builds the labels that were postponed or given up. Requires that the hierarchy layer is ready; an
// index without it must be compiled again.
absl::StatusOr<Index> Resume(Index index, const CompileOptions& options);

// Returns the index without `layer` and those that need it, to make room. Its answers stay exact.
// `wanted_bytes` is as in Layer.
Index GiveUp(Index index, LayerKind layer, size_t wanted_bytes);

// Returns the index with its first-move table, or unchanged unless table_pending(). A table that
// does not fit is skipped, which is no error. Fails if it is cancelled.
absl::StatusOr<Index> AddTable(Index index, const CompileOptions& options);

// Returns an index with no layers, which answers by live search. `reason` says why, in its Layer.
absl::StatusOr<Index> SearchOnlyIndex(std::shared_ptr<const Costs> costs, const std::string& reason,
                                      const CompileOptions& options);

// Save and load an index that has no edits, and its table, as cache files. `key` must identify the
// graph and the profile. An index that is loaded beside a `first` shares its hierarchy.
//
// Saving succeeds without writing if the layer is not ready, and fails with UNAVAILABLE if the file
// cannot be written. Loading returns nullopt if the file is missing, damaged, from another compiler
// version or for another key, or if what it holds no longer suits the budget.
absl::Status SaveIndex(const Index& index, const std::filesystem::path& path,
                       const std::string& key);
absl::Status SaveTable(const Index& index, const std::filesystem::path& path,
                       const std::string& key);
std::optional<Index> LoadIndex(std::shared_ptr<const Costs> costs,
                               const std::filesystem::path& path, const std::string& key,
                               const CompileOptions& options, const Index* first = nullptr);
std::optional<Index> LoadTable(Index index, const std::filesystem::path& path,
                               const std::string& key, const CompileOptions& options);

}  // namespace signpost
