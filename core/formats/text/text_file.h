// The one place where the bytes of a user's file become lines of text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace signpost {

// One file of a map, as it was saved. It need not be on disk.
struct MapFile {
  std::string name;  // For errors, and as a hint at the format.
  std::string bytes;
  std::string encoding{};  // As in TextFile::Decode.
};

// A file as UTF-8 with "\n" line ends, however it was saved. Immutable and thread-safe.
class TextFile {
 public:
  // The bytes are in the encoding that their byte order mark names, or else in `encoding`, or else
  // in UTF-8. Any line ends will do. Refuses binary files, naming the kind where it is known.
  static absl::StatusOr<TextFile> Decode(std::string_view name, std::string bytes,
                                         const std::string& encoding = "");

  // Returns the file's name, which is safe to print.
  const std::string& name() const { return name_; }
  std::string_view text() const { return text_; }
  // Returns "name:line", to start an error with.
  std::string Place(uint32_t line) const { return fmt::format("{}:{}", name_, line); }

 private:
  TextFile(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}

  std::string name_;
  std::string text_;
};

// Walks through the lines of a TextFile, which must outlive it. Call Next() before reading the
// first line. Lines are numbered from 1. Not thread-safe.
class LineReader {
 public:
  explicit LineReader(const TextFile& file) : file_(&file), rest_(file.text()) {}

  // Moves to the next line. Returns false at the end of the file.
  bool Next() {
    if (rest_.empty()) return false;
    line_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(rest_.size(), line_.size() + 1));
    ++number_;
    return true;
  }

  std::string_view line() const { return line_; }
  uint32_t number() const { return number_; }
  // Puts the file and line before the message of an error.
  absl::Status Here(const absl::Status& status) const {
    return status.ok() ? status : At(file_->Place(number_), status);
  }

 private:
  const TextFile* file_;
  std::string_view rest_;
  std::string_view line_;
  uint32_t number_ = 0;
};

}  // namespace signpost
