#pragma once

#include <cstddef>
#include <cstdint>

namespace signpost {

// Bounds work whose size is not known beforehand. Searches spend from it, and stop early once it
// is exceeded. Their results are then meaningless, and the caller must discard them.
//
// A step is about the work of looking at one node or edge. Not thread-safe.
class WorkLimit {
 public:
  explicit WorkLimit(size_t steps = SIZE_MAX) : left_(steps) {}

  // Returns false once the limit is exceeded.
  bool Spend(size_t steps) {
    exceeded_ = exceeded_ || steps > left_;
    if (!exceeded_) left_ -= steps;
    return !exceeded_;
  }
  bool exceeded() const { return exceeded_; }

 private:
  size_t left_;
  bool exceeded_ = false;
};

// `limit` may be null, for no limit.
inline bool Spend(WorkLimit* limit, size_t steps = 1) {
  return limit == nullptr || limit->Spend(steps);
}

}  // namespace signpost
