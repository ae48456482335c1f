#include "tests/support/moving_ai.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "tests/support/files.h"

namespace signpost::testing {

std::vector<std::string> MovingAiMap::Names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(DataFolder() / "movingai")) {
    if (file.path().extension() == ".map") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

MovingAiMap::MovingAiMap(const std::string& name)
    : path_(DataFolder() / "movingai" / (name + ".map")) {
  std::ifstream file(path_);
  std::string word;
  while (file >> word && word != "map") {
  }
  while (file >> word) cells_.push_back(word);
  if (cells_.empty()) throw std::runtime_error("cannot read " + path_.string());
}

bool MovingAiMap::IsOpen(int64_t x, int64_t y) const {
  if (x < 0 || y < 0 || x >= width() || y >= std::ssize(cells_)) return false;
  return cells_[y][x] == '.' || cells_[y][x] == 'G' || cells_[y][x] == 'S';
}

std::vector<int64_t> MovingAiMap::OpenCells() const {
  std::vector<int64_t> open;
  for (int64_t id = 0; id < width() * std::ssize(cells_); ++id) {
    if (IsOpen(id % width(), id / width())) open.push_back(id);
  }
  return open;
}

double MovingAiMap::StepLength(int64_t from, int64_t dx, int64_t dy) const {
  const int64_t x = from % width();
  const int64_t y = from / width();
  const bool legal = std::abs(dx) <= 1 && std::abs(dy) <= 1 && IsOpen(x + dx, y + dy) &&
                     IsOpen(x + dx, y) && IsOpen(x, y + dy);
  return legal ? std::hypot(dx, dy) : 0;
}

std::vector<MovingAiMap::Row> MovingAiMap::Scenario() const {
  std::ifstream file(path_.string() + ".scen");
  if (!file) file.open(path_.parent_path() / (path_.stem().string() + "-random-1.scen"));
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string unused;
    int64_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;
    double length = 0;
    fields >> unused >> unused >> unused >> unused >> x0 >> y0 >> x1 >> y1 >> length;
    if (fields && IsOpen(x0, y0) && IsOpen(x1, y1))
      rows.push_back({y0 * width() + x0, y1 * width() + x1, length});
  }
  return rows;
}

std::string MovingAiMap::Fault(const Row& row, std::span<const int64_t> path, double cost) const {
  const std::string name = fmt::format("{}, {} to {}", path_.stem().string(), row.start, row.goal);
  if (path.empty() || path.front() != row.start || path.back() != row.goal)
    return name + ": wrong ends";
  double length = 0;
  for (size_t i = 1; i < path.size(); ++i) {
    const double step = StepLength(path[i - 1], path[i] % width() - path[i - 1] % width(),
                                   path[i] / width() - path[i - 1] / width());
    if (step == 0) return fmt::format("{}: step {} is illegal", name, i);
    length += step;
  }
  if (std::abs(cost - length) > 1e-9 * length)
    return fmt::format("{}: costs {}, reported as {}", name, length, cost);
  if (std::abs(length - row.length) > std::max(0.011, 1e-4 * row.length)) {
    return fmt::format("{}: length {}, published as {}", name, length, row.length);
  }
  return "";
}

}  // namespace signpost::testing
