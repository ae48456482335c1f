#include "server/http/gzip.h"

#include <absl/cleanup/cleanup.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>

namespace signpost {
namespace {

// Calls `take` with each piece of the unpacked bytes, and stops at its first error.
absl::Status ForEachGzipPiece(std::string_view packed,
                              const std::function<absl::Status(std::string_view)>& take) {
  constexpr int kGzipOnly = MAX_WBITS + 16;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipOnly) != Z_OK) return OverLimit("the server ran out of memory");
  const absl::Cleanup end = [&stream] { inflateEnd(&stream); };
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  std::array<char, 32 << 10> piece{};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END)
      return Invalid("Content-Encoding is gzip, but the body cannot be unpacked: {}",
                     stream.msg != nullptr ? stream.msg : "it is cut short");
    SP_RETURN_IF_ERROR(take({piece.data(), piece.size() - stream.avail_out}));
    if (result != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return absl::OkStatus();
    inflateReset(&stream);  // A gzip file may be several, one after another.
  }
}

}  // namespace

absl::StatusOr<std::string> Gunzip(std::string_view packed,
                                   const std::function<absl::Status(size_t bytes)>& admit) {
  std::string plain;
  if (packed.empty()) return plain;
  size_t bytes = 0;
  SP_RETURN_IF_ERROR(ForEachGzipPiece(packed, [&](std::string_view piece) {
    if (piece.empty()) return absl::OkStatus();
    bytes += piece.size();
    return At("once unpacked", admit(bytes));
  }));
  plain.reserve(bytes);
  SP_RETURN_IF_ERROR(ForEachGzipPiece(packed, [&](std::string_view piece) {
    plain += piece;
    return absl::OkStatus();
  }));
  return plain;
}

}  // namespace signpost
