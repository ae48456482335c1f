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

// Empty unless the file is the YAML file of an occupancy map.
std::string ImagePathIn(const MapFile& file) {
  if (file.bytes.size() > kMaxOccupancyYamlBytes || file.bytes.find("image:") == std::string::npos)
    return "";
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  ReaderMemory memory;
  return text.ok() ? ImageNamedBy(*text, memory) : "";
}

bool IsTiledAsset(const MapFile& file) {
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  ReaderMemory memory;
  return text.ok() && TiledKindOf(*text, memory) > TiledFileKind::kMap;
}

// Files are often moved into one folder while they still name their old places.
std::vector<std::filesystem::path> FindNamedFiles(const std::filesystem::path& folder,
                                                  std::string named) {
  std::ranges::replace(named, '\\', '/');
  std::vector<std::filesystem::path> found;
  for (const std::filesystem::path& path : {folder / named, folder / BaseName(named)}) {
    if (std::error_code unreadable; is_regular_file(path, unreadable)) found.push_back(path);
  }
  return found;
}

// Follows links. If `yaml` is one itself, as in a ROS workspace, the folder of its target counts
// too.
bool IsInOrBelowFolderOf(const std::filesystem::path& yaml, const std::filesystem::path& path) {
  std::error_code unreadable;
  const std::filesystem::path real = canonical(path, unreadable);
  const auto holds_it = [&](const std::filesystem::path& folder) {
    return !folder.empty() && std::ranges::mismatch(folder, real).in1 == folder.end();
  };
  return holds_it(canonical(absolute(yaml, unreadable).parent_path(), unreadable)) ||
         holds_it(canonical(yaml, unreadable).parent_path());
}

// Gathers the files of one map. A map from a stranger may name any path, so a Tiled file brings
// only tilesets and templates, and a YAML file only an image from its own folder.
struct GatheredFiles {
  bool Has(std::string_view named) const {
    return std::ranges::any_of(
        files, [&](const MapFile& file) { return NamesSameFile(file.name, named); });
  }

  absl::Status AddIf(const std::filesystem::path& path, bool (*is_wanted)(const MapFile&)) {
    SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path));
    if (!is_wanted(file)) return absl::OkStatus();
    files.push_back(std::move(file));
    paths.push_back(path);
    return absl::OkStatus();
  }

  absl::Status AddTiledAssetsOf(size_t index) {
    ReaderMemory memory;
    for (const std::string& named : TiledAssetsNamedBy(files[index], memory)) {
      const auto found = FindNamedFiles(paths[index].parent_path(), named);
      if (!found.empty() && !Has(named)) SP_RETURN_IF_ERROR(AddIf(found[0], IsTiledAsset));
    }
    return absl::OkStatus();
  }

  absl::Status AddImageOf(size_t index) {
    const std::string named = ImagePathIn(files[index]);
    if (named.empty() || Has(named)) return absl::OkStatus();
    const auto found = FindNamedFiles(paths[index].parent_path(), named);
    if (found.empty()) return absl::OkStatus();
    for (const std::filesystem::path& path : found) {
      if (IsInOrBelowFolderOf(paths[index], path))
        return AddIf(path, [](const MapFile& file) { return IsImage(file.bytes); });
    }
    return Invalid(
        "{}: the image is outside this file's folder, so it is not taken along; if it is the "
        "map's, give {} on the command line too",
        Printable(files[index].name), Printable(found[0].string()));
  }

  std::vector<MapFile> files;
  std::vector<std::filesystem::path> paths;  // Of each of `files`.
};

// Any other PNG in a folder of maps is only a picture.
bool IsImageOfItsYaml(const std::filesystem::path& path) {
  if (!HasExtension(path, ".png")) return false;
  for (const char* extension : {".yaml", ".yml"}) {
    const std::filesystem::path yaml = std::filesystem::path(path).replace_extension(extension);
    if (std::error_code absent; file_size(yaml, absent) > kMaxOccupancyYamlBytes) continue;
    const std::string named = ImagePathIn(LoadMapFile(yaml).value_or(MapFile()));
    if (NamesSameFile(named, path.filename().string())) return true;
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
    const std::vector<std::filesystem::path>& paths,
    std::vector<std::filesystem::path>* taken_along) {
  GatheredFiles gathered;
  for (const std::filesystem::path& path : paths)
    SP_RETURN_IF_ERROR(gathered.AddIf(path, [](const MapFile&) { return true; }));
  // The list grows, since a template may name a tileset in turn.
  for (size_t i = 0; i < gathered.files.size(); ++i) {
    SP_RETURN_IF_ERROR(gathered.AddTiledAssetsOf(i));
    SP_RETURN_IF_ERROR(gathered.AddImageOf(i));
  }
  if (taken_along != nullptr)
    taken_along->assign(gathered.paths.begin() + std::ssize(paths), gathered.paths.end());
  return std::move(gathered.files);
}

std::vector<std::string> TiledAssetsNamedBy(const MapFile& file, ReaderMemory& memory) {
  const auto mentions = [&](std::string_view text) { return file.bytes.find(text) != text.npos; };
  if (!mentions("tileset") && !mentions("template")) return {};
  const absl::StatusOr<TextFile> text = TextFile::Decode(file.name, file.bytes);
  if (!text.ok() || TiledKindOf(*text, memory) == TiledFileKind::kNone) return {};
  return FilesNamedByTiled(*text, memory);
}

bool IsSharedByTiledMaps(const std::filesystem::path& path) {
  return HasExtension(path, ".tsx .tsj .tx .tj");
}

bool MayBeTiledMap(const std::filesystem::path& path) {
  return HasExtension(path, ".tmx .tmj .json");
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const ReadRules& rules, Reservation* memory,
    Account* account, const BakeProgress& progress) {
  std::vector<std::filesystem::path> taken_along;
  SP_ASSIGN_OR_RETURN(std::vector<MapFile> files, LoadWithNamedFiles(paths, &taken_along));
  auto map = ReadMap(std::move(files), rules, memory, account, progress);
  if (!map.ok() || account == nullptr) return map;
  for (const std::filesystem::path& path : taken_along)
    account->Assume(fmt::format("{} is the file that the map names", Printable(path.string())));
  return map;
}

}  // namespace signpost
