#include "server/metrics/call_log.h"

#include <spdlog/spdlog.h>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kMaxLoggedErrorBytes = 500;

std::string DescribeCall(const std::string& map, std::string_view method, const CallRecord& call,
                         std::chrono::duration<double, std::milli> time,
                         const absl::Status& status) {
  // A name that no map can have is only the caller's text, and the error quotes it.
  std::string line = CheckMapName(map).ok() ? fmt::format("map {}: ", map) : "";
  line += method;
  if (call.batch_items > 0) line += " of " + Count(call.batch_items, "item");
  if (status.ok()) return fmt::format("{} was slow: {:.1f} ms", line, time.count());
  return fmt::format("{} failed with {} after {:.1f} ms: {}", line,
                     absl::StatusCodeToString(status.code()), time.count(),
                     Printable(MessageOf(status).substr(0, kMaxLoggedErrorBytes)));
}

}  // namespace

CallLog::~CallLog() {
  writer_.Stop();
  EndPeriod();
}

void CallLog::Record(const std::string& map, std::string_view method, const CallRecord& call,
                     const absl::Status& status) {
  const auto time = std::chrono::steady_clock::now() - call.start;
  if ((status.ok() && time < slow_) || !Admit(status.code())) return;
  writer_.Post(
      [line = DescribeCall(map, method, call, time, status)] { spdlog::warn("{}", line); });
}

bool CallLog::Admit(absl::StatusCode code) {
  const MutexLock lock(mutex_);
  if (!in_period_) in_period_ = writer_.Post([this] { EndPeriod(); }, kPeriod);
  ++calls_[Raw(code)];
  return calls_[Raw(code)] <= kLinesPerPeriod;
}

void CallLog::EndPeriod() {
  MutexLock lock(mutex_);
  const std::array calls = std::exchange(calls_, {});
  in_period_ = false;
  lock.Unlock();
  for (size_t number = 0; number < calls.size(); ++number) {
    if (calls[number] <= kLinesPerPeriod) continue;
    const auto code = static_cast<absl::StatusCode>(number);
    spdlog::warn("left out of the log: {} that {}",
                 Count(calls[number] - kLinesPerPeriod, "more call"),
                 code == absl::StatusCode::kOk ? "took long"
                                               : "failed with " + absl::StatusCodeToString(code));
  }
}

}  // namespace signpost
