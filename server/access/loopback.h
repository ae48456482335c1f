// Tells the addresses that only this machine can reach from all others.
#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string_view>

namespace signpost {

// Returns whether `host` is "localhost" or a loopback address. It must be in lower case, and may
// have a port.
inline bool IsLoopback(std::string_view host) {
  if (host == "::1") return true;
  host = host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") &&
          std::ranges::all_of(host, [](char c) { return absl::ascii_isdigit(c) || c == '.'; }));
}

}  // namespace signpost
