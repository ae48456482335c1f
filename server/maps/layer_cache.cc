#include "server/maps/layer_cache.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>

#include "core/index/repair.h"
#include "server/compile/swap_policy.h"
#include "server/runtime/allocator.h"
#include "server/runtime/guarded.h"

namespace signpost {
namespace {

using namespace std::chrono_literals;

constexpr auto kPaymentInterval = 10ms;
constexpr auto kRestoreInterval = 500ms;
// A map that was queried within this time is in use. It loses nothing to another map's labels.
constexpr auto kInUse = 1s;
// A map that is in use gets back its layers at the cost of maps that have been idle for this long.
constexpr auto kIdle = 10s;
// Maps that are not in use get back nothing for this long after memory was short.
constexpr auto kCalm = 2s;
constexpr auto kMaxRetryDelay = 10min;

struct ServingMap {
  std::string name;
  std::shared_ptr<const Snapshot> snapshot;
  MapClock::time_point last_used;
  bool takes_table;
  bool compiling;
};

std::vector<ServingMap> ListServing(const Catalog& catalog) {
  std::vector<ServingMap> maps;
  catalog.ForEach([&](const MapEntry& map) {
    if (map.serving)
      maps.push_back(
          {map.row->name, map.serving, map.last_used, map.takes_table(), !map.lifecycle.idle()});
  });
  return maps;
}

// One reservation of a layer, and the maps that keep it alive.
struct Holding {
  // Sorts the least valuable holdings first. A layer that depends on another is never used later
  // than that one, so it is given up before it.
  auto rank() const {
    return std::tuple(!narrows(), kind == LayerKind::kHierarchy, last_used, -Raw(kind), !is_repair);
  }
  // Narrowing would give each of several holders a copy of the top.
  bool narrows() const { return can_narrow && holders.size() == 1; }

  std::shared_ptr<const Reservation> memory;
  LayerKind kind;
  bool is_repair;
  MapClock::time_point last_used{};
  bool can_narrow = false;
  std::vector<size_t> holders{};
};

std::vector<Holding> ListHoldings(const std::vector<ServingMap>& maps, bool with_edited_shortcuts) {
  std::vector<Holding> holdings;
  std::unordered_map<const Reservation*, size_t> places;
  for (size_t holder = 0; holder < maps.size(); ++holder) {
    const auto add = [&](const Holding& holding) {
      if (!holding.memory) return;
      const auto [place, added] = places.try_emplace(holding.memory.get(), holdings.size());
      if (added) holdings.push_back(holding);
      Holding& known = holdings[place->second];
      known.last_used = std::max(known.last_used, holding.last_used);
      known.holders.push_back(holder);
    };
    const Snapshot& snapshot = *maps[holder].snapshot;
    for (size_t profile = 0; profile < snapshot.indexes.size(); ++profile) {
      for (const LayerKind kind : kLayerKinds) {
        const Layer& used = snapshot.indexes[profile].layer(kind);
        const Layer& unedited = snapshot.base->indexes[profile].layer(kind);
        const bool is_shortcuts = kind == LayerKind::kHierarchy;
        if (is_shortcuts && !with_edited_shortcuts) continue;
        add({used.repairs, kind, /*is_repair=*/true, maps[holder].last_used,
             kind == LayerKind::kLabels && !maps[holder].takes_table &&
                 GainsByNarrowing(snapshot.indexes[profile])});
        if (!is_shortcuts || used.memory != unedited.memory)
          add({used.memory, kind, /*is_repair=*/false, maps[holder].last_used});
        // An edited map keeps the upload's own layers for when its edits end, but does not use
        // them.
        if (!is_shortcuts && used.memory != unedited.memory)
          add({unedited.memory, kind, /*is_repair=*/false});
      }
    }
  }
  std::ranges::sort(holdings, {}, &Holding::rank);
  return holdings;
}

// Takes the layers that hold some reservations out of snapshots.
class Stripper {
 public:
  // `narrowing` are the options with which labels are narrowed.
  explicit Stripper(CompileOptions narrowing) : narrowing_(std::move(narrowing)) {}

  void Add(const Holding& holding) {
    (holding.narrows() ? too_wide_ : unwanted_).insert(holding.memory.get());
  }

  Snapshot Strip(Snapshot snapshot) {
    // Maps that shared a base go on sharing one.
    std::shared_ptr<const Compiled>& base = bases_[snapshot.base.get()];
    if (!base) {
      Indexes indexes = snapshot.base->indexes;
      base = Strip(indexes) ? std::make_shared<Compiled>(snapshot.base->source, std::move(indexes))
                            : snapshot.base;
    }
    snapshot.base = base;
    Strip(snapshot.indexes);
    return snapshot;
  }

 private:
  // Returns whether it changed any.
  bool Strip(Indexes& indexes) const {
    bool changed = false;
    for (Index& index : indexes) {
      for (const LayerKind kind : kLayerKinds) {
        const Layer& layer = index.layer(kind);
        const bool whole = unwanted_.contains(layer.memory.get());
        const bool narrows = too_wide_.contains(layer.repairs.get());
        if (!whole && !narrows && !unwanted_.contains(layer.repairs.get())) continue;
        const size_t wanted = (whole ? layer.bytes() : 0) + layer.repair_bytes();
        const auto narrowed = narrows && !whole ? NarrowLabels(index, narrowing_) : std::nullopt;
        index = narrowed ? *narrowed : GiveUp(index, kind, wanted + wanted / 8);
        changed = true;
      }
    }
    return changed;
  }

  const CompileOptions narrowing_;
  std::set<const Reservation*> unwanted_;
  std::set<const Reservation*> too_wide_;
  std::map<const Compiled*, std::shared_ptr<const Compiled>> bases_;
};

// The first layer that the map lacks, or has only in part, for want of memory. Narrowed labels do
// not count.
const Layer* WantedLayer(const Snapshot& snapshot, bool takes_table) {
  for (const LayerKind kind : kLayerKinds) {
    if (kind == LayerKind::kTable && !takes_table) break;
    for (const Index& index : snapshot.indexes) {
      if (kind == LayerKind::kLabels && index.narrowed) continue;
      if (index.layer(kind).wanted_bytes > 0) return &index.layer(kind);
    }
  }
  return nullptr;
}

// What widening the labels of one profile takes; 0 if none is to be widened.
size_t BytesToWiden(const Snapshot& snapshot) {
  size_t most = 0;
  for (const Index& index : snapshot.indexes) most = std::max(most, BytesToWiden(index));
  return most;
}

}  // namespace

LayerCache::LayerCache(Catalog& catalog, SharedCompiles& compiles,
                       std::shared_ptr<MemoryBudget> budget, WorkerPool& restore_pool,
                       Restore restore)
    : catalog_(catalog),
      compiles_(compiles),
      budget_(std::move(budget)),
      restore_pool_(restore_pool),
      restore_(std::move(restore)) {
  budget_->OnOverdraft([this] { OnOverdraft(); });
  RestoreLater();
}

void LayerCache::Stop() {
  stopping_ = true;
  budget_->OnOverdraft(nullptr);
}

bool LayerCache::MakeRoom(size_t bytes) {
  last_pressure_ = MapClock::now();
  return GiveUpAndWait({bytes, MapClock::now() - kInUse}) > 0;
}

void LayerCache::OnOverdraft() {
  if (payment_due_.exchange(true)) return;
  const MapClock::duration wait = last_payment_.load() + kPaymentInterval - MapClock::now();
  // The second post puts the round behind the freeing of all that the last round gave up.
  const auto pay = [this] { catalog_.memory_thread().Post([this] { PayOverdraft(); }); };
  catalog_.memory_thread().Post(pay, std::max(wait, MapClock::duration()));
}

void LayerCache::PayOverdraft() {
  payment_due_ = false;
  const size_t overdraft = budget_->overdraft();
  const size_t lingering = LingeringBytes();
  if (overdraft > lingering) {
    last_pressure_ = MapClock::now();
    // A little more than is owed, so that the next small need does not start another round.
    const size_t owed = overdraft - lingering;
    size_t paid = GiveUp({owed + budget_->limit() / 128});
    const size_t tolerated = budget_->limit() / 32;
    if (owed > paid + tolerated)
      paid += GiveUp({.bytes = owed - paid - tolerated, .last_resort = true});
    // This is queued behind the freeing of those layers.
    if (paid > 0) catalog_.memory_thread().Post(ReturnFreedMemory);
  }
  last_payment_ = MapClock::now();
}

size_t LayerCache::GiveUp(const Demand& demand) {
  const MutexLock lock(giving_up_);
  const std::vector<ServingMap> maps = ListServing(catalog_);
  size_t total = 0;
  CompileOptions narrowing = ServerCompileOptions(budget_);
  narrowing.frugal = true;
  Stripper stripper(std::move(narrowing));
  std::set<size_t> holders;
  std::vector<std::weak_ptr<const Reservation>> leaving;
  for (const Holding& holding : ListHoldings(maps, demand.last_resort)) {
    if (total >= demand.bytes || (demand.only_narrows && !holding.narrows())) break;
    if (holding.last_used > demand.unused_since) continue;
    if (demand.only != nullptr && demand.only != holding.memory.get()) continue;
    total += holding.memory->bytes();
    stripper.Add(holding);
    holders.insert(holding.holders.begin(), holding.holders.end());
    leaving.push_back(holding.memory);
  }
  if (demand.all_or_nothing && total < demand.bytes) return 0;

  bool all_exchanged = true;
  for (const size_t holder : holders) {
    const ServingMap& map = maps[holder];
    const Snapshot stripped = stripper.Strip(*map.snapshot);
    const bool exchanged = catalog_.Exchange(map.name, *map.snapshot, stripped);
    if (exchanged) compiles_.Replace(*map.snapshot->base, stripped.base);
    all_exchanged &= exchanged;
  }
  // A map that changed meanwhile may still hold its layers, so another round must look again.
  if (all_exchanged) {
    lingering_.insert(lingering_.end(), leaving.begin(), leaving.end());
  } else {
    OnOverdraft();
  }
  return total;
}

size_t LayerCache::GiveUpAndWait(const Demand& demand) {
  const size_t total = GiveUp(demand);
  if (total > 0) AwaitFreeing();
  return total;
}

void LayerCache::AwaitFreeing() const {
  catalog_.memory_thread().Flush();
  ReturnFreedMemory();  // Other threads allocate from other arenas, and would not reuse it.
}

size_t LayerCache::LingeringBytes() {
  const MutexLock lock(giving_up_);
  // An edit that was under way may have put some back into service, so none counts for long.
  if (MapClock::now() > last_pressure_.load() + kRestoreInterval) lingering_.clear();
  std::erase_if(lingering_, [](const auto& memory) { return memory.expired(); });
  size_t bytes = 0;
  for (const auto& each : lingering_) {
    if (const auto memory = each.lock()) bytes += memory->bytes();
  }
  return bytes;
}

void LayerCache::RestoreLater() {
  restore_pool_.Post(
      [this] {
        if (budget_->overdraft() > 0) OnOverdraft();
        RestoreWhatFits();
        RestoreLater();
      },
      kRestoreInterval);
}

void LayerCache::RestoreWhatFits() {
  // Only names are kept, since a snapshot would keep its layers from being freed.
  std::vector<std::pair<MapClock::time_point, std::string>> wanting;
  std::vector<std::string> narrowed;
  std::map<std::string, Retry> retries;
  for (const ServingMap& map : ListServing(catalog_)) {
    if (BytesToWiden(*map.snapshot) > 0) narrowed.push_back(map.name);
    if (WantedLayer(*map.snapshot, map.takes_table) == nullptr && !map.compiling) continue;
    const auto retry = retries_.find(map.name);
    if (retry != retries_.end()) retries.insert(*retry);
    if (!map.compiling && (retry == retries_.end() || retry->second.due <= MapClock::now()))
      wanting.emplace_back(map.last_used, map.name);
  }
  retries_ = std::move(retries);
  std::ranges::sort(wanting, std::greater());
  for (const auto& [last_used, name] : wanting) {
    if (stopping_) return;
    if (!FindRoomFor(name)) continue;
    Run(restore_.layers, name);
    // The delay applies only if the map still lacks a layer at the next round.
    Retry& retry = retries_.try_emplace(name, Retry{{}, kRestoreInterval}).first->second;
    retry.delay = std::min<MapClock::duration>(2 * retry.delay, kMaxRetryDelay);
    retry.due = MapClock::now() + retry.delay;
  }
  for (const std::string& name : narrowed) {
    if (!stopping_) Widen(name);
  }
}

void LayerCache::Widen(const std::string& name) {
  std::optional<MapEntry> map = catalog_.Find(name);
  if (!map || !map->serving) return;
  const MapClock::time_point now = MapClock::now();
  const bool in_use = map->last_used > now - kInUse;
  const bool is_frugal = !map->takes_table();
  const size_t wanted = BytesToWiden(*map->serving);
  map.reset();
  if (wanted == 0 || now < last_pressure_.load() + kCalm || (is_frugal && !in_use)) return;
  // A fork can do without, so it takes room only from the widened labels of idle forks.
  if (const size_t free = FreeBytes(); in_use && wanted > free)
    GiveUpAndWait({.bytes = wanted + Shortfall() - free,
                   .unused_since = now - kIdle,
                   .all_or_nothing = true,
                   .only_narrows = is_frugal});
  if (FreeBytes() >= wanted) Run(restore_.widen, name);
}

void LayerCache::Run(const std::function<absl::Status(const std::string&)>& restore,
                     const std::string& name) {
  const absl::Status status = Guarded([&] { return restore(name); });
  if (!status.ok() && !absl::IsCancelled(status))
    spdlog::warn("map {}: cannot make its layers again: {}", name, MessageOf(status));
  AwaitFreeing();
}

bool LayerCache::FindRoomFor(const std::string& name) {
  std::optional<MapEntry> map = catalog_.Find(name);
  const Layer* layer =
      map && map->serving ? WantedLayer(*map->serving, map->takes_table()) : nullptr;
  if (layer == nullptr) return false;
  const MapClock::time_point now = MapClock::now();
  const bool in_use = map->last_used > now - kInUse;
  if (!in_use && now < last_pressure_.load() + kCalm) return false;
  // Labels that are kept in part make way for the whole.
  const Reservation* partial = layer->memory.get();
  const size_t wanted = layer->wanted_bytes - std::min(layer->wanted_bytes, layer->bytes());
  map.reset();

  if (const size_t free = FreeBytes(); in_use && wanted > free)
    GiveUpAndWait({.bytes = wanted + Shortfall() - free,
                   .unused_since = now - kIdle,
                   .all_or_nothing = true});
  // For a map in use, labels in part are better than none.
  const bool settles_for_part = in_use && partial == nullptr;
  if (FreeBytes() < (settles_for_part ? wanted / 4 : wanted) || FreeBytes() == 0) return false;
  if (partial != nullptr) GiveUpAndWait({.bytes = 1, .only = partial});
  return true;
}

size_t LayerCache::FreeBytes() const {
  return budget_->total() - std::min(budget_->total(), budget_->used() + budget_->spare());
}

size_t LayerCache::Shortfall() const {
  return std::max(budget_->total(), budget_->used() + budget_->spare()) - budget_->total();
}

}  // namespace signpost
