// Deciding whether the compiler can afford a layer. Where it cannot, the error is the reason that
// users are given: RESOURCE_EXHAUSTED, or UNAVAILABLE if the layer only has to wait.
#pragma once

#include "core/graph/builder.h"
#include "core/index/compiler.h"

namespace signpost {

inline bool IsUnaffordable(const absl::Status& status) {
  return absl::IsResourceExhausted(status) || absl::IsUnavailable(status);
}

inline void SkipLayer(Index& index, LayerKind kind, const absl::Status& why) {
  index.Skip(kind, MessageOf(why));
  index.postponed = absl::IsUnavailable(why);
}

// METIS's copies of the graph, at their peak.
inline size_t OrderingBytes(const Graph& graph) {
  return 80 * graph.node_count() + 56 * graph.edges().size();
}

// What the next upload of this map needs in order to get as far as its hierarchy.
inline size_t SuccessorBytes(const Index& index) {
  const Graph& graph = *index.graph;
  const size_t hierarchy = index.layer(LayerKind::kHierarchy).bytes();
  const size_t each_profile = index.costs->bytes() + hierarchy;
  const size_t compiling =
      graph.bytes() + index.costs->bytes() + std::max(hierarchy * 9 / 8, OrderingBytes(graph));
  return std::max(GraphBuilder::PeakBytesOf(graph),
                  compiling + graph.profiles().size() * each_profile);
}

// What the labels and the table of `index` must leave free: enough for any one map's next upload.
inline size_t SpareBytes(const Index& index, const CompileOptions& options) {
  return options.room_for_successor ? std::max(SuccessorBytes(index), options.budget->spare()) : 0;
}

// The most that a layer could have, now or once the outgoing revision has gone.
inline size_t RoomFor(const CompileOptions& options, size_t spare = 0) {
  const size_t total = options.budget->total();
  const size_t used = options.budget->used();
  return total - std::min(total, used - std::min(used, options.outgoing) + spare);
}

inline absl::Status NoRoom(std::string_view about, size_t bytes, const CompileOptions& options,
                           size_t spare = 0) {
  return OverLimit(
      "needs {} {}, and {} of the memory budget is free{}", about, FormatBytes(bytes),
      FormatBytes(RoomFor(options, spare)),
      spare == 0 ? ""
                 : fmt::format(" after {} is set aside for the next upload", FormatBytes(spare)));
}

inline absl::StatusOr<std::shared_ptr<Reservation>> Afford(size_t bytes, double work,
                                                           const CompileOptions& options,
                                                           size_t spare = 0) {
  if (bytes > RoomFor(options, spare)) return NoRoom("about", bytes, options, spare);
  if (work > options.work_limit) {
    return OverLimit("would take about {:.1e} steps to build, and the limit is {:.1e}", work,
                     options.work_limit);
  }
  auto memory = std::make_shared<Reservation>(options.budget, Need::kOptional);
  if (memory->TryResize(bytes)) return memory;
  if (options.outgoing == 0) return NoRoom("about", bytes, options, spare);
  return absl::UnavailableError("waits for the memory of the old revision");
}

}  // namespace signpost
