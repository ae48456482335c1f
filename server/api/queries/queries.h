// The logic of each PathService call, apart from any transport. Query explains the two functions.
#pragma once

#include "server/api/queries/query.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

// In route_queries.cc.
bool IsQuick(const Index& index, const v1::NextHopRequest& request);
absl::Status Answer(const Query& query, const v1::NextHopRequest& request,
                    v1::NextHopResponse& reply);
bool IsQuick(const Index& index, const v1::FullPathRequest& request);
absl::Status Answer(const Query& query, const v1::FullPathRequest& request,
                    v1::FullPathResponse& reply);

// In batch_queries.cc.
bool IsQuick(const Index& index, const v1::BatchNextHopRequest& request);
absl::Status Answer(const Query& query, const v1::BatchNextHopRequest& request,
                    v1::BatchNextHopResponse& reply);
bool IsQuick(const Index& index, const v1::SteerRequest& request);
absl::Status Answer(const Query& query, const v1::SteerRequest& request, v1::SteerResponse& reply);

// In node_queries.cc.
bool IsQuick(const Index& index, const v1::ClosestNodeRequest& request);
absl::Status Answer(const Query& query, const v1::ClosestNodeRequest& request,
                    v1::ClosestNodeResponse& reply);
bool IsQuick(const Index& index, const v1::ClosestEdgeRequest& request);
absl::Status Answer(const Query& query, const v1::ClosestEdgeRequest& request,
                    v1::ClosestEdgeResponse& reply);
bool IsQuick(const Index& index, const v1::GetNodeRequest& request);
absl::Status Answer(const Query& query, const v1::GetNodeRequest& request,
                    v1::GetNodeResponse& reply);

// A flow field, to be sent a chunk at a time.
class FlowFieldChunks {
 public:
  void set_revision(Revision revision) { revision_ = revision; }
  // Returns false once all have been taken.
  bool Take(v1::FlowFieldResponse& chunk);

 private:
  friend absl::Status Answer(const Query& query, const v1::FlowFieldRequest& request,
                             FlowFieldChunks& reply);

  struct Row {
    NodeIndex node;
    NodeIndex next;
    double cost;
  };

  Revision revision_ = 0;
  std::shared_ptr<const Graph> graph_;
  std::vector<Row> rows_;
  std::shared_ptr<Reservation> memory_;
  size_t taken_ = 0;
};

// In field_queries.cc.
bool IsQuick(const Index& index, const v1::FlowFieldRequest& request);
absl::Status Answer(const Query& query, const v1::FlowFieldRequest& request,
                    FlowFieldChunks& reply);
bool IsQuick(const Index& index, const v1::NearestGoalRequest& request);
absl::Status Answer(const Query& query, const v1::NearestGoalRequest& request,
                    v1::NearestGoalResponse& reply);
bool IsQuick(const Index& index, const v1::ReachableRequest& request);
absl::Status Answer(const Query& query, const v1::ReachableRequest& request,
                    v1::ReachableResponse& reply);
bool IsQuick(const Index& index, const v1::CostMatrixRequest& request);
absl::Status Answer(const Query& query, const v1::CostMatrixRequest& request,
                    v1::CostMatrixResponse& reply);

// In tour_query.cc.
bool IsQuick(const Index& index, const v1::PlanTourRequest& request);
absl::Status Answer(const Query& query, const v1::PlanTourRequest& request,
                    v1::PlanTourResponse& reply);

// In drawing_query.cc.
bool IsQuick(const Index& index, const v1::GetDrawingRequest& request);
absl::Status Answer(const Query& query, const v1::GetDrawingRequest& request,
                    v1::GetDrawingResponse& reply);

// In search_query.cc.
bool IsQuick(const Index& index, const v1::SearchRequest& request);
absl::Status Answer(const Query& query, const v1::SearchRequest& request,
                    v1::SearchResponse& reply);

// A map's file, to be sent a chunk at a time. It is in export_query.cc.
class ExportChunks {
 public:
  void set_revision(Revision revision) { revision_ = revision; }
  // Returns false once all have been taken.
  bool Take(v1::ExportMapResponse& chunk);

 private:
  friend absl::Status Answer(const Query& query, const v1::ExportMapRequest& request,
                             ExportChunks& reply);

  Revision revision_ = 0;
  std::string json_;
  std::shared_ptr<Reservation> memory_;
  size_t taken_ = 0;
};

bool IsQuick(const Index& index, const v1::ExportMapRequest& request);
absl::Status Answer(const Query& query, const v1::ExportMapRequest& request, ExportChunks& reply);

}  // namespace signpost
