#include "core/formats/tiled/tile_data.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kBytesPerTile = 4;

// Returns whether `packed`, in zlib's or gzip's wrapping, fills `out` exactly.
bool Inflate(std::string& packed, std::string& out) {
  constexpr int kEitherWrapping = MAX_WBITS + 32;
  z_stream stream{};
  if (inflateInit2(&stream, kEitherWrapping) != Z_OK) return false;
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out.size();
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  return is_whole;
}

absl::StatusOr<std::vector<uint32_t>> DecodeBase64Tiles(std::string_view text,
                                                        std::string_view compression,
                                                        size_t count) {
  std::string packed;
  if (!absl::Base64Unescape({text.data(), text.size()}, &packed))
    return Invalid("the tiles are not valid base64");
  std::string bytes(count * kBytesPerTile, '\0');
  bool is_whole = false;
  if (compression.empty()) {
    is_whole = packed.size() == bytes.size();
    bytes = std::move(packed);
  } else if (compression == "zlib" || compression == "gzip") {
    is_whole = Inflate(packed, bytes);
  } else if (compression == "zstd") {
    is_whole =
        ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) == bytes.size();
  } else {
    return Invalid("compression is {}; it must be zlib, gzip or zstd", Quote(compression));
  }
  if (!is_whole)
    return Invalid("the data is damaged, or does not hold exactly {}", Count(count, "tile"));
  std::vector<uint32_t> gids(count);
  for (size_t i = 0; i < bytes.size(); ++i)
    gids[i / kBytesPerTile] |= uint32_t{static_cast<uint8_t>(bytes[i])} << 8 * (i % kBytesPerTile);
  return gids;
}

absl::StatusOr<std::vector<uint32_t>> DecodeListedTiles(std::string_view text, size_t count) {
  text = Trim(text);
  if (text.ends_with(',')) text.remove_suffix(1);
  std::vector<uint32_t> gids;
  gids.reserve(count);
  size_t found = 0;
  for (const auto piece : absl::StrSplit(absl::string_view(text.data(), text.size()), ',')) {
    const std::string_view word = Trim({piece.data(), piece.size()});
    const int64_t gid = ParseInteger(word).value_or(-1);
    if (gid < 0 || gid > UINT32_MAX) return Invalid("{} is not the id of a tile", Quote(word));
    if (++found <= count) gids.push_back(gid);
  }
  if (found != count)
    return Invalid("the data has {}, but the width and height make {}", Count(found, "tile"),
                   count);
  return gids;
}

}  // namespace

absl::Status ForEachTile(const TiledElement& layer, const TiledElement& map, int64_t& cells_left,
                         ReaderMemory& memory, const TileVisitor& visit) {
  const std::string_view encoding = layer.Text("encoding");
  const std::string_view compression = layer.Text("compression");
  if (!encoding.empty() && encoding != "csv" && encoding != "base64")
    return Invalid("{}: encoding is {}; it must be csv or base64", layer.Place(), Quote(encoding));
  std::vector<TiledElement> blocks = layer.Items("chunks");
  // A layer of an infinite map has no chunks while it is empty.
  if (blocks.empty() && !(map.Flag("infinite") && Trim(layer.Text("data")).empty()))
    blocks.push_back(layer);
  const int64_t map_width = map.Integer("width");
  const int64_t map_height = map.Integer("height");
  for (const TiledElement& block : blocks) {
    const int64_t width = block.Integer("width", map_width);
    const int64_t height = block.Integer("height", map_height);
    if (width < 1 || height < 1)
      return Invalid("{}: the layer needs a width and a height", block.Place());
    if (height > std::min(cells_left, kMaxTiledCells) / width)
      return OverLimit("{}: the layers have more cells than the limit in docs/tiled.md",
                       block.Place());
    const int64_t count = width * height;
    cells_left -= count;
    const std::string_view text = block.Text("data");
    const size_t bytes = 2 * kBytesPerTile * count + text.size();
    SP_RETURN_IF_ERROR(At(block.Place(), memory.Add(bytes)));
    SP_ASSIGN_OR_RETURN(
        const std::vector<uint32_t> gids,
        At(block.Place(), encoding == "base64" ? DecodeBase64Tiles(text, compression, count)
                                               : DecodeListedTiles(text, count)));
    const int64_t left = block.Integer("x");
    const int64_t top = block.Integer("y");
    for (int64_t i = 0; i < count; ++i) {
      const uint32_t gid = WithoutFlips(gids[i]);
      if (gid != 0) visit(left + i % width, top + i / width, gid);
    }
    memory.Remove(bytes);
  }
  return absl::OkStatus();
}

}  // namespace signpost
