#include "core/formats/edge_directions.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

std::optional<Way> ParseWay(std::string_view text) {
  const std::string word = FoldKeyword(text);
  if (word == "both" || word == "bothways" || word == "twoway" || word == "bidirectional")
    return Way::kBoth;
  if (word == "forward" || word == "forwards" || word == "oneway" || word == "unidirectional")
    return Way::kForwards;
  if (word == "backward" || word == "backwards" || word == "reverse") return Way::kBackwards;
  return std::nullopt;
}

std::optional<Way> SaidBy(Table::Row& row) {
  std::optional<Way> way;
  const auto agree = [&](std::string_view role, Way said) {
    if (way && (way == Way::kBoth) != (said == Way::kBoth))
      row.Reject(role,
                 fmt::format("another column disagrees, so mend it or give --column {}=", role));
    if (way != Way::kBackwards) way = said;
  };
  if (row.Text("one_way") == "-1") {  // As in OpenStreetMap.
    way = Way::kBackwards;
  } else if (const std::optional<bool> one_way = row.Flag("one_way")) {
    way = *one_way ? Way::kForwards : Way::kBoth;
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

// For a table without a known column of directions.
absl::Status QuestionSpareColumns(const Table& edges) {
  const auto any = [](const auto&) { return true; };
  std::string_view role = "direction";
  std::string_view title = edges.FindSpareColumn(
      any, [](std::string_view text) { return text.empty() || ParseWay(text); });
  if (title.empty()) {
    role = "one_way";
    title = edges.FindSpareColumn(any, [](std::string_view text) {
      return text.empty() || (IsLetter(text[0]) && ParseFlag(text));
    });
  }
  if (title.empty()) {
    title = edges.FindSpareColumn(
        [](const Title& each) {
          return each.HasWordOf("direction directional directionality dir oneway richtung") ||
                 each.folded.find("oneway") != std::string::npos;
        },
        any);
  }
  if (title.empty()) return absl::OkStatus();
  return Invalid(
      "{0}; if {1} marks one-way edges give --column {2}={1}, or else --direction two-way",
      edges.DescribeHeader(), Quote(title), role);
}

// Rows that would be two-way, and whether they also come the other way round.
class Pairs {
 public:
  struct Listed {
    std::string_view source;
    std::string_view target;
    double cost;
    uint32_t line;
  };

  explicit Pairs(std::vector<Listed> rows) {
    const auto ends = [](const Listed& row) { return std::pair(row.source, row.target); };
    std::ranges::sort(rows, {}, [&](const Listed& row) { return std::pair(ends(row), row.cost); });
    for (const Listed& row : rows) {
      const auto back = std::ranges::equal_range(rows, std::pair(row.target, row.source), {}, ends);
      if (!back.empty() && !example_) example_ = {row.line, back.front().line};
      all_opposed_ &= !back.empty();
      all_mirrored_ &= std::ranges::binary_search(back, row.cost, {}, &Listed::cost);
    }
  }

  bool any_opposed() const { return example_.has_value(); }
  bool all_opposed() const { return any_opposed() && all_opposed_; }
  // At the same cost, too.
  bool all_mirrored() const { return any_opposed() && all_mirrored_; }
  std::string Describe(const Table& table) const {
    return fmt::format("{}:{}: line {} joins the same nodes the other way round", table.name(),
                       example_->first, example_->second);
  }

 private:
  std::optional<std::pair<uint32_t, uint32_t>> example_;
  bool all_opposed_ = true;
  bool all_mirrored_ = true;
};

}  // namespace

absl::StatusOr<EdgeDirections> EdgeDirections::Of(const NetworkTables& network,
                                                  const TableRules& rules, ReaderMemory& memory,
                                                  Account& account) {
  const Table& edges = *network.edges;
  const bool is_given = rules.direction != TableRules::Direction::kUnset;
  const bool has_column = edges.Has("one_way") || edges.Has("two_way") || edges.Has("direction");
  if (!is_given && !has_column && !network.is_gmns())
    SP_RETURN_IF_ERROR(QuestionSpareColumns(edges));

  std::vector<Pairs::Listed> unsaid;
  std::vector<Pairs::Listed> two_way;
  bool any_one_way = false;
  SP_RETURN_IF_ERROR(edges.ForEachRow([&](Table::Row& row) {
    const std::optional<Way> way = SaidBy(row);
    any_one_way |= way && way != Way::kBoth;
    if ((!way || way == Way::kBoth) && row.Text("source") != row.Text("target"))
      (way ? two_way : unsaid)
          .push_back(
              {row.Text("source"), row.Text("target"), row.Number("cost").value_or(0), row.line()});
    return memory.Add(2 * sizeof(Pairs::Listed));
  }));

  EdgeDirections directions;
  const bool any_two_way = !two_way.empty();
  if (const Pairs pairs(std::move(two_way)); pairs.all_opposed() && network.is_osmnx()) {
    directions.two_way_rows_are_halves_ = true;
    account.Assume("each row is one direction of its street, as OSMnx saves them");
  } else if (pairs.all_opposed() && !pairs.all_mirrored() && !is_given && !network.is_gmns()) {
    return Invalid(
        "{}, at another cost, though both are two-way; if each row is one direction, mark them "
        "one-way, or else give --direction two-way",
        pairs.Describe(edges));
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
  if (!pairs.any_opposed())
    return assume(Way::kBoth, "since nothing says otherwise; if not, give --direction one-way");
  if (pairs.all_mirrored()) return assume(Way::kForwards, "since each is listed both ways");
  return Invalid(
      "{}, so the rows may be one-way; add a column one_way, or give --direction one-way or "
      "--direction two-way",
      pairs.Describe(edges));
}

Way EdgeDirections::WayOf(Table::Row& row) const {
  const std::optional<Way> said = SaidBy(row);
  return said == Way::kBoth && two_way_rows_are_halves_ ? Way::kForwards : said.value_or(unsaid_);
}

}  // namespace signpost
