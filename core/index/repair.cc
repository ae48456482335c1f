#include "core/index/repair.h"

#include <cassert>

#include "core/index/labels.h"
#include "core/index/layer_budget.h"
#include "core/search/bidirectional_search.h"

namespace signpost {
namespace {

// A frugal repair of whole labels stops once it has replaced this share of them.
constexpr size_t kFrugalShare = 32;
// Widening takes about as long as one narrowed lookup for every eight nodes. It waits for twice
// that.
constexpr size_t kNodesPerLookupToWiden = 4;

// Puts the repaired router in `layer`, and reserves the rows that edits have replaced.
template <class Repaired>
void SetRepairs(Layer& layer, const std::shared_ptr<const Repaired>& repaired, Need need,
                const CompileOptions& options) {
  const auto memory = std::make_shared<Reservation>(options.budget, need);
  memory->Resize(repaired->replaced_bytes());
  layer.router = repaired;
  layer.repairs = memory;
}

template <class Word>
void SetLabels(Index& index, std::shared_ptr<const Labels<Word>> labels,
               const CompileOptions& options) {
  SetRepairs(index.layer(LayerKind::kLabels), labels, Need::kCache, options);
  std::get<Index::Typed<Word>>(index.typed).labels = std::move(labels);
}

// The labels may have filled the budget up to the spare, so edits get an eighth of that. Narrowed
// ones are so small for their worth that they may also push other layers out.
size_t RoomForRepairs(const Index& index, const CompileOptions& options) {
  if (index.narrowed && options.frugal) return RoomFor(Need::kOptional, options);
  return RoomFor(Need::kCache, options, SpareBytes(index, options) / 8 * 7);
}

// Returns whether it narrowed the labels.
template <class Word>
bool Narrow(Index& index, const Index::Typed<Word>& typed, const CompileOptions& options) {
  if (!index.answers_by_lookup() || index.has_partial_labels()) return false;
  const uint32_t gap = Labels<Word>::FrugalGap(*typed.shortcuts);
  if (gap == 0) return false;
  const auto labels = typed.labels->Narrowed(gap);
  if (!labels.ok()) return false;
  Layer& layer = index.layer(LayerKind::kLabels);
  layer.reason = fmt::format("edits are followed at the top of the tree only, until {}",
                             options.frugal ? "the map is busy" : "there is room");
  layer.wanted_bytes = options.frugal ? 0 : std::max(layer.repair_bytes(), layer.bytes() / 4);
  SetLabels(index, *labels, options);
  index.Skip(LayerKind::kTable, "needs all of the labels");
  index.narrowed = true;
  return true;
}

// Labels whose changes do not fit are narrowed or given up, since a door must shut whatever the
// budget says.
template <class Word>
absl::Status RepairLabels(Index& index, const Index::Typed<Word>& typed,
                          const typename Shortcuts<Word>::Repair& repair,
                          const CompileOptions& options) {
  const Layer& layer = index.layer(LayerKind::kLabels);
  const auto room = [&] { return RoomForRepairs(index, options); };
  const bool tries_briefly = options.frugal && !index.has_partial_labels();
  auto labels = typed.labels->Repaired(
      repair, tries_briefly ? std::min(room(), layer.bytes() / kFrugalShare) : room());
  if (DoesNotFit(labels.status()) && tries_briefly) {
    Narrow(index, typed, options);
    labels = typed.labels->Repaired(repair, room());
  }
  if (DoesNotFit(labels.status()) && options.make_room(layer.bytes()))
    labels = typed.labels->Repaired(repair, room());
  if (DoesNotFit(labels.status()) && Narrow(index, typed, options))
    labels = typed.labels->Repaired(repair, room());
  if (DoesNotFit(labels.status())) {
    index.Skip(LayerKind::kLabels,
               fmt::format("an edit changed more than the {} that was free in the memory budget",
                           FormatBytes(room())),
               layer.repair_bytes() + std::max(2 * room(), layer.bytes() / 4));
    return absl::OkStatus();
  }
  SP_RETURN_IF_ERROR(labels.status());
  SetLabels(index, *labels, options);
  return absl::OkStatus();
}

template <class Word>
absl::Status RepairLayers(Index& index, Index::Typed<Word>& typed, const Costs::Changed& change,
                          const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(const auto repair, typed.shortcuts->Repaired(change, index.scale));
  typed.shortcuts = repair.shortcuts;
  SetRepairs(index.layer(LayerKind::kHierarchy), typed.shortcuts, Need::kOptional, options);
  return typed.labels ? RepairLabels(index, typed, repair, options) : absl::OkStatus();
}

// The most arcs for which a repair is better than a compile. A repair takes about as long for one
// arc as a compile does for a hundred nodes, but it shares far more memory.
size_t MaxRepairedArcs(const Index& index, const CompileOptions& options) {
  return 256 + index.graph->node_count() / (options.frugal ? 2 : 100);
}

}  // namespace

absl::StatusOr<Index> ApplyEdits(Index index, const Edits& edits, const CompileOptions& options) {
  if (index.deferred) {
    index.costs = index.deferred->costs;
    index.scale = index.deferred->scale;
    index.costs_memory = index.deferred->costs_memory;
    index.deferred.reset();
    index.search = nullptr;
  }
  const Costs::Changed change = index.costs->Under(edits);
  index.costs = change.costs;
  ReserveCosts(index, options);
  if (change.arcs.empty() && change.toggled_nodes.empty()) return index;
  const std::optional<TickScale> scale = index.scale.After(change);
  const bool few = change.arcs.size() <= MaxRepairedArcs(index, options);
  if (!scale || (!few && index.hierarchy)) return CompileBeside(index, change.costs, options);

  index.scale = *scale;
  if (!index.hierarchy) {
    index.search = MakeBidirectionalSearch(index.costs, index.scale);
    return index;
  }
  if (index.has_table()) index.layer(LayerKind::kTable) = {};
  const absl::Status repaired = std::visit(
      [&](auto& typed) { return RepairLayers(index, typed, change, options); }, index.typed);
  return repaired.ok() ? index : CompileBeside(index, change.costs, options);
}

absl::StatusOr<Index> DeferEdits(Index index, const Edits& edits, const CompileOptions& options) {
  if (!index.hierarchy) return ApplyEdits(std::move(index), edits, options);
  const Costs::Changed change = index.costs->Under(edits);
  const bool changes_layers = !change.arcs.empty() || !change.toggled_nodes.empty();
  if (changes_layers && !index.deferred)
    index.deferred = {index.costs, index.scale, index.costs_memory};
  index.costs = change.costs;
  ReserveCosts(index, options);
  if (!changes_layers) return index;
  if (const std::optional<TickScale> scale = index.scale.After(change)) {
    index.scale = *scale;
  } else {
    SP_ASSIGN_OR_RETURN(index.scale, TickScale::Choose(*change.costs));
  }
  if (index.has_table()) index.layer(LayerKind::kTable) = {};
  index.search = MakeBidirectionalSearch(index.costs, index.scale);
  return index;
}

bool GainsByNarrowing(const Index& index) {
  const Layer& layer = index.layer(LayerKind::kLabels);
  return index.answers_by_lookup() && !index.has_partial_labels() &&
         layer.repair_bytes() > layer.bytes() / 8 &&
         std::visit(
             []<class Word>(const Index::Typed<Word>& typed) {
               return Labels<Word>::FrugalGap(*typed.shortcuts) > 0;
             },
             index.typed);
}

std::optional<Index> NarrowLabels(Index index, const CompileOptions& options) {
  const bool narrowed =
      std::visit([&](const auto& typed) { return Narrow(index, typed, options); }, index.typed);
  return narrowed ? std::optional(std::move(index)) : std::nullopt;
}

size_t BytesToWiden(const Index& index) {
  if (!index.narrowed || index.deferred) return 0;
  const Layer& layer = index.layer(LayerKind::kLabels);
  const size_t lookups = std::visit(
      [](const auto& typed) { return typed.labels->lookups_while_narrowed(); }, index.typed);
  const bool is_busy = lookups > index.graph->node_count() / kNodesPerLookupToWiden;
  return layer.wanted_bytes == 0 && is_busy ? layer.bytes() : layer.wanted_bytes;
}

Index WidenLabels(Index index, const CompileOptions& options) {
  assert(index.narrowed && !index.deferred);
  const size_t room = RoomFor(Need::kCache, options, SpareBytes(index, options));
  const auto widen = [&](const auto& typed) {
    const auto labels = typed.labels->Widened(room);
    if (labels.ok()) SetLabels(index, *labels, options);
    return labels.status();
  };
  const absl::Status status = std::visit(widen, index.typed);
  if (IsWordTooNarrow(status)) return CompileBeside(index, index.costs, options).value_or(index);
  Layer& layer = index.layer(LayerKind::kLabels);
  layer.wanted_bytes = status.ok() ? 0 : 2 * std::max(room, layer.bytes() / 4);
  if (!status.ok()) return index;
  layer.reason.clear();
  index.layer(LayerKind::kTable) = {};
  index.narrowed = false;
  return index;
}

}  // namespace signpost
