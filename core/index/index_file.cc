#include "core/index/index_file.h"

#include <xxhash.h>

#include <atomic>
#include <cerrno>
#include <system_error>

namespace signpost {
namespace {

std::string Header(const std::string& key) {
  return fmt::format("signpost compiled {} {}", kCompilerVersion, key);
}

// Each checksum seeds the next, so that a block is valid only after the blocks it was written with.
uint64_t Checksum(std::span<const std::byte> bytes, uint64_t previous) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), previous);
}

// Two maps with one hash may be saving the same file at once.
std::filesystem::path PartialPath(const std::filesystem::path& path) {
  static std::atomic<uint64_t> count = 0;
  return fmt::format("{}.{}.partial", path.string(), ++count);
}

}  // namespace

IndexFileWriter::IndexFileWriter(std::filesystem::path path, const std::string& key)
    : path_(std::move(path)),
      partial_path_(PartialPath(path_)),
      out_(partial_path_, std::ios::binary) {
  Write(Header(key));
}

IndexFileWriter::~IndexFileWriter() {
  std::error_code ignored;
  std::filesystem::remove(partial_path_, ignored);
}

void IndexFileWriter::WriteBlock(std::span<const std::byte> bytes) {
  const uint64_t size = bytes.size();
  checksum_ = Checksum(bytes, checksum_);
  out_.write(reinterpret_cast<const char*>(&size), sizeof(size));
  out_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  out_.write(reinterpret_cast<const char*>(&checksum_), sizeof(checksum_));
}

absl::Status IndexFileWriter::Commit() {
  out_.close();
  std::error_code error(out_.fail() ? errno : 0, std::generic_category());
  if (!out_.fail()) std::filesystem::rename(partial_path_, path_, error);
  if (!out_.fail() && !error) return absl::OkStatus();
  return Error(absl::StatusCode::kUnavailable, "cannot write {}: {}", path_.string(),
               error.message());
}

IndexFileReader::IndexFileReader(const std::filesystem::path& path, const std::string& key)
    : in_(path, std::ios::binary) {
  std::error_code error;
  file_size_ = std::filesystem::file_size(path, error);
  ok_ = !error;
  std::string header;
  ok_ = Read(header) && header == Header(key);
}

uint64_t IndexFileReader::ReadNumber() {
  uint64_t number = 0;
  ok_ = ReadSize() == sizeof(number);
  ReadBlock(std::as_writable_bytes(std::span(&number, 1)));
  return ok_ ? number : 0;
}

uint64_t IndexFileReader::ReadSize() {
  const uint64_t size = ReadWord();
  ok_ = ok_ && size <= file_size_;
  return ok_ ? size : 0;
}

void IndexFileReader::ReadBlock(std::span<std::byte> bytes) {
  ok_ = ok_ && in_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  if (ok_) checksum_ = Checksum(bytes, checksum_);
  ok_ = ReadWord() == checksum_ && ok_;
}

uint64_t IndexFileReader::ReadWord() {
  uint64_t word = 0;
  ok_ = ok_ && in_.read(reinterpret_cast<char*>(&word), sizeof(word));
  return word;
}

}  // namespace signpost
