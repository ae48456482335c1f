#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>

namespace signpost {

// The memory that all maps may hold between them. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(size_t total) : total_(total) {}

  size_t total() const { return total_; }
  size_t used() const {
    const std::scoped_lock lock(mutex_);
    return used_;
  }

 private:
  friend class Reservation;

  const size_t total_;
  mutable std::mutex mutex_;
  size_t used_ = 0;
};

// A share of a MemoryBudget, given back on destruction.
class Reservation {
 public:
  // The reservation may take the budget past its total by `overdraft`.
  explicit Reservation(std::shared_ptr<MemoryBudget> budget, size_t overdraft = 0)
      : budget_(std::move(budget)),
        limit_(budget_->total() + std::min(overdraft, SIZE_MAX - budget_->total())) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { Resize(0); }

  // Changes nothing and returns false if that much is not available.
  bool TryResize(size_t bytes) {
    const std::scoped_lock lock(budget_->mutex_);
    if (bytes > bytes_ && bytes > AvailableLocked()) return false;
    ResizeLocked(bytes);
    return true;
  }
  // For memory that is needed whatever the budget says.
  void Resize(size_t bytes) {
    const std::scoped_lock lock(budget_->mutex_);
    ResizeLocked(bytes);
  }

  size_t bytes() const { return bytes_; }
  // The most that this reservation could hold now.
  size_t available() const {
    const std::scoped_lock lock(budget_->mutex_);
    return AvailableLocked();
  }

 private:
  size_t AvailableLocked() const { return limit_ - std::min(limit_, budget_->used_ - bytes_); }
  void ResizeLocked(size_t bytes) {
    budget_->used_ += bytes - bytes_;
    bytes_ = bytes;
  }

  std::shared_ptr<MemoryBudget> budget_;
  size_t limit_;
  size_t bytes_ = 0;
};

}  // namespace signpost
