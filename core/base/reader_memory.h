// Memory accounting for the readers of map files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/memory_budget.h"

namespace signpost {

// Counts the memory that a reader holds only while it reads: its trees, tables and expanded ranges.
// A few bytes of a file can stand for a great deal, so a reader asks here before it allocates.
//
// Not thread-safe.
class ReaderMemory {
 public:
  // Grows `reservation`, which must outlive this object. Without one, there is no limit.
  explicit ReaderMemory(Reservation* reservation = nullptr) : reservation_(reservation) {}

  // Counts `bytes` more. Fails with RESOURCE_EXHAUSTED if the budget does not have them.
  absl::Status Add(size_t bytes) { return Hold(used_ + bytes, "reading the map"); }
  // Like Add(), but sets the count to `total`, for a caller that keeps its own. The error names
  // `what`.
  absl::Status Hold(size_t total, std::string_view what) {
    constexpr size_t kStep = 64 << 10;  // So that small items do not each take the budget's lock.
    used_ = total;
    if (reservation_ == nullptr || used_ <= reserved_) return absl::OkStatus();
    const size_t growth = used_ - reserved_ + kStep;
    SP_RETURN_IF_ERROR(reservation_->Grow(growth, what));
    reserved_ += growth;
    return absl::OkStatus();
  }
  // Notes that memory has been freed. It stays reserved for the next Add.
  void Remove(size_t bytes) { used_ -= bytes; }

  // Gives everything back to the budget, once the reading is over.
  void Release() {
    if (reservation_ != nullptr) reservation_->Resize(reservation_->bytes() - reserved_);
    used_ = reserved_ = 0;
  }

 private:
  Reservation* reservation_;
  size_t used_ = 0;
  size_t reserved_ = 0;
};

// About how much memory a copy of `texts` takes.
inline size_t BytesOf(const std::vector<std::string>& texts) {
  size_t bytes = 0;
  for (const std::string& text : texts) bytes += 2 * sizeof(std::string) + text.size();
  return bytes;
}

}  // namespace signpost
