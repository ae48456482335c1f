#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string_view>

namespace signpost {

// `host` is in lower case, and may have a port.
inline bool IsLoopback(std::string_view host) {
  if (host == "::1") return true;
  host = host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':'));
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") &&
          std::ranges::all_of(host, [](char c) { return absl::ascii_isdigit(c) || c == '.'; }));
}

}  // namespace signpost
