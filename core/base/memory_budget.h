// Accounting for memory: a budget, and the reservations that are made from it. Nothing here
// allocates. Code that is about to take much memory reserves it first, and fails or does with less
// if it is refused.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "core/base/mutex.h"
#include "core/base/status.h"

namespace signpost {

// How much a reservation matters, from least to most.
enum class Need : uint8_t {
  kCache,      // Labels and tables. They take only what is free, and yield to all the others.
  kOptional,   // A hierarchy. Without it, answers only come more slowly.
  kEssential,  // A graph, or the scratch of a large query.
  kUrgent,     // A lookup or a path. It may go a sixteenth over the limit.
};

// The memory that a process may use, and how much of it is reserved. Each Reservation holds a
// shared_ptr to its budget, and so keeps it alive. Thread-safe.
class MemoryBudget {
 public:
  // `total` is the size of the budget in bytes. Essential reservations may go up to `floor` even if
  // the total is less. `advice` ends the error of a refused reservation, to tell users what they
  // can do about it.
  explicit MemoryBudget(size_t total, size_t floor = 0, std::string advice = "")
      : total_(total), floor_(floor), advice_(std::move(advice)) {}

  // Makes what caches hold count as free to other needs. When that takes the budget past its limit,
  // `give_up_caches` is called, and should soon have some of them freed. It is called under the
  // budget's lock, so it must only wake another thread. Null ends the arrangement.
  void OnOverdraft(std::function<void()> give_up_caches) {
    const MutexLock lock(mutex_);
    give_up_caches_ = std::move(give_up_caches);
  }

  size_t total() const { return total_; }
  // Returns the most that essential reservations may take together.
  size_t limit() const { return std::max(total_, floor_); }
  size_t used() const {
    const MutexLock lock(mutex_);
    return used_;
  }
  // Returns the bytes by which the reservations exceed limit(), or 0 if they do not.
  size_t overdraft() const { return std::max(used(), limit()) - limit(); }
  // Returns the bytes that caches hold and would give up for a reservation with this need.
  size_t reclaimable(Need need) const {
    const MutexLock lock(mutex_);
    return ReclaimableLocked(need);
  }
  // Returns the most that any living reservation has asked for with AskForSpare().
  size_t spare() const {
    const MutexLock lock(mutex_);
    return spares_.empty() ? 0 : *spares_.rbegin();
  }

 private:
  friend class Reservation;

  size_t LimitFor(Need need) const {
    if (need < Need::kEssential) return total_;
    return limit() + (need == Need::kUrgent ? std::min(limit() / 16, SIZE_MAX - limit()) : 0);
  }
  // Caches are given up only past the limit, so they make no room for what must stay below it.
  size_t ReclaimableLocked(Need need) const SP_REQUIRES(mutex_) {
    return give_up_caches_ && need != Need::kCache && LimitFor(need) >= limit() ? cached_ : 0;
  }

  const size_t total_;
  const size_t floor_;
  const std::string advice_;
  mutable Mutex mutex_;
  size_t used_ SP_GUARDED_BY(mutex_) = 0;
  size_t cached_ SP_GUARDED_BY(mutex_) = 0;  // The part of `used_` that caches hold.
  std::multiset<size_t> spares_ SP_GUARDED_BY(mutex_);
  std::function<void()> give_up_caches_ SP_GUARDED_BY(mutex_);
};

// A share of a MemoryBudget, which is given back on destruction. It starts empty. One thread at a
// time may change a reservation; different reservations of one budget need no care.
class Reservation {
 public:
  // Without a `budget`, the reservation gets one of its own that has no limit.
  explicit Reservation(
      std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(SIZE_MAX),
      Need need = Need::kEssential)
      : budget_(std::move(budget)), need_(need) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() {
    AskForSpare(0);
    Resize(0);
  }

  // Asks caches to leave this much of the budget free, for as long as the reservation lasts.
  void AskForSpare(size_t bytes) {
    if (bytes == spare_) return;
    const MutexLock lock(budget_->mutex_);
    if (spare_ > 0) budget_->spares_.erase(budget_->spares_.find(spare_));
    spare_ = bytes;
    if (spare_ > 0) budget_->spares_.insert(spare_);
  }

  // Sets the reservation to `bytes`. Changes nothing and returns false if that much is not
  // available. Shrinking always succeeds.
  bool TryResize(size_t bytes) {
    const MutexLock lock(budget_->mutex_);
    if (bytes > bytes_ && bytes > AvailableLocked()) return false;
    ResizeLocked(bytes);
    return true;
  }

  // Like TryResize, but fails with RESOURCE_EXHAUSTED and a message that names `what` and the
  // sizes.
  absl::Status Require(size_t bytes, std::string_view what);
  // Adds `bytes` to the reservation, or fails as Require() does.
  absl::Status Grow(size_t bytes, std::string_view what) { return Require(bytes_ + bytes, what); }

  // Sets the reservation to `bytes`, even if that overdraws the budget. This is for memory that is
  // in use already, or that nothing can do without.
  void Resize(size_t bytes) {
    const MutexLock lock(budget_->mutex_);
    ResizeLocked(bytes);
  }

  size_t bytes() const { return bytes_; }
  // The most that this reservation could hold at the moment.
  size_t available() const {
    const MutexLock lock(budget_->mutex_);
    return AvailableLocked();
  }

 private:
  size_t AvailableLocked() const SP_REQUIRES(budget_->mutex_) {
    const size_t limit = budget_->LimitFor(need_);
    return limit - std::min(limit, budget_->used_ - bytes_ - budget_->ReclaimableLocked(need_));
  }
  void ResizeLocked(size_t bytes) SP_REQUIRES(budget_->mutex_) {
    const bool grows = bytes > bytes_;
    budget_->used_ += bytes - bytes_;
    if (need_ == Need::kCache) budget_->cached_ += bytes - bytes_;
    bytes_ = bytes;
    if (grows && budget_->used_ > budget_->limit() && budget_->give_up_caches_)
      budget_->give_up_caches_();
  }

  std::shared_ptr<MemoryBudget> budget_;
  Need need_;
  size_t bytes_ = 0;
  size_t spare_ = 0;
};

}  // namespace signpost
