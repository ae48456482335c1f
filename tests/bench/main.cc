// signpost_bench [SUITE...]. Exits with 1 if a target is missed or a route is wrong.
#include <fmt/core.h>

#include <cmath>
#include <cstdio>

#include "tests/bench/bench.h"
#include "tests/support/files.h"

namespace signpost::testing {
namespace {

void PrintLine(const std::string& what, double value, const std::string& unit,
               const std::string& verdict) {
  const int decimals = value == std::floor(value) || value >= 100 ? 0 : (value >= 10 ? 1 : 2);
  fmt::print("  {:<52}{:>10.{}f} {:<6}{}\n", what, value, decimals, unit, verdict);
  std::fflush(stdout);
}

int Main(const std::vector<std::string>& chosen) {
  if (chosen == std::vector<std::string>{"--serve-nothing"}) ServeNothing();
  if (!std::filesystem::is_directory(DataFolder() / "movingai")) {
    fmt::print(
        "Skipped: set SIGNPOST_TEST_DATA to a folder of public maps; see docs/development.md.\n");
    return InCi() ? 1 : 0;
  }
  const std::vector<std::pair<std::string, void (*)(Scorecard&)>> suites = {
      {"index", BenchIndex},       {"wire", BenchWire},         {"latency", BenchLatency},
      {"edits", BenchEdits},       {"budget", BenchBudget},     {"scale", BenchScale},
      {"large", BenchLargeMaps},   {"tours", BenchTours},       {"design", BenchDesign},
      {"replicas", BenchReplicas}, {"lanes", BenchLanes},       {"matches", BenchMatches},
      {"forks", BenchForks},       {"steering", BenchSteering}, {"surfaces", BenchSurfaces},
      {"crowds", BenchCrowds},     {"waves", BenchWaves},       {"soak", BenchSoak}};
  for (const std::string& name : chosen) {
    if (std::ranges::any_of(suites, [&](const auto& suite) { return suite.first == name; }))
      continue;
    fmt::print(stderr, "There is no suite {}. The suites are:", name);
    for (const auto& suite : suites) fmt::print(stderr, " {}", suite.first);
    fmt::print(stderr, "\n");
    return 2;
  }
  Scorecard card;
  for (const auto& [name, run] : suites) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) run(card);
  }
  fmt::print("\nTargets missed: {}\n", card.misses());
  return card.misses() == 0 ? 0 : 1;
}

}  // namespace

void Scorecard::Section(const std::string& title) { fmt::print("\n{}\n", title); }

void Scorecard::Figure(const std::string& what, double value, const std::string& unit) {
  PrintLine(what, value, unit, "");
}

void Scorecard::AtLeast(const std::string& what, double value, const std::string& unit,
                        double target) {
  Judge(what, value, unit, fmt::format("at least {}", target), value >= target);
}

void Scorecard::AtMost(const std::string& what, double value, const std::string& unit,
                       double target) {
  Judge(what, value, unit, fmt::format("at most {}", target), value <= target);
}

void Scorecard::Judge(const std::string& what, double value, const std::string& unit,
                      const std::string& target, bool met) {
  misses_ += met ? 0 : 1;
  PrintLine(what, value, unit, fmt::format("{} ({})", met ? "met" : "MISSED", target));
}

}  // namespace signpost::testing

int main(int argc, char** argv) {
  try {
    return signpost::testing::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "signpost_bench: %s\n", error.what());
    return 1;
  }
}
