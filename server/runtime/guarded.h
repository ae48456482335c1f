// Keeps an exception in one call or task from ending the server.
#pragma once

#include <absl/status/status.h>

#include <exception>
#include <new>

namespace signpost {

// Runs `body`, turning an exception, such as running out of memory, into an error.
template <class Body>
auto Guarded(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the server ran out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace signpost
