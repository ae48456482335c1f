#include "core/base/memory_budget.h"

#include "core/base/text.h"

namespace signpost {

absl::Status Reservation::Require(size_t bytes, std::string_view what) {
  if (TryResize(bytes)) return absl::OkStatus();
  const std::string free = FormatBytes(available());
  return OverLimit("{} needs {} {} of memory, and {} of the budget of {} is free{}{}", what,
                   FormatBytes(bytes) == free ? "more than" : "about", FormatBytes(bytes), free,
                   FormatBytes(budget_->limit()), budget_->advice_.empty() ? "" : "; ",
                   budget_->advice_);
}

}  // namespace signpost
