#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>

#include "core/base/status.h"
#include "core/base/text.h"

namespace signpost {

// The memory that a process may use. Whatever takes much of it makes a Reservation first.
// Thread-safe.
class MemoryBudget {
 public:
  // Essential reservations may go up to `floor` even if the total is less.
  explicit MemoryBudget(size_t total, size_t floor = 0) : total_(total), floor_(floor) {}

  size_t total() const { return total_; }
  size_t used() const {
    const std::scoped_lock lock(mutex_);
    return used_;
  }

  // The most that any reservation has asked to be left free.
  size_t spare() const {
    const std::scoped_lock lock(mutex_);
    return spares_.empty() ? 0 : *spares_.rbegin();
  }

 private:
  friend class Reservation;

  const size_t total_;
  const size_t floor_;
  mutable std::mutex mutex_;
  size_t used_ = 0;
  std::multiset<size_t> spares_;
};

enum class Need : uint8_t {
  kOptional,  // Without it, such as a layer of the index, answers only come more slowly.
  kEssential,
  kUrgent,  // An edit. It may go a little over, into the allowance for network buffers.
};

// A share of a MemoryBudget, given back on destruction.
class Reservation {
 public:
  explicit Reservation(
      std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(SIZE_MAX),
      Need need = Need::kEssential)
      : budget_(std::move(budget)),
        limit_(std::max(budget_->total_, need == Need::kOptional ? 0 : budget_->floor_)) {
    if (need == Need::kUrgent) limit_ += std::min(limit_ / 64, SIZE_MAX - limit_);
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() {
    AskForSpare(0);
    Resize(0);
  }

  // Asks optional work to leave this much of the budget free, for as long as this lasts.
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
        FormatBytes(limit_));
  }

  // For memory that is in use already.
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
  size_t spare_ = 0;
};

}  // namespace signpost
