// The logic of each call that reads one snapshot, apart from any transport. A type of request has
// up to three functions, which call_table.cc finds by that type:
//
// - Answer() fills in everything but the reply's revision.
// - EstimateWork() chooses the call's lane. It looks only at the sizes of the request and the map,
//   so it takes constant time. It never changes an answer.
// - IsQuick() says whether the work is likely to be small enough to try on a network thread. If the
//   call then uses up Query::work, its reply is discarded and it starts again in a lane.
#pragma once

#include "server/api/queries/query.h"
#include "server/api/queries/work_estimates.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

// A call without an overload of its own is never quick.
inline bool IsQuick(const Index&, const google::protobuf::Message&) { return false; }

// In route_queries.cc.
absl::Status Answer(const Query&, const v1::NextHopRequest&, v1::NextHopResponse&);
Work EstimateWork(const Index&, const v1::NextHopRequest&);
bool IsQuick(const Index&, const v1::NextHopRequest&);

absl::Status Answer(const Query&, const v1::FullPathRequest&, v1::FullPathResponse&);
Work EstimateWork(const Index&, const v1::FullPathRequest&);
bool IsQuick(const Index&, const v1::FullPathRequest&);

// In batch_queries.cc.
absl::Status Answer(const Query&, const v1::BatchNextHopRequest&, v1::BatchNextHopResponse&);
Work EstimateWork(const Index&, const v1::BatchNextHopRequest&);
bool IsQuick(const Index&, const v1::BatchNextHopRequest&);

absl::Status Answer(const Query&, const v1::SteerRequest&, v1::SteerResponse&);
Work EstimateWork(const Index&, const v1::SteerRequest&);
bool IsQuick(const Index&, const v1::SteerRequest&);

// In node_queries.cc.
absl::Status Answer(const Query&, const v1::ClosestNodeRequest&, v1::ClosestNodeResponse&);
Work EstimateWork(const Index&, const v1::ClosestNodeRequest&);
bool IsQuick(const Index&, const v1::ClosestNodeRequest&);

absl::Status Answer(const Query&, const v1::ClosestEdgeRequest&, v1::ClosestEdgeResponse&);
Work EstimateWork(const Index&, const v1::ClosestEdgeRequest&);
bool IsQuick(const Index&, const v1::ClosestEdgeRequest&);

absl::Status Answer(const Query&, const v1::GetNodeRequest&, v1::GetNodeResponse&);
Work EstimateWork(const Index&, const v1::GetNodeRequest&);
bool IsQuick(const Index&, const v1::GetNodeRequest&);

// In field_queries.cc.
absl::Status Answer(const Query&, const v1::FlowFieldRequest&, Chunks&);
Work EstimateWork(const Index&, const v1::FlowFieldRequest&);

absl::Status Answer(const Query&, const v1::NearestGoalRequest&, v1::NearestGoalResponse&);
Work EstimateWork(const Index&, const v1::NearestGoalRequest&);
bool IsQuick(const Index&, const v1::NearestGoalRequest&);

absl::Status Answer(const Query&, const v1::ReachableRequest&, v1::ReachableResponse&);
Work EstimateWork(const Index&, const v1::ReachableRequest&);

absl::Status Answer(const Query&, const v1::CostMatrixRequest&, v1::CostMatrixResponse&);
Work EstimateWork(const Index&, const v1::CostMatrixRequest&);

// In tour_query.cc.
absl::Status Answer(const Query&, const v1::PlanTourRequest&, v1::PlanTourResponse&);
Work EstimateWork(const Index&, const v1::PlanTourRequest&);

// In drawing_query.cc.
absl::Status Answer(const Query&, const v1::GetDrawingRequest&, v1::GetDrawingResponse&);
Work EstimateWork(const Index&, const v1::GetDrawingRequest&);

// In search_query.cc.
absl::Status Answer(const Query&, const v1::SearchRequest&, v1::SearchResponse&);
Work EstimateWork(const Index&, const v1::SearchRequest&);

// In export_query.cc.
absl::Status Answer(const Query&, const v1::ExportMapRequest&, Chunks&);
Work EstimateWork(const Index&, const v1::ExportMapRequest&);

}  // namespace signpost
