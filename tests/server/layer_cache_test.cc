// Layers that are given up for lack of memory, and made again.
#include "core/query/routes.h"
#include "server/maps/registry.h"
#include "tests/support/matchers.h"
#include "tests/support/process.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

class LayerCacheTest : public ::testing::Test {
 protected:
  static constexpr size_t kBudget = size_t{16} << 20;

  void Restart() {
    registry_.reset();
    registry_ = Open();
  }
  std::unique_ptr<Registry> Open() {
    return Must(Registry::Open(
        {.data_folder = folder_.path(), .memory_budget = kBudget, .limits = {.budget_floor = 0}}));
  }
  void Serve(const std::string& map, unsigned seed) {
    Must(registry_->writer().Upload(map, GraphFrom(RandomGridText(40, seed))));
    ASSERT_TRUE(Eventually([&] { return Has(map, LayerKind::kTable); }));
  }
  // Does not count as a use of the map.
  bool Has(const std::string& map, LayerKind layer) const {
    const MapStatus status = Must(registry_->catalog().Get(map));
    return status.serving && status.serving->indexes[0].layer(layer).ready();
  }
  double CostAlongTheTop(const std::string& map) const {
    const Index index = Must(registry_->catalog().Pin(map))->indexes[0];
    return FindPath(index, index.graph->FindId(0), index.graph->FindId(39)).cost;
  }
  // Makes the last step along the top cost this much, and so any route to its end.
  absl::Status Price(const std::string& map, double factor) {
    return registry_->writer()
        .ApplyEdits(map, {{{{EditTarget::Kind::kNodeId, 39}, std::nullopt, factor}}})
        .status();
  }
  const MemoryBudget& budget() const { return registry_->budget(); }

  TempFolder folder_;
  std::unique_ptr<Registry> registry_ = Open();
};

TEST_F(LayerCacheTest, GivesUpTheLeastUsedFirstAndMakesThemAgain) {
  Serve("idle", 1);
  Serve("busy", 2);
  CostAlongTheTop("idle");
  CostAlongTheTop("busy");
  const size_t idle_labels =
      Must(registry_->catalog().Get("idle")).serving->indexes[0].layer(LayerKind::kLabels).bytes();
  std::shared_ptr<Reservation> upload = registry_->Reserve();
  Must(upload->Require(kBudget - budget().used() + idle_labels * 3 / 4, "an upload"));
  ASSERT_TRUE(Eventually([&] { return budget().overdraft() == 0; }));
  EXPECT_FALSE(Has("idle", LayerKind::kTable));
  EXPECT_TRUE(Has("busy", LayerKind::kTable));

  Must(upload->Require(upload->available(), "an upload"));
  ASSERT_TRUE(Eventually([&] { return budget().overdraft() == 0; }));
  EXPECT_FALSE(Has("idle", LayerKind::kLabels) || Has("busy", LayerKind::kLabels));
  Must(Price("busy", 5));
  EXPECT_NEAR(CostAlongTheTop("busy"), 43, 1e-9);

  upload.reset();
  EXPECT_TRUE(
      Eventually([&] { return Has("idle", LayerKind::kTable) && Has("busy", LayerKind::kTable); }));
  EXPECT_NEAR(CostAlongTheTop("busy"), 43, 1e-9);
  EXPECT_EQ(Must(registry_->catalog().Pin("busy"))->revision, 2);
}

TEST_F(LayerCacheTest, ATableIsNoLongerDueOnceTheLabelsUnderItAreGivenUp) {
  Serve("m", 1);
  Must(Price("m", 5));
  const std::shared_ptr<Reservation> upload = registry_->Reserve();
  upload->Resize(upload->available());
  EXPECT_TRUE(Eventually([&] { return !Must(registry_->catalog().Get("m")).compiling; }));
}

TEST_F(LayerCacheTest, EditsCountOnceHoweverManyForksShareThem) {
  Serve("m", 1);
  MapWriter::EditRequest crowd;
  const std::shared_ptr<const Graph> graph = Must(registry_->catalog().Pin("m"))->source().graph;
  for (const NodeIndex node : graph->nodes())
    crowd.edits.push_back({{EditTarget::Kind::kNodeId, graph->id(node)}, std::nullopt, 2});
  const auto used_without_layers = [&] {
    return budget().used() - budget().reclaimable(Need::kEssential);
  };
  const size_t list_bytes = crowd.edits.size() * sizeof(Edit);
  const size_t unedited = used_without_layers();
  Must(registry_->writer().ApplyEdits("m", crowd));
  EXPECT_GT(used_without_layers(), unedited + 2 * list_bytes);
  const size_t edited = used_without_layers();
  for (const char* fork : {"a", "b", "c"}) Must(registry_->writer().Fork("m", fork));
  EXPECT_TRUE(Eventually([&] { return used_without_layers() < edited + list_bytes; }));

  const std::shared_ptr<Reservation> others = registry_->Reserve();
  others->Resize(2 * kBudget);
  EXPECT_THAT(
      registry_->writer().ApplyEdits("a", {{{{EditTarget::Kind::kNodeId, 0}, true}}}).status(),
      IsError(Code::kResourceExhausted, "no map may go past 100 edits"));
  Must(Price("a", 3));
}

TEST_F(LayerCacheTest, OnlyANewForkIsEverRefusedAndARestartBringsAllBack) {
  Serve("m", 1);
  // Most of the budget is taken, so that a few dozen forks fill it.
  std::shared_ptr<Reservation> others = registry_->Reserve();
  others->Resize(kBudget * 3 / 4);
  int forks = 0;
  const auto name = [](int fork) { return fmt::format("f{}", fork); };
  for (; registry_->writer().Fork("m", name(forks)).ok(); ++forks) {
    ASSERT_LT(forks, 5'000);
    MapWriter::EditRequest buildings;
    for (NodeId cell = 85 + forks % 100; cell < 1'600; cell += 157) {
      if (Must(registry_->catalog().Pin("m"))->graph().FindId(cell) != kNoNode)
        buildings.edits.push_back({{EditTarget::Kind::kNodeId, cell}, true});
    }
    Must(registry_->writer().ApplyEdits(name(forks), buildings));
  }
  EXPECT_GT(forks, 10);
  EXPECT_THAT(registry_->writer().Fork("m", "more").status(),
              IsError(Code::kResourceExhausted, "fork:"));
  for (int fork = 0; fork < forks; ++fork) Must(Price(name(fork), 2 + fork));
  EXPECT_TRUE(Eventually([&] { return budget().overdraft() <= kBudget / 16; }));

  others.reset();
  Restart();
  for (int fork = 0; fork < forks; ++fork) {
    ASSERT_TRUE(Eventually([&] { return registry_->catalog().Pin(name(fork)).ok(); }));
    ASSERT_NEAR(CostAlongTheTop(name(fork)), 40 + fork, 1e-9);
  }
}

}  // namespace
}  // namespace signpost::testing
