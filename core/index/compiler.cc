#include "core/index/compiler.h"

#include "core/base/text.h"
#include "core/index/index_file.h"
#include "core/index/labels.h"
#include "core/index/order.h"
#include "core/index/table_builder.h"
#include "core/search/bidirectional_search.h"

namespace signpost {
namespace {

// Counting shortcuts takes about a second a billion, and their indexes are 32 bits wide.
constexpr size_t kMostShortcuts = 1'500'000'000;
// However little room there is, so that the reason can say how much is needed.
constexpr size_t kAlwaysCounted = 50'000'000;

// A layer that cannot be afforded. The message is the reason given to users.
bool IsUnaffordable(const absl::Status& status) { return absl::IsResourceExhausted(status); }

std::shared_ptr<Reservation> EmptyReservation(const CompileOptions& options) {
  return std::make_shared<Reservation>(options.budget, options.overdraft);
}

absl::Status NoRoom(std::string_view about, size_t bytes, const Reservation& memory) {
  return OverLimit("needs {} {}, and {} of the memory budget is free", about, FormatBytes(bytes),
                   FormatBytes(memory.available()));
}

absl::StatusOr<std::shared_ptr<Reservation>> Afford(size_t bytes, double work,
                                                    const CompileOptions& options) {
  std::shared_ptr<Reservation> memory = EmptyReservation(options);
  if (!memory->TryResize(bytes)) return NoRoom("about", bytes, *memory);
  if (work > options.work_limit) {
    return OverLimit("would take about {:.1e} steps to build, and the limit is {:.1e}", work,
                     options.work_limit);
  }
  return memory;
}

// Reports a step as the part of its layer's progress between `from` and `to`.
Progress Part(const CompileOptions& options, LayerKind kind, double from = 0, double to = 1) {
  return [=, &options](double fraction) {
    return options.progress(kind, from + fraction * (to - from));
  };
}

absl::StatusOr<std::shared_ptr<const Hierarchy>> BuildHierarchy(const Graph& graph,
                                                                const CompileOptions& options) {
  const Adjacency adjacency = Adjacency::Of(graph);
  SP_ASSIGN_OR_RETURN(const std::vector<int32_t> order,
                      DissectionOrder(adjacency, Part(options, LayerKind::kHierarchy, 0, 0.7)));
  EliminationTree tree(adjacency, order);
  const std::shared_ptr<Reservation> room = EmptyReservation(options);
  constexpr size_t kLeastBytesEach = sizeof(Rank) + sizeof(uint32_t);
  const size_t most =
      std::clamp(room->available() / kLeastBytesEach, kAlwaysCounted, kMostShortcuts);
  const std::optional<HierarchyPlan> plan = PlanHierarchy(adjacency, tree, most);
  if (!plan && most == kMostShortcuts)
    return OverLimit("would have over {}", Count(most, "shortcut"));
  if (!plan) return NoRoom("more than", (most + 1) * kLeastBytesEach, *room);
  SP_RETURN_IF_ERROR(
      Afford(tree.bytes() + plan->shortcuts * kLeastBytesEach, plan->triangles, options).status());
  return std::make_shared<Hierarchy>(adjacency, std::move(tree), *plan);
}

template <class Word>
void SetShortcuts(Index& index, std::shared_ptr<const Shortcuts<Word>> shortcuts,
                  const std::shared_ptr<Reservation>& memory) {
  memory->Resize(shortcuts->hierarchy().bytes() + shortcuts->bytes());
  index.layer(LayerKind::kHierarchy) = {shortcuts, memory, ""};
  index.costs = Index::Costs<Word>{std::move(shortcuts), nullptr};
}

// Adds the labels that make() returns, unless they cannot be afforded.
template <class Word, class Make>
absl::Status AddLabels(Index& index, const CompileOptions& options, const Make& make) {
  auto& costs = std::get<Index::Costs<Word>>(index.costs);
  const auto memory = Afford(Labels<Word>::EstimateBytes(*costs.shortcuts),
                             Labels<Word>::EstimateWork(*costs.shortcuts), options);
  if (!memory.ok()) {
    index.Skip(LayerKind::kLabels, MessageOf(memory.status()));
    return absl::OkStatus();
  }
  SP_ASSIGN_OR_RETURN(costs.labels, make(costs.shortcuts));
  index.layer(LayerKind::kLabels) = {costs.labels, *memory, ""};
  return absl::OkStatus();
}

template <class Word>
absl::StatusOr<Index> AddCosts(Index index, const std::shared_ptr<const Hierarchy>& hierarchy,
                               const CompileOptions& options) {
  const size_t bytes = hierarchy->bytes() +
                       Shortcuts<Word>::EstimateBytes(*index.graph, hierarchy->shortcut_count());
  SP_ASSIGN_OR_RETURN(const auto memory, Afford(bytes, 0, options));
  SP_ASSIGN_OR_RETURN(auto shortcuts,
                      Shortcuts<Word>::Build(index.graph, hierarchy, index.scale,
                                             Part(options, LayerKind::kHierarchy, 0.7, 1)));
  SetShortcuts(index, std::move(shortcuts), memory);
  SP_RETURN_IF_ERROR(AddLabels<Word>(index, options, [&](const auto& built) {
    return Labels<Word>::Build(built, Part(options, LayerKind::kLabels));
  }));
  return index;
}

absl::StatusOr<Index> BuildLayers(const Index& bare, const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(const auto hierarchy, BuildHierarchy(*bare.graph, options));
  // A bound on the longest route would be far too cautious, so try each width in turn.
  absl::StatusOr<Index> index = AddCosts<uint32_t>(bare, hierarchy, options);
  if (absl::IsOutOfRange(index.status())) index = AddCosts<uint64_t>(bare, hierarchy, options);
  if (absl::IsOutOfRange(index.status())) index = AddCosts<Ticks>(bare, hierarchy, options);
  return index;
}

void SetTable(Index& index, std::shared_ptr<const FirstMoveTable> table,
              const std::shared_ptr<Reservation>& memory) {
  memory->Resize(table->bytes());
  index.layer(LayerKind::kTable) = {table, memory, ""};
  index.table = std::move(table);
}

template <class Word>
absl::Status BuildTable(Index& index, const Labels<Word>& labels, const CompileOptions& options) {
  const Progress progress = Part(options, LayerKind::kTable);
  SP_ASSIGN_OR_RETURN(SweepPlan<Word> plan, SweepPlan<Word>::Of(labels, progress));
  const TableBuilder<Word> builder(labels, std::move(plan));
  const auto estimate = builder.Sample();
  SP_ASSIGN_OR_RETURN(const auto memory, Afford(estimate.bytes, estimate.work, options));
  auto rows = builder.Build(options.threads, progress, [&](size_t bytes) {
    return bytes <= memory->bytes() || memory->TryResize(bytes);
  });
  if (IsUnaffordable(rows.status())) return NoRoom("more than", memory->bytes(), *memory);
  SP_RETURN_IF_ERROR(rows.status());
  SetTable(index,
           std::make_shared<FirstMoveTable>(index.graph, index.layer(LayerKind::kLabels).router,
                                            *std::move(rows)),
           memory);
  return absl::OkStatus();
}

template <class Word>
std::optional<Index> LoadCosts(Index index, IndexFileReader& file, const CompileOptions& options) {
  const auto memory = Afford(file.ReadNumber(), 0, options);
  if (!memory.ok()) return std::nullopt;
  auto hierarchy = std::make_shared<Hierarchy>();
  hierarchy->Load(file);
  auto shortcuts = Shortcuts<Word>::Load(index.graph, hierarchy, file);
  if (!shortcuts) return std::nullopt;
  SetShortcuts(index, std::move(shortcuts), *memory);
  const absl::Status status = AddLabels<Word>(
      index, options,
      [&](const auto& loaded) -> absl::StatusOr<std::shared_ptr<const Labels<Word>>> {
        if (auto labels = Labels<Word>::Load(loaded, file)) return labels;
        return absl::NotFoundError("the file has no labels");
      });
  return status.ok() ? std::optional(index) : std::nullopt;
}

}  // namespace

absl::StatusOr<Index> Compile(std::shared_ptr<const Graph> graph, const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(const TickScale scale, TickScale::Choose(*graph));
  absl::StatusOr<Index> index = BuildLayers(Index(graph, scale), options);
  if (!IsUnaffordable(index.status())) return index;
  return SearchOnlyIndex(std::move(graph), MessageOf(index.status()), options);
}

absl::StatusOr<Index> AddTable(Index index, const CompileOptions& options) {
  if (!index.table_pending()) return index;
  const absl::Status status = std::visit(
      [&](const auto& costs) { return BuildTable(index, *costs.labels, options); }, index.costs);
  if (IsUnaffordable(status)) {
    index.Skip(LayerKind::kTable, MessageOf(status));
  } else {
    SP_RETURN_IF_ERROR(status);
  }
  return index;
}

absl::StatusOr<Index> SearchOnlyIndex(std::shared_ptr<const Graph> graph, const std::string& reason,
                                      const CompileOptions& options) {
  SP_ASSIGN_OR_RETURN(const TickScale scale, TickScale::Choose(*graph));
  Index index(std::move(graph), scale);
  index.Skip(LayerKind::kHierarchy, reason);
  const std::shared_ptr<Reservation> memory = EmptyReservation(options);
  memory->Resize(BidirectionalSearchBytes(*index.graph));
  index.search = {MakeBidirectionalSearch(index.graph, scale), memory, ""};
  return index;
}

absl::Status SaveIndex(const Index& index, const std::filesystem::path& path,
                       const std::string& key) {
  if (!index.layer(LayerKind::kHierarchy).ready()) return absl::OkStatus();
  IndexFileWriter file(path, "index " + key);
  file.WriteNumber(index.costs.index());
  file.WriteNumber(index.layer(LayerKind::kHierarchy).bytes());
  std::visit(
      [&](const auto& costs) {
        costs.shortcuts->hierarchy().Save(file);
        costs.shortcuts->Save(file);
        if (costs.labels) costs.labels->Save(file);
      },
      index.costs);
  return file.Commit();
}

absl::Status SaveTable(const Index& index, const std::filesystem::path& path,
                       const std::string& key) {
  if (!index.table) return absl::OkStatus();
  IndexFileWriter file(path, "table " + key);
  file.WriteNumber(index.table->bytes());
  index.table->Save(file);
  return file.Commit();
}

std::optional<Index> LoadIndex(std::shared_ptr<const Graph> graph,
                               const std::filesystem::path& path, const std::string& key,
                               const CompileOptions& options) {
  IndexFileReader file(path, "index " + key);
  const uint64_t width = file.ReadNumber();
  if (!file.ok()) return std::nullopt;
  const absl::StatusOr<TickScale> scale = TickScale::Choose(*graph);
  if (!scale.ok()) return std::nullopt;
  const Index bare(std::move(graph), *scale);
  if (width == 0) return LoadCosts<uint32_t>(bare, file, options);
  if (width == 1) return LoadCosts<uint64_t>(bare, file, options);
  return LoadCosts<Ticks>(bare, file, options);
}

std::optional<Index> LoadTable(Index index, const std::filesystem::path& path,
                               const std::string& key, const CompileOptions& options) {
  IndexFileReader file(path, "table " + key);
  const auto memory = Afford(file.ReadNumber(), 0, options);
  if (!index.table_pending() || !memory.ok()) return std::nullopt;
  auto table = FirstMoveTable::Load(index.graph, index.layer(LayerKind::kLabels).router, file);
  if (!table) return std::nullopt;
  SetTable(index, std::move(table), *memory);
  return index;
}

}  // namespace signpost
