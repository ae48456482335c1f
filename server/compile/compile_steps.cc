#include "server/compile/compile_steps.h"

#include <spdlog/spdlog.h>

#include "server/runtime/guarded.h"

namespace signpost {
namespace {

using Part = CompiledCache::Part;

std::string CrashNotice() {
  return fmt::format("the server died {} times while compiling this; upload it again to retry",
                     CompileSteps::kMaxCrashes);
}

void LogMissingLayers(const std::string& map, const Indexes& indexes) {
  for (const Index& index : indexes) {
    const auto lacking = std::ranges::find_if(
        kLayerKinds, [&](LayerKind kind) { return !index.layer(kind).reason.empty(); });
    if (lacking == kLayerKinds.end()) continue;
    spdlog::warn("map {}: {} the {}: {}", map,
                 index.layer(*lacking).ready() ? "cut down" : "skipped", NameOf(*lacking),
                 index.layer(*lacking).reason);
  }
}

size_t ProfileCount(const Source& source) { return 1 + source.graph->profiles().size(); }

std::shared_ptr<const Costs> CostsOf(const Source& source, size_t profile) {
  return std::make_shared<Costs>(source.graph,
                                 profile == 0 ? Profile() : source.graph->profiles()[profile - 1]);
}

}  // namespace

absl::Status AddSearchOnly(const Source& source, const std::string& reason,
                           const CompileOptions& options, Indexes& indexes) {
  while (indexes.size() < ProfileCount(source)) {
    SP_ASSIGN_OR_RETURN(Index index,
                        SearchOnlyIndex(CostsOf(source, indexes.size()), reason, options));
    indexes.push_back(std::move(index));
  }
  return absl::OkStatus();
}

absl::StatusOr<CompileSteps::Result> CompileSteps::MakeIndexes() const {
  const size_t count = ProfileCount(source_);
  Indexes loaded;
  while (loaded.size() < count) {
    std::optional<Index> cached =
        cache_.Load(CostsOf(source_, loaded.size()), source_.hash, loaded.size(),
                    loaded.empty() ? nullptr : loaded.data(), options_);
    if (!cached) break;
    loaded.push_back(*std::move(cached));
  }
  if (loaded.size() == count) {
    observer_.LoadedFromCache(map_);
    LogMissingLayers(map_, loaded);
    return Result{std::move(loaded)};
  }
  if (cache_.CountCrashes(source_.hash, Part::kIndex) >= kMaxCrashes) {
    SP_RETURN_IF_ERROR(AddSearchOnly(source_, CrashNotice(), options_, loaded));
    return Result{std::move(loaded), false, CrashNotice()};
  }
  return RunMarked(
      Part::kIndex, [this](Indexes& indexes) { return CompileTheRest(indexes); },
      std::move(loaded));
}

absl::Status CompileSteps::CompileTheRest(Indexes& indexes) const {
  while (indexes.size() < ProfileCount(source_)) {
    SP_ASSIGN_OR_RETURN(
        Index index, indexes.empty()
                         ? Compile(source_.graph, options_)
                         : CompileBeside(indexes[0], CostsOf(source_, indexes.size()), options_));
    indexes.push_back(std::move(index));
  }
  return absl::OkStatus();
}

absl::StatusOr<CompileSteps::Result> CompileSteps::Resume(Indexes indexes) const {
  const auto resume = [this](Indexes& each) -> absl::Status {
    const auto wants = [](const Index& index, LayerKind kind) {
      return index.layer(kind).skipped() && (index.postponed || index.layer(kind).wanted_bytes > 0);
    };
    each.erase(std::ranges::find_if(
                   each, [&](const Index& index) { return wants(index, LayerKind::kHierarchy); }),
               each.end());
    for (size_t profile = 0; profile < each.size(); ++profile) {
      Index& index = each[profile];
      if (wants(index, LayerKind::kLabels)) {
        SP_ASSIGN_OR_RETURN(index, signpost::Resume(index, options_));
      } else if (wants(index, LayerKind::kTable)) {
        index.layer(LayerKind::kTable) = {};
      }
      index = cache_.LoadTable(index, source_.hash, profile, options_);
    }
    return CompileTheRest(each);
  };
  return RunMarked(Part::kIndex, resume, std::move(indexes));
}

absl::StatusOr<CompileSteps::Result> CompileSteps::MakeTables(Indexes indexes) const {
  if (cache_.CountCrashes(source_.hash, Part::kTable) >= kMaxCrashes) {
    for (Index& index : indexes) {
      if (index.table_pending()) index.Skip(LayerKind::kTable, CrashNotice());
    }
    return Result{std::move(indexes), false, CrashNotice()};
  }
  const auto add_tables = [&](Indexes& each) -> absl::Status {
    for (Index& index : each) {
      SP_ASSIGN_OR_RETURN(index, AddTable(index, options_));
    }
    return absl::OkStatus();
  };
  return RunMarked(Part::kTable, add_tables, std::move(indexes));
}

void CompileSteps::Save(const Indexes& indexes, Part part) const {
  for (size_t profile = 0; profile < indexes.size(); ++profile)
    cache_.Save(indexes[profile], source_.hash, profile, part);
}

absl::StatusOr<CompileSteps::Result> CompileSteps::RunMarked(
    Part part, const std::function<absl::Status(Indexes&)>& compile, Indexes indexes) const {
  const CompiledCache::CrashMark mark(cache_, source_.hash, part);
  const auto start = std::chrono::steady_clock::now();
  absl::Status status = Guarded([&] { return compile(indexes); });
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (!status.ok()) {
    observer_.Compiled(
        map_, part, absl::IsCancelled(status) ? CompileResult::kCancelled : CompileResult::kFailed,
        time);
    return status;
  }
  if (std::ranges::any_of(indexes, &Index::postponed)) return Result{std::move(indexes)};
  observer_.Compiled(map_, part, CompileResult::kSucceeded, time);
  LogMissingLayers(map_, indexes);
  return Result{std::move(indexes), true};
}

}  // namespace signpost
