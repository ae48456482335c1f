// What the logic of every query works with: the snapshot, the caller, and the limits on its work.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/build/built_map.h"
#include "core/query/many_goals.h"
#include "core/query/places.h"
#include "core/search/frontier.h"
#include "server/maps/snapshot.h"
#include "server/metrics/metrics.h"
#include "signpost/v1/path_service.pb.h"

namespace signpost {

// The largest `count` that a request may ask for.
inline constexpr int kMaxMatches = 1'000;

using Places = google::protobuf::RepeatedPtrField<v1::Place>;

// What a transport knows about the client that is waiting for an answer.
struct Caller {
  using Clock = std::chrono::steady_clock;

  // Whether the caller has gone or its deadline has passed.
  std::function<bool()> abandoned;
  Clock::time_point deadline = Clock::time_point::max();
};

inline absl::Status CallCancelled() { return absl::CancelledError("the call was cancelled"); }

// An answer that is sent as a stream. Each call returns the next message, or null at the end.
using Chunks = std::function<std::unique_ptr<google::protobuf::Message>()>;

// The work that a call may do on a network thread: a millisecond or two.
inline constexpr size_t kQuickSteps = 100'000;
// The steps that a reply takes for each node or edge that it describes.
inline constexpr size_t kStepsPerMessage = 16;

// Locating and routing one agent is about as much work as this many lookups.
inline constexpr size_t kLookupsPerAgent = 6;

// About the most steps that one lookup takes. A hop from labels tries each of the node's arcs.
inline size_t StepsPerLookup(const Index& index) {
  const size_t arcs = index.has_table() ? 0 : index.graph->max_degree();
  return (16 + arcs / 2) * index.lookup_slowdown();
}

// One try at answering a call on one snapshot and profile, with the steps that such calls share.
// It refers to the snapshot and the call, and lasts only for the try. Not thread-safe.
struct Query {
  const Graph& graph() const { return *index.graph; }
  MapView view() const { return {index, spatial, work}; }

  // CheckedPosition(), Locate(), LocateEnds() and IsClosedBin() convert their messages, and call
  // their counterparts in core/query/places.h.
  absl::StatusOr<Position> CheckedPosition(const v1::Position& message) const;
  absl::StatusOr<Location> Locate(std::string_view field, const v1::Place& place) const;
  absl::StatusOr<TripEnds> LocateEnds(const v1::Place& start, const v1::Place& goal,
                                      const NearestLimits& limits = {}) const;
  bool IsClosedBin(const v1::Place& place) const;

  // Returns the node that a place stands for, for calls that work on whole nodes. Returns kNoNode
  // for a place that is well formed but not on the map. Of the nodes that share an alias, it
  // returns the first that is open.
  absl::StatusOr<NodeIndex> Resolve(std::string_view field, const v1::Place& place) const;
  absl::StatusOr<std::vector<NodeIndex>> Resolve(std::string_view field,
                                                 const Places& places) const;
  // Works like Resolve(), but fails with NOT_FOUND for a place that is not on the map.
  absl::StatusOr<NodeIndex> ResolveKnown(std::string_view field, const v1::Place& place) const;
  // The nodes that a place stands for: those that share its alias, or else just `resolved`.
  std::span<const NodeIndex> Choices(const v1::Place& place, const NodeIndex& resolved) const;
  // For two places that stand for one node: kArrived if the start is truly at the goal, or else
  // kFound.
  Outcome OutcomeAtOneNode(const v1::Place& start, const v1::Place& goal) const;
  // Says, for people, why `place` is not on the map.
  std::string WhyUnknown(std::string_view field, const v1::Place& place) const;

  // Fills in a reply's outcome, such as kUnknownStart, and says why `place` is not on the map.
  template <class Reply>
  absl::Status AnswerUnknown(Outcome outcome, std::string_view field, const v1::Place& place,
                             Reply& reply) const {
    reply.set_outcome(Tally(outcome));
    reply.set_detail(WhyUnknown(field, place));
    return absl::OkStatus();
  }

  // Fails with RESOURCE_EXHAUSTED if `count` is over `max_items`.
  absl::Status CheckItemCount(std::string_view field, size_t count) const;
  // Fails on a surface, for a call that knows only nodes and edges.
  absl::Status CheckHasNodesEverywhere(std::string_view call) const;
  // Counts the outcome for the metrics, and returns it as the reply's enum.
  v1::Outcome Tally(Outcome outcome) const;
  // Takes this much more of the memory budget for the rest of the call. A quick call must not use
  // it, since its `scratch` is null.
  absl::Status Reserve(size_t bytes) const { return scratch->Grow(bytes, "the call"); }
  absl::Status ReserveSearch() const { return Reserve(kSearchBytesPerNode * graph().node_count()); }
  // Fails once the caller has gone, or the call has run through its work.
  absl::Status CheckWanted() const {
    return Spend(work, 0) && !abandoned() ? absl::OkStatus() : CallCancelled();
  }
  // Spends the work of so many lookups in the index. Returns false once there is none left.
  bool SpendOnLookups(size_t count) const { return Spend(work, count * StepsPerLookup(index)); }

  Revision revision;
  const BuiltMap& map;
  const SpatialIndex& spatial;
  const Index& index;
  std::span<const Index> all_indexes;  // Only those of the profiles in the request are up to date.
  const Edits& edits;
  CallRecord& record;
  // Whether the caller has gone or its deadline has passed. Long work polls it.
  const std::function<bool()>& abandoned;
  Caller::Clock::time_point deadline;
  std::shared_ptr<Reservation> scratch;  // Null for a quick call.
  size_t max_items;                      // The most items in a batch or a list.
  WorkLimit* work = nullptr;
};

// Returns whether `count` lookups are few enough to run on a network thread.
inline bool AreQuickLookups(const Index& index, size_t count) {
  return index.answers_by_lookup() && count * StepsPerLookup(index) <= kQuickSteps;
}
// Returns whether routes from positions are quick enough for a network thread. On a map of
// waypoints they are not, since each takes a search.
inline bool LocatesQuickly(const Index& index) { return !index.graph->open_floor(); }

absl::Status CheckNotNegative(std::string_view field, double value);
// Checks a request's `count` and returns it. Zero means 1.
absl::StatusOr<size_t> MatchCount(int count);

// The limits of a request that has max_distance and max_vertical_distance.
template <class Request>
absl::StatusOr<NearestLimits> LimitsOf(const Query& query, const Request& request) {
  const double unit = query.graph().unit();
  SP_RETURN_IF_ERROR(CheckNotNegative("max_distance", request.max_distance()));
  SP_RETURN_IF_ERROR(CheckNotNegative("max_vertical_distance", request.max_vertical_distance()));
  NearestLimits limits{.work = query.work};
  // Locate() takes infinity for "not given".
  if (request.has_max_distance())
    limits.max_distance = std::min(request.max_distance() / unit, 10 * kMaxCoordinate);
  if (request.has_max_vertical_distance())
    limits.max_height_difference = request.max_vertical_distance() / unit;
  return limits;
}

}  // namespace signpost
