// A compiled map. compiler.h makes indexes, repair.h edits them, and core/query/routes.h asks them.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/base/memory_budget.h"
#include "core/index/index_router.h"

namespace signpost {

template <class Word>
class Labels;
template <class Word>
class Shortcuts;
class Hierarchy;

// The layers, from slowest to fastest. Each needs the one before it.
enum class LayerKind : uint8_t { kHierarchy, kLabels, kTable };
inline constexpr std::array<LayerKind, 3> kLayerKinds = {LayerKind::kHierarchy, LayerKind::kLabels,
                                                         LayerKind::kTable};
constexpr std::string_view NameOf(LayerKind kind) {
  return std::array{"hierarchy", "labels", "table"}[Raw(kind)];
}

// One layer: ready, skipped, or else still to be built.
struct Layer {
  bool ready() const { return router != nullptr; }
  bool skipped() const { return !ready() && !reason.empty(); }
  size_t bytes() const { return memory ? memory->bytes() : 0; }
  size_t repair_bytes() const { return repairs ? repairs->bytes() : 0; }

  std::shared_ptr<const Router> router{};  // Null unless ready.
  // The layer as it was compiled, and the rows that edits have replaced since.
  std::shared_ptr<const Reservation> memory{};
  std::shared_ptr<const Reservation> repairs{};
  std::string reason{};  // Why it is skipped, or ready only in part.
  // If the reason is lack of memory: how much must be free for another try to be worthwhile.
  size_t wanted_bytes = 0;
};

// One profile's costs on a graph, and whichever layers have been compiled for them.
// Made by the functions of compiler.h.
//
// Copies are cheap and share their layers. Const use is thread-safe.
struct Index {
  // The first two layers at the word width that the map needs.
  template <class Word>
  struct Typed {
    std::shared_ptr<const Shortcuts<Word>> shortcuts;
    std::shared_ptr<const Labels<Word>> labels;
  };

  // What the layers were last brought up to date with.
  struct Deferred {
    std::shared_ptr<const Costs> costs;
    TickScale scale;
    std::shared_ptr<const Reservation> costs_memory;
  };

  Index(std::shared_ptr<const Costs> for_costs, const TickScale& with_scale)
      : graph(for_costs->shared_graph()), costs(std::move(for_costs)), scale(with_scale) {}

  const Layer& layer(LayerKind kind) const { return layers[Raw(kind)]; }
  Layer& layer(LayerKind kind) { return layers[Raw(kind)]; }

  // The fastest layer that is ready and up to date, or else live search.
  IndexRouter router() const {
    for (size_t i = deferred ? 0 : layers.size(); i-- > 0;) {
      if (layers[i].ready()) return {*layers[i].router, true, *costs, scale};
    }
    return {*search, false, *costs, scale};
  }
  // Whether a hop is a lookup, as opposed to a search of unknown length.
  bool answers_by_lookup() const { return layer(LayerKind::kLabels).ready(); }
  // Whether only some nodes have labels. Lookups then take microseconds, since the missing labels
  // have to be worked out.
  bool has_partial_labels() const {
    return answers_by_lookup() && !layer(LayerKind::kLabels).reason.empty();
  }
  // About how many times longer a lookup takes than it does with all labels.
  size_t lookup_slowdown() const { return has_partial_labels() ? 16 : 1; }
  bool has_table() const { return layer(LayerKind::kTable).ready(); }
  // Whether AddTable() has a table to build.
  bool table_pending() const { return !has_table() && !layer(LayerKind::kTable).skipped(); }

  // Marks `first` as skipped, and with it the layers that need it, and lets go of them. A caller
  // that skips the hierarchy must then set `search`.
  void Skip(LayerKind first, const std::string& reason, size_t wanted_bytes = 0) {
    const Layer dependent{.reason = "needs the " + std::string(NameOf(first))};
    if (first == LayerKind::kHierarchy) layer(LayerKind::kLabels) = dependent;
    layer(LayerKind::kTable) = dependent;
    layer(first) = {.reason = reason, .wanted_bytes = wanted_bytes};
    if (first == LayerKind::kLabels) std::visit([](auto& each) { each.labels = nullptr; }, typed);
    if (first == LayerKind::kHierarchy) typed = {};
    if (first != LayerKind::kTable) narrowed = false;
  }

  // The memory of the costs and the layers. The graph is not counted.
  size_t bytes() const {
    size_t total = costs_memory->bytes();
    for (const Layer& each : layers) total += each.bytes() + each.repair_bytes();
    return total;
  }

  std::shared_ptr<const Graph> graph;
  std::shared_ptr<const Costs> costs;
  TickScale scale;
  std::array<Layer, 3> layers;
  std::shared_ptr<const Router> search;  // Live search; set only if no layer can answer.
  // Reserves the costs; after edits, only those that the edits replaced.
  std::shared_ptr<const Reservation> costs_memory;
  std::shared_ptr<const Hierarchy> hierarchy;
  std::variant<Typed<uint32_t>, Typed<uint64_t>, Typed<Ticks>> typed;
  // True if a layer was skipped only until CompileOptions::freed_later is freed. See Resume().
  bool postponed = false;
  // Set if some edits have reached only the costs, and not the layers. See DeferEdits().
  std::optional<Deferred> deferred;
  // True if only the top of the labels follows the edits. See NarrowLabels().
  bool narrowed = false;
};

}  // namespace signpost
