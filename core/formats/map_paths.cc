#include "core/formats/map_paths.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "core/base/text.h"
#include "core/formats/map_files.h"
#include "core/formats/named_files.h"
#include "core/formats/ros/grey_image.h"
#include "core/formats/text/file_names.h"

namespace signpost {
namespace {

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

  absl::Status AddIf(const std::filesystem::path& path,
                     const std::function<bool(const MapFile&)>& is_wanted) {
    SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path));
    if (!is_wanted(file)) return absl::OkStatus();
    files.push_back(std::move(file));
    paths.push_back(path);
    return absl::OkStatus();
  }

  absl::Status AddTiledAssetsOf(size_t index) {
    ReaderMemory memory;
    const auto is_asset = [&](const MapFile& file) { return IsTiledAsset(file, memory); };
    for (const std::string& named : TiledAssetsNamedBy(files[index], memory)) {
      const auto found = FindNamedFiles(paths[index].parent_path(), named);
      if (!found.empty() && !Has(named)) SP_RETURN_IF_ERROR(AddIf(found[0], is_asset));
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
