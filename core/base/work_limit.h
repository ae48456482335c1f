// A limit on the work that one query may do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

namespace signpost {

// Bounds work whose size is not known beforehand. Searches spend from it, and stop early once it
// is exceeded. Their results are then meaningless, and the caller must discard them.
//
// A step is about the work of looking at one node or edge. Not thread-safe.
class WorkLimit {
 public:
  // Allows `steps` steps. Each time that they are used up, `may_go_on` is called, and grants as
  // many again by returning true. Without it, the limit is final.
  explicit WorkLimit(size_t steps = SIZE_MAX, std::function<bool()> may_go_on = nullptr)
      : steps_(steps), left_(steps), may_go_on_(std::move(may_go_on)) {}

  // Counts `steps` more steps. Returns false once the limit is exceeded, and from then on.
  bool Spend(size_t steps) {
    if (exceeded_) return false;
    if (steps <= left_) {
      left_ -= steps;
    } else {
      exceeded_ = !may_go_on_ || !may_go_on_();
      left_ = steps_;
    }
    return !exceeded_;
  }
  bool exceeded() const { return exceeded_; }

 private:
  size_t steps_;
  size_t left_;
  std::function<bool()> may_go_on_;
  bool exceeded_ = false;
};

// Spends from `limit`, which may be null for no limit. Returns false once it is exceeded.
inline bool Spend(WorkLimit* limit, size_t steps = 1) {
  return limit == nullptr || limit->Spend(steps);
}

}  // namespace signpost
