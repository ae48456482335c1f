// What users mean by the names on a map that was made from a warehouse layout.
//
// A map does not record which of its names are bins, aisles or cross-aisles. They are told from the
// names that core/warehouse gives, so all of this also holds for a layout that
// was stored long ago, amended or exported. On any other map, nothing is found.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/graph/edit_target.h"
#include "core/graph/graph.h"

namespace signpost {

// The parts of "aisle A", "A bay 3" and "A cross 1".
inline constexpr std::string_view kAisleWord = "aisle ";
inline constexpr std::string_view kBayWord = "bay ";
inline constexpr std::string_view kCrossWord = "cross ";
// The nodes of docks and staging lanes are named "dock DOOR-01" and "lane STAGE-01".
inline constexpr std::string_view kDockWord = "dock ";
inline constexpr std::string_view kLaneWord = "lane ";

// Whether `name` is exactly a bin's code: an alias of a stop, other than a depot's name, or the
// code of a dock or a staging lane.
bool IsBin(const Graph& graph, std::string_view name);

// The code of the one bin that `typed` can mean, as Names::FindAlike() judges. Empty if there is
// none, or if it could also mean something else.
std::string_view FindBinLike(const Graph& graph, std::string_view typed);

// The arcs of "aisle A" where blocks share that label, and so call it "aisle north A" and "aisle
// south A". Empty if no block has it. Fails if they are not in one line, and so are two aisles.
absl::StatusOr<std::vector<ArcIndex>> FindWholeAisle(const Graph& graph, std::string_view name);

// Return the Crossing that the name of a cross-aisle's edges, or of a junction, stands for. Both
// return nullopt for any other name.
std::optional<Crossing> CrossingOfEdges(const Graph& graph, std::string_view name);
std::optional<Crossing> CrossingOfNode(const Graph& graph, std::string_view name);

// Return the name that `crossing` has on `graph`, as a cross-aisle or as a junction. Both return
// nullopt if `graph` has no cross-aisle in front of that bay.
std::optional<std::string> EdgeNameOf(const Graph& graph, const Crossing& crossing);
std::optional<std::string> NodeNameOf(const Graph& graph, const Crossing& crossing);

}  // namespace signpost
