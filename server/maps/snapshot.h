// What the registry hands out. All of it is immutable, and safe to read from any thread.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/graph/report.h"
#include "core/index/index.h"
#include "core/index/spatial_index.h"
#include "server/store/store.h"

namespace signpost {

// An upload, with everything about it that needs no compile.
struct Source {
  Source(std::shared_ptr<const Graph> uploaded, std::string its_hash,
         std::shared_ptr<MemoryBudget> budget)
      : graph(std::move(uploaded)),
        hash(std::move(its_hash)),
        report(MakeReport(*graph)),
        spatial(graph),
        memory(std::move(budget)) {
    memory.Resize(graph->bytes() + spatial.bytes());
  }

  std::shared_ptr<const Graph> graph;
  std::string hash;
  Report report;
  SpatialIndex spatial;
  Reservation memory;
};

// One revision of a map, ready to answer. A call pins one for its whole length.
struct Snapshot {
  const Graph& graph() const { return *source->graph; }
  size_t bytes() const { return source->memory.bytes() + index.bytes(); }

  Revision revision;
  std::shared_ptr<const Source> source;
  Index index;
};

enum class MapState : uint8_t { kStarting, kUpdating, kReady, kFailed };

// A map at one moment.
struct MapStatus {
  struct Progress {
    std::optional<LayerKind> layer;  // Absent while waiting, loading or saving.
    double fraction = 0;
  };

  bool newest_serves() const { return serving && serving->revision == newest.revision; }
  MapState state() const {
    if (!compiling) return error.empty() ? MapState::kReady : MapState::kFailed;
    return serving ? MapState::kUpdating : MapState::kStarting;
  }

  std::string name;
  std::shared_ptr<const Snapshot> serving;  // Null until the first compile ends.
  Version newest;
  std::shared_ptr<const Source> newest_source;  // Null until it has been read from the store.
  bool compiling = false;
  Progress progress;
  std::string error;
};

}  // namespace signpost
