#include "core/index/compiler.h"

#include <algorithm>
#include <cassert>

#include "core/base/text.h"
#include "core/index/index_file.h"
#include "core/index/labels.h"
#include "core/index/layer_budget.h"
#include "core/index/order.h"
#include "core/index/table_builder.h"
#include "core/search/bidirectional_search.h"

namespace signpost {
namespace {

// Counting shortcuts takes about a second a billion, and their indexes are 32 bits wide.
constexpr size_t kMaxShortcuts = 1'500'000'000;
// This many are counted however little room there is, so that the reason can say what is needed.
constexpr size_t kAlwaysCounted = 50'000'000;

// Reports a step as the part of its layer's progress between `from` and `to`.
Progress ProgressOf(const CompileOptions& options, LayerKind kind, double from = 0, double to = 1) {
  return [=, &options](double fraction) {
    return options.progress(kind, from + fraction * (to - from));
  };
}

// Orders the nodes, counts the shortcuts, and builds their shape if it fits.
absl::StatusOr<std::shared_ptr<const Hierarchy>> BuildHierarchy(const Graph& graph,
                                                                const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(const auto scratch,
                      ReserveLayer(Need::kOptional, OrderingBytes(graph), 0, options));
  const Adjacency adjacency = Adjacency::Of(graph);
  SP_ASSIGN_OR_RETURN(
      const std::vector<int32_t> order,
      DissectionOrder(adjacency, ProgressOf(options, LayerKind::kHierarchy, 0, 0.7)));
  EliminationTree tree(adjacency, order);
  options.scratch_freed(scratch->bytes());
  scratch->Resize(adjacency.bytes());

  constexpr size_t kMinBytesPerShortcut = sizeof(Rank) + sizeof(uint32_t);
  const size_t max_shortcuts = std::clamp(RoomFor(Need::kOptional, options) / kMinBytesPerShortcut,
                                          kAlwaysCounted, kMaxShortcuts);
  const std::optional<HierarchyPlan> plan = PlanHierarchy(adjacency, tree, max_shortcuts);
  if (!plan && max_shortcuts == kMaxShortcuts)
    return OverLimit("would have over {}", Count(max_shortcuts, "shortcut"));
  if (!plan)
    return NoRoom(Need::kOptional, "more than", (max_shortcuts + 1) * kMinBytesPerShortcut,
                  options);
  SP_ASSIGN_OR_RETURN(
      const auto room,
      ReserveLayer(Need::kOptional, tree.bytes() + plan->shortcuts * kMinBytesPerShortcut,
                   plan->triangles, options));
  return std::make_shared<Hierarchy>(adjacency, std::move(tree), *plan);
}

absl::StatusOr<Index> IndexWithoutLayers(std::shared_ptr<const Costs> costs,
                                         const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(const TickScale scale, TickScale::Choose(*costs));
  Index index(std::move(costs), scale);
  ReserveCosts(index, options);
  return index;
}

void SkipLayer(Index& index, LayerKind kind, const absl::Status& why) {
  index.Skip(kind, MessageOf(why), WantedBytes(why));
  index.postponed = MustWait(why);
}

void UseSearch(Index& index) {
  index.hierarchy = nullptr;
  index.deferred.reset();
  index.search = MakeBidirectionalSearch(index.costs, index.scale);
}

// Skips every layer for the reason `why`, and answers by live search.
Index WithSearch(Index index, const absl::Status& why) {
  SkipLayer(index, LayerKind::kHierarchy, why);
  UseSearch(index);
  return index;
}

// `hierarchy_bytes` is the Hierarchy's size, or 0 if another index accounts for it.
template <class Word>
void SetShortcuts(Index& index, std::shared_ptr<const Shortcuts<Word>> shortcuts,
                  size_t hierarchy_bytes, const std::shared_ptr<Reservation>& memory,
                  const CompileOptions& options) {
  memory->Resize(hierarchy_bytes + shortcuts->bytes());
  index.layer(LayerKind::kHierarchy) = {shortcuts, memory};
  memory->AskForSpare(options.headroom.bytes(index));
  index.typed = Index::Typed<Word>{std::move(shortcuts), nullptr};
}

// Adds the labels with the narrowest gap that fits. With a `file`, it reads them from there, and
// fails if the file lacks whole labels that would fit.
template <class Word>
absl::Status AddLabels(Index& index, const CompileOptions& options,
                       IndexFileReader* file = nullptr) {
  auto& typed = std::get<Index::Typed<Word>>(index.typed);
  const size_t spare = SpareBytes(index, options);
  const uint32_t least_gap = options.frugal ? Labels<Word>::FrugalGap(*typed.shortcuts) : 0;
  absl::Status why_not_all;
  if (least_gap > 0)
    why_not_all = OverLimit("would be this fork's own, since its costs range widely");
  for (const uint32_t gap : kLabelGaps) {
    if (gap < least_gap) continue;
    const auto estimate = Labels<Word>::EstimateFor(*typed.shortcuts, gap);
    if (estimate.nodes == 0) break;
    const auto memory = ReserveLayer(Need::kCache, estimate.bytes, estimate.work, options, spare);
    if (MustWait(memory.status())) {  // Waiting for more labels beats settling for fewer.
      SkipLayer(index, LayerKind::kLabels, memory.status());
      return absl::OkStatus();
    }
    if (gap == 0) why_not_all = memory.status();
    if (!memory.ok()) continue;

    typed.labels = file != nullptr ? Labels<Word>::Load(typed.shortcuts, gap, *file) : nullptr;
    if (!typed.labels) {
      // A gap moves with the other maps' sizes, which is no reason to order the nodes again.
      if (file != nullptr && gap == 0) return absl::NotFoundError("the file has no such labels");
      SP_ASSIGN_OR_RETURN(typed.labels,
                          Labels<Word>::Build(typed.shortcuts, gap, options.threads,
                                              ProgressOf(options, LayerKind::kLabels)));
    }
    Layer& layer = index.layer(LayerKind::kLabels);
    layer = {typed.labels, *memory};
    index.layer(LayerKind::kTable) = {};
    if (gap > 0) {
      layer.reason =
          fmt::format("kept for {} of {}; the whole layer {}", FormatCount(estimate.nodes),
                      Count(index.graph->node_count(), "node"), MessageOf(why_not_all));
      layer.wanted_bytes = WantedBytes(why_not_all);
      index.Skip(LayerKind::kTable, "needs all of the labels");
    }
    return absl::OkStatus();
  }
  SkipLayer(index, LayerKind::kLabels, why_not_all);
  return absl::OkStatus();
}

template <class Word>
absl::StatusOr<Index> AddLayersAs(Index index, size_t hierarchy_bytes,
                                  const CompileOptions& options) {
  const size_t bytes =
      hierarchy_bytes + Shortcuts<Word>::EstimateBytes(*index.costs, *index.hierarchy);
  SP_ASSIGN_OR_RETURN(const auto memory, ReserveLayer(Need::kOptional, bytes, 0, options));
  SP_ASSIGN_OR_RETURN(auto shortcuts,
                      Shortcuts<Word>::Build(*index.costs, index.hierarchy, index.scale,
                                             ProgressOf(options, LayerKind::kHierarchy, 0.7, 1)));
  SetShortcuts(index, std::move(shortcuts), hierarchy_bytes, memory, options);
  SP_RETURN_IF_ERROR(AddLabels<Word>(index, options));
  return index;
}

// Adds the shortcuts and the labels to an index that has only its Hierarchy.
absl::StatusOr<Index> AddLayers(Index bare, size_t hierarchy_bytes, const CompileOptions& options) {
  assert(bare.hierarchy != nullptr);
  // A bound on the longest route would be far too cautious, so try each width in turn.
  absl::StatusOr<Index> index = AddLayersAs<uint32_t>(bare, hierarchy_bytes, options);
  if (IsWordTooNarrow(index.status()))
    index = AddLayersAs<uint64_t>(bare, hierarchy_bytes, options);
  if (IsWordTooNarrow(index.status())) index = AddLayersAs<Ticks>(bare, hierarchy_bytes, options);
  return DoesNotFit(index.status()) ? WithSearch(std::move(bare), index.status()) : index;
}

void SetTable(Index& index, std::shared_ptr<const FirstMoveTable> table,
              const std::shared_ptr<Reservation>& memory) {
  memory->Resize(table->bytes());
  index.layer(LayerKind::kTable) = {std::move(table), memory};
}

template <class Word>
absl::Status BuildTable(Index& index, const Labels<Word>& labels, const CompileOptions& options) {
  const Progress progress = ProgressOf(options, LayerKind::kTable);
  const size_t spare = SpareBytes(index, options);
  // The plan and the threads' state, which the spare room may hold.
  const size_t scratch_bytes =
      index.graph->node_count() * (128 + 4 * options.threads) + index.graph->edges().size() * 32;
  SP_ASSIGN_OR_RETURN(const auto scratch, ReserveLayer(Need::kCache, scratch_bytes, 0, options));
  SP_ASSIGN_OR_RETURN(SweepPlan<Word> plan, SweepPlan<Word>::Of(labels, progress));
  const TableBuilder<Word> builder(labels, std::move(plan));
  const auto estimate = builder.Sample();
  SP_ASSIGN_OR_RETURN(const auto memory,
                      ReserveLayer(Need::kCache, estimate.bytes, estimate.work, options,
                                   spare - std::min(spare, scratch_bytes)));
  auto rows = builder.Build(options.threads, progress, [&](size_t bytes) {
    // A table that is still being built gives way to an overdraft, as a finished one does.
    return options.budget->overdraft() == 0 &&
           (bytes <= memory->bytes() || memory->TryResize(bytes));
  });
  if (DoesNotFit(rows.status())) return NoRoom(Need::kCache, "more than", memory->bytes(), options);
  SP_RETURN_IF_ERROR(rows.status());
  SetTable(index,
           std::make_shared<FirstMoveTable>(index.graph, index.layer(LayerKind::kLabels).router,
                                            *std::move(rows)),
           memory);
  return absl::OkStatus();
}

template <class Word>
std::optional<Index> LoadLayersAs(Index index, IndexFileReader& file,
                                  const CompileOptions& options) {
  const auto memory = ReserveLayer(Need::kOptional, file.ReadNumber(), 0, options);
  if (!memory.ok()) return std::nullopt;
  auto hierarchy = std::make_shared<Hierarchy>();
  hierarchy->Load(file);
  const size_t hierarchy_bytes = index.hierarchy ? 0 : hierarchy->bytes();
  if (!index.hierarchy) index.hierarchy = hierarchy;
  if (index.hierarchy->tree() != hierarchy->tree()) return std::nullopt;
  auto shortcuts = Shortcuts<Word>::Load(index.graph, index.hierarchy, file);
  if (!shortcuts) return std::nullopt;
  SetShortcuts(index, std::move(shortcuts), hierarchy_bytes, *memory, options);
  if (!AddLabels<Word>(index, options, &file).ok()) return std::nullopt;
  return index;
}

}  // namespace

absl::StatusOr<Index> Compile(std::shared_ptr<const Graph> graph, const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(Index index,
                      IndexWithoutLayers(std::make_shared<Costs>(std::move(graph)), options));
  const auto hierarchy = BuildHierarchy(*index.graph, options);
  if (DoesNotFit(hierarchy.status())) return WithSearch(std::move(index), hierarchy.status());
  SP_ASSIGN_OR_RETURN(index.hierarchy, hierarchy);
  return AddLayers(index, index.hierarchy->bytes(), options);
}

absl::StatusOr<Index> CompileBeside(const Index& first, std::shared_ptr<const Costs> costs,
                                    const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(Index index, IndexWithoutLayers(std::move(costs), options));
  if (!first.hierarchy) {
    index.layers = first.layers;
    UseSearch(index);
    return index;
  }
  index.hierarchy = first.hierarchy;
  return AddLayers(std::move(index), 0, options);
}

absl::StatusOr<Index> Resume(Index index, const CompileOptions& options) {
  assert(index.layer(LayerKind::kHierarchy).ready());
  index.postponed = false;
  const absl::Status status = std::visit(
      [&]<class Word>(const Index::Typed<Word>&) { return AddLabels<Word>(index, options); },
      index.typed);
  if (IsWordTooNarrow(status)) {
    SP_ASSIGN_OR_RETURN(Index bare, IndexWithoutLayers(index.costs, options));
    bare.hierarchy = index.hierarchy;
    const bool owns_hierarchy = index.costs->profile().name.empty();
    return AddLayers(std::move(bare), owns_hierarchy ? index.hierarchy->bytes() : 0, options);
  }
  SP_RETURN_IF_ERROR(status);
  return index;
}

Index GiveUp(Index index, LayerKind layer, size_t wanted_bytes) {
  index.Skip(layer, "given up for lack of memory, until there is room", wanted_bytes);
  if (layer == LayerKind::kHierarchy) UseSearch(index);
  return index;
}

absl::StatusOr<Index> AddTable(Index index, const CompileOptions& options) {
  assert(!index.deferred);
  if (!index.table_pending()) return index;
  absl::Status status = std::visit(
      [&](const auto& typed) { return BuildTable(index, *typed.labels, options); }, index.typed);
  if (!status.ok() && !DoesNotFit(status)) return status;
  if (!status.ok()) SkipLayer(index, LayerKind::kTable, status);
  return index;
}

absl::StatusOr<Index> SearchOnlyIndex(std::shared_ptr<const Costs> costs, const std::string& reason,
                                      const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(Index index, IndexWithoutLayers(std::move(costs), options));
  return WithSearch(std::move(index), absl::ResourceExhaustedError(reason));
}

absl::Status SaveIndex(const Index& index, const std::filesystem::path& path,
                       const std::string& key) {
  if (!index.layer(LayerKind::kHierarchy).ready()) return absl::OkStatus();
  IndexFileWriter file(path, "index " + key);
  file.WriteNumber(index.typed.index());
  file.WriteNumber(index.layer(LayerKind::kHierarchy).bytes());
  std::visit(
      [&](const auto& typed) {
        typed.shortcuts->hierarchy().Save(file);
        typed.shortcuts->Save(file);
        if (typed.labels) typed.labels->Save(file);
      },
      index.typed);
  return file.Commit();
}

absl::Status SaveTable(const Index& index, const std::filesystem::path& path,
                       const std::string& key) {
  if (!index.has_table()) return absl::OkStatus();
  const auto& table = static_cast<const FirstMoveTable&>(*index.layer(LayerKind::kTable).router);
  IndexFileWriter file(path, "table " + key);
  file.WriteNumber(table.bytes());
  table.Save(file);
  return file.Commit();
}

std::optional<Index> LoadIndex(std::shared_ptr<const Costs> costs,
                               const std::filesystem::path& path, const std::string& key,
                               const CompileOptions& options, const Index* first) {
  IndexFileReader file(path, "index " + key, options.threads);
  const uint64_t width = file.ReadNumber();  // Which alternative of Index::typed was saved.
  if (!file.ok() || (first != nullptr && !first->hierarchy)) return std::nullopt;
  absl::StatusOr<Index> bare = IndexWithoutLayers(std::move(costs), options);
  if (!bare.ok()) return std::nullopt;
  if (first != nullptr) bare->hierarchy = first->hierarchy;
  if (width == 0) return LoadLayersAs<uint32_t>(*bare, file, options);
  if (width == 1) return LoadLayersAs<uint64_t>(*bare, file, options);
  return LoadLayersAs<Ticks>(*bare, file, options);
}

std::optional<Index> LoadTable(Index index, const std::filesystem::path& path,
                               const std::string& key, const CompileOptions& options) {
  IndexFileReader file(path, "table " + key, options.threads);
  const auto memory =
      ReserveLayer(Need::kCache, file.ReadNumber(), 0, options, SpareBytes(index, options));
  if (!index.table_pending() || !memory.ok()) return std::nullopt;
  auto table = FirstMoveTable::Load(index.graph, index.layer(LayerKind::kLabels).router, file);
  if (!table) return std::nullopt;
  SetTable(index, std::move(table), *memory);
  return index;
}

}  // namespace signpost
