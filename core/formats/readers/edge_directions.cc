#include "core/formats/readers/edge_directions.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

// For a table without a known column of directions.
absl::Status QuestionSpareColumns(const Table& edges) {
  const auto is_way = [](std::string_view text) {
    return ParseWay(text) || text == "->" || text == "<->" || text == "<-";
  };
  if (const std::string_view title = edges.FindSpareColumn({.some_cell = is_way}); !title.empty())
    return Invalid(
        "{0}; if {1} says forward, backward or both give --column direction={1}, or else "
        "--direction two-way",
        edges.DescribeHeader(), Quote(title));
  const auto is_yes_or_no = [](std::string_view text) {
    return absl::ascii_isalpha(text[0]) && ParseFlag(text);
  };
  const auto is_about_direction = [](const Title& each) {
    return each.folded.ends_with("dir") || each.HasWordOf("dir richtung") ||
           std::ranges::any_of(std::array{"direction", "oneway", "revers"}, [&](const char* part) {
             return each.folded.find(part) != std::string::npos;
           });
  };
  std::string_view title = edges.FindSpareColumn({.every_cell = is_yes_or_no});
  if (title.empty()) title = edges.FindSpareColumn({is_about_direction});
  if (title.empty()) return absl::OkStatus();
  return Invalid(
      "{0}; if {1} marks one-way edges with yes or 1 give --column one_way={1}, if it marks "
      "two-way ones --column two_way={1}, or else --direction two-way",
      edges.DescribeHeader(), Quote(title));
}

// Rows that would be two-way, and whether they also come the other way round.
struct Pairs {
  struct Listed {
    std::string_view source;
    std::string_view target;
    double cost;
    uint32_t line;
  };

  explicit Pairs(std::vector<Listed> rows) : all_opposed(!rows.empty()), all_mirrored(all_opposed) {
    const auto ends = [](const Listed& row) { return std::pair(row.source, row.target); };
    std::ranges::sort(rows, {}, [&](const Listed& row) { return std::pair(ends(row), row.cost); });
    for (const Listed& row : rows) {
      const auto back = std::ranges::equal_range(rows, std::pair(row.target, row.source), {}, ends);
      const bool is_mirrored = std::ranges::binary_search(back, row.cost, {}, &Listed::cost);
      all_opposed &= !back.empty();
      all_mirrored &= is_mirrored;
      if (back.empty() || any_at_two_costs) continue;
      any_at_two_costs = !is_mirrored;
      if (any_at_two_costs || example.empty())
        example = fmt::format("{}: line {} joins the same nodes the other way round", row.line,
                              back.front().line);
    }
  }

  bool all_opposed;
  bool all_mirrored;  // Opposed, and at the same cost.
  bool any_at_two_costs = false;
  // The first pair at two costs, or else the first pair, from its line on. Empty if there is none.
  std::string example;
};

}  // namespace

std::optional<Way> ParseWay(std::string_view text) {
  const std::string word = FoldKeyword(text);
  if (word == "both" || word == "bothways" || word == "twoway" || word == "bidirectional")
    return Way::kBoth;
  if (word == "forward" || word == "forwards" || word == "oneway" || word == "unidirectional")
    return Way::kForwards;
  if (word == "backward" || word == "backwards" || word == "reverse") return Way::kBackwards;
  return std::nullopt;
}

std::optional<Way> WaySaidBy(Table::Row& row) {
  std::optional<Way> way;
  const auto agree = [&](std::string_view role, Way said) {
    if (way && (way == Way::kBoth) != (said == Way::kBoth))
      row.Reject(role,
                 fmt::format("another column disagrees, so mend it or give --column {}=", role));
    if (way != Way::kBackwards) way = said;
  };
  if (row.Text("one_way") == "-1") {  // As in OpenStreetMap.
    way = Way::kBackwards;
  } else if (const std::optional<bool> one_way = ParseFlag(row.Text("one_way"))) {
    way = *one_way ? Way::kForwards : Way::kBoth;
  } else if (!row.Text("one_way").empty()) {
    row.Reject("one_way", "it must be yes or no, or -1 for the way from the target to the source");
  }
  if (const std::optional<bool> two_way = row.Flag("two_way"))
    agree("two_way", *two_way ? Way::kBoth : Way::kForwards);
  if (const std::optional<Way> said = ParseWay(row.Text("direction"))) {
    agree("direction", *said);
  } else if (!way && !row.Text("direction").empty()) {
    row.Reject("direction",
               "it must be both, forward or backward, or else give --column direction=");
  }
  return way;
}

absl::StatusOr<EdgeDirections> EdgeDirections::Of(const NetworkTables& network,
                                                  const TableRules& rules, ReaderMemory& memory,
                                                  Account& account) {
  const Table& edges = *network.edges;
  const bool is_given = rules.direction != TableRules::Direction::kUnset;
  std::vector<Pairs::Listed> unsaid;
  std::vector<Pairs::Listed> two_way;
  bool any_one_way = false;
  SP_RETURN_IF_ERROR(edges.ForEachRow([&](Table::Row& row) {
    const std::optional<Way> way = WaySaidBy(row);
    any_one_way |= way && way != Way::kBoth;
    std::vector<Pairs::Listed>& list = way ? two_way : unsaid;
    if ((!way || way == Way::kBoth) && row.Text("source") != row.Text("target"))
      list.push_back(
          {row.Text("source"), row.Text("target"), row.Number("cost").value_or(0), row.line()});
    return memory.Add(2 * sizeof(Pairs::Listed));
  }));

  EdgeDirections directions;
  const bool any_two_way = !two_way.empty();
  const bool has_column = any_one_way || any_two_way;
  if (!is_given && !has_column && !network.is_gmns())
    SP_RETURN_IF_ERROR(QuestionSpareColumns(edges));
  if (const Pairs pairs(std::move(two_way)); pairs.all_opposed && network.is_osmnx()) {
    directions.two_way_rows_are_halves_ = true;
    account.Assume("each row is one direction of its street, as OSMnx saves them");
  } else if (pairs.any_at_two_costs && !is_given && !network.is_gmns()) {
    return Invalid(
        "{}:{}, at another cost, though both are two-way; if each row is one direction, mark them "
        "one-way, or else give --direction two-way",
        edges.name(), pairs.example);
  }

  const auto assume = [&](Way way, std::string_view why) {
    directions.unsaid_ = way;
    if (!why.empty())
      account.Assume(fmt::format("{} are {}, {}", has_column ? "rows without a direction" : "edges",
                                 way == Way::kBoth ? "two-way" : "one-way", why));
    return directions;
  };
  if (is_given || unsaid.empty())
    return assume(rules.direction == TableRules::Direction::kOneWay ? Way::kForwards : Way::kBoth,
                  "");
  if (network.is_gmns()) return assume(Way::kForwards, "as in GMNS");
  if (edges.Has("two_way") && any_two_way && !any_one_way)
    return assume(Way::kForwards, "since others are marked as two-way");
  if (any_one_way) return assume(Way::kBoth, "since others are marked as one-way");
  const Pairs pairs(std::move(unsaid));
  if (pairs.example.empty())
    return assume(Way::kBoth, "since nothing says otherwise; if not, give --direction one-way");
  if (pairs.all_mirrored) return assume(Way::kForwards, "since each is listed both ways");
  return Invalid(
      "{}:{}, so the rows may be one-way; add a column one_way, or give --direction one-way or "
      "--direction two-way",
      edges.name(), pairs.example);
}

Way EdgeDirections::WayOf(Table::Row& row) const {
  const std::optional<Way> said = WaySaidBy(row);
  return said == Way::kBoth && two_way_rows_are_halves_ ? Way::kForwards : said.value_or(unsaid_);
}

}  // namespace signpost
