// How the long steps of a compile report their progress, and are cancelled.
#pragma once

#include <absl/status/status.h>

#include <functional>

namespace signpost {

// Told now and then what fraction of a long step is done. Returns false to cancel the step.
using Progress = std::function<bool(double fraction)>;

// Reports that `done` of `total` are done. Fails with CANCELLED if `progress` returns false.
inline absl::Status Advance(const Progress& progress, size_t done, size_t total) {
  const double fraction = total == 0 ? 1 : static_cast<double>(done) / static_cast<double>(total);
  return progress(fraction) ? absl::OkStatus() : absl::CancelledError("the compile was cancelled");
}

}  // namespace signpost
