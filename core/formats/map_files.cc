#include "core/formats/map_files.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "core/base/text.h"
#include "core/formats/readers/dimacs_reader.h"
#include "core/formats/readers/grid_reader.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/readers/layout_reader.h"
#include "core/formats/readers/lif_reader.h"
#include "core/formats/readers/nav2_reader.h"
#include "core/formats/readers/network_reader.h"
#include "core/formats/readers/obj_reader.h"
#include "core/formats/readers/waypoint_reader.h"
#include "core/formats/text/xml_file.h"
#include "core/formats/text/yaml_tree.h"

namespace signpost {
namespace {

enum class Format : uint8_t {
  kJson,
  kLif,
  kJsonLayout,
  kYamlLayout,
  kDimacsArcs,
  kDimacsCoordinates,
  kRouteGraph,
  kOccupancy,
  kWaypointTable,
  kMesh,
  kGrid,
  kTable
};

std::string NameOf(Format format) {
  constexpr std::array kNames = {"Signpost's JSON",
                                 "LIF",
                                 "a warehouse layout",
                                 "a warehouse layout",
                                 "DIMACS",
                                 "DIMACS",
                                 "a Nav2 route graph",
                                 "an occupancy map",
                                 "Bot Warfare waypoints",
                                 "a mesh",
                                 "a grid",
                                 "tables of nodes and edges"};
  return kNames[Raw(format)];
}

std::string ExtensionOf(const std::filesystem::path& path) {
  return Lower(path.extension().string());
}

bool HasTableExtension(const std::filesystem::path& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".csv" || extension == ".tsv" || extension == ".xlsx";
}

// The extension decides only where the contents do not, so that errors are in the format's terms.
Format FormatOf(const TextFile& file, ReaderMemory& memory) {
  const std::string extension = ExtensionOf(file.name());
  const std::string_view text = Trim(file.text());
  const auto has_line = [&](const std::string& start) {
    return text.starts_with(start) || text.find("\n" + start) != std::string_view::npos;
  };
  if (has_line("image:") || has_line("free_thresh:")) return Format::kOccupancy;
  if (extension == ".yaml" || extension == ".yml") return Format::kYamlLayout;
  if (extension == ".obj" || (extension.empty() && has_line("v ") && has_line("f ")))
    return Format::kMesh;
  if (text.starts_with('{') || text.starts_with("//") || extension == ".json" ||
      extension == ".lif" || extension == ".geojson") {
    const std::string key = FirstKeyAmong(
        file, {"nodes", "edges", "grid", "blocks", "layouts", "metainformation", "features"},
        memory);
    if (key == "features" || extension == ".geojson") return Format::kRouteGraph;
    if (key == "layouts" || key == "metainformation") return Format::kLif;
    return key == "blocks" ? Format::kJsonLayout : Format::kJson;
  }
  if (LooksLikeWaypointTable(file)) return Format::kWaypointTable;
  if (HasTableExtension(file.name())) return Format::kTable;
  const char kind = DimacsKind(file);
  if (kind == 'a' || (kind == 0 && extension == ".gr")) return Format::kDimacsArcs;
  if (kind == 'v' || extension == ".co") return Format::kDimacsCoordinates;
  if (has_line("blocks:")) return Format::kYamlLayout;
  return LooksLikeNetworkTable(file) ? Format::kTable : Format::kGrid;
}

// The files of one map, sorted by what they are.
class MapFiles {
 public:
  MapFiles(const ReadRules& rules, Reservation& memory)
      : rules_(rules), memory_(memory), builder_("", &memory) {}

  absl::Status Add(MapFile file) {
    if (IsPgm(file.bytes)) {
      if (image_)
        return Invalid("{} and {}: an occupancy map has one image", Printable(image_->name),
                       Printable(file.name));
      image_ = std::move(file);
      return absl::OkStatus();
    }
    if (IsWorkbook(file.bytes)) {
      tables_.push_back(std::move(file));
      return absl::OkStatus();
    }
    // The caller has counted the file as it came, but in another encoding a byte may become three.
    if (!rules_.encoding.empty() || !IsUtf8(file.bytes)) {
      const size_t wide = std::ranges::count_if(file.bytes, [](uint8_t c) { return c >= 0x80; });
      SP_RETURN_IF_ERROR(builder_.reader_memory().Add(2 * kFileCopies * wide));
    }
    SP_ASSIGN_OR_RETURN(TextFile text,
                        TextFile::Decode(file.name, std::move(file.bytes), rules_.encoding));
    SP_RETURN_IF_ERROR(RefuseXml(text));
    const Format format = FormatOf(text, builder_.reader_memory());
    texts_.emplace_back(format, std::move(text));
    return absl::OkStatus();
  }

  absl::StatusOr<std::shared_ptr<const Graph>> Read() {
    std::ranges::stable_sort(texts_, {}, &Text::first);
    SP_RETURN_IF_ERROR(TakeSight());
    // Whatever else is plain text beside a layout or a table, or has table rules, is a table too.
    const bool with_tables = !tables_.empty() || rules_.table != TableRules() ||
                             std::ranges::any_of(texts_, [](const Text& text) {
                               return IsLayout(text.first) || text.first == Format::kTable;
                             });
    for (; with_tables && !texts_.empty() && texts_.back().first >= Format::kGrid;
         texts_.pop_back())
      tables_.push_back({texts_.back().second.name(), std::string(texts_.back().second.text())});
    SP_RETURN_IF_ERROR(CheckCompany());
    builder_.account().SetFormat(NameOf(texts_.empty() ? Format::kTable : texts_[0].first));
    SP_RETURN_IF_ERROR(texts_.empty()
                           ? ReadNetworkTables(std::move(tables_), rules_.table,
                                               /*needs_edges=*/!links(), memory_, builder_)
                           : ReadText());
    SP_RETURN_IF_ERROR(ApplyNetRules());
    if (!rules_.case_sensitive) builder_.QuestionLetterCase();
    texts_.clear();
    return std::move(builder_).Build();
  }

  const Account& account() { return builder_.account(); }

 private:
  using Text = std::pair<Format, TextFile>;

  static bool IsLayout(Format format) {
    return format == Format::kJsonLayout || format == Format::kYamlLayout;
  }

  bool links() const { return mesh_ || walls_ || rules_.net.asks_for_links(); }

  // A mesh, or a grid beside a file of nodes, says what those can see.
  absl::Status TakeSight() {
    const auto find = [this](Format format) {
      return std::ranges::find(texts_, format, &Text::first);
    };
    if (const auto mesh = find(Format::kMesh); mesh != texts_.end()) {
      if (texts_.size() + tables_.size() == 1)
        return Invalid("{}: a mesh only blocks sight; give a file of nodes too",
                       mesh->second.name());
      SP_ASSIGN_OR_RETURN(mesh_, ReadObj(mesh->second, builder_.reader_memory()));
      texts_.erase(mesh);
      if (find(Format::kMesh) != texts_.end())
        return Invalid("{}: a map has one mesh; export the level as one file",
                       find(Format::kMesh)->second.name());
    }
    const auto grid = find(Format::kGrid);
    const bool beside_nodes = find(Format::kJson) != texts_.end() ||
                              (rules_.net.asks_for_links() && texts_.size() + tables_.size() > 1);
    if (grid != texts_.end() && beside_nodes) {
      if (rules_.grid.coarsen > 1)
        return Invalid("{}: a grid that blocks sight cannot be coarsened", grid->second.name());
      SP_ASSIGN_OR_RETURN(walls_, ReadGrid(grid->second));
      texts_.erase(grid);
    }
    const bool has_yaml = find(Format::kOccupancy) != texts_.end();
    if (has_yaml == image_.has_value()) return absl::OkStatus();
    return Invalid("{}: an occupancy map is its YAML file and its PGM image; give both",
                   has_yaml ? find(Format::kOccupancy)->second.name() : Printable(image_->name));
  }

  absl::Status ApplyNetRules() {
    if (rules_.net.up_axis) builder_.SetUpAxis(*rules_.net.up_axis);
    if (rules_.net.waypoint_width) builder_.MakeWaypoints(*rules_.net.waypoint_width);
    if (!links()) return absl::OkStatus();
    LinkRule rule = builder_.TakeLinkRule().value_or(LinkRule());
    rules_.net.ApplyTo(rule);
    if (mesh_) rule.mesh = *std::move(mesh_);
    if (walls_) rule.walls = std::move(walls_);
    return builder_.SetLinkRule(std::move(rule));
  }

  absl::StatusOr<Grid> ReadGrid(const TextFile& file) {
    SP_RETURN_IF_ERROR(builder_.reader_memory().Add(rules_.grid.BytesToDraw(file.text().size())));
    return ReadGridFile(file, rules_.grid);
  }

  absl::Status ReadTree(Format format, const TextFile& file) {
    const bool is_yaml = format == Format::kYamlLayout || format == Format::kOccupancy;
    ReaderMemory& memory = builder_.reader_memory();
    SP_ASSIGN_OR_RETURN(const JsonValue root,
                        is_yaml ? ParseYaml(file, memory) : ParseJson(file, memory));
    if (format == Format::kLif) return ReadLif(file, root, builder_);
    if (format == Format::kRouteGraph) return ReadRouteGraph(file, root, builder_);
    if (IsLayout(format))
      return ReadLayout(file, root, std::move(tables_), rules_.table, memory_, builder_);
    SP_RETURN_IF_ERROR(memory.Add(rules_.grid.BytesToDraw(image_->bytes.size())));
    SP_ASSIGN_OR_RETURN(Grid grid,
                        ReadOccupancyMap(file, root, *image_, rules_.grid, builder_.account()));
    builder_.SetGrid(std::move(grid));
    return absl::OkStatus();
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
    if (format != Format::kGrid && !image_ && !walls_ && !rules_.grid.empty()) {
      return Invalid(
          "{}: neighbors, corner cutting, a legend and coarsening apply only to grid files; a grid "
          "in JSON has "
          "its own \"rules\"",
          name);
    }
    if (tables_.empty() && rules_.table != TableRules())
      return Invalid("{}: columns, sheets, direction, coordinates and decimal apply only to tables",
                     name);
    return absl::OkStatus();
  }

  absl::Status ReadText() {
    const auto& [format, file] = texts_.front();
    builder_.SetFileNames(file.name(), file.name());
    if (format == Format::kJson) return ReadJsonMap(file, builder_);
    if (format == Format::kLif || format == Format::kRouteGraph || format == Format::kOccupancy ||
        IsLayout(format))
      return ReadTree(format, file);
    if (format == Format::kWaypointTable) return ReadWaypointTable(file, builder_);
    if (format == Format::kDimacsArcs)
      return ReadDimacs(file, texts_.size() > 1 ? &texts_[1].second : nullptr, builder_);
    if (format == Format::kDimacsCoordinates)
      return Invalid("{}: this holds only coordinates; give its .gr file too", file.name());
    if (Lower(file.text().substr(0, 8)) == "version ")
      return Invalid("{}: this is a Moving AI scenario; give the .map file instead", file.name());
    SP_ASSIGN_OR_RETURN(Grid grid, ReadGrid(file));
    builder_.SetGrid(std::move(grid));
    return absl::OkStatus();
  }

  const ReadRules& rules_;
  Reservation& memory_;
  GraphBuilder builder_;
  std::vector<Text> texts_;
  std::vector<MapFile> tables_;
  std::optional<MapFile> image_;
  std::optional<Mesh> mesh_;
  std::optional<Grid> walls_;
};

}  // namespace

absl::Status ReadRules::Parse(std::string_view name, std::string_view text) {
  const std::string key = FoldKeyword(name);
  if (key == "neighbors") return grid.ParseNeighbors(text);
  if (key == "cornercutting") return grid.ParseCornerCutting(text);
  if (key == "casesensitive") {
    case_sensitive = text != "false";
    if (text.empty() || text == "true" || text == "false") return absl::OkStatus();
    return Invalid("{} is neither true nor false", Quote(text));
  }
  if (key == "legend") return grid.ParseLegend(text);
  if (key == "tilevalues") return grid.ParseTileValues(text);
  if (key == "coarsen")
    return (grid.coarsen = ParseInteger(text).value_or(0)) > 0
               ? absl::OkStatus()
               : Invalid("{} is not a number of tiles", Quote(text));
  if (key == "threshold")
    return (grid.threshold = ParseNumber(text)) ? absl::OkStatus()
                                                : Invalid("{} is not a number", Quote(text));
  if (key == "column") return table.ParseColumn(text);
  if (key == "direction") return table.ParseDirection(text);
  if (key == "coordinates") return table.ParseCoordinates(text);
  if (key == "decimal") return table.ParseDecimal(text);
  if (key == "hiddenrows") return table.ParseHiddenRows(text);
  if (key == "sheet") {
    table.sheets.emplace_back(text);
    return IsUtf8(text) ? absl::OkStatus() : Invalid("{} is not UTF-8", Quote(text));
  }
  if (key == "encoding") {
    encoding = text;
    // With a slash, iconv would take options, such as to drop what it cannot read.
    const bool is_name = std::ranges::all_of(
        text, [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; });
    return is_name ? absl::OkStatus() : Invalid("{} is no encoding's name", Quote(text));
  }
  if (key == "nonrackbins") return table.ParseNonRackBins(text);
  return net.Parse(key, text).value_or(Invalid(
      "it is none of file, wait=false, or the flags with which \"signpost check\" reads a map"));
}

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
  constexpr std::array<std::string_view, 12> kExtensions = {".json", ".map",     ".txt",  ".grid",
                                                            ".gr",   ".co",      ".yaml", ".yml",
                                                            ".lif",  ".geojson", ".pgm",  ".obj"};
  std::string name = path.stem().string();
  if (!HasTableExtension(path))
    return std::ranges::count(kExtensions, ExtensionOf(path)) > 0 ? name : "";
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

absl::StatusOr<std::shared_ptr<const Graph>> ReadMap(std::vector<MapFile> files,
                                                     const ReadRules& rules, Reservation* memory,
                                                     Account* account) {
  if (files.empty()) return Invalid("there is no file to read");
  Reservation unlimited;
  MapFiles map(rules, memory != nullptr ? *memory : unlimited);
  for (MapFile& file : files) SP_RETURN_IF_ERROR(map.Add(std::move(file)));
  SP_ASSIGN_OR_RETURN(std::shared_ptr<const Graph> graph, map.Read());
  if (account != nullptr) *account = map.account();
  return graph;
}

absl::StatusOr<std::shared_ptr<const Graph>> ReadMapAt(
    const std::vector<std::filesystem::path>& paths, const ReadRules& rules, Reservation* memory,
    Account* account) {
  std::vector<MapFile> files;
  for (const std::filesystem::path& path : paths) {
    SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path));
    files.push_back(std::move(file));
  }
  return ReadMap(std::move(files), rules, memory, account);
}

}  // namespace signpost
