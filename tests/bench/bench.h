// What the benchmarks share. Each target is a ratio to a baseline that is measured in the same run.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <random>
#include <string>
#include <vector>

namespace signpost::testing {

inline constexpr std::array kBenchMaps = {"den520d", "brc202d", "warehouse-20-40-10-2-2"};

template <class Work>
double Seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double Quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(fraction * static_cast<double>(values.size() - 1))];
}

template <class Work>
double MedianSeconds(int rounds, const Work& work) {
  std::vector<double> times(rounds);
  for (double& time : times) time = Seconds(work);
  return Quantile(times, 0.5);
}

// Keeps the compiler from dropping the work that made `value`.
template <class T>
void Keep(const T& value) {
  asm volatile("" : : "r,m"(value) : "memory");
}

struct Pairs {
  // Uniformly at random from `ids`, with a fixed seed.
  Pairs(const std::vector<int64_t>& ids, size_t count) {
    std::mt19937 random(1);
    while (starts.size() < count) {
      starts.push_back(ids[random() % ids.size()]);
      goals.push_back(ids[random() % ids.size()]);
    }
  }

  std::vector<int64_t> starts;
  std::vector<int64_t> goals;
};

// Prints figures, and remembers whether any missed its target.
class Scorecard {
 public:
  static void Section(const std::string& title);
  static void Figure(const std::string& what, double value, const std::string& unit);
  void AtLeast(const std::string& what, double value, const std::string& unit, double target);
  void AtMost(const std::string& what, double value, const std::string& unit, double target);

  int misses() const { return misses_; }

 private:
  void Judge(const std::string& what, double value, const std::string& unit,
             const std::string& target, bool met);

  int misses_ = 0;
};

void BenchIndex(Scorecard& card);
void BenchSteering(Scorecard& card);
void BenchSurfaces(Scorecard& card);
void BenchCrowds(Scorecard& card);
void BenchWire(Scorecard& card);
void BenchEdits(Scorecard& card);
void BenchLargeMaps(Scorecard& card);
void BenchBudget(Scorecard& card);
void BenchScale(Scorecard& card);
void BenchLatency(Scorecard& card);
void BenchMatches(Scorecard& card);
void BenchForks(Scorecard& card);
void BenchLanes(Scorecard& card);
void BenchTours(Scorecard& card);
void BenchWaves(Scorecard& card);
void BenchDesign(Scorecard& card);
void BenchSoak(Scorecard& card);
void BenchReplicas(Scorecard& card);

// Serves a PathService that does no routing, and prints its address. Never returns.
void ServeNothing();

}  // namespace signpost::testing
