// The logic of each PathService call on one snapshot, apart from any transport.
#pragma once

#include <functional>

#include "server/maps/snapshot.h"
#include "server/metrics/metrics.h"
#include "signpost/v1/path_service.pb.h"

namespace signpost {

inline constexpr int kMaxBatchItems = 100'000;
inline constexpr int kMaxMatches = 1'000;
inline constexpr size_t kMaxListedEdges = 10'000;

struct Query {
  const Snapshot& snapshot;
  CallRecord& record;
  // Whether the caller has gone or its deadline has passed. Long work polls it.
  std::function<bool()> abandoned;
};

// IsQuick says whether the work is small and bounded, so that it may run on a network thread.
// Answer fills everything in the reply but its revision.

bool IsQuick(const Snapshot& snapshot, const v1::NextHopRequest& request);
absl::Status Answer(const Query& query, const v1::NextHopRequest& request,
                    v1::NextHopResponse& reply);

bool IsQuick(const Snapshot& snapshot, const v1::BatchNextHopRequest& request);
absl::Status Answer(const Query& query, const v1::BatchNextHopRequest& request,
                    v1::BatchNextHopResponse& reply);

bool IsQuick(const Snapshot& snapshot, const v1::FullPathRequest& request);
absl::Status Answer(const Query& query, const v1::FullPathRequest& request,
                    v1::FullPathResponse& reply);

bool IsQuick(const Snapshot& snapshot, const v1::ClosestNodeRequest& request);
absl::Status Answer(const Query& query, const v1::ClosestNodeRequest& request,
                    v1::ClosestNodeResponse& reply);

bool IsQuick(const Snapshot& snapshot, const v1::GetNodeRequest& request);
absl::Status Answer(const Query& query, const v1::GetNodeRequest& request,
                    v1::GetNodeResponse& reply);

absl::Status CheckProfile(const Snapshot& snapshot, const std::string& profile);

}  // namespace signpost
