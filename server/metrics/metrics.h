// What the server counts, and how it shows that to Prometheus.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/mutex.h"
#include "core/query/routes.h"
#include "server/maps/registry.h"

namespace signpost {

inline constexpr size_t kStatusCodeCount = 17;

// What one call did.
struct CallRecord {
  size_t method;  // A place in the list of methods that Metrics was made with.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::array<uint32_t, kOutcomeCount> outcomes{};  // How many routes had each Outcome.
  size_t batch_items = 0;
};

// How many calls are waiting in one named queue.
struct QueueDepth {
  std::string queue;
  size_t waiting;
};

// What a scrape needs besides the registry.
struct Vitals {
  std::string_view version;
  size_t bad_map_files = 0;
  size_t bad_secret_files = 0;
  bool store_is_up = true;
  double replica_lag_seconds = 0;
  int64_t certificate_expiry = 0;  // In seconds since 1970; 0 without TLS.
  std::vector<QueueDepth> queues{};
};

// The server's Prometheus metrics; docs/operations.md lists them. A map has series only while it
// exists. Calls that name any other map are counted under map="", so requests cannot add series.
//
// A fork is counted under its parent's name.
//
// Prometheus cannot see the rise of a counter that first appears at 1. Starting a series at zero
// for each map, method and code would take hundreds for each map, so those appear with their first
// call. Two smaller sets of series do start at zero: calls by method and code, and failures by map.
//
// Thread-safe.
class Metrics final : public MapObserver {
 public:
  // Counts as one call in flight for as long as it lasts.
  class InFlight {
   public:
    explicit InFlight(Metrics& metrics) : count_(metrics.in_flight_) { ++count_; }
    InFlight(const InFlight&) = delete;
    InFlight& operator=(const InFlight&) = delete;
    ~InFlight() { --count_; }

   private:
    std::atomic<size_t>& count_;
  };

  // `methods` are the values of the `method` label.
  explicit Metrics(std::vector<std::string> methods);

  const std::string& MethodName(size_t method) const { return methods_[method]; }

  void Record(const std::string& map, const CallRecord& call, absl::StatusCode code);

  // Returns every metric in the Prometheus text format.
  std::string Render(const Registry& registry, const Vitals& vitals) const;

  void MapAdded(const std::string& map, const std::string& parent) override;
  void MapRemoved(const std::string& map) override;
  void Compiled(const std::string& map, CompiledCache::Part part, CompileResult result,
                std::chrono::duration<double> time) override;
  void LayerGivenUp(const std::string& map, LayerKind layer) override;
  void LoadedFromCache(const std::string& map) override;

 private:
  class MapSeries;

  std::shared_ptr<MapSeries> SeriesOf(const std::string& map) const;

  const std::vector<std::string> methods_;
  mutable Mutex mutex_;
  // By the map's name. A fork shares its parent's series.
  std::map<std::string, std::shared_ptr<MapSeries>> maps_ SP_GUARDED_BY(mutex_);
  // The same series, by their `map` label.
  std::map<std::string, std::weak_ptr<MapSeries>> by_label_ SP_GUARDED_BY(mutex_);
  const std::shared_ptr<MapSeries> no_map_;
  std::vector<std::array<std::atomic<uint64_t>, kStatusCodeCount>> calls_;  // By method and code.
  std::atomic<size_t> in_flight_ = 0;
};

// The resident memory of this process.
size_t ResidentBytes();

}  // namespace signpost
