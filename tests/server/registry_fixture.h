// A registry on a folder of its own, whose compiles a test can count and hold.
#pragma once

#include <condition_variable>

#include "core/query/routes.h"
#include "server/maps/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"
#include "tests/support/sketch.h"

namespace signpost::testing {

// Counts compiles, and can hold one at a chosen layer or make it throw.
class Gate final : public MapObserver {
 public:
  // Holds the next compile that gets to `layer`.
  void Arm(LayerKind layer) {
    Change([&] { armed_ = layer; });
  }
  void AwaitArrival() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return holding_; });
  }
  void Release() {
    Change([this] { holding_ = false; });
  }

  void Compiling(const std::string& /*map*/, LayerKind layer) override {
    if (fail) throw std::bad_alloc();
    std::unique_lock lock(mutex_);
    if (armed_ != layer) return;
    armed_.reset();
    holding_ = true;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !holding_; });
  }
  void Compiled(const std::string& /*map*/, CompiledCache::Part part, CompileResult result,
                std::chrono::duration<double> /*time*/) override {
    if (result == CompileResult::kCancelled) ++cancelled;
    if (result == CompileResult::kSucceeded)
      ++(part == CompiledCache::Part::kIndex ? indexes : tables);
  }

  std::atomic<bool> fail = false;
  std::atomic<int> indexes = 0;
  std::atomic<int> tables = 0;
  std::atomic<int> cancelled = 0;

 private:
  void Change(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex_);
    change();
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<LayerKind> armed_;
  bool holding_ = false;
};

// A map on which A to B costs `cost`.
inline std::string MapText(int64_t cost) {
  return SketchJson(fmt::format("A-M:{} M-B:0 B-C:1", cost));
}

inline double CostOn(const Snapshot& snapshot) {
  return FindPath(snapshot.indexes[0], snapshot.graph().FindName("A"),
                  snapshot.graph().FindName("B"))
      .cost;
}

class RegistryTest : public ::testing::Test {
 protected:
  ~RegistryTest() override { gate_.Release(); }

  std::unique_ptr<Registry> Open() {
    return Must(Registry::Open({folder_ / "data", budget_, &gate_}));
  }
  void Restart() {
    registry_.reset();
    registry_ = Open();
  }
  MapWriter::Accepted Upload(int64_t cost, const std::string& map = "m") {
    return Must(registry_->writer().Upload(map, GraphFrom(MapText(cost))));
  }
  MapStatus Settled(const std::string& map = "m") {
    registry_->catalog().Await(
        map, [](const MapEntry& entry) { return entry.lifecycle.idle(); },
        MapClock::now() + std::chrono::minutes(1));
    MapStatus status = Must(registry_->catalog().Get(map));
    EXPECT_FALSE(status.compiling);
    return status;
  }
  MapStatus Serve(int64_t cost) {
    Upload(cost);
    return Settled();
  }
  void UploadAndHold(int64_t cost, LayerKind layer) {
    gate_.Arm(layer);
    Upload(cost);
    gate_.AwaitArrival();
  }
  double Cost(const std::string& map = "m") { return CostOn(*Must(registry_->catalog().Pin(map))); }
  std::filesystem::path CachePath(int64_t cost, const std::string& suffix) const {
    return folder_ / "data/compiled" / (HashOf(*GraphFrom(MapText(cost))) + suffix);
  }

  TempFolder folder_;
  Gate gate_;
  size_t budget_ = size_t{1} << 30;
  std::unique_ptr<Registry> registry_ = Open();
};

}  // namespace signpost::testing
