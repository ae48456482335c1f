#include "core/formats/map_files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "core/base/text.h"
#include "core/formats/dimacs_reader.h"
#include "core/formats/grid_reader.h"
#include "core/formats/json_reader.h"
#include "core/formats/layout_reader.h"
#include "core/formats/lif_reader.h"
#include "core/formats/network_reader.h"
#include "core/formats/yaml_tree.h"

namespace signpost {
namespace {

enum class Format : uint8_t {
  kJson,
  kLif,
  kJsonLayout,
  kYamlLayout,
  kDimacsArcs,
  kDimacsCoordinates,
  kGrid,
  kTable
};

std::string ExtensionOf(const std::filesystem::path& path) {
  return Lower(path.extension().string());
}

bool HasTableExtension(const std::filesystem::path& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".xlsx";
}

// The extension decides only where the contents do not, so that errors are in the format's terms.
Format FormatOf(const TextFile& file) {
  const std::string extension = ExtensionOf(file.name());
  const std::string_view text = Trim(file.text());
  if (extension == ".yaml" || extension == ".yml") return Format::kYamlLayout;
  if (text.starts_with('{') || text.starts_with("//") || extension == ".json" ||
      extension == ".lif") {
    const std::string key =
        FirstKeyAmong(file, {"nodes", "edges", "grid", "blocks", "layouts", "metainformation"});
    if (key == "layouts" || key == "metainformation") return Format::kLif;
    return key == "blocks" ? Format::kJsonLayout : Format::kJson;
  }
  if (HasTableExtension(file.name())) return Format::kTable;
  const char kind = DimacsKind(file);
  if (kind == 'a' || (kind == 0 && extension == ".gr")) return Format::kDimacsArcs;
  if (kind == 'v' || extension == ".co") return Format::kDimacsCoordinates;
  if (text.starts_with("blocks:") || text.find("\nblocks:") != std::string_view::npos)
    return Format::kYamlLayout;
  return LooksLikeNetworkTable(file) ? Format::kTable : Format::kGrid;
}

// The files of one map, sorted by what they are.
class MapFiles {
 public:
  MapFiles(const ReadRules& rules, Reservation& memory)
      : rules_(rules), memory_(memory), builder_("", &memory) {}

  absl::Status Add(MapFile file) {
    if (IsWorkbook(file.bytes)) {
      tables_.push_back(std::move(file));
      return absl::OkStatus();
    }
    SP_ASSIGN_OR_RETURN(TextFile text, TextFile::Decode(file.name, std::move(file.bytes)));
    const Format format = FormatOf(text);
    texts_.emplace_back(format, std::move(text));
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const Graph>> Read() && {
    std::ranges::stable_sort(texts_, {}, &Text::first);
    // Whatever else is plain text beside a layout or a table, or has table rules, is a table too.
    const bool with_tables = !tables_.empty() || rules_.table != TableRules() ||
                             std::ranges::any_of(texts_, [](const Text& text) {
                               return IsLayout(text.first) || text.first == Format::kTable;
                             });
    for (; with_tables && !texts_.empty() && texts_.back().first >= Format::kGrid;
         texts_.pop_back())
      tables_.push_back({texts_.back().second.name(), std::string(texts_.back().second.text())});
    SP_RETURN_IF_ERROR(CheckCompany());
    SP_RETURN_IF_ERROR(texts_.empty()
                           ? ReadNetworkTables(std::move(tables_), rules_.table, memory_, builder_)
                           : ReadText());
    texts_.clear();
    return std::move(builder_).Build();
  }

 private:
  using Text = std::pair<Format, TextFile>;

  static bool IsLayout(Format format) {
    return format == Format::kJsonLayout || format == Format::kYamlLayout;
  }

  absl::Status CheckCompany() const {
    const Format format = texts_.empty() ? Format::kTable : texts_[0].first;
    const std::string name = texts_.empty() ? Printable(tables_[0].name) : texts_[0].second.name();
    const bool is_pair = texts_.size() == 2 && format == Format::kDimacsArcs &&
                         texts_[1].first == Format::kDimacsCoordinates;
    if ((texts_.size() > 1 && !is_pair) ||
        (!tables_.empty() && format != Format::kTable && !IsLayout(format))) {
      return Invalid(
          "{} and {}: a map is one file, a DIMACS .gr file with its .co file, a layout with its "
          "bin lists, or tables of nodes and edges",
          name, tables_.empty() ? texts_[1].second.name() : Printable(tables_[0].name));
    }
    if (format != Format::kGrid && !rules_.grid.empty()) {
      return Invalid(
          "{}: neighbors, corner cutting and a legend apply only to grid files; a grid in JSON has "
          "its own \"rules\"",
          name);
    }
    if (tables_.empty() && rules_.table != TableRules())
      return Invalid("{}: columns, direction, coordinates and decimal apply only to tables", name);
    return absl::OkStatus();
  }

  absl::Status ReadText() {
    const auto& [format, file] = texts_.front();
    builder_.SetFileNames(file.name(), file.name());
    if (format == Format::kJson) return ReadJsonMap(file, builder_);
    if (format == Format::kLif || IsLayout(format)) {
      SP_RETURN_IF_ERROR(
          builder_.ReserveScratch(TreeBytes(file) * (format == Format::kYamlLayout ? 4 : 1)));
      SP_ASSIGN_OR_RETURN(const JsonValue root,
                          format == Format::kYamlLayout ? ParseYaml(file) : ParseJson(file));
      if (format == Format::kLif) return ReadLif(file, root, builder_);
      return ReadLayout(file, root, std::move(tables_), rules_.table, memory_, builder_);
    }
    if (format == Format::kDimacsArcs)
      return ReadDimacs(file, texts_.size() > 1 ? &texts_[1].second : nullptr, builder_);
    if (format == Format::kDimacsCoordinates)
      return Invalid("{}: this holds only coordinates; give its .gr file too", file.name());
    if (Lower(file.text().substr(0, 8)) == "version ")
      return Invalid("{}: this is a Moving AI scenario; give the .map file instead", file.name());
    SP_ASSIGN_OR_RETURN(Grid grid, ReadGridFile(file, rules_.grid));
    builder_.SetGrid(std::move(grid));
    return absl::OkStatus();
  }

  const ReadRules& rules_;
  Reservation& memory_;
  GraphBuilder builder_;
  std::vector<Text> texts_;
  std::vector<MapFile> tables_;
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

std::string MapNameOf(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 9> kExtensions = {".json", ".map",  ".txt", ".grid", ".gr",
                                                           ".co",   ".yaml", ".yml", ".lif"};
  std::string name = path.stem().string();
  if (!HasTableExtension(path))
    return std::ranges::count(kExtensions, ExtensionOf(path)) > 0 ? name : "";
  const size_t cut = name.find_last_of("-_.");
  for (const std::string part : {"node", "edge", "link", "bin", "config"}) {
    const std::string ending = Lower(name.substr(cut + 1));
    if (cut != std::string::npos && (ending == part || ending == part + "s"))
      return name.substr(0, cut);
  }
  return name;
}

absl::StatusOr<std::shared_ptr<const Graph>> ReadMap(std::vector<MapFile> files,
                                                     const ReadRules& rules, Reservation* memory) {
  if (files.empty()) return Invalid("there is no file to read");
  Reservation unlimited;
  MapFiles map(rules, memory != nullptr ? *memory : unlimited);
  for (MapFile& file : files) SP_RETURN_IF_ERROR(map.Add(std::move(file)));
  return std::move(map).Read();
}

absl::StatusOr<std::shared_ptr<const Graph>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const ReadRules& rules, Reservation* memory) {
  std::vector<MapFile> files;
  for (const std::filesystem::path& path : paths) {
    SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path));
    files.push_back(std::move(file));
  }
  return ReadMap(std::move(files), rules, memory);
}

}  // namespace signpost
