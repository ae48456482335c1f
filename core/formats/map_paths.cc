#include "core/formats/map_paths.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "core/base/text.h"
#include "core/formats/format_table.h"
#include "core/formats/map_files.h"
#include "core/formats/ros/grey_image.h"
#include "core/formats/ros/occupancy_reader.h"
#include "core/formats/text/file_names.h"
#include "core/formats/tiled/tilesets.h"

namespace signpost {
namespace {

constexpr size_t kMaxOccupancyYamlBytes = 64 << 10;

bool HasExtension(const std::filesystem::path& path, std::string_view list) {
  return path.has_extension() && IsWordOf(Lower(path.extension().string()), list);
}

// The paths that a file gives for the others that it needs.
std::vector<std::string> PathsNamedBy(const MapFile& file) {
  const auto mentions = [&](std::string_view text) { return file.bytes.find(text) != text.npos; };
  const bool may_be_yaml = file.bytes.size() <= kMaxOccupancyYamlBytes && mentions("image:");
  if (!may_be_yaml && !mentions("tileset") && !mentions("template")) return {};
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  if (!text.ok()) return {};
  ReaderMemory memory;
  if (TiledKindOf(*text, memory) != TiledFileKind::kNone) return FilesNamedByTiled(*text, memory);
  if (!may_be_yaml) return {};
  return {ImageNamedBy(*text, memory)};
}

// A map from a stranger may name any path, so no other kind of file is taken along.
bool IsImageOrTiledAsset(const MapFile& file) {
  if (IsImage(file.bytes)) return true;
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  ReaderMemory memory;
  return text.ok() && TiledKindOf(*text, memory) > TiledFileKind::kMap;
}

// Files are often moved into one folder while they still name their old places.
std::optional<std::filesystem::path> FindNamedFile(const std::filesystem::path& folder,
                                                   std::string named) {
  std::ranges::replace(named, '\\', '/');
  for (const std::filesystem::path& path : {folder / named, folder / BaseName(named)}) {
    if (std::error_code unreadable; is_regular_file(path, unreadable)) return path;
  }
  return std::nullopt;
}

// Any other PNG in a folder of maps is only a picture.
bool IsImageOfItsYaml(const std::filesystem::path& path) {
  if (!HasExtension(path, ".png")) return false;
  for (const char* extension : {".yaml", ".yml"}) {
    const std::filesystem::path yaml = std::filesystem::path(path).replace_extension(extension);
    if (std::error_code absent; file_size(yaml, absent) > kMaxOccupancyYamlBytes) continue;
    for (const std::string& named : PathsNamedBy(LoadMapFile(yaml).value_or(MapFile()))) {
      if (NamesSameFile(named, path.filename().string())) return true;
    }
  }
  return false;
}

}  // namespace

absl::StatusOr<MapFile> LoadMapFile(const std::filesystem::path& path) {
  MapFile file{path.filename().string(), {}};
  std::ifstream in(path, std::ios::binary);
  // Read in pieces, so that pipes work too.
  std::array<char, 65536> piece;
  while (in && file.bytes.size() <= kMaxUploadBytes) {
    in.read(piece.data(), piece.size());
    file.bytes.append(piece.data(), in.gcount());
  }
  if (file.bytes.size() > kMaxUploadBytes) {
    return OverLimit("{}: the file is larger than the limit of {}", Printable(path.string()),
                     FormatBytes(kMaxUploadBytes));
  }
  if (!in.eof()) {
    return Error(absl::StatusCode::kNotFound, "cannot read {}: {}", Printable(path.string()),
                 std::generic_category().message(errno));
  }
  return file;
}

std::string MapNameOf(const std::filesystem::path& path) {
  const Format* format = FormatOfPath(path);
  std::error_code unreadable;
  if (Lower(path.extension().string()) == ".bin" &&
      exists(std::filesystem::path(path).replace_extension(".gltf"), unreadable))
    return path.stem().string();
  if (format == nullptr && !IsImageOfItsYaml(path)) return "";
  std::string name = path.stem().string();
  if (Lower(path.stem().extension().string()) == ".keepout") return path.stem().stem().string();
  if (format == nullptr || format->role != Format::Role::kTable) return name;
  for (const std::string part :
       {"node", "edge", "link", "bin", "config", "use_group", "use_definition"}) {
    for (const std::string& ending : {part, part + "s"}) {
      if (!Lower(name).ends_with(ending)) continue;
      const size_t rest = name.size() - ending.size();
      if (rest == 0)
        return std::filesystem::absolute(path).lexically_normal().parent_path().filename().string();
      if (std::string_view("-_.").find(name[rest - 1]) != std::string_view::npos)
        return name.substr(0, rest - 1);
    }
  }
  return name;
}

absl::StatusOr<std::vector<MapFile>> LoadWithNamedFiles(
    const std::vector<std::filesystem::path>& paths) {
  std::vector<MapFile> files;
  std::vector<std::filesystem::path> folders;
  for (const std::filesystem::path& path : paths) {
    SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path));
    files.push_back(std::move(file));
    folders.push_back(path.parent_path());
  }
  // The list grows, since a template may name a tileset in turn.
  for (size_t i = 0; i < files.size(); ++i) {
    for (const std::string& named : PathsNamedBy(files[i])) {
      const auto is_it = [&](const MapFile& file) { return NamesSameFile(file.name, named); };
      const std::optional<std::filesystem::path> path = FindNamedFile(folders[i], named);
      if (!path || std::ranges::any_of(files, is_it)) continue;
      SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(*path));
      if (!IsImageOrTiledAsset(file)) continue;
      files.push_back(std::move(file));
      folders.push_back(path->parent_path());
    }
  }
  return files;
}

bool IsSharedByTiledMaps(const std::filesystem::path& path) {
  return HasExtension(path, ".tsx .tsj .tx .tj");
}

bool IsTiledMapPath(const std::filesystem::path& path) { return HasExtension(path, ".tmx .tmj"); }

absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const ReadRules& rules, Reservation* memory,
    Account* account, const BakeProgress& progress) {
  SP_ASSIGN_OR_RETURN(std::vector<MapFile> files, LoadWithNamedFiles(paths));
  return ReadMap(std::move(files), rules, memory, account, progress);
}

}  // namespace signpost
