#include "server/runtime/worker_pool.h"

#include <sys/resource.h>

#include <latch>
#include <memory>

namespace signpost {
namespace {

thread_local bool has_low_priority = false;

}  // namespace

WorkerPool::WorkerPool(const Options& options) : max_waiting_(options.max_waiting) {
  threads_.reserve(options.threads);
  for (unsigned i = 0; i < options.threads; ++i) {
    threads_.emplace_back([this, niceness = options.niceness] { Work(niceness); });
  }
}

bool WorkerPool::Post(std::function<void()> task, Clock::duration delay) {
  {
    const MutexLock lock(mutex_);
    if (stopping_ || tasks_.size() >= max_waiting_) return false;
    tasks_.emplace(Clock::now() + delay, std::move(task));
  }
  wake_.notify_one();
  return true;
}

void WorkerPool::Flush() {
  const auto reached = std::make_shared<std::latch>(1);
  if (Post([reached] { reached->count_down(); })) reached->wait();
}

void WorkerPool::Stop() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

size_t WorkerPool::waiting() const {
  const MutexLock lock(mutex_);
  return tasks_.size();
}

bool WorkerPool::ThisThreadHasLowPriority() { return has_low_priority; }

void WorkerPool::Work(int niceness) {
  has_low_priority = niceness > 0;
#ifdef __linux__  // Elsewhere this would slow the whole process.
  if (niceness > 0) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
#endif
  for (;;) {
    MutexLock lock(mutex_);
    while (tasks_.empty() || tasks_.begin()->first > Clock::now()) {
      if (stopping_) return;
      wake_.wait_until(lock, tasks_.empty() ? Clock::now() + std::chrono::hours(1)
                                            : Clock::time_point(tasks_.begin()->first));
    }
    const std::function<void()> task = std::move(tasks_.extract(tasks_.begin()).mapped());
    if (!tasks_.empty()) wake_.notify_one();  // Another thread takes over watching the clock.
    lock.Unlock();
    task();
  }
}

}  // namespace signpost
