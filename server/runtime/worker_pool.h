// The pool of threads that the server uses for queued work and for timers.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "core/base/mutex.h"

namespace signpost {

// Runs tasks in order on a fixed number of threads. Thread-safe.
class WorkerPool {
 public:
  using Clock = std::chrono::steady_clock;

  struct Options {
    unsigned threads = 1;
    int niceness = 0;  // Added to the process's, for these threads and any that they start.
    size_t max_waiting = SIZE_MAX;
  };

  explicit WorkerPool(const Options& options);
  ~WorkerPool() { Stop(); }

  // Has `task` run once `delay` has passed. It must not throw. Returns false, and drops the task,
  // if the queue is full or the pool has stopped.
  bool Post(std::function<void()> task, Clock::duration delay = {});
  // Returns once the tasks that are due have run. The pool must have one thread, and the caller
  // must be another.
  void Flush();
  // Refuses new tasks, and returns once those that are due have run. The others are dropped.
  void Stop();

  // How many tasks have not begun.
  size_t waiting() const;
  // Whether the calling thread belongs to a pool with a niceness.
  static bool ThisThreadHasLowPriority();

 private:
  void Work(int niceness);

  const size_t max_waiting_;
  mutable Mutex mutex_;
  CondVar wake_;
  // By when they are due.
  std::multimap<Clock::time_point, std::function<void()>> tasks_ SP_GUARDED_BY(mutex_);
  bool stopping_ SP_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace signpost
