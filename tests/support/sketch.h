// Small maps in a line of text. `A-B:3` is two-way, `A>B:3` one-way, `A-B:3/lift` is named, `A` is
// a node alone, `A(1,2)` or `A(1,2,3)` has a position, and `A%0.5` has a move_mod. Ids count from
// 1 in the order of the names.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "core/base/status.h"
#include "core/build/built_map.h"

namespace signpost::testing {

// Unwraps a result that the test needs. An error ends the test, with its message.
template <class T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <class T>
T Must(std::optional<T> value) {
  if (!value) throw std::runtime_error("a value is missing");
  return *std::move(value);
}

// For a long loop over random cases. Under a sanitizer, each takes many times as long.
constexpr unsigned Rounds(unsigned count) { return SIGNPOST_SANITIZED ? count / 10 : count; }

// As a native map file.
std::string SketchJson(const std::string& sketch);
std::shared_ptr<const BuiltMap> Sketch(const std::string& sketch);

// From the text of a file of any format.
std::shared_ptr<const BuiltMap> GraphFrom(const std::string& text, const std::string& name = "map");
std::string HashOf(const BuiltMap& graph);

// A drawing of a square grid, with about a tenth of its cells walls but never the top row.
std::string RandomGridText(int side, unsigned seed);

}  // namespace signpost::testing
