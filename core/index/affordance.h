// Deciding whether the compiler can afford a layer. Where it cannot, the error is the reason that
// users are given: RESOURCE_EXHAUSTED, or UNAVAILABLE if the layer only has to wait.
#pragma once

#include <absl/strings/cord.h>

#include "core/build/builder.h"
#include "core/index/compiler.h"

namespace signpost {

inline bool IsUnaffordable(const absl::Status& status) {
  return absl::IsResourceExhausted(status) || absl::IsUnavailable(status);
}

// The payload of an error from NoRoom().
inline constexpr const char* kWantedBytes = "signpost/wanted-bytes";

// How much memory was asked for; 0 if the error has another cause.
inline size_t WantedBytes(const absl::Status& why) {
  return ParseInteger(std::string(why.GetPayload(kWantedBytes).value_or(absl::Cord()))).value_or(0);
}

inline void SkipLayer(Index& index, LayerKind kind, const absl::Status& why) {
  index.Skip(kind, MessageOf(why), WantedBytes(why));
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

// The most that a layer could have: now, or once the outgoing revision or some caches have gone.
inline size_t RoomFor(Need need, const CompileOptions& options, size_t spare = 0) {
  const size_t total = options.budget->total();
  const size_t used = options.budget->used();
  const size_t leaving = std::max(options.outgoing, options.budget->reclaimable(need));
  return total - std::min(total, used - std::min(used, leaving) + spare);
}

inline absl::Status NoRoom(Need need, std::string_view about, size_t bytes,
                           const CompileOptions& options, size_t spare = 0) {
  absl::Status status = OverLimit(
      "needs {} {}, and {} of the memory budget is free{}", about, FormatBytes(bytes),
      FormatBytes(RoomFor(need, options, spare)),
      spare == 0 ? ""
                 : fmt::format(" after {} is set aside for the next upload", FormatBytes(spare)));
  // Clang cannot link to the constructor from a string in an Abseil that GCC built.
  status.SetPayload(kWantedBytes, absl::Cord(absl::string_view(std::to_string(bytes))));
  return status;
}

inline absl::StatusOr<std::shared_ptr<Reservation>> Afford(Need need, size_t bytes, double work,
                                                           const CompileOptions& options,
                                                           size_t spare = 0) {
  if (bytes > RoomFor(need, options, spare)) return NoRoom(need, "about", bytes, options, spare);
  if (work > options.work_limit) {
    return OverLimit("would take about {:.1e} steps to build, and the limit is {:.1e}", work,
                     options.work_limit);
  }
  auto memory = std::make_shared<Reservation>(options.budget, need);
  if (memory->TryResize(bytes)) return memory;
  if (options.outgoing == 0) return NoRoom(need, "about", bytes, options, spare);
  return absl::UnavailableError("waits for the memory of the old revision");
}

}  // namespace signpost
