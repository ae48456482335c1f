#include "core/formats/map_files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "core/base/text.h"
#include "core/formats/dimacs_reader.h"
#include "core/formats/grid_reader.h"
#include "core/formats/json_reader.h"

namespace signpost {
namespace {

enum class Format : uint8_t { kJson, kDimacsArcs, kDimacsCoordinates, kGrid };

std::string ExtensionOf(const std::filesystem::path& path) {
  return Lower(path.extension().string());
}

// The extension decides only where the contents do not, so that errors are in the format's terms.
Format FormatOf(const TextFile& file) {
  const std::string extension = ExtensionOf(file.name());
  if (Trim(file.text()).starts_with('{') || extension == ".json") return Format::kJson;
  const char kind = DimacsKind(file);
  if (kind == 'a' || (kind == 0 && extension == ".gr")) return Format::kDimacsArcs;
  if (kind == 'v' || extension == ".co") return Format::kDimacsCoordinates;
  return Format::kGrid;
}

absl::Status Read(const std::vector<TextFile>& files, const GridRules& rules,
                  GraphBuilder& builder) {
  const TextFile& file = files.front();
  const Format format = FormatOf(file);
  const bool has_coordinates = files.size() == 2 && format == Format::kDimacsArcs &&
                               FormatOf(files[1]) == Format::kDimacsCoordinates;
  if (files.size() > 1 && !has_coordinates) {
    return Invalid("{} and {}: a map is one file, or a DIMACS .gr file with its .co file",
                   file.name(), files[1].name());
  }
  if (format != Format::kGrid && !rules.empty()) {
    return Invalid(
        "{}: neighbors, corner cutting and a legend apply only to grid files; a grid in JSON has "
        "its own \"rules\"",
        file.name());
  }
  if (format == Format::kJson) return ReadJsonMap(file, builder);
  if (format == Format::kDimacsArcs)
    return ReadDimacs(file, has_coordinates ? &files[1] : nullptr, builder);
  if (format == Format::kDimacsCoordinates) {
    return Invalid("{}: this holds only coordinates; give its .gr file too", file.name());
  }
  if (Lower(file.text().substr(0, 8)) == "version ") {
    return Invalid("{}: this is a Moving AI scenario; give the .map file instead", file.name());
  }
  SP_ASSIGN_OR_RETURN(Grid grid, ReadGridFile(file, rules));
  builder.SetGrid(std::move(grid));
  return absl::OkStatus();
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

bool HasMapExtension(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 6> kExtensions = {".json", ".map", ".txt",
                                                           ".grid", ".gr",  ".co"};
  return std::ranges::count(kExtensions, ExtensionOf(path)) > 0;
}

absl::StatusOr<std::shared_ptr<const Graph>> ReadMap(std::vector<MapFile> files,
                                                     const GridRules& rules, Reservation* memory) {
  if (files.empty()) return Invalid("there is no file to read");
  std::vector<TextFile> texts;
  for (MapFile& file : files) {
    SP_ASSIGN_OR_RETURN(TextFile text, TextFile::Decode(file.name, std::move(file.bytes)));
    texts.push_back(std::move(text));
  }
  if (FormatOf(texts.front()) == Format::kDimacsCoordinates) std::ranges::reverse(texts);
  GraphBuilder builder(texts.front().name(), memory);
  SP_RETURN_IF_ERROR(Read(texts, rules, builder));
  texts.clear();
  return std::move(builder).Build();
}

absl::StatusOr<std::shared_ptr<const Graph>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const GridRules& rules, Reservation* memory) {
  std::vector<MapFile> files;
  for (const std::filesystem::path& path : paths) {
    SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path));
    files.push_back(std::move(file));
  }
  return ReadMap(std::move(files), rules, memory);
}

}  // namespace signpost
