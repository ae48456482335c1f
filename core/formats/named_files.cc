#include "core/formats/named_files.h"

#include "core/formats/ros/occupancy_reader.h"
#include "core/formats/tiled/tilesets.h"

namespace signpost {
namespace {

bool IsTilesetOrTemplate(const TextFile& file, ReaderMemory& memory) {
  return TiledKindOf(file, memory) > TiledFileKind::kMap;
}

}  // namespace

std::string ImagePathIn(const MapFile& file) {
  if (file.bytes.size() > kMaxOccupancyYamlBytes || file.bytes.find("image:") == std::string::npos)
    return "";
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  ReaderMemory memory;
  return text.ok() ? ImageNamedBy(*text, memory) : "";
}

std::vector<std::string> TiledAssetsNamedBy(const MapFile& file, ReaderMemory& memory) {
  const auto mentions = [&](std::string_view text) { return file.bytes.find(text) != text.npos; };
  if (!mentions("tileset") && !mentions("template")) return {};
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  if (!text.ok() || TiledKindOf(*text, memory) == TiledFileKind::kNone) return {};
  return FilesNamedByTiled(*text, memory);
}

bool IsTiledAsset(const MapFile& file, ReaderMemory& memory) {
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  return text.ok() && IsTilesetOrTemplate(*text, memory);
}

bool IsWellFormedTiledAsset(const MapFile& file, ReaderMemory& memory) {
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  return text.ok() && IsTilesetOrTemplate(*text, memory) && ParseTiledFile(*text, memory).ok();
}

}  // namespace signpost
