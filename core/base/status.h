// Errors are values: every fallible call returns absl::Status or absl::StatusOr.
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <fmt/core.h>

#include <string>
#include <utility>

namespace signpost {

// Returns a status with this code, and a message that is formatted as by fmt::format().
template <class... Args>
absl::Status Error(absl::StatusCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

// Returns INVALID_ARGUMENT, for input that is wrong. The message should say where, what, and how to
// mend it.
template <class... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Error(absl::StatusCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

// Returns RESOURCE_EXHAUSTED, for input that is past a stated limit.
template <class... Args>
absl::Status OverLimit(fmt::format_string<Args...> format, Args&&... args) {
  return Error(absl::StatusCode::kResourceExhausted, format, std::forward<Args>(args)...);
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

// Returns `status` with "`place`: " before its message. An OK status is returned unchanged.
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
// Evaluates `expression`, a StatusOr, and returns from the calling function if it is an error.
// Otherwise moves its value to `target`, which is a variable or a declaration. The macro expands to
// several statements, so it needs braces under an `if` or a loop.
#define SP_ASSIGN_OR_RETURN(target, expression) \
  SP_ASSIGN_OR_RETURN_AS(SP_JOIN(sp_result, __COUNTER__), target, expression)
