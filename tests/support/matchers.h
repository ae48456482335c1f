#pragma once

#include <gmock/gmock.h>

#include "core/base/status.h"

namespace signpost::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Code = absl::StatusCode;

// An absl::Status with this code, whose message holds `text`.
MATCHER_P2(IsError, code, text, "") {
  return arg.code() == code && MessageOf(arg).find(text) != std::string::npos;
}

inline auto IsInvalid(const std::string& text) { return IsError(Code::kInvalidArgument, text); }

}  // namespace signpost::testing
