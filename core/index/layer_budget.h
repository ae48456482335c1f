// Decides whether a layer fits the memory budget and the work limit. If it does not, the error is
// the reason that users are given: RESOURCE_EXHAUSTED, or UNAVAILABLE if the layer only has to
// wait.
#pragma once

#include <absl/strings/cord.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/index/compiler.h"

namespace signpost {

inline bool MustWait(const absl::Status& status) { return absl::IsUnavailable(status); }
inline bool DoesNotFit(const absl::Status& status) {
  return absl::IsResourceExhausted(status) || MustWait(status);
}

// The key under which an error from NoRoom() carries the size that was asked for.
inline constexpr const char* kWantedBytes = "signpost/wanted-bytes";

// How much memory was asked for; 0 if the error has another cause.
inline size_t WantedBytes(const absl::Status& why) {
  return ParseInteger(std::string(why.GetPayload(kWantedBytes).value_or(absl::Cord()))).value_or(0);
}

// What the labels and the table of `index` must leave free.
inline size_t SpareBytes(const Index& index, const CompileOptions& options) {
  return std::max(options.headroom.bytes(index), options.budget->spare());
}

// The most that a layer could have, counting what the caller frees later or caches would give up.
inline size_t RoomFor(Need need, const CompileOptions& options, size_t spare = 0) {
  const size_t total = options.budget->total();
  const size_t used = options.budget->used();
  const size_t leaving = std::max(options.freed_later.bytes, options.budget->reclaimable(need));
  return total - std::min(total, used - std::min(used, leaving) + spare);
}

// The error for a layer that needs `bytes`. `how_near` is "about" or "more than".
inline absl::Status NoRoom(Need need, std::string_view how_near, size_t bytes,
                           const CompileOptions& options, size_t spare = 0) {
  std::string reason = fmt::format("needs {} {}, and {} of the memory budget is free", how_near,
                                   FormatBytes(bytes), FormatBytes(RoomFor(need, options, spare)));
  if (spare > 0)
    reason +=
        fmt::format(" after {} is set aside for {}", FormatBytes(spare), options.headroom.purpose);
  absl::Status status = absl::ResourceExhaustedError(reason);
  // Clang cannot link to the constructor from a string in an Abseil that GCC built.
  status.SetPayload(kWantedBytes, absl::Cord(absl::string_view(std::to_string(bytes))));
  return status;
}

// Reserves `bytes` for a layer that takes `work` steps to build, leaving `spare` bytes free.
inline absl::StatusOr<std::shared_ptr<Reservation>> ReserveLayer(Need need, size_t bytes,
                                                                 double work,
                                                                 const CompileOptions& options,
                                                                 size_t spare = 0) {
  if (bytes > RoomFor(need, options, spare)) return NoRoom(need, "about", bytes, options, spare);
  if (work > options.work_limit) {
    return OverLimit("would take about {:.1e} steps to build, and the limit is {:.1e}", work,
                     options.work_limit);
  }
  auto memory = std::make_shared<Reservation>(options.budget, need);
  if (memory->TryResize(bytes)) return memory;
  if (options.freed_later.bytes == 0) return NoRoom(need, "about", bytes, options, spare);
  return absl::UnavailableError("waits for the memory of " + options.freed_later.holder);
}

// No map can do without its costs, so they are never refused.
inline void ReserveCosts(Index& index, const CompileOptions& options) {
  const auto memory = std::make_shared<Reservation>(options.budget);
  // Costs that come from edits share the rest with the unedited ones.
  memory->Resize(index.costs->is_edited_copy() ? index.costs->replaced_bytes()
                                               : index.costs->bytes());
  index.costs_memory = memory;
}

}  // namespace signpost
