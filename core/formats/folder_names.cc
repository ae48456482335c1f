#include "core/formats/folder_names.h"

#include "core/base/text.h"
#include "core/formats/format_table.h"
#include "core/formats/map_files.h"
#include "core/formats/named_files.h"
#include "core/formats/text/file_names.h"

namespace signpost {
namespace {

bool HasExtension(const std::filesystem::path& path, std::string_view list) {
  return path.has_extension() && IsWordOf(Lower(path.extension().string()), list);
}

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

std::string MapNameOf(const std::filesystem::path& path) {
  const Format* format = FormatOfPath(path);
  std::error_code unreadable;
  if (HasExtension(path, ".bin") &&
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

bool MayBeTiledAsset(const std::filesystem::path& path) {
  return HasExtension(path, ".tsx .tsj .tx .tj .json");
}

}  // namespace signpost
