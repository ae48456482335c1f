// The %XX escapes of URLs and of headers' parameters.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace signpost {

// Replaces each %XX with its byte, and each "+" with `plus`. A stray "%" stays as it is.
inline std::string PercentDecoded(std::string_view text, char plus = ' ') {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const bool escaped =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16).ptr == &text[i + 2] + 1;
    plain += escaped ? static_cast<char>(byte) : (text[i] == '+' ? plus : text[i]);
    if (escaped) i += 2;
  }
  return plain;
}

}  // namespace signpost
