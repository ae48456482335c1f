// Uploads, amendments, edits and forks race on one map, while memory keeps running out. Every
// answer is then checked against a model that is made only from the replies.
#include <fmt/format.h>

#include <random>
#include <set>
#include <thread>

#include "core/query/routes.h"
#include "server/maps/replication.h"
#include "tests/support/matchers.h"
#include "tests/support/oracle.h"
#include "tests/support/postgres.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

using TargetKind = EditTarget::Kind;

constexpr size_t kSide = 12;
constexpr size_t kDoors = 8;
constexpr size_t kLastingDoors = 6;  // The others are missing from some uploads.
constexpr size_t kFirstDoor = kSide * kSide;

// A lattice, with doors beside it that its last node leads to.
struct Level {
  bool HasDoor(size_t door) const { return door < kLastingDoors || (number + door) % 3 != 0; }
  bool IsWet(size_t door) const {
    return door < kLastingDoors && (number * 7 + door * door) % 3 == 0;
  }

  PlainMap Plain() const {
    PlainMap map{std::vector<double>(kFirstDoor + kDoors), {}};
    for (size_t i = 0; i < kFirstDoor; ++i) {
      const auto cost = static_cast<double>(1 + (i * 31 + number) % 9);
      if (i % kSide > 0) map.links.push_back({i - 1, i, cost, false});
      if (i >= kSide) map.links.push_back({i - kSide, i, cost, false});
    }
    for (size_t door = 0; door < kDoors; ++door) {
      if (HasDoor(door))
        map.links.push_back({kFirstDoor - 1, kFirstDoor + door, 1.0 + number, true});
    }
    return map;
  }

  std::shared_ptr<const BuiltMap> ToGraph() const {
    MapSpec spec;
    for (NodeId id = 0; std::cmp_less(id, kFirstDoor); ++id) Must(spec.AddNode({.id = id}));
    for (size_t door = 0; door < kDoors; ++door) {
      const Note note{fmt::format("door{}", door), {IsWet(door) ? "wet" : "dry"}};
      if (HasDoor(door)) Must(spec.AddNode({.id = kFirstDoor + door, .note = note}));
    }
    Must(spec.AddNode({.id = -1, .note = {"pond", {"wet"}}}));
    for (const PlainMap::Link& link : Plain().links) {
      Must(spec.AddEdge({static_cast<NodeId>(link.source), static_cast<NodeId>(link.target),
                         link.cost, link.one_way}));
    }
    return Must(BuildMap(std::move(spec)));
  }

  size_t number;
};

// What a reader saw of one revision.
struct Sight {
  static Sight Of(const Snapshot& snapshot) {
    const Graph& graph = snapshot.graph();
    Sight sight{snapshot.source().hash};
    for (size_t door = 0; door < kDoors; ++door) {
      sight.costs.push_back(
          FindPath(snapshot.indexes[0], graph.FindId(0), graph.FindId(kFirstDoor + door)).cost);
    }
    return sight;
  }
  bool operator==(const Sight&) const = default;

  std::string hash;
  std::vector<double> costs{};  // To each door.
};

// The writes that were acknowledged.
struct History {
  struct Version {
    std::string hash;
    std::optional<Level> level;  // Absent for an amendment, which adds the node `marker`.
    NodeId marker = 0;
    std::shared_ptr<const BuiltMap> graph;
    std::vector<Edit> dropped;
  };
  struct Edited {
    Revision revision;
    Edit edit;
    bool dropped;
  };

  Revision RevisionOf(const std::string& hash) const {
    const auto found =
        std::ranges::find(versions, hash, [](const auto& v) { return v.second.hash; });
    if (found == versions.end()) throw std::runtime_error("a map serves that nobody uploaded");
    return found->first;
  }

  // Whether an edit was reported as dropped by the version of revision `served`, or one before it.
  bool HasEnded(const Edited& edited, Revision served) const {
    if (edited.dropped && std::prev(versions.upper_bound(edited.revision))->first <= served)
      return true;
    return std::ranges::any_of(versions, [&](const auto& version) {
      return version.first > edited.revision && version.first <= served &&
             std::ranges::count(version.second.dropped, edited.edit.target, &Edit::target) > 0;
    });
  }

  Sight Expected(Revision revision, const std::string& hash) const {
    const Revision served = RevisionOf(hash);
    auto version = versions.find(served);
    while (!version->second.level) --version;
    const Level& level = *version->second.level;
    std::array<Edits::State, kDoors> doors{};
    // The latest edit decides each setting, and one that has ended takes the earlier ones with it.
    const auto end =
        std::ranges::find_if(edits, [&](const Edited& each) { return each.revision > revision; });
    for (size_t door = 0; door < kDoors; ++door) {
      const std::string name = fmt::format("door{}", door);
      std::optional<bool> closed;
      std::optional<double> factor;
      for (auto at = std::reverse_iterator(end); at != edits.rend() && !(closed && factor); ++at) {
        const Edit& edit = at->edit;
        if (edit.target.text != name &&
            !(edit.target.kind == TargetKind::kTag && level.IsWet(door)))
          continue;
        if (HasEnded(*at, served)) break;
        if (!closed) closed = edit.closed;
        if (!factor) factor = edit.cost_factor;
      }
      doors[door] = {closed.value_or(false), factor.value_or(1)};
    }
    PlainMap map = level.Plain();
    for (PlainMap::Link& link : map.links) {
      if (link.target < kFirstDoor) continue;
      link.cost *= doors[link.target - kFirstDoor].cost_factor;
      map.move_mods[link.target] = doors[link.target - kFirstDoor].closed ? 1 : 0;
    }
    const std::vector<double> costs = Oracle(map).CostsFrom(0);
    return {hash, {costs.begin() + kFirstDoor, costs.end()}};
  }

  std::mutex mutex;
  std::map<Revision, Version> versions;
  std::vector<Edited> edits;  // From one thread, so in order.
  std::map<Revision, Sight> sights;
  std::map<std::string, Sight> forks;
};

class ModelTest : public ::testing::TestWithParam<std::string> {
 protected:
  // With PostgreSQL there are two replicas, and each writer takes turns between them.
  void Restart() {
    followers_.clear();
    replicas_.clear();
    for (int i = 0; i < (postgres_ ? 2 : 1); ++i) {
      replicas_.push_back(Must(Registry::Open({.data_folder = folder_ / std::to_string(i),
                                               .memory_budget = size_t{8} << 20,
                                               .store_url = postgres_ ? postgres_->url() : "",
                                               .limits = {.budget_floor = 0}})));
      if (postgres_) followers_.push_back(std::make_unique<Replication>(*replicas_.back()));
    }
  }
  Registry& Replica(size_t turn) { return *replicas_[turn % replicas_.size()]; }

  // Tries again while the map is being loaded there.
  template <class Write>
  static auto Retrying(const Write& write) {
    for (int tries = 0;; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      auto result = write();
      const absl::Status& status = result.status();
      if (tries == 20'000 ||
          !(absl::IsUnavailable(status) || absl::IsAborted(status) || absl::IsNotFound(status)))
        return result;
    }
  }

  void Record(const MapWriter::Accepted& accepted, std::optional<Level> level, NodeId marker) {
    ASSERT_EQ(accepted.verdict, MapWriter::Verdict::kStored);
    const std::scoped_lock lock(history_.mutex);
    history_.versions[accepted.revision] = {
        accepted.hash, level, marker, accepted.status.newest_source->graph, accepted.dropped_edits};
  }
  void Upload(size_t number) {
    const Level level{number};
    const MapWriter::Sender sender;
    const auto graph = level.ToGraph();
    Record(Must(Retrying([&] { return Replica(number).writer().Upload("m", graph, sender); })),
           level, 0);
  }
  void Amend(size_t number) {
    const NodeId marker = 1'000 + static_cast<NodeId>(number);
    const auto amendment = [&](const Source&) { return Amendment{{}, {{.id = marker}}, {}}; };
    const auto accepted = Retrying([&] { return Replica(number).writer().Amend("m", amendment); });
    if (!absl::IsResourceExhausted(accepted.status())) Record(Must(accepted), std::nullopt, marker);
  }
  void ApplyEdit(size_t number, std::mt19937& random) {
    const size_t door = random() % (kDoors + 2);
    Edit edit{{TargetKind::kNodeName, 0, 0, fmt::format("door{}", door)}};
    if (door >= kDoors) edit.target = {TargetKind::kTag, 0, 0, "wet"};
    if (door >= kLastingDoors && door < kDoors) {
      edit.cost_factor = 2 + number;
    } else if (random() % 3 == 0) {
      edit.cost_factor = 1 + random() % 3;
    } else {
      edit.closed = random() % 2 == 0;
    }
    const auto edited =
        Retrying([&] { return Replica(number).writer().ApplyEdits("m", {{edit}}); });
    if (absl::IsInvalidArgument(edited.status())) return;  // The door is missing.
    const std::scoped_lock lock(history_.mutex);
    history_.edits.push_back({Must(edited).revision, edit, !edited->dropped_edits.empty()});
  }
  void Fork(size_t number) {
    const std::string name = fmt::format("fork{}", number);
    const auto fork = Retrying([&] { return Replica(number).writer().Fork("m", name); });
    if (absl::IsResourceExhausted(fork.status())) return;
    const Sight sight = Sight::Of(*Must(fork).serving);
    const std::scoped_lock lock(history_.mutex);
    history_.forks[name] = sight;
  }
  void Look(size_t turn) {
    const auto snapshot = Replica(turn).catalog().Pin("m");
    if (!snapshot.ok()) return;
    const Sight sight = Sight::Of(**snapshot);
    const std::scoped_lock lock(history_.mutex);
    saw_slow_layers_ |= !(*snapshot)->indexes[0].answers_by_lookup();
    EXPECT_TRUE(history_.sights.try_emplace((*snapshot)->revision, sight).first->second == sight);
  }
  void Squeeze(size_t turn) {
    const std::shared_ptr<Reservation> hog = Replica(turn).Reserve();
    hog->TryResize(hog->available());
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }

  void Race(size_t round) {
    const auto repeat = [&](size_t count, int pause_ms, const std::function<void(size_t)>& step) {
      return std::jthread([=] {
        for (size_t i = 1; i <= count; ++i) {
          step(round * count + i);
          std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
        }
      });
    };
    // The reader goes on until the writers end, however long the map takes to load.
    const std::jthread reader([this](const std::stop_token& stop) {
      for (size_t turn = 0; !stop.stop_requested(); ++turn) {
        Look(turn);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    });
    std::mt19937 random(round);
    const std::array threads = {repeat(12, 25, [this](size_t i) { Upload(i); }),
                                repeat(12, 20, [this](size_t i) { Amend(i); }),
                                repeat(100, 2, [&](size_t i) { ApplyEdit(i, random); }),
                                repeat(6, 50, [this](size_t i) { Fork(i); }),
                                repeat(6, 35, [this](size_t i) { Squeeze(i); })};
  }

  Sight Settled(Registry& registry, const std::string& map) {
    const Revision newest = Must(registry.store().Read(map)).newest.revision;
    EXPECT_TRUE(Eventually([&] {
      const auto snapshot = registry.catalog().Pin(map);
      return snapshot.ok() && (*snapshot)->revision == newest;
    }));
    return Sight::Of(*Must(registry.catalog().Pin(map)));
  }

  TempFolder folder_;
  std::unique_ptr<TestPostgres> postgres_ =
      GetParam() == "postgres" ? std::make_unique<TestPostgres>() : nullptr;
  std::vector<std::unique_ptr<Registry>> replicas_;
  std::vector<std::unique_ptr<Replication>> followers_;
  History history_;
  bool saw_slow_layers_ = false;
};
INSTANTIATE_TEST_SUITE_P(, ModelTest, ::testing::Values("sqlite", "postgres"),
                         [](const auto& test) { return test.param; });

TEST_P(ModelTest, EachAnswerIsRightForItsRevisionAndNothingAcknowledgedIsLost) {
  Restart();
  Upload(0);
  // How much a round sees depends on the machine, so the rounds go on until they have seen enough.
  for (size_t round = 0; round < 5 || history_.sights.size() <= 50 || !saw_slow_layers_; ++round) {
    ASSERT_LT(round, 40) << history_.sights.size() << " revisions were seen";
    Race(round);
    Restart();  // Often with an upload still to compile.
  }

  for (const auto& [revision, sight] : history_.sights)
    ASSERT_EQ(sight.costs, history_.Expected(revision, sight.hash).costs)
        << "revision " << revision;

  // Each amendment was made to the version just before it.
  std::set<NodeId> markers;
  for (const auto& [revision, version] : history_.versions) {
    if (version.level) markers.clear();
    if (!version.level) markers.insert(version.marker);
    std::set<NodeId> found;
    for (const NodeIndex node : version.graph->nodes()) {
      if (version.graph->id(node) >= 1'000) found.insert(version.graph->id(node));
    }
    ASSERT_EQ(found, markers) << "revision " << revision;
  }

  const std::string& last = history_.versions.rbegin()->second.hash;
  for (const auto& replica : replicas_) {
    EXPECT_TRUE(Settled(*replica, "m") == history_.Expected(INT64_MAX, last));
    for (const auto& [name, sight] : history_.forks) EXPECT_TRUE(Settled(*replica, name) == sight);
  }
  // A fork is what its parent was at some revision.
  const Revision newest = Must(Replica(0).catalog().Pin("m"))->revision;
  for (const auto& [name, sight] : history_.forks) {
    Revision revision = history_.RevisionOf(sight.hash);
    while (revision <= newest && history_.Expected(revision, sight.hash) != sight) ++revision;
    EXPECT_LE(revision, newest) << name;
  }
}

}  // namespace
}  // namespace signpost::testing
