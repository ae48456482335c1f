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
template <class T>
absl::StatusOr<T> At(const std::string& place, absl::StatusOr<T> result) {
  return result.ok() ? std::move(result) : At(place, result.status());
}

}  // namespace signpost

#define SP_JOIN_INNER(a, b) a##b
#define SP_JOIN(a, b) SP_JOIN_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `name` and `target` are declarations.
#define SP_RETURN_IF_ERROR_AS(name, expression)                    \
  do {                                                             \
    if (absl::Status name = (expression); !name.ok()) return name; \
  } while (false)
#define SP_ASSIGN_OR_RETURN_AS(name, target, expression) \
  auto name = (expression);                              \
  if (!name.ok()) return name.status();                  \
  target = *std::move(name)
// NOLINTEND(bugprone-macro-parentheses)

// Returns from the calling function if `expression`, a Status, is an error.
#define SP_RETURN_IF_ERROR(expression) \
  SP_RETURN_IF_ERROR_AS(SP_JOIN(sp_status, __COUNTER__), expression)
// The same for a StatusOr, whose value otherwise goes to `target`: a variable or a declaration.
#define SP_ASSIGN_OR_RETURN(target, expression) \
  SP_ASSIGN_OR_RETURN_AS(SP_JOIN(sp_result, __COUNTER__), target, expression)
