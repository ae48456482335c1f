// How much work each query is, which chooses its lane. An estimate looks only at the sizes of the
// request and the map, so it takes constant time. It never changes an answer.
#pragma once

#include <chrono>

#include "core/index/index.h"
#include "signpost/v1/map_service.pb.h"
#include "signpost/v1/path_service.pb.h"

namespace signpost {

// A guess at how long some work keeps one core busy. Within a few times of the truth is enough.
using Work = std::chrono::duration<double, std::micro>;

Work EstimateWork(const Index& index, const v1::NextHopRequest& request);
Work EstimateWork(const Index& index, const v1::FullPathRequest& request);
Work EstimateWork(const Index& index, const v1::BatchNextHopRequest& request);
Work EstimateWork(const Index& index, const v1::SteerRequest& request);
Work EstimateWork(const Index& index, const v1::ClosestNodeRequest& request);
Work EstimateWork(const Index& index, const v1::ClosestEdgeRequest& request);
Work EstimateWork(const Index& index, const v1::GetNodeRequest& request);
Work EstimateWork(const Index& index, const v1::FlowFieldRequest& request);
Work EstimateWork(const Index& index, const v1::NearestGoalRequest& request);
Work EstimateWork(const Index& index, const v1::ReachableRequest& request);
Work EstimateWork(const Index& index, const v1::CostMatrixRequest& request);
Work EstimateWork(const Index& index, const v1::PlanTourRequest& request);
Work EstimateWork(const Index& index, const v1::GetDrawingRequest& request);
Work EstimateWork(const Index& index, const v1::SearchRequest& request);
Work EstimateWork(const Index& index, const v1::ExportMapRequest& request);

}  // namespace signpost
