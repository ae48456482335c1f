// A histogram of the latencies that `signpost bench` measures.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>

namespace signpost {

// Records any number of durations in a fixed space, to within 1%. Not thread-safe.
class Latencies {
 public:
  void Add(std::chrono::nanoseconds time) {
    const double bucket =
        std::log(static_cast<double>(std::max<int64_t>(time.count(), 1))) * kBucketsPerLogUnit;
    ++counts_[std::min(static_cast<size_t>(bucket), counts_.size() - 1)];
    ++count_;
  }

  int64_t count() const { return count_; }

  // Returns the time, in seconds, within which this fraction of the durations lie. Returns 0 if
  // there are none.
  double Quantile(double fraction) const {
    double left = std::max(1.0, std::ceil(fraction * static_cast<double>(count_)));
    for (size_t bucket = 0; bucket < counts_.size(); ++bucket) {
      left -= static_cast<double>(counts_[bucket]);
      if (left <= 0)
        return std::exp((static_cast<double>(bucket) + 0.5) / kBucketsPerLogUnit) / 1e9;
    }
    return 0;
  }

 private:
  // Buckets are evenly spaced in the natural logarithm of the time.
  static constexpr double kBucketsPerLogUnit = 100;

  std::array<int64_t, 3'200> counts_{};
  int64_t count_ = 0;
};

}  // namespace signpost
