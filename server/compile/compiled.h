// An upload before and after its compile. Both are immutable, and safe to read from any thread.
#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/build/built_map.h"
#include "core/build/report.h"
#include "core/index/index.h"
#include "core/index/spatial_index.h"
#include "server/runtime/allocator.h"

namespace signpost {

// An upload, with everything about it that needs no compile.
struct Source {
  // Takes over the reservation under which the graph was read.
  Source(std::shared_ptr<const BuiltMap> uploaded, std::string its_hash,
         std::shared_ptr<Reservation> its_memory)
      : graph(std::move(uploaded)),
        hash(std::move(its_hash)),
        reports(MakeReports(graph)),
        spatial(graph),
        memory(std::move(its_memory)) {
    if (memory->bytes() > kWorthReturning) ReturnFreedMemory();
    memory->Resize(graph->bytes() + spatial.bytes());
  }

  std::shared_ptr<const BuiltMap> graph;
  std::string hash;
  Reports reports;
  SpatialIndex spatial;
  std::shared_ptr<Reservation> memory;
};

// An index for each profile. The first is for queries that name no profile, and the others follow
// the order of the graph's profiles.
using Indexes = std::vector<Index>;

// An upload compiled without edits. All maps and forks with its hash share it.
struct Compiled {
  Compiled(std::shared_ptr<const Source> its_source, Indexes its_indexes)
      : source(std::move(its_source)), indexes(std::move(its_indexes)) {}
  Compiled(const Compiled&) = delete;
  ~Compiled() { released.request_stop(); }

  std::shared_ptr<const Source> source;
  Indexes indexes;
  std::stop_source released;  // Wakes a compile that is waiting for this one's memory.
};

}  // namespace signpost
