#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>

#include "core/base/status.h"
#include "core/base/text.h"

namespace signpost {

// How much a reservation matters, from least to most.
enum class Need : uint8_t {
  kCache,      // Labels and tables. They take only what is free, and yield to all the others.
  kOptional,   // A hierarchy. Without it, answers only come more slowly.
  kEssential,  // A graph, or the scratch of a large call.
  kUrgent,     // A lookup or a path. It may go a little over, into the allowance for buffers.
};

// The memory that a process may use. Whatever takes much of it makes a Reservation first.
// Thread-safe.
class MemoryBudget {
 public:
  // Essential reservations may go up to `floor` even if the total is less.
  explicit MemoryBudget(size_t total, size_t floor = 0) : total_(total), floor_(floor) {}

  // From now on, what caches hold counts as free to other needs. When that takes the budget past
  // its limit, `give_up_caches` is called, and should soon have some of them freed. It is called
  // under the budget's lock, so it must only wake another thread. Null ends the arrangement.
  void OnOverdraft(std::function<void()> give_up_caches) {
    const std::scoped_lock lock(mutex_);
    give_up_caches_ = std::move(give_up_caches);
  }

  size_t total() const { return total_; }
  // For essential reservations.
  size_t limit() const { return std::max(total_, floor_); }
  size_t used() const {
    const std::scoped_lock lock(mutex_);
    return used_;
  }
  // How far past the limit the reservations are.
  size_t overdraft() const { return std::max(used(), limit()) - limit(); }
  // What caches hold, and would give up for this need.
  size_t reclaimable(Need need) const {
    const std::scoped_lock lock(mutex_);
    return ReclaimableLocked(need);
  }

  // The most that any reservation has asked to be left free.
  size_t spare() const {
    const std::scoped_lock lock(mutex_);
    return spares_.empty() ? 0 : *spares_.rbegin();
  }

 private:
  friend class Reservation;

  size_t LimitFor(Need need) const {
    if (need < Need::kEssential) return total_;
    return limit() + (need == Need::kUrgent ? std::min(limit() / 16, SIZE_MAX - limit()) : 0);
  }
  // Caches are given up only past the limit, so they make no room for what must stay below it.
  size_t ReclaimableLocked(Need need) const {
    return give_up_caches_ && need != Need::kCache && LimitFor(need) >= limit() ? cached_ : 0;
  }

  const size_t total_;
  const size_t floor_;
  mutable std::mutex mutex_;
  size_t used_ = 0;
  size_t cached_ = 0;  // Of that.
  std::multiset<size_t> spares_;
  std::function<void()> give_up_caches_;
};

// A share of a MemoryBudget, given back on destruction.
class Reservation {
 public:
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

  // Asks caches to leave this much of the budget free, for as long as this lasts.
  void AskForSpare(size_t bytes) {
    if (bytes == spare_) return;
    const std::scoped_lock lock(budget_->mutex_);
    if (spare_ > 0) budget_->spares_.erase(budget_->spares_.find(spare_));
    spare_ = bytes;
    if (spare_ > 0) budget_->spares_.insert(spare_);
  }

  // Changes nothing and returns false if that much is not available.
  bool TryResize(size_t bytes) {
    const std::scoped_lock lock(budget_->mutex_);
    if (bytes > bytes_ && bytes > AvailableLocked()) return false;
    ResizeLocked(bytes);
    return true;
  }

  // TryResize, with an error that names the sizes.
  absl::Status Require(size_t bytes, std::string_view what) {
    if (TryResize(bytes)) return absl::OkStatus();
    const std::string free = FormatBytes(available());
    return OverLimit(
        "{} needs {} {} of memory, and {} of the budget of {} is free; try again when the server "
        "is less busy, delete a map, or raise --memory-budget",
        what, FormatBytes(bytes) == free ? "more than" : "about", FormatBytes(bytes), free,
        FormatBytes(budget_->limit()));
  }

  // For memory that is in use already, or that must not be refused.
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
  size_t AvailableLocked() const {
    const size_t limit = budget_->LimitFor(need_);
    return limit - std::min(limit, budget_->used_ - bytes_ - budget_->ReclaimableLocked(need_));
  }
  void ResizeLocked(size_t bytes) {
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
