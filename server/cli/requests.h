// From the words of a command line to the messages that several commands share.
#pragma once

#include "core/base/text.h"
#include "server/api/messages/messages.h"
#include "server/cli/options.h"

namespace signpost {

// Protobuf refuses to send text that is not UTF-8; escaped, it gets a proper "not found".
inline std::string Sendable(const std::string& text) {
  return IsUtf8(text) ? text : Printable(text);
}

inline v1::Place ParsePlace(const std::string& text) {
  v1::Place place;
  const std::optional<int64_t> id = ParseInteger(text);
  if (id && std::to_string(*id) == text) {  // "007" is a name.
    place.set_id(*id);
  } else if (const std::optional<Position> position = ParsePosition(text)) {
    ToMessage(*position, *place.mutable_position());
  } else {
    place.set_name(Sendable(text.starts_with("name:") ? text.substr(5) : text));
  }
  return place;
}

// A request with whichever of the common fields it has filled in.
template <class Request>
Request RequestFor(const ClientOptions& options) {
  Request request;
  request.set_map(Sendable(options.map));
  if constexpr (requires { request.min_revision(); })
    request.set_min_revision(options.min_revision);
  if constexpr (requires { request.profile(); }) request.set_profile(Sendable(options.profile));
  if constexpr (requires { request.start(); }) *request.mutable_start() = ParsePlace(options.start);
  if constexpr (requires { request.goal(); }) *request.mutable_goal() = ParsePlace(options.goal);
  if constexpr (requires { request.goals(0).name(); }) {
    for (const std::string& goal : options.goals) *request.add_goals() = ParsePlace(goal);
  }
  if constexpr (requires { request.count(); }) request.set_count(options.count);
  if constexpr (requires { request.max_cost(); }) {
    if (options.max_cost) request.set_max_cost(*options.max_cost);
  }
  if constexpr (requires { request.max_distance(); }) {
    if (options.max_distance) request.set_max_distance(*options.max_distance);
    if (options.max_vertical_distance)
      request.set_max_vertical_distance(*options.max_vertical_distance);
  }
  if constexpr (requires { request.must_reach(); }) {
    ToMessage(options.position, *request.mutable_position());
    request.set_include_closed(options.include_closed);
    if (!options.must_reach.empty()) *request.mutable_must_reach() = ParsePlace(options.must_reach);
  }
  if constexpr (requires { request.expected_revision(); }) {
    if (options.expected_revision) request.set_expected_revision(*options.expected_revision);
  }
  return request;
}

}  // namespace signpost
