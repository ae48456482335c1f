// Moving AI's maps and published optima, read without Signpost's readers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace signpost::testing {

class MovingAiMap {
 public:
  struct Row {
    int64_t start;
    int64_t goal;
    double length;
  };

  // The names of all maps in the data folder, without ".map".
  static std::vector<std::string> Names();
  explicit MovingAiMap(const std::string& name);

  const std::filesystem::path& path() const { return path_; }
  int64_t width() const { return std::ssize(cells_.front()); }
  // As ids, ascending.
  std::vector<int64_t> OpenCells() const;
  // The length of a move by (dx, dy), or 0 if it is not legal.
  double StepLength(int64_t from, int64_t dx, int64_t dy) const;

  // Leaves out rows that start or end in a wall.
  std::vector<Row> Scenario() const;
  // Empty if `path` is legal, joins the row's ends, and has the published length, as does `cost`.
  std::string Fault(const Row& row, std::span<const int64_t> path, double cost) const;

 private:
  bool IsOpen(int64_t x, int64_t y) const;

  std::filesystem::path path_;
  std::vector<std::string> cells_;
};

}  // namespace signpost::testing
