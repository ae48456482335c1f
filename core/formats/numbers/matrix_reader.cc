// Reads an adjacency matrix, in which row i and column j hold the cost from node i to node j.
#include <map>
#include <numeric>

#include "core/base/text.h"
#include "core/formats/numbers/number_reader.h"

namespace signpost {
namespace {

class MatrixReader {
 public:
  MatrixReader(const NumberRows& rows, ReaderInput& in)
      : rows_(rows), in_(in), account_(in.draft.account()), size_(rows.width) {}

  absl::Status Read() && {
    SP_RETURN_IF_ERROR(MatchRowsToColumns());
    SP_RETURN_IF_ERROR(SettleZeros());
    SP_RETURN_IF_ERROR(SettleDirection());
    for (size_t node = 0; node < size_; ++node) {
      const std::string key = KeyOf(node);
      SP_RETURN_IF_ERROR(in_.draft.AddNode(
          {.id = ParseId(key), .note = {ParseId(key) ? "" : key, {}}, .line = LineOf(node)}));
      if (Entry(node, node) != 0 && std::isfinite(Entry(node, node)))
        account_.PassOver(in_.file->name() + ": the diagonal, which leads from a node to itself");
    }
    for (size_t a = 0; a < size_; ++a) {
      for (size_t b = a + 1; b < size_; ++b) {
        const bool is_even = Cost(a, b) == Cost(b, a);
        const bool fills_gap = is_mirrored_ && (!Cost(a, b) || !Cost(b, a));
        SP_RETURN_IF_ERROR(AddEdge(a, b, !is_even && !fills_gap));
        if (!is_even) SP_RETURN_IF_ERROR(AddEdge(b, a, !fills_gap));
      }
    }
    return absl::OkStatus();
  }

 private:
  // Nodes are numbered by their columns.
  std::string KeyOf(size_t node) const {
    return rows_.column_labels.empty() ? std::to_string(node) : rows_.column_labels[node];
  }
  uint32_t LineOf(size_t node) const { return rows_.lines[row_of_[node]]; }
  double Entry(size_t from, size_t to) const { return rows_.at(row_of_[from], to); }
  std::optional<double> Cost(size_t from, size_t to) const {
    const double entry = Entry(from, to);
    if (std::isinf(entry) || (entry == 0 && zero_is_no_edge_)) return std::nullopt;
    return entry;
  }

  absl::Status MatchRowsToColumns() {
    if (rows_.height() != size_)
      return Invalid(
          "{}: an adjacency matrix is square, but this has {} and {}; for a grid, give --numbers "
          "tiles or --numbers costs",
          in_.file->name(), Count(rows_.height(), "row"), Count(size_, "column"));
    row_of_.resize(size_);
    std::iota(row_of_.begin(), row_of_.end(), 0);
    std::map<std::string_view, size_t> unmatched;
    for (size_t column = 0; column < rows_.column_labels.size(); ++column) {
      const std::string& label = rows_.column_labels[column];
      if (label.empty() || !unmatched.emplace(label, column).second)
        return Invalid("{}: each column needs a label of its own, but one has {}", in_.file->name(),
                       Quote(label));
    }
    for (size_t row = 0; row < rows_.row_labels.size(); ++row) {
      const auto column = unmatched.extract(rows_.row_labels[row]);
      if (column.empty())
        return Invalid("{}: the row {} has no column of its own with that label",
                       in_.file->Place(rows_.lines[row]), Quote(rows_.row_labels[row]));
      row_of_[column.mapped()] = row;
    }
    return absl::OkStatus();
  }

  // Most matrices write 0 for no edge. One that has another way to say so may mean 0 as a cost.
  absl::Status SettleZeros() {
    std::optional<uint32_t> line_with_zero;
    bool has_gaps = false;
    for (size_t from = 0; from < size_; ++from) {
      for (size_t to = 0; to < size_; ++to) {
        if (from == to) continue;
        const double entry = Entry(from, to);
        if (entry < 0)
          return Invalid("{0}: {1} is no cost; if it means no edge, give --wall-values={1}",
                         in_.file->Place(LineOf(from)), entry);
        if (entry == 0 && !line_with_zero) line_with_zero = LineOf(from);
        has_gaps |= std::isinf(entry);
      }
    }
    if (!line_with_zero) return absl::OkStatus();
    if (in_.tile_rules.wall_values) {
      account_.Assume("0 is an edge that costs nothing, since --wall-values does not list it");
      return absl::OkStatus();
    }
    if (has_gaps)
      return Invalid(
          "{}: 0 could mean no edge, or one that costs nothing; give --wall-values 0 or "
          "--wall-values none",
          in_.file->Place(*line_with_zero));
    zero_is_no_edge_ = true;
    account_.Assume("0 means no edge; if it is a cost, give --wall-values none");
    return absl::OkStatus();
  }

  // A table of distances often has only one half filled in.
  absl::Status SettleDirection() {
    bool has_upper = false;
    bool has_lower = false;
    bool is_symmetric = true;
    bool has_two_costs = false;
    for (size_t a = 0; a < size_; ++a) {
      for (size_t b = a + 1; b < size_; ++b) {
        has_upper |= Cost(a, b).has_value();
        has_lower |= Cost(b, a).has_value();
        is_symmetric &= Cost(a, b) == Cost(b, a);
        has_two_costs |= Cost(a, b) && Cost(b, a) && Cost(a, b) != Cost(b, a);
      }
    }
    const TableRules::Direction direction = in_.table_rules.direction;
    is_mirrored_ = direction == TableRules::Direction::kTwoWay;
    if (has_upper != has_lower && direction == TableRules::Direction::kUnset)
      return Invalid(
          "{}: only one side of the diagonal has edges; give --direction two-way if they lead both "
          "ways, or else --direction one-way",
          in_.file->name());
    if (has_two_costs || (!is_symmetric && !is_mirrored_))
      account_.Assume("edges lead from the row to the column");
    return absl::OkStatus();
  }

  absl::Status AddEdge(size_t from, size_t to, bool one_way) {
    if (!Cost(from, to)) return absl::OkStatus();
    return in_.draft.AddEdge({.source = IdOrName{KeyOf(from)},
                              .target = IdOrName{KeyOf(to)},
                              .cost = Cost(from, to),
                              .one_way = one_way,
                              .line = LineOf(from)});
  }

  const NumberRows& rows_;
  ReaderInput& in_;
  Account& account_;
  const size_t size_;
  std::vector<size_t> row_of_;
  bool zero_is_no_edge_ = false;
  bool is_mirrored_ = false;  // An entry leads both ways if the one opposite is missing.
};

}  // namespace

absl::Status ReadAdjacencyMatrix(const NumberRows& rows, ReaderInput& in) {
  if (!in.grid_rules.empty())
    return Invalid("{}: an adjacency matrix takes none of the rules for grids", in.file->name());
  in.draft.account().SetFormat("an adjacency matrix");
  return MatrixReader(rows, in).Read();
}

}  // namespace signpost
