// A parallel loop whose tasks can fail.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "core/base/status.h"

namespace signpost {

// Calls task(index, thread) for each index below `count`, on up to `threads` threads, and waits for
// them. Thread 0 is the caller's, and the others are started for this call. Once a task fails, no
// more are started, and the error of one that failed is returned.
template <class Task>
absl::Status ParallelFor(size_t count, unsigned threads, const Task& task) {
  std::atomic<size_t> next = 0;
  const auto work = [&](unsigned thread) {
    absl::Status status;
    try {
      for (size_t index = next++; index < count; index = next++) {
        status = task(index, thread);
        if (!status.ok()) break;
      }
    } catch (...) {
      next = count;
      throw;
    }
    next = count;  // After an error, this stops the other threads.
    return status;
  };
  std::vector<std::future<absl::Status>> helpers;
  for (unsigned thread = 1; thread < std::min<size_t>(threads, count); ++thread)
    helpers.push_back(std::async(std::launch::async, work, thread));
  absl::Status status = work(0);
  for (std::future<absl::Status>& helper : helpers) status.Update(helper.get());
  return status;
}

}  // namespace signpost
