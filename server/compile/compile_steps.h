// The steps that turn an upload into indexes and tables.
#pragma once

#include <chrono>
#include <string>

#include "server/compile/compiled.h"
#include "server/compile/compiled_cache.h"

namespace signpost {

enum class CompileResult : uint8_t { kSucceeded, kFailed, kCancelled };

// Is told what compiles do, on the threads that run them. `map` is the name that the CompileSteps
// was given.
class CompileObserver {
 public:
  virtual ~CompileObserver() = default;

  virtual void Compiled(const std::string& /*map*/, CompiledCache::Part /*part*/,
                        CompileResult /*result*/, std::chrono::duration<double> /*time*/) {}
  virtual void LoadedFromCache(const std::string& /*map*/) {}
};

// Gives each profile that `indexes` lacks an index without layers, which answers by live search.
absl::Status AddSearchOnly(const Source& source, const std::string& reason,
                           const CompileOptions& options, Indexes& indexes);

// The two slow steps in the life of an upload: making its indexes, and making its tables. It uses
// the cache of compiled files, skips a step that keeps killing the process, and tells the observer.
//
// The steps run on the caller's thread. The source, the cache and the observer must outlive it.
class CompileSteps {
 public:
  // After this many crashes in a row, a step is skipped instead of tried again.
  static constexpr size_t kMaxCrashes = 3;

  struct Result {
    Indexes indexes;
    bool compiled = false;  // False if all was loaded or skipped, so that nothing needs saving.
    std::string warning{};
  };

  CompileSteps(std::string map, const Source& source, const CompiledCache& cache,
               CompileObserver& observer, CompileOptions options)
      : map_(std::move(map)),
        source_(source),
        cache_(cache),
        observer_(observer),
        options_(std::move(options)) {}

  // Loads or compiles an index for each profile, without edits. The result can serve, though its
  // tables may still be pending.
  absl::StatusOr<Result> MakeIndexes() const;
  // Adds the layers that were postponed, given up, or skipped for lack of memory. A table is loaded
  // if it is cached, and otherwise left pending.
  absl::StatusOr<Result> Resume(Indexes indexes) const;
  // Builds the tables that are pending in `indexes`.
  absl::StatusOr<Result> MakeTables(Indexes indexes) const;
  // Writes one part of each index to the cache. A failure is only logged.
  void Save(const Indexes& indexes, CompiledCache::Part part) const;

 private:
  // Runs `compile` on the indexes under a crash mark, and reports how it went.
  absl::StatusOr<Result> RunMarked(CompiledCache::Part part,
                                   const std::function<absl::Status(Indexes&)>& compile,
                                   Indexes indexes) const;
  absl::Status CompileTheRest(Indexes& indexes) const;

  std::string map_;
  const Source& source_;
  const CompiledCache& cache_;
  CompileObserver& observer_;
  CompileOptions options_;
};

}  // namespace signpost
