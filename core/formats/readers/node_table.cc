#include "core/formats/readers/node_table.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include "core/base/text.h"
#include "core/map/geometry.h"
#include "core/map/projection.h"

namespace signpost {
namespace {

template <class Value>
using ByKey = absl::flat_hash_map<std::string_view, Value, std::hash<std::string_view>>;

// In a hash table that is half full, and while that grows.
constexpr size_t kBytesPerKey = 160;

// The digits after the mark of a key such as "2.50"; empty for any other.
std::string_view FractionOf(std::string_view key) {
  const size_t mark = key.find_first_of(".,");
  if (mark == key.npos || key.find_first_not_of("0123456789", mark + 1) != key.npos) return "";
  return ParseId(key.substr(0, mark)) ? key.substr(mark + 1) : "";
}

// For a system such as "EPSG:4326"; nullopt if it is not known.
std::optional<bool> IsInDegrees(std::string_view crs) {
  const std::string name = FoldKeyword(crs);
  if (name == "wgs84" || name.ends_with("crs84")) return true;
  const std::optional<int64_t> code = ParseInteger(crs.substr(crs.find_last_of(": ") + 1));
  if (!code || *code < 2'000) return std::nullopt;
  // Nearly all geographic systems have codes in this range, and nearly no others do.
  return *code >= 4'000 && *code < 5'000;
}

std::string_view KeyRoleOf(const Table& nodes) { return nodes.Has("id") ? "id" : "name"; }

absl::Status ImplyNodes(const Table& edges, const NodeKeys& keys, MapDraft& draft) {
  absl::flat_hash_set<std::string_view, std::hash<std::string_view>> seen;
  return edges.ForEachRow([&](Table::Row& row) -> absl::Status {
    for (const std::string_view key : {keys.Read(row, "source"), keys.Read(row, "target")}) {
      if (!seen.insert(key).second) continue;
      SP_RETURN_IF_ERROR(draft.AddNode({.id = ParseId(key),
                                        .note = {ParseId(key) ? "" : std::string(key), {}},
                                        .line = row.line()}));
    }
    return absl::OkStatus();
  });
}

// Adds the rows of a table of nodes to a draft, and decides whether its positions are degrees.
class NodeReader {
 public:
  NodeReader(const NetworkTables& network, const NodeKeys& keys, MapDraft& draft)
      : network_(network), nodes_(*network.nodes), keys_(keys), draft_(draft) {}

  absl::StatusOr<NodesRead> Read(const TableRules& rules, const Unit& width_unit) {
    SP_ASSIGN_OR_RETURN(const bool in_degrees, AreInDegrees(rules));
    if (in_degrees) draft_.parts().geographic = true;
    NodesRead read{.unit = in_degrees ? Unit::Metre() : nodes_.UnitOf(x_role_)};

    // A name that is also a key counts as too common to be used.
    ByKey<size_t> uses;
    SP_RETURN_IF_ERROR(nodes_.ForEachRow([&](Table::Row& row) {
      const size_t known = uses.size();
      if (const std::string_view key = keys_.Read(row, key_role_);
          nodes_.Has("name") && !ParseId(key))
        uses[key] += kMaxNodesOfAnAlias;
      ++uses[row.Text("name")];
      return draft_.reader_memory().Add(kBytesPerKey * (uses.size() - known));
    }));
    SP_RETURN_IF_ERROR(nodes_.ForEachRow([&](Table::Row& row) {
      const std::string_view key = keys_.Read(row, key_role_);
      NodeSpec node{.id = key_role_ == "id" ? ParseId(key) : std::nullopt,
                    .position = PositionOf(row),
                    .move_mod = row.Number("move_mod").value_or(0),
                    .note = {"", row.Words("tags"),
                             row.Number("width", read.unit.value_or(width_unit)).value_or(0)},
                    .line = row.line()};
      if (node.position) node.position->z = row.Number("z", read.unit).value_or(0);
      const std::string_view name = row.Text("name");
      if (!node.id || uses[name] == 1) node.note.name = node.id ? name : key;
      if (!name.empty() && name != node.note.name && uses[name] <= kMaxNodesOfAnAlias)
        node.aliases.emplace_back(name);
      read.has_positions |= node.position.has_value();
      return draft_.AddNode(std::move(node));
    }));
    return read;
  }

 private:
  // Without its height.
  std::optional<Position> PositionOf(Table::Row& row) const {
    const std::optional<double> x = row.Number(x_role_);
    const std::optional<double> y = row.Number(y_role_, nodes_.UnitOf(x_role_));
    if (x.has_value() != y.has_value())
      row.Reject(x ? y_role_ : x_role_, "a position needs both of its numbers");
    return x && y ? std::optional(Position{*x, *y}) : std::nullopt;
  }

  absl::StatusOr<bool> AreInDegrees(const TableRules& rules) const {
    if (rules.coordinates != TableRules::Coordinates::kUnset)
      return rules.coordinates == TableRules::Coordinates::kDegrees;
    if (x_role_ == "longitude") return true;
    if (const std::optional<Unit> unit = nodes_.UnitOf("x"))
      return unit->kind == Unit::Kind::kDegrees;
    if (const std::optional<bool> stated = IsInDegrees(network_.crs)) return *stated;
    SP_ASSIGN_OR_RETURN(const bool look_so, LookLikeDegrees());
    if (!look_so) return false;
    SP_ASSIGN_OR_RETURN(const bool agree, LengthsSayDegrees());
    if (!agree)
      return Invalid(
          "{}: {} and {} could be longitude and latitude; say which with --coordinates degrees or "
          "--coordinates plane",
          nodes_.name(), Quote(nodes_.TitleOf("x")), Quote(nodes_.TitleOf("y")));
    draft_.account().Assume(
        "x and y are degrees, as the edges' lengths show; if not, give --coordinates plane");
    return true;
  }

  // Few maps in metres or feet are within the range of degrees, small beside their distance from
  // the origin, and finer than a thousandth.
  absl::StatusOr<bool> LookLikeDegrees() const {
    std::optional<Position> first;
    bool in_range = true;
    bool fine = false;
    double spread = 0;
    SP_RETURN_IF_ERROR(nodes_.ForEachRow([&](Table::Row& row) {
      if (const std::optional<Position> position = PositionOf(row)) {
        first = first.value_or(*position);
        in_range &= CheckDegrees(*position).ok();
        spread =
            std::max({spread, std::abs(position->x - first->x), std::abs(position->y - first->y)});
        fine |= std::abs(std::remainder(position->x, 1e-3)) > 1e-9;
      }
      return absl::OkStatus();
    }));
    if (!in_range || !fine) return false;
    const double from_origin = std::max(std::abs(first->x), std::abs(first->y));
    return spread < std::max(std::min(2.0, from_origin), from_origin / 4);
  }

  // Whether the edges are tens of thousands of times as long as their ends are apart, as metres or
  // feet are beside degrees. No two units of length differ so much.
  absl::StatusOr<bool> LengthsSayDegrees() const {
    if (!network_.edges || !network_.edges->Has("cost")) return false;
    ByKey<Position> positions;
    SP_RETURN_IF_ERROR(nodes_.ForEachRow([&](Table::Row& row) {
      if (const std::optional<Position> position = PositionOf(row))
        positions[keys_.Read(row, key_role_)] = *position;
      return draft_.reader_memory().Add(kBytesPerKey);
    }));
    double lengths = 0;
    double apart = 0;
    SP_RETURN_IF_ERROR(network_.edges->ForEachRow([&](Table::Row& row) {
      const auto source = positions.find(keys_.Read(row, "source"));
      const auto target = positions.find(keys_.Read(row, "target"));
      const std::optional<double> length = row.Number("cost");
      if (length && source != positions.end() && target != positions.end()) {
        lengths += std::abs(*length);
        apart += Distance(source->second, target->second);
      }
      return absl::OkStatus();
    }));
    // GMNS and OSMnx are for streets, whose lengths may be in miles or seconds.
    const double least_ratio = network_.is_gmns() || network_.is_osmnx() ? 30 : 20'000;
    return apart > 0 && lengths > least_ratio * apart;
  }

  const NetworkTables& network_;
  const Table& nodes_;
  const NodeKeys& keys_;
  MapDraft& draft_;
  const std::string_view key_role_ = KeyRoleOf(nodes_);
  const std::string_view x_role_ = nodes_.Has("longitude") ? "longitude" : "x";
  const std::string_view y_role_ = nodes_.Has("longitude") ? "latitude" : "y";
};

}  // namespace

// pandas writes ids as 2.0 once a column has a gap. Beside 2.1, that is a name.
absl::StatusOr<NodeKeys> NodeKeys::Of(const NetworkTables& network, Account& account) {
  bool any_zero = false;
  bool any_other = false;
  const auto look = [&](const Table& table, std::initializer_list<std::string_view> roles) {
    return table.ForEachRow([&](Table::Row& row) {
      for (const std::string_view role : roles) {
        const std::string_view fraction = FractionOf(row.Text(role));
        // With three zeros, it may be a thousand.
        const bool is_zero = fraction == "0" || fraction == "00";
        any_zero |= is_zero;
        any_other |= !is_zero && !fraction.empty();
      }
      return absl::OkStatus();
    });
  };
  if (network.nodes) SP_RETURN_IF_ERROR(look(*network.nodes, {KeyRoleOf(*network.nodes)}));
  if (network.edges) SP_RETURN_IF_ERROR(look(*network.edges, {"source", "target"}));
  NodeKeys keys;
  keys.drops_zero_fraction_ = any_zero && !any_other;
  if (keys.drops_zero_fraction_) account.Assume("a node written as 2.0 is the one with the id 2");
  return keys;
}

std::string_view NodeKeys::Read(Table::Row& row, std::string_view role) const {
  std::string_view key = row.Text(role);
  if (key.empty()) row.Reject(role, "it must name a node, so fill it in or delete the row");
  if (key.find("E+") != std::string_view::npos && absl::ascii_isdigit(key[0]) &&
      absl::ascii_isdigit(key.back()))
    row.Reject(role,
               "a spreadsheet has rounded it, so format the column as text and enter it again");
  if (drops_zero_fraction_ && !FractionOf(key).empty())
    key.remove_suffix(FractionOf(key).size() + 1);
  return key;
}

absl::Status UseNodeColumns(NetworkTables& network, const TableRules& rules) {
  if (!network.nodes) return absl::OkStatus();
  Table& nodes = *network.nodes;
  const bool by_degrees =
      nodes.Has("longitude") &&
      (!nodes.Has("x") || rules.coordinates == TableRules::Coordinates::kDegrees);
  const std::string_view x = by_degrees ? "longitude" : "x";
  const std::string_view y = by_degrees ? "latitude" : "y";
  if (nodes.Has(x) != nodes.Has(y))
    return Invalid("{}; give --column {}=TITLE", nodes.DescribeHeader(), nodes.Has(x) ? y : x);
  for (const std::string_view axis : {"x", "z"}) {
    if (nodes.Has(axis == "x" ? x : axis) || rules.columns.contains(axis)) continue;
    const auto names_axis = [&](const Title& each) {
      return each.HasWordOf(axis == "x" ? "x lon lng longitude rechtswert east" : "z");
    };
    const std::string_view title = nodes.FindSpareColumn({names_axis, IsWrittenNumber});
    if (!title.empty())
      return Invalid("{0}; if {1} is the node's {2} give --column {2}={1}, or else --column {2}=",
                     nodes.DescribeHeader(), Quote(title), axis);
  }
  const auto is_point = [](std::string_view text) { return Lower(text).starts_with("point"); };
  if (const std::string_view title = nodes.Has(x) || rules.columns.contains("x")
                                         ? ""
                                         : nodes.FindSpareColumn({.every_cell = is_point});
      !title.empty())
    return Invalid(
        "{}; {} is not read, so export the points as x and y, or give --column x= to do without",
        nodes.DescribeHeader(), Quote(title));
  // Beside positions without a unit, metres are the one that may go unsaid.
  for (const std::string_view axis : {y, std::string_view("z")}) {
    const Unit unit = nodes.UnitOf(axis).value_or(Unit::Metre());
    if (!by_degrees && !nodes.UnitOf(x) && unit.kind == Unit::Kind::kLength &&
        unit != Unit::Metre())
      return Invalid("{}; {} is in {}, so put the unit of {} in its title too",
                     nodes.DescribeHeader(), Quote(nodes.TitleOf(axis)), unit.name,
                     Quote(nodes.TitleOf(x)));
  }
  return nodes.Use({"id", "name", x, y, "z", "tags", "width", "move_mod", "crs"});
}

absl::StatusOr<NodesRead> ReadNodes(const NetworkTables& network, const NodeKeys& keys,
                                    const TableRules& rules, const Unit& width_unit,
                                    MapDraft& draft) {
  if (network.nodes) return NodeReader(network, keys, draft).Read(rules, width_unit);
  SP_RETURN_IF_ERROR(ImplyNodes(*network.edges, keys, draft));
  return NodesRead();
}

}  // namespace signpost
