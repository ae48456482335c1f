// The values of which stored maps and stored edits are made. docs/storage.md specifies them.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/map/types.h"

namespace signpost {

// Appends values to a string. Whole numbers are varints, and real ones are little-endian doubles.
class ByteWriter {
 public:
  explicit ByteWriter(std::string_view start) : bytes_(start) {}

  void Number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  void Real(double value) {
    const auto bits = std::bit_cast<uint64_t>(value == 0 ? 0.0 : value);
    for (int shift = 0; shift < 64; shift += 8) bytes_ += static_cast<char>(bits >> shift);
  }
  void Reals(std::initializer_list<double> values) {
    for (const double value : values) Real(value);
  }
  void Text(std::string_view text) {
    Number(text.size());
    bytes_ += text;
  }
  void Texts(const std::vector<std::string>& texts) {
    Number(texts.size());
    for (const std::string& text : texts) Text(text);
  }
  std::string Take() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Reads what ByteWriter wrote. Reading past the end gives zeros and sets failed().
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  uint64_t Number() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Byte();
      failed_ |= shift == 63 && byte > 1;
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }
  // Reads a number, and sets failed() if it exceeds `most`.
  uint64_t UpTo(uint64_t most) {
    const uint64_t value = Number();
    failed_ |= value > most;
    return failed_ ? 0 : value;
  }
  double Real() {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 8) bits |= uint64_t{Byte()} << shift;
    return std::bit_cast<double>(bits);
  }
  std::string Text() {
    const uint64_t size = Number();
    failed_ |= size > rest_.size();
    std::string text(rest_.substr(0, failed_ ? 0 : size));
    rest_.remove_prefix(text.size());
    return text;
  }
  std::vector<std::string> Texts(size_t most = kMaxTags) {
    std::vector<std::string> texts(UpTo(std::min(most, rest_.size())));
    for (std::string& text : texts) text = Text();
    return texts;
  }
  // Reads a set of flags, and sets failed() if any is not in `known`.
  uint64_t Flags(uint64_t known) {
    const uint64_t flags = Number();
    Require((flags & ~known) == 0);
    return flags;
  }

  void Require(bool condition) { failed_ |= !condition; }
  bool done() const { return rest_.empty() || failed_; }
  bool failed() const { return failed_; }

 private:
  uint8_t Byte() {
    failed_ |= rest_.empty();
    if (failed_) return 0;
    const char byte = rest_.front();
    rest_.remove_prefix(1);
    return static_cast<uint8_t>(byte);
  }

  std::string_view rest_;
  bool failed_ = false;
};

}  // namespace signpost
