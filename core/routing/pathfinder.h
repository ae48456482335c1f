// The short way to use Signpost as a library: load a map, compile it, edit it and ask for routes.
//
//   SP_ASSIGN_OR_RETURN(Pathfinder map, Pathfinder::Load({"level.json"}));
//   SP_RETURN_IF_ERROR(map.SetClosed("north door", true));
//   SP_ASSIGN_OR_RETURN(const auto route, map.Path(Position{3, 4}, "armoury", "ogre"));
//   if (HasRoute(route.outcome)) Follow(route.points);
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/formats/map_files.h"
#include "core/graph/edits.h"
#include "core/index/compiler.h"
#include "core/query/routes.h"

namespace signpost {

class SpatialIndex;

// One map, compiled for each of its profiles, and the edits that are in force on it.
//
// Positions are in the map's own coordinates, as its author gave them. An empty `profile` is the
// agent that goes anywhere. A query fails only if it is ill-formed, as with an unknown profile. A
// place that is not on the map, or a goal that cannot be reached, is an Outcome and not an error.
//
// Const use is thread-safe. Copies are cheap and independent, so one thread may edit a copy while
// others ask the original.
class Pathfinder {
 public:
  // The answer of NextHop().
  struct Step {
    Outcome outcome;
    // Where to go next; the start itself, unless found. `node` is absent for a point between nodes,
    // and `point` for a node without a position.
    std::optional<NodeId> node{};
    std::optional<Position> point{};
    double remaining_cost = kNoRoute;  // From the start. See Cost().
  };
  // The answer of Path().
  struct Route {
    Outcome outcome;
    double cost = kNoRoute;
    // The nodes that the route passes, in order.
    std::vector<NodeId> nodes{};
    // The line to walk, with both ends, as far as it has positions.
    std::vector<Position> points{};
  };

  // Reads the files of one map, of any format, and compiles it. Only this method needs the library
  // signpost::core; all the others are in signpost::routing.
  static absl::StatusOr<Pathfinder> Load(const std::vector<std::filesystem::path>& paths,
                                         const CompileOptions& options = {}) {
    SP_ASSIGN_OR_RETURN(auto graph, ReadMapAt(paths));
    return Compile(std::move(graph), options);
  }
  // Builds and compiles a map that was described in code. One that links its nodes through a mesh
  // needs `build.ray_caster`.
  static absl::StatusOr<Pathfinder> Build(MapSpec spec, const CompileOptions& options = {},
                                          const BuildOptions& build = {});
  // Compiles a map from ReadMap() or BuildMap(), which take more rules. The pathfinder keeps
  // `options`, with its callbacks, for edits and tables.
  static absl::StatusOr<Pathfinder> Compile(std::shared_ptr<const Graph> graph,
                                            const CompileOptions& options = {});

  // The methods that change the map change nothing if they fail.

  // Builds the first-move tables, which takes longer than the compile and gives the fastest paths.
  // An edit that changes a cost drops them, until this is called again.
  absl::Status AddTables();
  // Closes or opens a node, a grid's cell or a warehouse's bin. Fails if `place` is not on the map.
  absl::Status SetClosed(const Place& place, bool closed);
  // Adds edits of any kind to those in force, such as a factor on the cost of a tag. Fails if one
  // is not valid or names nothing, or if the map would have more than kMaxEdits.
  absl::Status Apply(const std::vector<Edit>& edits);
  // Removes every edit, so that the map is as it was loaded.
  absl::Status ClearEdits() { return SetEdits({}); }

  // Returns the first step of an optimal route from `start` to `goal`, and that route's cost.
  absl::StatusOr<Step> NextHop(const Place& start, const Place& goal,
                               std::string_view profile = "") const;
  // Returns the whole of an optimal route from `start` to `goal`.
  absl::StatusOr<Route> Path(const Place& start, const Place& goal,
                             std::string_view profile = "") const;
  // Returns the cost of an optimal route, or infinity if there is none. It is exact for whole
  // costs, and otherwise within 0.01%.
  absl::StatusOr<double> Cost(const Place& start, const Place& goal,
                              std::string_view profile = "") const;
  // Returns the nearest node in a straight line that is open to the profile, or nullopt if none is.
  // Fails if the map has no positions.
  absl::StatusOr<std::optional<NodeId>> ClosestNode(const Position& position,
                                                    std::string_view profile = "") const;

  // graph() and index() are for calling the functions of routes.h and tour.h directly. The index
  // lasts until the pathfinder is changed or destroyed.
  const Graph& graph() const { return *indexes_.front().graph; }
  absl::StatusOr<const Index*> index(std::string_view profile = "") const {
    return FindIndex(indexes_, profile);
  }

 private:
  Pathfinder() = default;

  absl::Status SetEdits(Edits edits);

  CompileOptions options_;
  std::shared_ptr<const SpatialIndex> spatial_;
  std::vector<Index> indexes_;  // The default profile's is first.
  Edits edits_;
};

}  // namespace signpost
