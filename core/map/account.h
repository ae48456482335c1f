// What the readers tell an author about how the files of a map were understood.
#pragma once

#include <string>
#include <vector>

namespace signpost {

// A record of how some files were read, for their author to check: the format, the columns, what
// was ignored and what was assumed. It is no part of the map or its hash. A plain value.
//
// Remarks are plain phrases without a full stop. Users' text in them goes through Quote().
class Account {
 public:
  // A column that was read, and the role that it was given, such as "source".
  struct Column {
    std::string table;
    std::string role;
    std::string title;
    std::string unit;  // Empty if none is known.
  };

  // Names the format, such as "tables of nodes and edges" or "Nav2 route graph".
  void SetFormat(std::string format) { format_ = std::move(format); }
  void AddColumn(Column column);
  // Records something in a file that the map does not have, such as `nodes.csv:14: the row
  // "Total"`.
  void PassOver(std::string remark) { Add(std::move(remark), passed_over_); }
  // Records something that no file says, such as "edges are two-way, since no column says
  // otherwise".
  void Assume(std::string remark) { Add(std::move(remark), assumed_); }

  const std::string& format() const { return format_; }
  const std::vector<Column>& columns() const { return columns_; }
  // Neither list of remarks has repeats. Past 50, a last remark says that there are more.
  const std::vector<std::string>& passed_over() const { return passed_over_; }
  const std::vector<std::string>& assumed() const { return assumed_; }

 private:
  static void Add(std::string remark, std::vector<std::string>& remarks);

  std::string format_;
  std::vector<Column> columns_;
  std::vector<std::string> passed_over_;
  std::vector<std::string> assumed_;
};

}  // namespace signpost
