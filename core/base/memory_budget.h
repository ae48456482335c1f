#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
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

 private:
  friend class Reservation;

  const size_t total_;
  const size_t floor_;
  mutable std::mutex mutex_;
  size_t used_ = 0;
};

// Without what is optional, such as a layer of the index, answers only come more slowly.
enum class Need : uint8_t { kOptional, kEssential };

// A share of a MemoryBudget, given back on destruction.
class Reservation {
 public:
  explicit Reservation(
      std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(SIZE_MAX),
      Need need = Need::kEssential)
      : budget_(std::move(budget)),
        limit_(std::max(budget_->total_, need == Need::kEssential ? budget_->floor_ : 0)) {}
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

  // TryResize, with an error that names the sizes.
  absl::Status Require(size_t bytes, std::string_view what) {
    if (TryResize(bytes)) return absl::OkStatus();
    return OverLimit(
        "{} needs about {} of memory, and {} of the budget of {} is free; delete a map, or raise "
        "--memory-budget",
        what, FormatBytes(bytes), FormatBytes(available()), FormatBytes(limit_));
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
};

}  // namespace signpost
