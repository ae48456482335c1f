#include "core/index/compiler.h"

#include <atomic>
#include <cstdlib>
#include <random>
#include <set>
#include <thread>

#include "core/query/routes.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

class CompilerTest : public ::testing::Test {
 protected:
  static CompileOptions WithBudget(size_t bytes) {
    return {.budget = std::make_shared<MemoryBudget>(bytes)};
  }
  Index CompileAll(const CompileOptions& options) const {
    return Must(AddTable(Must(Compile(graph_, options)), options));
  }

  std::vector<Path> SomePaths(const Index& index) const {
    std::mt19937 random(1);
    std::vector<Path> paths(50);
    for (Path& path : paths) {
      const NodeIndex start = graph_->nodes()[random() % graph_->node_count()];
      path = FindPath(index, start, graph_->nodes()[random() % graph_->node_count()]);
    }
    return paths;
  }

  void ExpectSameCosts(const Index& index) const {
    const std::vector<Path> expected = SomePaths(full_);
    const std::vector<Path> paths = SomePaths(index);
    for (size_t i = 0; i < paths.size(); ++i) EXPECT_NEAR(paths[i].cost, expected[i].cost, 1e-9);
  }

  void ExpectSameArcs(const Index& index) const {
    EXPECT_TRUE(
        std::ranges::equal(SomePaths(index), SomePaths(full_), {}, &Path::arcs, &Path::arcs));
  }

  static int ReadyLayers(const Index& index) {
    return static_cast<int>(std::ranges::count_if(index.layers, &Layer::ready));
  }

  const std::shared_ptr<const Graph> graph_ = GraphFrom(RandomGridText(50, 1));
  const Index full_ = CompileAll({});
  TempFolder folder_;
};

TEST_F(CompilerTest, DegradesStepByStepWithinTheBudgetAndStaysExact) {
  std::set<std::pair<int, bool>> steps;
  for (size_t bytes = full_.costs_memory->bytes(); bytes < 2 * full_.bytes(); bytes += bytes / 16) {
    const CompileOptions options = WithBudget(bytes);
    const Index index = CompileAll(options);
    steps.emplace(ReadyLayers(index), index.has_partial_labels());
    if (!index.has_table()) {
      EXPECT_THAT(std::ranges::find_if_not(index.layers,
                                           [](const Layer& layer) { return layer.reason.empty(); })
                      ->reason,
                  HasSubstr("of the memory budget is free"));
    }
    EXPECT_EQ(options.budget->used(), index.bytes());
    EXPECT_LE(index.bytes(), bytes);
    ExpectSameCosts(index);
  }
  for (const auto& step : {std::pair(0, false), {2, true}, {2, false}, {3, false}})
    EXPECT_TRUE(steps.contains(step)) << step.first << step.second;
}

TEST_F(CompilerTest, PostponesLabelsThatNeedTheOldRevisionsMemory) {
  CompileOptions options = WithBudget(full_.bytes() * 3 / 2);
  std::optional<Index> old = Must(Compile(graph_, options));
  options.freed_later.bytes = old->bytes();
  const Index index = Must(Compile(graph_, options));
  EXPECT_TRUE(index.postponed);
  EXPECT_EQ(ReadyLayers(index), 1);
  old.reset();
  options.freed_later.bytes = 0;
  ExpectSameArcs(Must(AddTable(Must(Resume(index, options)), options)));
}

TEST_F(CompilerTest, SkipsWhatWouldTakeTooLong) {
  const Index index = CompileAll({.work_limit = 1000});
  EXPECT_THAT(index.layer(LayerKind::kHierarchy).reason, HasSubstr("steps to build"));
  ExpectSameCosts(index);
}

TEST_F(CompilerTest, GivesMemoryBackWithTheIndex) {
  const CompileOptions options = WithBudget(SIZE_MAX);
  EXPECT_EQ(ReadyLayers(CompileAll(options)), 3);
  EXPECT_EQ(options.budget->used(), 0);
}

TEST_F(CompilerTest, CanBeCancelledInEachLayer) {
  for (const LayerKind kind : kLayerKinds) {
    const CompileOptions options{.threads = 2, .progress = [kind](LayerKind layer, double done) {
                                   return layer != kind || done < 0.3;
                                 }};
    absl::StatusOr<Index> index = Compile(graph_, options);
    if (index.ok()) index = AddTable(*index, options);
    EXPECT_EQ(index.status().code(), Code::kCancelled) << NameOf(kind);
  }
}

TEST_F(CompilerTest, WritesTheSameFilesOnAnyNumberOfThreads) {
  const Index again = CompileAll({.threads = 3});
  for (const auto save : {SaveIndex, SaveTable}) {
    Must(save(full_, folder_ / "one", "key"));
    Must(save(again, folder_ / "three", "key"));
    EXPECT_TRUE(ReadFile(folder_ / "one") == ReadFile(folder_ / "three"));
  }
}

// NOLINTBEGIN(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp,concurrency-mt-unsafe)
TEST_F(CompilerTest, LeavesTheSequenceOfRandAlone) {
  std::srand(7);
  const std::array expected = {std::rand(), std::rand()};
  std::srand(7);
  EXPECT_EQ(std::rand(), expected[0]);
  Must(Compile(graph_, {}));
  EXPECT_EQ(std::rand(), expected[1]);
}

TEST_F(CompilerTest, WritesTheSameFileWhileAnotherThreadCallsRand) {
  std::atomic<bool> drawing = false;
  const std::jthread game([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) drawing = std::rand() >= 0;
  });
  while (!drawing) std::this_thread::yield();
  Must(SaveIndex(Must(Compile(graph_, {})), folder_ / "disturbed", "key"));
  Must(SaveIndex(full_, folder_ / "alone", "key"));
  EXPECT_TRUE(ReadFile(folder_ / "disturbed") == ReadFile(folder_ / "alone"));
}
// NOLINTEND(cert-msc30-c,cert-msc32-c,cert-msc50-cpp,cert-msc51-cpp,concurrency-mt-unsafe)

TEST_F(CompilerTest, LeavesTheHeadroomThatTheCallerAsksFor) {
  CompileOptions options = WithBudget(2 * full_.bytes());
  options.headroom = {[&](const Index&) { return 2 * full_.bytes(); }, "the next level"};
  EXPECT_THAT(CompileAll(options).layer(LayerKind::kLabels).reason,
              HasSubstr("is set aside for the next level"));
}

TEST_F(CompilerTest, LoadsWhatItSaved) {
  Must(SaveIndex(full_, folder_ / "index", "key"));
  Must(SaveTable(full_, folder_ / "table", "key"));
  const Index index = Must(LoadIndex(full_.costs, folder_ / "index", "key", {}));
  ExpectSameCosts(index);
  ExpectSameArcs(Must(LoadTable(index, folder_ / "table", "key", {})));
  EXPECT_FALSE(LoadIndex(full_.costs, folder_ / "index", "another key", {}));
  EXPECT_FALSE(LoadIndex(full_.costs, folder_ / "table", "key", {}));
  EXPECT_FALSE(LoadIndex(full_.costs, folder_ / "missing", "key", {}));
}

TEST_F(CompilerTest, LoadingFollowsTheBudgetOfTheDay) {
  const size_t tight = full_.bytes() / 2;
  Must(SaveIndex(full_, folder_ / "all", "key"));
  const Index cut = Must(LoadIndex(full_.costs, folder_ / "all", "key", WithBudget(tight)));
  EXPECT_TRUE(cut.has_partial_labels());
  ExpectSameCosts(cut);
  EXPECT_FALSE(LoadIndex(full_.costs, folder_ / "all", "key", WithBudget(1)));

  Must(SaveIndex(CompileAll(WithBudget(tight)), folder_ / "part", "key"));
  const Index part = Must(LoadIndex(full_.costs, folder_ / "part", "key", WithBudget(tight)));
  EXPECT_TRUE(part.has_partial_labels());
  ExpectSameCosts(part);
  EXPECT_FALSE(LoadIndex(full_.costs, folder_ / "part", "key", {}))
      << "there is room for all labels now";
}

TEST_F(CompilerTest, RefusesEveryDamagedFile) {
  Must(SaveIndex(full_, folder_ / "index", "key"));
  Must(SaveTable(full_, folder_ / "table", "key"));
  const Index index = Must(Compile(graph_, {}));
  std::mt19937 random(1);
  for (const std::string name : {"index", "table"}) {
    const std::string whole = ReadFile(folder_ / name);
    for (size_t round = 0; round < 150; ++round) {
      std::string bytes = whole;
      const size_t place = round < 100 ? round : random() % bytes.size();
      if (round % 5 == 0) {
        bytes.resize(place);
      } else {
        bytes[place] = static_cast<char>(bytes[place] ^ (1 << random() % 8));
      }
      const auto path = folder_.Write("damaged", bytes);
      EXPECT_FALSE(name == "index" ? LoadIndex(full_.costs, path, "key", {})
                                   : LoadTable(index, path, "key", {}))
          << name << place;
    }
  }
}

}  // namespace
}  // namespace signpost::testing
