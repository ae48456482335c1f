// Errors are values: every fallible call returns absl::Status or absl::StatusOr.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#include <string>
#include <utility>

namespace signpost {

template <class... Args>
absl::Status Error(absl::StatusCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

// The input is wrong. The message says where, what, and how to mend it.
template <class... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Error(absl::StatusCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

// The input is past a stated limit.
template <class... Args>
absl::Status OverLimit(fmt::format_string<Args...> format, Args&&... args) {
  return Error(absl::StatusCode::kResourceExhausted, format, std::forward<Args>(args)...);
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

// Puts "`place`: " before the message of an error.
inline absl::Status At(const std::string& place, const absl::Status& status) {
  return status.ok() ? status : Error(status.code(), "{}: {}", place, MessageOf(status));
}

}  // namespace signpost

#define SP_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status sp_status = (expression); !sp_status.ok()) return sp_status; \
  } while (false)

#define SP_JOIN_INNER(a, b) a##b
#define SP_JOIN(a, b) SP_JOIN_INNER(a, b)
#define SP_ASSIGN_OR_RETURN(target, expression)                                         \
  auto SP_JOIN(sp_result, __LINE__) = (expression);                                     \
  if (!SP_JOIN(sp_result, __LINE__).ok()) return SP_JOIN(sp_result, __LINE__).status(); \
  target = *std::move(SP_JOIN(sp_result, __LINE__))
