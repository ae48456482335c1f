// The logic of each call that reads one snapshot, apart from any transport. A type of request has
// two functions, which call_table.cc finds by that type:
//
// - Answer() fills in everything but the reply's revision.
// - EstimateWork() chooses the call's thread. It looks only at the sizes of the request and the
//   map, so it takes constant time. It never changes an answer.
#pragma once

#include "server/api/queries/query.h"
#include "server/api/queries/work_estimates.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

// In route_queries.cc.
absl::Status Answer(const Query&, const v1::NextHopRequest&, v1::NextHopResponse&);
WorkEstimate EstimateWork(const Index&, const v1::NextHopRequest&);

absl::Status Answer(const Query&, const v1::FullPathRequest&, v1::FullPathResponse&);
WorkEstimate EstimateWork(const Index&, const v1::FullPathRequest&);
absl::Status Answer(const Query&, const v1::BatchFullPathRequest&, v1::BatchFullPathResponse&);
WorkEstimate EstimateWork(const Index&, const v1::BatchFullPathRequest&);

// In batch_hop_query.cc.
absl::Status Answer(const Query&, const v1::BatchNextHopRequest&, v1::BatchNextHopResponse&);
WorkEstimate EstimateWork(const Index&, const v1::BatchNextHopRequest&);

// In steer_query.cc.
absl::Status Answer(const Query&, const v1::SteerRequest&, v1::SteerResponse&);
WorkEstimate EstimateWork(const Index&, const v1::SteerRequest&);

// In moves_query.cc.
absl::Status Answer(const Query&, const v1::PlanMovesRequest&, v1::PlanMovesResponse&);
WorkEstimate EstimateWork(const Index&, const v1::PlanMovesRequest&);

// In tactics_queries.cc.
absl::Status Answer(const Query&, const v1::RaycastRequest&, v1::RaycastResponse&);
WorkEstimate EstimateWork(const Index&, const v1::RaycastRequest&);

absl::Status Answer(const Query&, const v1::RandomPlacesRequest&, v1::RandomPlacesResponse&);
WorkEstimate EstimateWork(const Index&, const v1::RandomPlacesRequest&);

absl::Status Answer(const Query&, const v1::FleeRequest&, v1::FleeResponse&);
WorkEstimate EstimateWork(const Index&, const v1::FleeRequest&);

// In node_queries.cc.
absl::Status Answer(const Query&, const v1::ClosestNodeRequest&, v1::ClosestNodeResponse&);
WorkEstimate EstimateWork(const Index&, const v1::ClosestNodeRequest&);

absl::Status Answer(const Query&, const v1::ClosestEdgeRequest&, v1::ClosestEdgeResponse&);
WorkEstimate EstimateWork(const Index&, const v1::ClosestEdgeRequest&);

absl::Status Answer(const Query&, const v1::GetNodeRequest&, v1::GetNodeResponse&);
WorkEstimate EstimateWork(const Index&, const v1::GetNodeRequest&);

// In field_queries.cc.
absl::Status Answer(const Query&, const v1::FlowFieldRequest&, Chunks&);
WorkEstimate EstimateWork(const Index&, const v1::FlowFieldRequest&);

absl::Status Answer(const Query&, const v1::NearestGoalRequest&, v1::NearestGoalResponse&);
WorkEstimate EstimateWork(const Index&, const v1::NearestGoalRequest&);

absl::Status Answer(const Query&, const v1::ReachableRequest&, v1::ReachableResponse&);
WorkEstimate EstimateWork(const Index&, const v1::ReachableRequest&);

absl::Status Answer(const Query&, const v1::CostMatrixRequest&, v1::CostMatrixResponse&);
WorkEstimate EstimateWork(const Index&, const v1::CostMatrixRequest&);
absl::Status Answer(const Query&, const v1::StreamCostMatrixRequest&, Chunks&);
WorkEstimate EstimateWork(const Index&, const v1::StreamCostMatrixRequest&);

// In tours/tour_query.cc.
absl::Status Answer(const Query&, const v1::PlanTourRequest&, v1::PlanTourResponse&);
WorkEstimate EstimateWork(const Index&, const v1::PlanTourRequest&);

// In tours/wave_query.cc.
absl::Status Answer(const Query&, const v1::PlanWaveRequest&, v1::PlanWaveResponse&);
WorkEstimate EstimateWork(const Index&, const v1::PlanWaveRequest&);

// In drawing_query.cc.
absl::Status Answer(const Query&, const v1::GetDrawingRequest&, v1::GetDrawingResponse&);
WorkEstimate EstimateWork(const Index&, const v1::GetDrawingRequest&);

// In search_query.cc.
absl::Status Answer(const Query&, const v1::SearchRequest&, v1::SearchResponse&);
WorkEstimate EstimateWork(const Index&, const v1::SearchRequest&);

// In export_query.cc.
absl::Status Answer(const Query&, const v1::ExportMapRequest&, Chunks&);
WorkEstimate EstimateWork(const Index&, const v1::ExportMapRequest&);

}  // namespace signpost
