// A pool of threads with a queue for each key, such as a map's name.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "server/runtime/worker_pool.h"

namespace signpost {

// Runs the tasks of one key in order, one at a time, so that a busy key takes only one thread and
// never holds up the others. Thread-safe.
class KeyedQueue {
 public:
  KeyedQueue(unsigned threads, size_t max_waiting)
      : max_waiting_(max_waiting), pool_({.threads = threads}) {}

  // Returns false, and drops the task, if too many are waiting.
  bool Post(const std::string& key, std::function<void()> task) {
    const MutexLock lock(mutex_);
    if (waiting_ == max_waiting_) return false;
    ++waiting_;
    const auto [queue, first] = queues_.try_emplace(key);
    queue->second.push_back(std::move(task));
    if (first) pool_.Post([this, place = queue] { Drain(place); });
    return true;
  }

  // How many tasks have not begun.
  size_t waiting() const {
    const MutexLock lock(mutex_);
    return waiting_;
  }

  // Returns once the tasks have run.
  void Stop() { pool_.Stop(); }

 private:
  using Queues = std::map<std::string, std::deque<std::function<void()>>>;

  void Drain(Queues::iterator queue) {
    MutexLock lock(mutex_);
    do {
      const std::function<void()> task = std::move(queue->second.front());
      queue->second.pop_front();
      --waiting_;
      lock.Unlock();
      task();
      lock.Lock();
      // The rest goes to the back of the pool's queue, unless the pool is stopping.
      if (!queue->second.empty() && pool_.Post([this, queue] { Drain(queue); })) return;
    } while (!queue->second.empty());
    queues_.erase(queue);
  }

  const size_t max_waiting_;
  mutable Mutex mutex_;
  Queues queues_ SP_GUARDED_BY(mutex_);
  size_t waiting_ SP_GUARDED_BY(mutex_) = 0;
  WorkerPool pool_;  // Last, so that it stops first.
};

}  // namespace signpost
