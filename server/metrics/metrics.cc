#include "server/metrics/metrics.h"

#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <span>

namespace signpost {
namespace {

using prometheus::MetricType;
using Label = prometheus::ClientMetric::Label;
using LabelSet = std::vector<Label>;

// Each list of names is in the order of its enum.
constexpr std::array<const char*, kOutcomeCount> kOutcomeNames = {
    "found",        "arrived", "unreachable",     "unknown_start",
    "unknown_goal", "partial", "budget_exceeded", "overlapping"};
constexpr std::array kResultNames = {"succeeded", "failed", "cancelled"};
constexpr std::array kPartNames = {"index", "table"};
constexpr std::array kStateNames = {"starting", "updating", "ready", "failed"};

// A metric's name and help. It is a counter if the name ends in "_total".
struct Family {
  std::string_view name;
  const char* help;
};

constexpr Family kDuration{"signpost_request_duration_seconds",
                           "Time from receiving a call to having its reply."};
constexpr Family kRequests{"signpost_requests_total", "Calls on a map, by gRPC status code."};
constexpr Family kCalls{"signpost_calls_total",
                        "Calls on any map, by gRPC status code. Every series starts at zero."};
constexpr Family kFailures{"signpost_failed_calls_total",
                           "Calls on a map that failed. Every series starts at zero."};
constexpr Family kInFlight{"signpost_calls_in_flight",
                           "Calls that have arrived and have not been answered."};
constexpr Family kQueueDepth{"signpost_queue_depth",
                             "Calls that wait for a thread, or for a revision."};
constexpr Family kOutcomes{"signpost_outcomes_total",
                           "Routes asked for, by outcome. Each item of a batch counts."};
constexpr Family kBatchItems{"signpost_batch_items_total", "Items in batches."};
constexpr Family kCompiles{"signpost_compiles_total",
                           "Compiles of an upload up to serving, by result."};
constexpr Family kCompileTime{"signpost_compile_duration_seconds",
                              "Time to compile the index that serves first, and the table."};
constexpr Family kCacheLoads{"signpost_cache_loads_total",
                             "Revisions loaded from compiled files instead of compiled."};
constexpr Family kState{"signpost_map_state", "1 for the state that the map is in."};
constexpr Family kRevision{"signpost_map_revision", "The revision now serving; 0 if none is."};
constexpr Family kNodes{"signpost_map_nodes", "Nodes in the serving revision."};
constexpr Family kLayerReady{"signpost_map_layer_ready",
                             "1 if the serving revision has the layer."};
constexpr Family kLayersWanted{
    "signpost_map_layers_wanted",
    "How many of the map and its forks lack the layer for want of memory."};
constexpr Family kLayersGivenUp{"signpost_layers_given_up_total",
                                "Layers that the map and its forks gave up to make room."};
constexpr Family kMemory{"signpost_map_memory_bytes",
                         "Memory held by the serving revision, by part."};
constexpr Family kEdits{"signpost_map_edits", "Edits in force."};
constexpr Family kForks{"signpost_map_forks", "Forks of the map."};
constexpr Family kBudget{"signpost_memory_budget_bytes", "The memory that all maps may hold."};
constexpr Family kBudgetUsed{"signpost_memory_budget_used_bytes",
                             "The part of the budget in use, compiles included."};
constexpr Family kBadFiles{"signpost_bad_map_files",
                           "Maps in the maps folder whose files were refused."};
constexpr Family kBadSecrets{"signpost_bad_secret_files",
                             "Changed token or TLS files that were refused."};
constexpr Family kStoreUp{"signpost_store_up", "0 while a shared store cannot be reached."};
constexpr Family kLag{"signpost_replica_lag_seconds",
                      "How long ago this server last served all that the shared store did."};
constexpr Family kExpiry{"signpost_certificate_expiry_timestamp_seconds",
                         "When the TLS certificate expires."};
constexpr Family kBuild{"signpost_build_info", "Always 1, with the version as a label."};
constexpr Family kResident{"process_resident_memory_bytes", "Resident memory of the server."};

// One scrape. Families are put together here and not kept in a prometheus::Registry, which cannot
// drop a deleted map's series while a call may still be recording into them.
class Scrape {
 public:
  // For a counter or a gauge.
  template <class Number>
  void Add(const Family& family, LabelSet labels, Number value) {
    const bool is_counter = family.name.ends_with("_total");
    prometheus::ClientMetric metric;
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
    Add(family, std::move(labels), metric, is_counter ? MetricType::Counter : MetricType::Gauge);
  }
  void Add(const Family& family, LabelSet labels, prometheus::ClientMetric metric,
           MetricType type = MetricType::Histogram) {
    metric.label = std::move(labels);
    const auto [place, added] = places_.try_emplace(&family, families_.size());
    if (added) families_.push_back({std::string(family.name), family.help, type, {}});
    families_[place->second].metric.push_back(std::move(metric));
  }
  std::string Text() const { return prometheus::TextSerializer().Serialize(families_); }

 private:
  std::vector<prometheus::MetricFamily> families_;
  std::map<const Family*, size_t> places_;
};

Label CodeLabel(size_t code) {
  return {"code", absl::StatusCodeToString(static_cast<absl::StatusCode>(code))};
}

Label LayerLabel(LayerKind kind) { return {"layer", std::string(NameOf(kind))}; }

void AddStatus(const MapStatus& status, Scrape& scrape) {
  const Label map{"map", status.name};
  for (size_t state = 0; state < kStateNames.size(); ++state)
    scrape.Add(kState, {map, {"state", kStateNames[state]}}, state == Raw(status.state()));
  scrape.Add(kRevision, {map}, status.serving ? status.serving->revision : 0);
  if (!status.serving) return;
  const Snapshot& snapshot = *status.serving;
  scrape.Add(kNodes, {map}, snapshot.graph().node_count());
  scrape.Add(kEdits, {map}, snapshot.edits().size());
  size_t graph_bytes = snapshot.base_bytes();
  for (const LayerKind kind : kLayerKinds) {
    size_t bytes = 0;
    for (const Index& index : snapshot.base->indexes) bytes += index.layer(kind).bytes();
    graph_bytes -= bytes;
    scrape.Add(kMemory, {map, {"part", std::string(NameOf(kind))}}, bytes);
    scrape.Add(kLayerReady, {map, LayerLabel(kind)},
               std::ranges::all_of(snapshot.indexes,
                                   [&](const Index& index) { return index.layer(kind).ready(); }));
  }
  scrape.Add(kMemory, {map, {"part", "graph"}}, graph_bytes);
  scrape.Add(kMemory, {map, {"part", "edits"}}, snapshot.edited_bytes());
}

void AddMaps(const Registry& registry, Scrape& scrape) {
  // The sums over a map and its forks.
  struct Totals {
    size_t forks = 0;
    size_t fork_bytes = 0;
    std::array<size_t, kLayerKinds.size()> short_of{};
  };
  std::map<std::string, Totals> families;
  std::set<const Source*> counted;
  for (const MapStatus& status : registry.catalog().List()) {
    Totals& totals = families[status.is_fork() ? status.fork.parent : status.name];
    if (status.is_fork()) ++totals.forks;
    if (!status.is_fork()) AddStatus(status, scrape);
    if (!status.serving) continue;
    const Snapshot& snapshot = *status.serving;
    for (const LayerKind kind : kLayerKinds) {
      const auto is_short = [&](const Index& index) { return index.layer(kind).wanted_bytes > 0; };
      totals.short_of[Raw(kind)] += std::ranges::any_of(snapshot.indexes, is_short) ? 1 : 0;
    }
    if (!status.is_fork()) continue;
    totals.fork_bytes += snapshot.edited_bytes();
    if (!status.shares_parents_base && counted.insert(&snapshot.source()).second)
      totals.fork_bytes += snapshot.base_bytes();
  }
  for (const auto& [name, totals] : families) {
    scrape.Add(kForks, {{"map", name}}, totals.forks);
    scrape.Add(kMemory, {{"map", name}, {"part", "forks"}}, totals.fork_bytes);
    for (const LayerKind kind : kLayerKinds) {
      scrape.Add(kLayersWanted, {{"map", name}, LayerLabel(kind)}, totals.short_of[Raw(kind)]);
    }
  }
}

}  // namespace

class Metrics::MapSeries {
 public:
  struct Calls {
    prometheus::Histogram duration{{1e-6,   2.5e-6, 5e-6, 1e-5,   2.5e-5, 5e-5, 1e-4,
                                    2.5e-4, 5e-4,   1e-3, 2.5e-3, 5e-3,   0.01, 0.025,
                                    0.05,   0.1,    0.25, 1,      5,      30}};
    std::array<std::atomic<uint64_t>, kStatusCodeCount> codes{};
    std::array<std::atomic<uint64_t>, kOutcomeCount> outcomes{};
  };
  struct CompileTimes {
    prometheus::Histogram duration{{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000}};
  };

  explicit MapSeries(size_t method_count) : calls(method_count) {}

  void AddTo(Scrape& scrape, const std::string& name, std::span<const std::string> methods) const {
    const Label map{"map", name};
    for (size_t method = 0; method < calls.size(); ++method)
      AddCalls(scrape, {map, {"method", methods[method]}}, calls[method]);
    scrape.Add(kFailures, {map}, failures.load());
    if (name.empty()) return;
    scrape.Add(kBatchItems, {map}, batch_items.load());
    scrape.Add(kCacheLoads, {map}, cache_loads.load());
    for (const LayerKind kind : kLayerKinds) {
      scrape.Add(kLayersGivenUp, {map, LayerLabel(kind)}, layers_given_up[Raw(kind)].load());
    }
    for (size_t result = 0; result < compiles.size(); ++result)
      scrape.Add(kCompiles, {map, {"result", kResultNames[result]}}, compiles[result].load());
    for (size_t part = 0; part < compile_times.size(); ++part) {
      scrape.Add(kCompileTime, {map, {"stage", kPartNames[part]}},
                 compile_times[part].duration.Collect());
    }
  }

  std::vector<Calls> calls;  // By method.
  std::atomic<uint64_t> failures = 0;
  std::atomic<uint64_t> batch_items = 0;
  std::atomic<uint64_t> cache_loads = 0;
  std::array<std::atomic<uint64_t>, kLayerKinds.size()> layers_given_up{};
  std::array<std::atomic<uint64_t>, kResultNames.size()> compiles{};
  std::array<CompileTimes, kPartNames.size()> compile_times;

 private:
  // Leaves out what has never happened, which with hundreds of maps is most of it.
  static void AddCalls(Scrape& scrape, const LabelSet& labels, const Calls& method) {
    prometheus::ClientMetric duration = method.duration.Collect();
    if (duration.histogram.sample_count == 0) return;
    scrape.Add(kDuration, labels, std::move(duration));
    for (size_t code = 0; code < kStatusCodeCount; ++code) {
      if (method.codes[code] == 0) continue;
      scrape.Add(kRequests, {labels[0], labels[1], CodeLabel(code)}, method.codes[code].load());
    }
    // Once a method has had one outcome, the others are there at zero.
    if (std::ranges::none_of(method.outcomes, [](const auto& count) { return count > 0; })) return;
    for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
      scrape.Add(kOutcomes, {labels[0], labels[1], {"outcome", kOutcomeNames[outcome]}},
                 method.outcomes[outcome].load());
    }
  }
};

Metrics::Metrics(std::vector<std::string> methods)
    : methods_(std::move(methods)),
      no_map_(std::make_shared<MapSeries>(methods_.size())),
      calls_(methods_.size()) {}

void Metrics::Record(const std::string& map, const CallRecord& call, absl::StatusCode code) {
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - call.start;
  const std::shared_ptr<MapSeries> series = SeriesOf(map);
  MapSeries::Calls& calls = series->calls[call.method];
  calls.duration.Observe(time.count());
  ++calls.codes[Raw(code)];
  ++calls_[call.method][Raw(code)];
  if (code != absl::StatusCode::kOk) ++series->failures;
  for (size_t outcome = 0; outcome < kOutcomeCount; ++outcome) {
    if (call.outcomes[outcome] > 0) calls.outcomes[outcome] += call.outcomes[outcome];
  }
  if (call.batch_items > 0) series->batch_items += call.batch_items;
}

std::string Metrics::Render(const Registry& registry, const Vitals& vitals) const {
  Scrape scrape;
  no_map_->AddTo(scrape, "", methods_);
  MutexLock lock(mutex_);
  const auto labels = by_label_;
  lock.Unlock();
  for (const auto& [label, weak] : labels) {
    if (const std::shared_ptr<MapSeries> series = weak.lock())
      series->AddTo(scrape, label, methods_);
  }
  for (size_t method = 0; method < methods_.size(); ++method) {
    for (size_t code = 0; code < kStatusCodeCount; ++code) {
      scrape.Add(kCalls, {{"method", methods_[method]}, CodeLabel(code)},
                 calls_[method][code].load());
    }
  }
  scrape.Add(kInFlight, {}, in_flight_.load());
  for (const auto& [queue, waiting] : vitals.queues)
    scrape.Add(kQueueDepth, {{"queue", queue}}, waiting);
  AddMaps(registry, scrape);
  scrape.Add(kBudget, {}, registry.budget().total());
  scrape.Add(kBudgetUsed, {}, registry.budget().used());
  scrape.Add(kBadFiles, {}, vitals.bad_map_files);
  scrape.Add(kBadSecrets, {}, vitals.bad_secret_files);
  scrape.Add(kStoreUp, {}, vitals.store_is_up);
  scrape.Add(kLag, {}, vitals.replica_lag_seconds);
  if (vitals.certificate_expiry > 0) scrape.Add(kExpiry, {}, vitals.certificate_expiry);
  scrape.Add(kBuild, {{"version", std::string(vitals.version)}}, 1);
  scrape.Add(kResident, {}, ResidentBytes());
  return scrape.Text();
}

void Metrics::MapAdded(const std::string& map, const std::string& parent) {
  const auto fresh = std::make_shared<MapSeries>(methods_.size());
  const MutexLock lock(mutex_);
  std::weak_ptr<MapSeries>& known = by_label_[parent.empty() ? map : parent];
  const std::shared_ptr<MapSeries> shared = known.lock();
  maps_[map] = shared ? shared : fresh;
  known = maps_[map];
}

void Metrics::MapRemoved(const std::string& map) {
  const MutexLock lock(mutex_);
  maps_.erase(map);
  std::erase_if(by_label_, [](const auto& label) { return label.second.expired(); });
}

void Metrics::Compiled(const std::string& map, CompiledCache::Part part, CompileResult result,
                       std::chrono::duration<double> time) {
  const std::shared_ptr<MapSeries> series = SeriesOf(map);
  if (part == CompiledCache::Part::kIndex) ++series->compiles[Raw(result)];
  if (result == CompileResult::kSucceeded)
    series->compile_times[Raw(part)].duration.Observe(time.count());
}

void Metrics::LayerGivenUp(const std::string& map, LayerKind layer) {
  ++SeriesOf(map)->layers_given_up[Raw(layer)];
}

void Metrics::LoadedFromCache(const std::string& map) { ++SeriesOf(map)->cache_loads; }

std::shared_ptr<Metrics::MapSeries> Metrics::SeriesOf(const std::string& map) const {
  const MutexLock lock(mutex_);
  const auto found = maps_.find(map);
  return found == maps_.end() ? no_map_ : found->second;
}

size_t ResidentBytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace signpost
