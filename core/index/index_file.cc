#include "core/index/index_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cerrno>
#include <optional>
#include <system_error>
#include <vector>

#include "core/base/parallel.h"

namespace signpost {
namespace {

std::string Header(const std::string& key) {
  return fmt::format("signpost compiled {} {}", kCompilerVersion, key);
}

// Small enough to be hashed while it is still in the processor's cache.
constexpr size_t kChunkBytes = size_t{256} << 10;
// A thread's share at a time: whole huge pages, so that two never wait for the same one.
constexpr size_t kChunksInATask = 16;

// Calls fill(chunk) and then hashes it, for each chunk of `bytes`. The result is seeded with the
// last block's, so that a block is valid only after the blocks that it was written with.
template <class Byte, class Fill>
std::optional<uint64_t> Checksum(std::span<Byte> bytes, uint64_t previous, unsigned threads,
                                 const Fill& fill) {
  std::vector<uint64_t> hashes((bytes.size() + kChunkBytes - 1) / kChunkBytes);
  const absl::Status status = ParallelFor(
      (hashes.size() + kChunksInATask - 1) / kChunksInATask, threads, [&](size_t task, unsigned) {
        for (size_t i = task * kChunksInATask;
             i < std::min(hashes.size(), (task + 1) * kChunksInATask); ++i) {
          const std::span<Byte> chunk =
              bytes.subspan(i * kChunkBytes, std::min(kChunkBytes, bytes.size() - i * kChunkBytes));
          if (!fill(chunk)) return absl::DataLossError("");
          hashes[i] = XXH3_64bits(chunk.data(), chunk.size());
        }
        return absl::OkStatus();
      });
  if (!status.ok()) return std::nullopt;
  return XXH3_64bits_withSeed(hashes.data(), hashes.size() * sizeof(uint64_t), previous);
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
  checksum_ = Checksum(bytes, checksum_, 1, [](auto) { return true; }).value_or(0);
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

IndexFileReader::IndexFileReader(const std::filesystem::path& path, const std::string& key,
                                 unsigned threads)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)), threads_(threads) {
  std::error_code error;
  file_size_ = std::filesystem::file_size(path, error);
  ok_ = !error && file_ >= 0;
  std::string header;
  ok_ = Read(header) && header == Header(key);
}

IndexFileReader::~IndexFileReader() {
  if (file_ >= 0) close(file_);
}

bool IndexFileReader::ReadAt(uint64_t offset, std::span<std::byte> bytes) const {
  return pread(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) == std::ssize(bytes);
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
  if (!ok_) return;
  const std::optional<uint64_t> checksum =
      Checksum(bytes, checksum_, threads_, [&](std::span<std::byte> chunk) {
        return ReadAt(offset_ + (chunk.data() - bytes.data()), chunk);
      });
  ok_ = checksum.has_value();
  checksum_ = checksum.value_or(0);
  offset_ += bytes.size();
  ok_ = ReadWord() == checksum_ && ok_;
}

uint64_t IndexFileReader::ReadWord() {
  uint64_t word = 0;
  ok_ = ok_ && ReadAt(offset_, std::as_writable_bytes(std::span(&word, 1)));
  offset_ += sizeof(word);
  return word;
}

}  // namespace signpost
