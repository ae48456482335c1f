#include "server/maps/worker_pool.h"

#include <sys/resource.h>

namespace signpost {

WorkerPool::WorkerPool(const Options& options) : most_waiting_(options.most_waiting) {
  threads_.reserve(options.threads);
  for (unsigned i = 0; i < options.threads; ++i) {
    threads_.emplace_back([this, niceness = options.niceness] { Work(niceness); });
  }
}

bool WorkerPool::Post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    if (stopping_ || tasks_.size() >= most_waiting_) return false;
    tasks_.push_back(std::move(task));
  }
  wake_.notify_one();
  return true;
}

void WorkerPool::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

void WorkerPool::Work([[maybe_unused]] int niceness) {
#ifdef __linux__  // Elsewhere this would slow the whole process.
  if (niceness > 0) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness);
#endif
  for (;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace signpost
