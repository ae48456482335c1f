// A graph is written out as a table of nodes and a table of edges, which the reader of tables then
// reads. So one rule gives the roles in both formats, and the same graph makes the same map.
#include "core/formats/graphml/graphml_reader.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/base/text.h"
#include "core/formats/readers/edge_directions.h"
#include "core/formats/sheets/table.h"
#include "core/formats/text/xml_file.h"

namespace signpost {
namespace {

constexpr size_t kMaxGraphAttributes = 900;  // Of nodes, or of edges. A table takes 1,000 columns.

// A CSV file in which each row is on the line that its element has in the GraphML file, so that
// errors name that line. Rows fall behind where a line has several elements.
class ElementTable {
 public:
  explicit ElementTable(ReaderMemory& memory) : memory_(memory) {}

  absl::Status AddRow(std::span<const std::string_view> cells, uint32_t line) {
    const size_t gap = line > next_line_ ? line - next_line_ : 0;
    // A default is repeated in every row, so the table can be far larger than the file.
    size_t bytes = gap + 2;
    for (const std::string_view cell : cells) bytes += 2 * cell.size() + 3;
    if (text_.size() + bytes > kMaxUnzippedBytes)
      return OverLimit("the attributes come to more than {}", FormatBytes(kMaxUnzippedBytes));
    SP_RETURN_IF_ERROR(memory_.Add(2 * bytes));
    text_.append(gap, '\n');
    // A first column without a title keeps a node named "Total" from passing for a row of totals.
    if (next_line_ > 1) text_ += '-';
    for (const std::string_view cell : cells) {
      text_ += ",\"";
      for (const char c : cell) text_.append(c == '"' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
      text_ += '"';
    }
    text_ += '\n';
    next_line_ += gap + 1;
    return absl::OkStatus();
  }

  std::string Take() && { return std::move(text_); }

 private:
  ReaderMemory& memory_;
  std::string text_;
  size_t next_line_ = 1;
};

// The attributes that a file declares for one kind of element. Their text is in the XML tree.
struct GraphAttributes {
  bool Has(std::string_view title) const { return std::ranges::count(titles, title) > 0; }
  std::string Describe(std::string_view owners) const {
    if (titles.empty()) return fmt::format("{} have no attributes", owners);
    return fmt::format("the attributes of {} are {}", owners,
                       ListTitles({titles.begin(), titles.end()}));
  }

  std::vector<std::string_view> titles;
  std::vector<std::string_view> defaults;
  // From a key's id to its place in the lists, or to nullopt if it is passed over.
  std::map<std::string_view, std::optional<size_t>> places;
};

struct WrittenTables {
  TableRules rules;  // By which to read them.
  std::string node_attributes;
  std::string edge_attributes;
};

// An attribute of edges whose title a table would take for a direction.
struct DirectionAttribute {
  bool SaysTwoWay(std::string_view value) const {
    if (role == "direction") return ParseWay(value) == Way::kBoth;
    return ParseFlag(value) == (role == "two_way");
  }

  std::string_view title;
  std::string_view role;
  size_t place;
};

// yEd calls every graph directed, and shows an edge's direction by its arrowheads alone.
std::optional<Way> WayOfArrows(pugi::xml_node edge) {
  const pugi::xml_node arrows =
      edge.find_node([](pugi::xml_node each) { return LocalName(each.name()) == "Arrows"; });
  if (arrows.empty()) return std::nullopt;
  const auto has_head = [&](const char* end) {
    return std::string_view(arrows.attribute(end).as_string("none")) != "none";
  };
  if (has_head("source") == has_head("target")) return Way::kBoth;
  return has_head("target") ? Way::kForwards : Way::kBackwards;
}

class GraphMlReader {
 public:
  GraphMlReader(const XmlFile& xml, ReaderInput& in)
      : xml_(xml), in_(in), file_(*in.file), rules_(in.table_rules) {}

  // Adds the two tables to the input.
  absl::StatusOr<WrittenTables> WriteTables() && {
    SP_RETURN_IF_ERROR(FindGraph());
    SP_ASSIGN_OR_RETURN(const GraphAttributes of_graph, ReadKeys("graph"));
    SP_ASSIGN_OR_RETURN(const GraphAttributes of_nodes, ReadKeys("node"));
    SP_ASSIGN_OR_RETURN(const GraphAttributes of_edges, ReadKeys("edge"));
    SP_ASSIGN_OR_RETURN(const auto graph_values, ValuesOf(graph_, of_graph));
    std::string_view crs;
    for (size_t i = 0; i < graph_values.size(); ++i) {
      if (Lower(of_graph.titles[i]) == "crs") crs = graph_values[i];
    }
    SP_RETURN_IF_ERROR(WriteNodes(of_nodes, crs));
    SP_RETURN_IF_ERROR(WriteEdges(of_edges, /*is_osmnx=*/!crs.empty() && of_edges.Has("osmid")));
    if (rules_.decimal == TableRules::Decimal::kUnset) rules_.decimal = TableRules::Decimal::kPoint;
    return WrittenTables{std::move(rules_), of_nodes.Describe("nodes"), of_edges.Describe("edges")};
  }

 private:
  static bool Is(pugi::xml_node element, std::string_view name) {
    return LocalName(element.name()) == name;
  }
  std::string Place(pugi::xml_node element) const { return file_.Place(xml_.LineOf(element)); }

  absl::Status FindGraph() {
    for (const pugi::xml_node child : xml_.root()) {
      if (!Is(child, "graph")) continue;
      if (!graph_.empty()) return Invalid("{}: this is a second graph; a map is one", Place(child));
      graph_ = child;
    }
    if (graph_.empty()) return Invalid("{}: the file has no <graph>", file_.name());
    for (const pugi::xml_node child : graph_) {
      if (Is(child, "hyperedge"))
        return Invalid("{}: hyperedges are not read; write them as edges", Place(child));
      if (!child.find_child([](pugi::xml_node each) { return Is(each, "graph"); }).empty())
        return Invalid("{}: nested graphs are not read; ungroup the nodes", Place(child));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<GraphAttributes> ReadKeys(std::string_view kind) {
    GraphAttributes attributes;
    for (const pugi::xml_node key : xml_.root()) {
      const std::string_view domain = key.attribute("for").as_string("all");
      if (!Is(key, "key") || (domain != kind && domain != "all")) continue;
      const std::string_view id = key.attribute("id").value();
      const std::string_view title =
          key.attribute("attr.name").as_string(key.attribute("id").value());
      const auto [place, is_new] = attributes.places.emplace(id, std::nullopt);
      if (!is_new) return Invalid("{}: the key {} is declared twice", Place(key), Quote(id));
      if (attributes.places.size() > kMaxGraphAttributes)
        return OverLimit("{}: there are more than {} keys for one kind of element", Place(key),
                         kMaxGraphAttributes);
      if (!key.attribute("yfiles.type").empty()) {
        in_.draft.account().PassOver(file_.name() + ": yEd's drawing, with its places and labels");
        continue;
      }
      // The elements themselves say these.
      if (IsWordOf(FoldKeyword(title), "id source target u v key")) {
        in_.draft.account().PassOver(
            fmt::format("{}: the {} attribute {}", file_.name(), kind, Quote(title)));
        continue;
      }
      // NetworkX declares an attribute once for each type that its values have.
      place->second = std::ranges::find(attributes.titles, title) - attributes.titles.begin();
      if (!attributes.Has(title)) {
        attributes.titles.push_back(title);
        attributes.defaults.emplace_back();
      }
      const pugi::xml_node given = key.find_child([](auto each) { return Is(each, "default"); });
      if (!given.empty()) attributes.defaults[*place->second] = given.text().get();
    }
    return attributes;
  }

  absl::StatusOr<std::vector<std::string_view>> ValuesOf(pugi::xml_node element,
                                                         const GraphAttributes& attributes) const {
    std::vector<std::string_view> values = attributes.defaults;
    for (const pugi::xml_node data : element) {
      if (!Is(data, "data")) continue;
      const std::string_view key = data.attribute("key").value();
      const auto place = attributes.places.find(key);
      if (place == attributes.places.end())
        return Invalid("{}: no <key> with the id {} is declared for a {}", Place(data), Quote(key),
                       Quote(element.name()));
      if (place->second) values[*place->second] = data.text().get();
    }
    return values;
  }

  absl::Status WriteNodes(const GraphAttributes& attributes, std::string_view crs) {
    ElementTable table(in_.draft.reader_memory());
    const bool adds_crs = !crs.empty() && !attributes.Has("crs");
    std::vector<std::string_view> titles = attributes.titles;
    titles.insert(titles.begin(), "id");
    if (adds_crs) titles.emplace_back("crs");
    SP_RETURN_IF_ERROR(table.AddRow(titles, 1));
    for (const pugi::xml_node node : graph_) {
      if (!Is(node, "node")) continue;
      SP_ASSIGN_OR_RETURN(std::vector<std::string_view> cells, ValuesOf(node, attributes));
      cells.insert(cells.begin(), node.attribute("id").value());
      if (adds_crs) cells.push_back(std::exchange(crs, ""));
      SP_RETURN_IF_ERROR(At(file_.name(), table.AddRow(cells, xml_.LineOf(node))));
    }
    rules_.columns["id"] = "id";
    in_.tables.push_back({file_.name(), std::move(table).Take()});
    return absl::OkStatus();
  }

  absl::StatusOr<bool> IsDirected(pugi::xml_node edge, std::optional<Way> arrows) const {
    if (const auto given = in_.table_rules.direction; given != TableRules::Direction::kUnset)
      return given == TableRules::Direction::kOneWay;
    if (arrows) return arrows != Way::kBoth;
    const std::string_view usual = graph_.attribute("edgedefault").value();
    std::optional<bool> directed;
    if (usual == "directed" || usual == "undirected") directed = usual == "directed";
    if (const auto own = edge.attribute("directed"); !own.empty())
      directed = ParseFlag(own.value());
    if (!directed)
      return Invalid(
          "{}: neither the edge's \"directed\" nor the graph's \"edgedefault\" says which way it "
          "leads; give --direction one-way or --direction two-way",
          Place(edge));
    return *directed;
  }

  // An undirected graph keeps no order of an edge's ends, so an attribute that calls the edge
  // one-way does not say for certain which way.
  absl::Status AskAbout(const DirectionAttribute& attribute, std::string_view value,
                        pugi::xml_node edge, bool directed) const {
    if (in_.table_rules.direction != TableRules::Direction::kUnset) return absl::OkStatus();
    // OSMnx writes an edge for each direction of a street whose "oneway" is false.
    if (directed && (attribute.title == "oneway" || !attribute.SaysTwoWay(value)))
      return absl::OkStatus();
    return Invalid(
        "{0}: the edge is {1}, but edges have the attribute {2}; if that says which lead only from "
        "source to target give --column {3}={2}, or else --direction {4}",
        Place(edge), directed ? "directed" : "undirected", Quote(attribute.title), attribute.role,
        directed ? "one-way" : "two-way");
  }

  absl::Status WriteEdges(const GraphAttributes& attributes, bool is_osmnx) {
    constexpr std::array kDirectionRoles = {"one_way", "two_way", "direction"};
    const bool adds_directed = std::ranges::all_of(
        kDirectionRoles, [&](const char* role) { return rules_.columns[role].empty(); });
    std::vector<DirectionAttribute> directions;
    for (size_t place = 0; place < attributes.titles.size(); ++place) {
      const std::string_view title = attributes.titles[place];
      if (const auto role = DirectionRoleOf(title); !role.empty())
        directions.push_back({title, role, place});
    }
    // With the titles of OSMnx's own tables, its lists of widths are read as they are there.
    const std::string source = rules_.columns["source"] = is_osmnx ? "u" : "source";
    const std::string target = rules_.columns["target"] = is_osmnx ? "v" : "target";
    std::vector<std::string_view> titles = attributes.titles;
    titles.insert(titles.begin(), {source, target});
    if (adds_directed) {
      titles.emplace_back(attributes.Has("directed") ? "<edge directed>" : "directed");
      rules_.columns["one_way"] = titles.back();
      rules_.direction = TableRules::Direction::kTwoWay;  // Every row says, so nothing is asked.
    }
    if (is_osmnx) titles.emplace_back("key");

    ElementTable table(in_.draft.reader_memory());
    SP_RETURN_IF_ERROR(table.AddRow(titles, 1));
    bool has_arrows = false;
    for (const pugi::xml_node edge : graph_) {
      if (!Is(edge, "edge")) continue;
      SP_ASSIGN_OR_RETURN(std::vector<std::string_view> cells, ValuesOf(edge, attributes));
      std::array<std::string_view, 2> ends = {edge.attribute("source").value(),
                                              edge.attribute("target").value()};
      if (adds_directed) {
        const std::optional<Way> arrows = WayOfArrows(edge);
        if (arrows == Way::kBackwards) std::swap(ends[0], ends[1]);
        has_arrows |= arrows.has_value();
        SP_ASSIGN_OR_RETURN(const bool directed, IsDirected(edge, arrows));
        for (const DirectionAttribute& attribute : directions)
          SP_RETURN_IF_ERROR(AskAbout(attribute, cells[attribute.place], edge, directed));
        cells.emplace_back(directed ? "1" : "0");
      }
      cells.insert(cells.begin(), ends.begin(), ends.end());
      SP_RETURN_IF_ERROR(At(file_.name(), table.AddRow(cells, xml_.LineOf(edge))));
    }
    if (has_arrows && in_.table_rules.direction == TableRules::Direction::kUnset)
      in_.draft.account().Assume("an edge with one arrowhead is one-way, and any other two-way");
    in_.tables.push_back({file_.name(), std::move(table).Take()});
    return absl::OkStatus();
  }

  const XmlFile& xml_;
  ReaderInput& in_;
  const TextFile& file_;
  TableRules rules_;
  pugi::xml_node graph_;
};

absl::StatusOr<WrittenTables> WriteGraphAsTables(ReaderInput& in) {
  SP_ASSIGN_OR_RETURN(const XmlFile xml, XmlFile::Parse(*in.file, in.draft.reader_memory()));
  return GraphMlReader(xml, in).WriteTables();
}

// An error that starts with Table::DescribeHeader() lists columns that the user never wrote.
absl::Status WithAttributesForColumns(const absl::Status& error, const std::string& file,
                                      const WrittenTables& tables) {
  const std::string message(MessageOf(error));
  const std::string start = file + R"(:1: the columns are "", )";
  const size_t end = std::min(message.find("\"; "), message.find(" more; "));
  if (!message.starts_with(start) || end == message.npos) return error;
  const bool is_of_nodes = message.starts_with(start + R"("id")");
  return Error(error.code(), "{}: {}{}", file,
               is_of_nodes ? tables.node_attributes : tables.edge_attributes,
               message.substr(message.find(';', end)));
}

}  // namespace

absl::Status ReadGraphMl(ReaderInput& in) {
  SP_ASSIGN_OR_RETURN(const WrittenTables tables, WriteGraphAsTables(in));
  return WithAttributesForColumns(ReadNetwork(tables.rules, in), in.file->name(), tables);
}

}  // namespace signpost
