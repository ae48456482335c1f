// Reads a network from its tables. The edges are read here, and the nodes in node_table.cc.
#include "core/base/text.h"
#include "core/formats/readers/edge_directions.h"
#include "core/formats/readers/node_table.h"
#include "core/formats/readers/readers.h"

namespace signpost {
namespace {

absl::Status UseEdgeColumns(Table& edges, const TableRules& rules) {
  if (!edges.Has("reverse_cost")) {
    const auto leads_back = [](const Title& title) {
      return title.HasWordOf("rev reverse back backward return") &&
             title.HasWordOf("cost length distance dist time weight");
    };
    const std::string_view title = edges.FindSpareColumn({leads_back, IsWrittenNumber});
    if (!title.empty() && !rules.columns.contains("reverse_cost"))
      return Invalid(
          "{0}; if {1} is the cost of the way back give --column reverse_cost={1}, or else "
          "--column reverse_cost=",
          edges.DescribeHeader(), Quote(title));
    return edges.Use({"source", "target", "cost", "unit", "one_way", "two_way", "direction", "name",
                      "tags", "width", "uses"});
  }
  const auto is_cost = [&](std::string_view role) {
    return Title(edges.TitleOf(role)).folded.find("cost") != std::string::npos;
  };
  const bool is_pair =
      edges.Has("cost") &&
      (rules.columns.contains("reverse_cost") ||
       (!rules.columns.contains("cost") && is_cost("cost") == is_cost("reverse_cost")));
  if (!is_pair)
    return Invalid(
        "{}; {} may not go with the cost, so give --column cost=TITLE and --column "
        "reverse_cost=TITLE, or else --column reverse_cost=",
        edges.DescribeHeader(), Quote(edges.TitleOf("reverse_cost")));
  // As in pgRouting, the two costs alone give the directions. No other column may say otherwise.
  SP_RETURN_IF_ERROR(edges.ForEachRow([](Table::Row& row) {
    const bool is_one_way = ParseFlag(row.Text("one_way")) == true ||
                            ParseFlag(row.Text("two_way")) == false ||
                            (!row.Text("direction").empty() && WaySaidBy(row) != Way::kBoth);
    if (is_one_way && row.Number("cost") >= 0 && row.Number("reverse_cost") >= 0)
      row.Reject("reverse_cost",
                 "the row is marked as one-way, so write -1, or give --column reverse_cost= or "
                 "--column one_way=");
    return absl::OkStatus();
  }));
  return edges.Use(
      {"source", "target", "cost", "reverse_cost", "unit", "name", "tags", "width", "uses"});
}

// OpenStreetMap's widths are free text, and OSMnx lists those of the ways that it has merged, as in
// "['3', '4 m']". The narrowest counts.
std::optional<double> StreetWidthOf(std::string_view text) {
  std::optional<double> narrowest;
  for (const std::string_view word : SplitWords(text, text.starts_with('[') ? "[]',; " : "; ")) {
    if (word == "m") continue;
    const std::optional<double> width =
        ParseNumber(word.substr(0, word.size() - word.ends_with('m')));
    if (!width || !(*width > 0)) return std::nullopt;
    narrowest = std::min(*width, narrowest.value_or(*width));
  }
  return narrowest;
}

// Adds the rows of a table of edges to a draft, once the nodes have been read.
class EdgeReader {
 public:
  EdgeReader(const NetworkTables& network, const NodeKeys& keys, const NodesRead& nodes,
             const Unit& width_unit, MapDraft& draft)
      : network_(network),
        edges_(*network.edges),
        keys_(keys),
        nodes_(nodes),
        width_unit_(nodes.unit.value_or(width_unit)),
        draft_(draft),
        account_(draft.account()) {}

  absl::Status Read(const TableRules& rules) {
    SP_RETURN_IF_ERROR(AccountForCosts(rules));
    if (!edges_.Has("reverse_cost")) {
      SP_ASSIGN_OR_RETURN(directions_,
                          EdgeDirections::Of(network_, rules, draft_.reader_memory(), account_));
    }
    SP_RETURN_IF_ERROR(edges_.ForEachRow([this](Table::Row& row) {
      kinds_.all.merge(UsesOf(row));
      if (kinds_.all.size() <= kMaxProfiles) return absl::OkStatus();
      return row.Here(OverLimit("there are more than {} uses", kMaxProfiles));
    }));
    SP_RETURN_IF_ERROR(kinds_.AddProfiles(draft_));
    return edges_.ForEachRow(std::bind_front(&EdgeReader::ReadEdge, this));
  }

 private:
  absl::Status AccountForCosts(const TableRules& rules) const {
    if (edges_.Has("cost")) {
      const std::string_view time = edges_.FindSpareColumn({IsTime, IsWrittenNumber});
      if (!time.empty() && !rules.columns.contains("cost"))
        account_.Assume(
            fmt::format("the cost is {0}, and not {1}; for that, give --column cost={1}",
                        Quote(edges_.TitleOf("cost")), Quote(time)));
      return absl::OkStatus();
    }
    const std::string_view title = edges_.FindSpareColumn(
        {[&](const Title& each) {
           if (!nodes_.has_positions) return !each.HasWordOf("id key fid gid osmid index");
           if (each.unit) return each.unit->kind != Unit::Kind::kOther;
           return each.HasWordOf("cost weight length len distance dist time duration impedance");
         },
         IsWrittenNumber});
    if (!title.empty() && !rules.columns.contains("cost"))
      return Invalid("{0}; if {1} is the cost give --column cost={1}, or else --column cost=",
                     edges_.DescribeHeader(), Quote(title));
    account_.Assume(nodes_.has_positions ? "each edge costs the distance between its ends"
                                         : "each edge costs 1");
    return absl::OkStatus();
  }

  static bool IsTime(const Title& title) {
    return title.unit ? title.unit->kind == Unit::Kind::kTime : title.HasWordOf("time duration");
  }

  // A group stands for its members too, which may be groups. Empty for an edge that is open to all.
  std::set<std::string> UsesOf(Table::Row& row) const {
    std::vector<std::string> unseen = row.Words("uses");
    std::set<std::string> uses;
    while (!unseen.empty()) {
      const auto [use, is_new] = uses.insert(Lower(unseen.back()));
      unseen.pop_back();
      const auto group = network_.use_groups.find(*use);
      if (is_new && group != network_.use_groups.end())
        unseen.insert(unseen.end(), group->second.begin(), group->second.end());
    }
    return uses.contains("all") ? std::set<std::string>() : uses;
  }

  // An edge without a cost would get the distance between its ends.
  void CheckBlankCost(Table::Row& row) const {
    const Title title(edges_.TitleOf("cost"));
    std::optional<Unit> unit = title.unit ? title.unit : network_.length_unit;
    if (edges_.Has("unit")) unit = Unit::Named(first_unit_word_.value_or(Lower(row.Text("unit"))));
    if (!nodes_.has_positions) return row.Reject("cost", "without positions, each edge needs one");
    const bool may_be_same =
        unit ? unit == nodes_.unit || (!nodes_.unit && unit == Unit::Metre()) : !IsTime(title);
    if (!may_be_same) {
      return row.Reject(
          "cost",
          fmt::format("the others are {}, which the distance between its ends is not; fill it "
                      "in, or give --column cost= to go by distances alone",
                      unit ? fmt::format("in {}", unit->name) : "times"));
    }
    account_.Assume(fmt::format("an edge whose {} is blank costs the distance between its ends",
                                Quote(edges_.TitleOf("cost"))));
  }

  // A column may give each row's unit. The first that it names is then the map's.
  std::optional<double> InFirstUnit(Table::Row& row, std::optional<double> cost) {
    if (!cost || !edges_.Has("unit")) return cost;
    const std::string word = Lower(row.Text("unit"));
    const std::optional<Unit> unit = Unit::Named(word);
    if (!first_unit_word_) first_unit_word_ = word;
    if (word == first_unit_word_) return cost;
    const std::optional<Unit> first = Unit::Named(*first_unit_word_);
    if (!unit || !first || unit->kind != first->kind || unit->kind == Unit::Kind::kOther) {
      row.Reject("unit",
                 fmt::format("the first row's is {}, so give them one unit, or give --column unit=",
                             Quote(*first_unit_word_)));
      return cost;
    }
    if (unit != first) account_.Assume(fmt::format("all costs are turned into {}", first->name));
    return *cost * unit->size / first->size;
  }

  double WidthOf(Table::Row& row) const {
    if (!network_.is_osmnx()) return row.Number("width", width_unit_).value_or(0);
    const std::optional<double> width = StreetWidthOf(row.Text("width"));
    if (!width && !row.Text("width").empty())
      account_.PassOver(edges_.name() + ": the widths that are not in metres");
    return width.value_or(0);
  }

  absl::Status ReadEdge(Table::Row& row) {
    EdgeSpec edge{.source = IdOrName{std::string(keys_.Read(row, "source"))},
                  .target = IdOrName{std::string(keys_.Read(row, "target"))},
                  .cost = InFirstUnit(row, row.Number("cost")),
                  .note = {std::string(row.Text("name")), row.Words("tags"), WidthOf(row)},
                  .line = row.line()};
    if (const std::set<std::string> uses = UsesOf(row); !uses.empty())
      std::ranges::move(kinds_.TagsForOnly(uses), std::back_inserter(edge.note.tags));
    if (edges_.Has("reverse_cost")) return AddBothWays(row, std::move(edge));
    if (!edge.cost && edges_.Has("cost")) CheckBlankCost(row);
    const Way way = directions_.WayOf(row);
    edge.one_way = way != Way::kBoth;
    if (way == Way::kBackwards) std::swap(edge.source, edge.target);
    return draft_.AddEdge(std::move(edge));
  }

  absl::Status AddBothWays(Table::Row& row, EdgeSpec edge) {
    const std::optional<double> back =
        InFirstUnit(row, row.Number("reverse_cost", edges_.UnitOf("cost")));
    if (!edge.cost || !back) {
      row.Reject(edge.cost ? "reverse_cost" : "cost",
                 "give a number, or -1 if there is no such way");
      return absl::OkStatus();
    }
    if (*edge.cost < 0 || *back < 0)
      account_.Assume("a negative cost means no way, as in pgRouting");
    edge.one_way = edge.cost != back;
    if (*edge.cost >= 0) SP_RETURN_IF_ERROR(draft_.AddEdge(edge));
    if (*back < 0 || !edge.one_way) return absl::OkStatus();
    std::swap(edge.source, edge.target);
    edge.cost = back;
    return draft_.AddEdge(std::move(edge));
  }

  const NetworkTables& network_;
  const Table& edges_;
  const NodeKeys& keys_;
  const NodesRead& nodes_;
  const Unit width_unit_;
  MapDraft& draft_;
  Account& account_;
  EdgeDirections directions_;
  VehicleKinds kinds_;
  std::optional<std::string> first_unit_word_;
};

}  // namespace

absl::Status ReadNetworkTables(ReaderInput& in) { return ReadNetwork(in.table_rules, in); }

absl::Status ReadNetwork(const TableRules& rules, ReaderInput& in) {
  MapDraft& draft = in.draft;
  Account& account = draft.account();
  SP_ASSIGN_OR_RETURN(NetworkTables network,
                      NetworkTables::Read(std::move(in.tables), rules, in.memory, account));
  if (!network.edges && !in.is_linked) {
    return Invalid(
        "{}; give a table of edges too, or --link RADIUS, or if this is one --column source=TITLE "
        "--column target=TITLE",
        network.nodes->DescribeHeader());
  }
  if (network.is_gmns()) account.SetFormat("GMNS tables");
  draft.spec().node_file = (network.nodes ? network.nodes : network.edges)->name();
  draft.spec().edge_file = (network.edges ? network.edges : network.nodes)->name();
  SP_RETURN_IF_ERROR(UseNodeColumns(network, rules));
  if (network.edges) SP_RETURN_IF_ERROR(UseEdgeColumns(*network.edges, rules));

  // Widths are in the unit of the positions; or else in metres, or feet beside lengths in feet.
  const std::optional<Unit> feet = Unit::Named("ft");
  const Unit width_unit =
      network.edges && network.edges->UnitOf("cost") == feet ? *feet : Unit::Metre();
  SP_ASSIGN_OR_RETURN(const NodeKeys keys, NodeKeys::Of(network, account));
  SP_ASSIGN_OR_RETURN(const NodesRead nodes, ReadNodes(network, keys, rules, width_unit, draft));
  for (const std::optional<Table>* table : {&network.nodes, &network.edges}) {
    const Unit unit = nodes.unit.value_or(width_unit);
    if (*table && (*table)->UnitOf("width").value_or(unit) != unit)
      account.Assume(
          fmt::format("widths are turned into {}, so give a profile's in those", unit.name));
  }
  if (!network.edges) return absl::OkStatus();
  return EdgeReader(network, keys, nodes, width_unit, draft).Read(rules);
}

}  // namespace signpost
