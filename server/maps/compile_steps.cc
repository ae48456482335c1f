#include "server/maps/compile_steps.h"

#include <spdlog/spdlog.h>

namespace signpost {
namespace {

using Part = CompiledCache::Part;

std::string DeathNotice() {
  return fmt::format("the server died {} times while compiling this; upload it again to retry",
                     CompileSteps::kMostDeaths);
}

}  // namespace

absl::StatusOr<CompileSteps::Result> CompileSteps::MakeIndex() const {
  if (std::optional<Index> cached = cache_.Load(source_.graph, source_.hash, options_)) {
    observer_.LoadedFromCache(map_);
    return Result{*std::move(cached)};
  }
  if (cache_.Deaths(source_.hash, Part::kIndex) >= kMostDeaths) {
    SP_ASSIGN_OR_RETURN(Index index, SearchOnlyIndex(source_.graph, DeathNotice(), options_));
    return Result{std::move(index), false, DeathNotice()};
  }
  return Attempt(Part::kIndex, [&] { return Compile(source_.graph, options_); });
}

absl::StatusOr<CompileSteps::Result> CompileSteps::MakeTable(const Index& index) const {
  if (cache_.Deaths(source_.hash, Part::kTable) >= kMostDeaths) {
    Result result{index, false, DeathNotice()};
    result.index.Skip(LayerKind::kTable, DeathNotice());
    return result;
  }
  return Attempt(Part::kTable, [&] { return AddTable(index, options_); });
}

absl::StatusOr<CompileSteps::Result> CompileSteps::Attempt(
    Part part, const std::function<absl::StatusOr<Index>()>& compile) const {
  const CompiledCache::Attempt attempt(cache_, source_.hash, part);
  const auto start = std::chrono::steady_clock::now();
  absl::StatusOr<Index> index = Guarded(compile);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (!index.ok()) {
    observer_.Compiled(
        map_, part,
        absl::IsCancelled(index.status()) ? CompileResult::kCancelled : CompileResult::kFailed,
        time);
    return index.status();
  }
  observer_.Compiled(map_, part, CompileResult::kSucceeded, time);
  for (const LayerKind kind : kLayerKinds) {
    if (!index->layer(kind).skipped()) continue;
    spdlog::warn("map {}: skipped the {}: {}", map_, NameOf(kind), index->layer(kind).skip_reason);
    break;
  }
  return Result{*std::move(index), true};
}

}  // namespace signpost
