// Compiled files: a header naming their contents, then arrays, each with its own checksum. They are
// a cache in this machine's byte order, so a reader reports any mismatch as a plain failure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>

#include "core/base/status.h"

namespace signpost {

// Raise this whenever a change to the compiler would change what it writes.
inline constexpr int kCompilerVersion = 6;

// Writes a compiled file under a temporary name beside `path`. Without a Commit(), the destructor
// removes it. Not thread-safe.
class IndexFileWriter {
 public:
  // `key` says what the file holds; a reader must ask for the same.
  IndexFileWriter(std::filesystem::path path, const std::string& key);
  IndexFileWriter(const IndexFileWriter&) = delete;
  IndexFileWriter& operator=(const IndexFileWriter&) = delete;
  ~IndexFileWriter();

  template <class... Arrays>
  void Write(const Arrays&... arrays) {
    (WriteBlock(std::as_bytes(std::span(arrays))), ...);
  }
  void WriteNumber(uint64_t number) { WriteBlock(std::as_bytes(std::span(&number, 1))); }

  // Moves the file into place. Fails with UNAVAILABLE if that, or any write, has failed.
  absl::Status Commit();

 private:
  void WriteBlock(std::span<const std::byte> bytes);

  std::filesystem::path path_;
  std::filesystem::path partial_path_;
  std::ofstream out_;
  uint64_t checksum_ = 0;
};

// Reads what IndexFileWriter wrote, in the same order. Not thread-safe.
class IndexFileReader {
 public:
  IndexFileReader(const std::filesystem::path& path, const std::string& key, unsigned threads);
  IndexFileReader(const IndexFileReader&) = delete;
  IndexFileReader& operator=(const IndexFileReader&) = delete;
  ~IndexFileReader();

  // Returns ok(). After a failure the arrays hold nothing meaningful, and later reads fail too.
  template <class... Arrays>
  bool Read(Arrays&... arrays) {
    (ReadArray(arrays), ...);
    return ok();
  }
  // Returns 0 on failure.
  uint64_t ReadNumber();

  bool ok() const { return ok_; }

 private:
  template <class Container>
  void ReadArray(Container& array) {
    array.resize(ReadSize() / sizeof(typename Container::value_type));
    ReadBlock(std::as_writable_bytes(std::span(array)));
  }
  bool ReadAt(uint64_t offset, std::span<std::byte> bytes) const;
  uint64_t ReadSize();
  void ReadBlock(std::span<std::byte> bytes);
  uint64_t ReadWord();

  int file_;
  unsigned threads_;
  uint64_t offset_ = 0;
  uint64_t file_size_ = 0;
  uint64_t checksum_ = 0;
  bool ok_ = true;
};

}  // namespace signpost
