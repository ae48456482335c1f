#pragma once

#include <memory>
#include <string>

#include "server/maps/observer.h"
#include "server/maps/snapshot.h"

namespace signpost {

// The two slow steps in the life of an upload, with the cache, the guard against compiles that kill
// the process, and the bookkeeping around them. They run on the caller's thread.
class CompileSteps {
 public:
  // After this many deaths in a row, a step is skipped instead of tried again.
  static constexpr size_t kMostDeaths = 3;

  struct Result {
    Indexes indexes;
    bool compiled = false;  // As opposed to loaded or skipped; so there is something to save.
    std::string warning{};
  };

  CompileSteps(std::string map, const Source& source, const CompiledCache& cache,
               MapObserver& observer, CompileOptions options)
      : map_(std::move(map)),
        source_(source),
        cache_(cache),
        observer_(observer),
        options_(std::move(options)) {}

  // Indexes that can serve, without edits.
  absl::StatusOr<Result> MakeIndexes() const;
  // Adds the layers that were postponed, given up, or skipped for lack of memory. A table is loaded
  // if it is cached, and otherwise left pending.
  absl::StatusOr<Result> Resume(Indexes indexes) const;
  absl::StatusOr<Result> MakeTables(Indexes indexes) const;
  void Save(const Indexes& indexes, CompiledCache::Part part) const;

 private:
  absl::StatusOr<Result> Attempt(CompiledCache::Part part,
                                 const std::function<absl::Status(Indexes&)>& compile,
                                 Indexes indexes) const;
  absl::Status CompileTheRest(Indexes& indexes) const;
  std::shared_ptr<const Costs> CostsOf(size_t profile) const;

  std::string map_;
  const Source& source_;
  const CompiledCache& cache_;
  MapObserver& observer_;
  CompileOptions options_;
};

// Runs `body`, turning an exception, such as running out of memory, into an error.
template <class Body>
auto Guarded(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the server ran out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace signpost
