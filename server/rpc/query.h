#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "core/query/many_goals.h"
#include "core/query/snapping.h"
#include "core/search/frontier.h"
#include "server/maps/snapshot.h"
#include "server/metrics/metrics.h"
#include "signpost/v1/path_service.pb.h"

namespace signpost {

inline constexpr int kMaxMatches = 1'000;

using Places = google::protobuf::RepeatedPtrField<v1::Place>;

// What a transport knows of whoever waits for an answer.
struct Caller {
  using Clock = std::chrono::steady_clock;

  // Whether the caller has gone or its deadline has passed.
  std::function<bool()> abandoned;
  Clock::time_point deadline = Clock::time_point::max();
};

// One PathService call on one snapshot and profile, with the steps that such calls share.
//
// Each kind of request has two functions. IsQuick(index, request) says whether the work is small
// and bounded, so that it may run on a network thread. Answer(query, request, reply) fills in
// everything but the reply's revision.
struct Query {
  const Graph& graph() const { return *index.graph; }

  // Fails if the map has no positions, or the position is not finite.
  absl::StatusOr<Position> CheckedPosition(const v1::Position& message) const;
  // The closest node that the profile can use; kNoNode if there is none.
  NodeIndex Snap(const Position& position) const;
  // Returns kNoNode for a place that is well formed but not on the map. Of the nodes that share an
  // alias, it is the first that is open.
  absl::StatusOr<NodeIndex> Resolve(std::string_view field, const v1::Place& place) const;
  absl::StatusOr<std::vector<NodeIndex>> Resolve(std::string_view field,
                                                 const Places& places) const;
  // Fails with NOT_FOUND instead.
  absl::StatusOr<NodeIndex> ResolveKnown(std::string_view field, const v1::Place& place) const;
  // The nodes that a place stands for: those that share its alias, or else just `resolved`.
  std::span<const NodeIndex> Choices(const v1::Place& place, const NodeIndex& resolved) const;
  // Resolves both. An alias of several nodes stands for the one with the cheapest route.
  absl::StatusOr<Ends> ResolveEnds(const v1::Place& start, const v1::Place& goal) const;
  // Says, for people, why `place` resolved to kNoNode.
  std::string WhyUnknown(std::string_view field, const v1::Place& place) const;

  absl::Status CheckItemCount(std::string_view field, size_t count) const;
  // Counts the outcome for the metrics.
  v1::Outcome Tally(Outcome outcome) const;
  // Takes this much more of the memory budget for the rest of the call.
  absl::Status Reserve(size_t bytes) const {
    return scratch->Require(scratch->bytes() + bytes, "the call");
  }
  absl::Status ReserveSearch() const { return Reserve(kSearchBytesANode * graph().node_count()); }
  // Fails once the caller has gone.
  absl::Status CheckWanted() const {
    return abandoned() ? absl::CancelledError("the call was cancelled") : absl::OkStatus();
  }

  const SpatialIndex& spatial;
  const Index& index;
  CallRecord& record;
  // Whether the caller has gone or its deadline has passed. Long work polls it.
  const std::function<bool()>& abandoned;
  Caller::Clock::time_point deadline;
  std::shared_ptr<Reservation> scratch;  // Null for a quick call.
  size_t most_items;                     // In a batch or a list.
};

// How many times fewer items make a quick call than on a fully compiled map.
inline int Slowdown(const Index& index) { return index.has_partial_labels() ? 16 : 1; }
// The search for a position's node may visit every barred node on its way, or cross a whole room.
inline bool SnapsQuickly(const Index& index) {
  return index.costs->barred_count() <= 2'000 && !index.graph->open_floor();
}

// And a name may stand for many nodes.
inline bool ResolvesQuickly(const Index& index) {
  return SnapsQuickly(index) && !index.graph->names().any_shared();
}

absl::Status CheckNotNegative(std::string_view field, double value);
// A request's `count`, where zero means 1.
absl::StatusOr<size_t> MatchCount(int count);

// The limits of a request that has max_distance and max_vertical_distance.
template <class Request>
absl::StatusOr<NearestLimits> LimitsOf(const Graph& graph, const Request& request) {
  SP_RETURN_IF_ERROR(CheckNotNegative("max_distance", request.max_distance()));
  SP_RETURN_IF_ERROR(CheckNotNegative("max_vertical_distance", request.max_vertical_distance()));
  NearestLimits limits;
  if (request.has_max_distance()) limits.max_distance = request.max_distance() / graph.unit();
  if (request.has_max_vertical_distance())
    limits.max_height_difference = request.max_vertical_distance() / graph.unit();
  return limits;
}

}  // namespace signpost
