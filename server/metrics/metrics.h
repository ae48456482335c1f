#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/query/routes.h"
#include "server/maps/registry.h"

namespace signpost {

enum class Method : uint8_t {
  kNextHop,
  kBatchNextHop,
  kFullPath,
  kClosestNode,
  kGetNode,
  kUploadMap,
  kGetMap,
  kListMaps,
  kDeleteMap,
  kClosestEdge,
  kSteer,
  kFlowField,
  kNearestGoal,
  kReachable,
  kCostMatrix,
  kEditMap,
  kListEdits,
  kAmendMap,
  kForkMap,
  kPlanTour,
  kGetDrawing,
  kSearch,
  kExportMap,
  kReadPickList,
  kRefused,  // Any call that was turned away before it was read.
};

inline constexpr size_t kMethodCount = Raw(Method::kRefused) + 1;
inline constexpr size_t kStatusCodeCount = 17;

const char* NameOf(Method method);

// What one call did.
struct CallRecord {
  explicit CallRecord(Method called) : method(called) {}

  Method method;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::array<uint32_t, kOutcomeCount> outcomes{};  // How many routes had each.
  size_t batch_items = 0;
};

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
  int64_t certificate_expiry = 0;  // Since 1970; 0 without TLS.
  std::vector<QueueDepth> queues{};
};

// The server's Prometheus metrics; docs/operations.md lists them. A map has series only while it
// exists. Calls that name any other map are counted under map="", so requests cannot add series.
//
// A fork is counted under its parent's name.
//
// Prometheus cannot see the rise of a counter that first appears at 1. A series for each map,
// method and code would be hundreds a map, so those appear with their first call, and the same
// calls are also counted by method and code, and failures by map, in series that are there from
// zero.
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

  Metrics();
  ~Metrics() override;

  void Record(const std::string& map, const CallRecord& call, absl::StatusCode code);

  // In the Prometheus text format.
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

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<MapSeries>> maps_;  // A fork shares its parent's.
  std::map<std::string, std::weak_ptr<MapSeries>> by_label_;
  std::shared_ptr<MapSeries> no_map_;
  std::array<std::array<std::atomic<uint64_t>, kStatusCodeCount>, kMethodCount> calls_{};
  std::atomic<size_t> in_flight_ = 0;
};

// Of this process.
size_t ResidentBytes();

}  // namespace signpost
