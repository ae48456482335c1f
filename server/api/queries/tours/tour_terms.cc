#include "server/api/queries/tours/tour_terms.h"

#include <google/protobuf/util/time_util.h>

namespace signpost {

absl::StatusOr<Caller::Clock::time_point> WhenToStop(const Query& query,
                                                     const google::protobuf::Duration* limit) {
  const Caller::Clock::time_point start = query.record.start;
  const Caller::Clock::time_point stop =
      query.deadline - std::max<Caller::Clock::duration>((query.deadline - start) / 4,
                                                         std::chrono::milliseconds(20));
  if (limit == nullptr) return stop;
  if (limit->seconds() < 0 || limit->nanos() < 0) return Invalid("time_limit is negative");
  return std::min(stop, start + std::chrono::seconds(std::min<int64_t>(limit->seconds(), 86'400)) +
                            std::chrono::nanoseconds(limit->nanos()));
}

absl::StatusOr<PickingPace> PickingPace::Of(const Query& query, double speed,
                                            const google::protobuf::Duration& pick_time) {
  SP_RETURN_IF_ERROR(CheckNotNegative("speed", speed));
  if (pick_time.seconds() < 0 || pick_time.nanos() < 0) return Invalid("pick_time is negative");
  PickingPace pace;
  pace.speed_ = speed > 0 ? speed : query.index.costs->profile().speed;
  pace.pick_seconds_ = static_cast<double>(pick_time.seconds()) + pick_time.nanos() / 1e9;
  if (pace.speed_ == 0 && pace.pick_seconds_ > 0)
    return Invalid("a time for each pick needs a speed too; give one, or a profile that has one");
  return pace;
}

google::protobuf::Duration PickingPace::DurationOf(double cost, size_t picks) const {
  using google::protobuf::util::TimeUtil;
  const double seconds = std::min<double>(
      cost / speed_ + pick_seconds_ * static_cast<double>(picks), TimeUtil::kDurationMaxSeconds);
  return TimeUtil::MillisecondsToDuration(std::llround(seconds * 1e3));
}

}  // namespace signpost
