#include "tests/support/sketch.h"

#include <fmt/format.h>

#include <map>
#include <random>

#include "core/base/text.h"
#include "core/formats/map_files.h"
#include "core/map/encoding.h"
#include "core/map/hash.h"

namespace signpost::testing {

std::string SketchJson(const std::string& sketch) {
  std::map<std::string, std::string> nodes;  // To their further fields.
  std::vector<std::string> edges;
  std::vector<std::string_view> items;
  std::vector<std::string_view> parts;
  SplitWords(sketch, " \n", items);
  for (const std::string_view item : items) {
    const size_t mark = item.find_first_of("->(%");
    const std::string name(item.substr(0, mark));
    nodes.try_emplace(name);
    if (mark == std::string_view::npos) continue;
    SplitWords(item.substr(mark + 1), ":/)", parts);
    if (item[mark] == '(') {
      nodes[name] += fmt::format(R"(, "position": [{}])", parts[0]);
    } else if (item[mark] == '%') {
      nodes[name] += fmt::format(R"(, "move_mod": {})", parts[0]);
    } else {
      nodes.try_emplace(std::string(parts[0]));
      edges.push_back(fmt::format(
          R"({{"source": "{}", "target": "{}", "one_way": {}{}, "name": "{}"}})", name, parts[0],
          item[mark] == '>', parts.size() > 1 ? fmt::format(R"(, "cost": {})", parts[1]) : "",
          parts.size() > 2 ? parts[2] : ""));
    }
  }
  std::vector<std::string> rows;
  rows.reserve(nodes.size());
  for (const auto& [name, fields] : nodes)
    rows.push_back(fmt::format(R"({{"id": {}, "name": "{}"{}}})", rows.size() + 1, name, fields));
  return fmt::format("{{\"nodes\": [\n{}],\n\"edges\": [\n{}]}}", fmt::join(rows, ",\n"),
                     fmt::join(edges, ",\n"));
}

std::shared_ptr<const BuiltMap> Sketch(const std::string& sketch) {
  return GraphFrom(SketchJson(sketch));
}

std::shared_ptr<const BuiltMap> GraphFrom(const std::string& text, const std::string& name) {
  return Must(ReadMap({{name, text}}));
}

std::string HashOf(const BuiltMap& graph) { return Sha256Hex(EncodeMap(graph)); }

std::string RandomGridText(int side, unsigned seed) {
  std::mt19937 random(seed);
  std::string text;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) text += y > 0 && random() % 10 == 0 ? '#' : '.';
    text += '\n';
  }
  return text;
}

}  // namespace signpost::testing
