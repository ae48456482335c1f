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
  kRefused,  // Any call that was turned away before it was read.
};

// What one call did.
struct CallRecord {
  explicit CallRecord(Method called) : method(called) {}

  Method method;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::array<uint32_t, kOutcomeCount> outcomes{};  // How many routes had each.
  size_t batch_items = 0;
};

// What a scrape needs besides the registry.
struct Vitals {
  std::string_view version;
  size_t bad_map_files = 0;
  size_t bad_secret_files = 0;
  bool store_is_up = true;
  double replica_lag_seconds = 0;
  int64_t certificate_expiry = 0;  // Since 1970; 0 without TLS.
};

// The server's Prometheus metrics; docs/operations.md lists them. A map has series only while it
// exists. Calls that name any other map are counted under map="", so requests cannot add series.
//
// A fork is counted under its parent's name.
//
// Thread-safe.
class Metrics final : public MapObserver {
 public:
  Metrics();
  ~Metrics() override;

  void Record(const std::string& map, const CallRecord& call, absl::StatusCode code);

  // In the Prometheus text format.
  std::string Render(const Registry& registry, const Vitals& vitals) const;

  void MapAdded(const std::string& map, const std::string& parent) override;
  void MapRemoved(const std::string& map) override;
  void Compiled(const std::string& map, CompiledCache::Part part, CompileResult result,
                std::chrono::duration<double> time) override;
  void LoadedFromCache(const std::string& map) override;

 private:
  class MapSeries;

  std::shared_ptr<MapSeries> SeriesOf(const std::string& map) const;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<MapSeries>> maps_;  // A fork shares its parent's.
  std::map<std::string, std::weak_ptr<MapSeries>> by_label_;
  std::shared_ptr<MapSeries> no_map_;
};

// Of this process.
size_t ResidentBytes();

}  // namespace signpost
