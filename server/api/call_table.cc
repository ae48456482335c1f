#include "server/api/call_table.h"

#include <algorithm>
#include <cassert>

#include "server/api/changes/map_changes.h"
#include "server/api/queries/map_reads.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

using Kind = Method::Kind;

template <class Request>
MapFields MapFieldsOf(const ProtoMessage& message) {
  const auto& request = static_cast<const Request&>(message);
  static const std::string kNone;
  const std::string* map = &kNone;
  const std::string* profile = &kNone;
  Revision min_revision = 0;
  if constexpr (requires { request.map(); }) map = &request.map();
  if constexpr (requires { request.profile(); }) profile = &request.profile();
  if constexpr (requires { request.min_revision(); }) min_revision = request.min_revision();
  static const google::protobuf::RepeatedPtrField<std::string> kNoProfiles;
  const auto* profiles = &kNoProfiles;
  if constexpr (std::is_same_v<Request, v1::PlanMovesRequest>) profiles = &request.profiles();
  return {*map, *profile, min_revision, *profiles};
}

// Each function whose name ends in "Row" makes one row of the table. Row() leaves the logic unset.
// The others choose it among the overloads for the request's type.
template <class Request, class Reply>
Method Row(const std::string& name, Right right, Kind kind, MethodOptions options = {}) {
  const std::string service(Request::descriptor()->file()->service(0)->full_name());
  return {.name = name,
          .service = service,
          .path = fmt::format("/{}/{}", service, name),
          .right = right,
          .kind = kind,
          .options = options,
          .request_prototype = Request::default_instance(),
          .reply_prototype = Reply::default_instance(),
          .map_fields = MapFieldsOf<Request>};
}

template <class Request, class Reply, Kind kind = Kind::kQuery>
Method QueryRow(const std::string& name, Right right, MethodOptions options = {}) {
  Method row = Row<Request, Reply>(name, right, kind, options);
  row.estimate_work = [](const Index& index, const ProtoMessage& request) {
    return EstimateWork(index, static_cast<const Request&>(request));
  };
  row.answer = [](const Query& query, const ProtoMessage& request, ReplyPointer out) {
    if constexpr (kind == Kind::kChunkedQuery) {
      return Answer(query, static_cast<const Request&>(request), *std::get<Chunks*>(out));
    } else {
      auto& reply = static_cast<Reply&>(*std::get<ProtoMessage*>(out));
      reply = Reply();  // This may be a second try.
      reply.set_revision(query.revision);
      return Answer(query, static_cast<const Request&>(request), reply);
    }
  };
  return row;
}

// Makes the row of a read or a change, whose logic takes the whole registry.
template <class Request, class Reply>
Method MapRow(const std::string& name, Right right, Kind kind, MethodOptions options = {}) {
  Method row = Row<Request, Reply>(name, right, kind, options);
  row.run = [](Registry& registry, const ProtoMessage& request, ProtoMessage& reply) {
    return Answer(registry, static_cast<const Request&>(request), static_cast<Reply&>(reply));
  };
  return row;
}

template <class Request, class Reply>
Method ReportRow(const std::string& name, Right right, Kind kind = Kind::kReport) {
  Method row = Row<Request, Reply>(name, right, kind);
  row.report = [](const MapStatus& status, ProtoMessage& reply) {
    DescribeMap(status, static_cast<Reply&>(reply));
  };
  return row;
}

std::vector<Method> TableRows() {
  using namespace v1;  // NOLINT(google-build-using-namespace): it keeps a row to a line.
  using enum Right;
  constexpr MethodOptions kUrgent{.need = Need::kUrgent};
  constexpr MethodOptions kUncompiled{.answers_uncompiled = true};
  return {
      QueryRow<NextHopRequest, NextHopResponse>("NextHop", kQuery, kUrgent),
      QueryRow<BatchNextHopRequest, BatchNextHopResponse>("BatchNextHop", kQuery, kUrgent),
      QueryRow<FullPathRequest, FullPathResponse>("FullPath", kQuery, kUrgent),
      QueryRow<BatchFullPathRequest, BatchFullPathResponse>("BatchFullPath", kQuery, kUrgent),
      QueryRow<ClosestNodeRequest, ClosestNodeResponse>("ClosestNode", kQuery, kUrgent),
      QueryRow<ClosestEdgeRequest, ClosestEdgeResponse>("ClosestEdge", kQuery, kUrgent),
      QueryRow<GetNodeRequest, GetNodeResponse>("GetNode", kQuery, kUrgent),
      QueryRow<SteerRequest, SteerResponse>("Steer", kQuery, kUrgent),
      QueryRow<PlanMovesRequest, PlanMovesResponse>("PlanMoves", kQuery, kUrgent),
      QueryRow<RaycastRequest, RaycastResponse>("Raycast", kQuery, kUrgent),
      QueryRow<RandomPlacesRequest, RandomPlacesResponse>("RandomPlaces", kQuery),
      QueryRow<FleeRequest, FleeResponse>("Flee", kQuery),
      QueryRow<NearestGoalRequest, NearestGoalResponse>("NearestGoal", kQuery, kUrgent),
      QueryRow<ReachableRequest, ReachableResponse>("Reachable", kQuery),
      QueryRow<CostMatrixRequest, CostMatrixResponse>("CostMatrix", kQuery),
      QueryRow<PlanTourRequest, PlanTourResponse>("PlanTour", kQuery),
      QueryRow<PlanWaveRequest, PlanWaveResponse>("PlanWave", kQuery),
      QueryRow<GetDrawingRequest, GetDrawingResponse>("GetDrawing", kQuery, kUncompiled),
      QueryRow<SearchRequest, SearchResponse>("Search", kQuery, kUncompiled),
      QueryRow<FlowFieldRequest, FlowFieldResponse, Kind::kChunkedQuery>("FlowField", kQuery),
      QueryRow<StreamCostMatrixRequest, StreamCostMatrixResponse, Kind::kChunkedQuery>(
          "StreamCostMatrix", kQuery),
      QueryRow<ExportMapRequest, ExportMapResponse, Kind::kChunkedQuery>("ExportMap", kQuery),
      Row<StreamBatchesRequest, StreamBatchesResponse>("StreamBatches", kQuery, Kind::kBatches),

      ReportRow<GetMapRequest, GetMapResponse>("GetMap", kQuery),
      ReportRow<WatchMapRequest, WatchMapResponse>("WatchMap", kQuery, Kind::kWatch),
      MapRow<ListMapsRequest, ListMapsResponse>("ListMaps", kQuery, Kind::kRead),
      MapRow<ListEditsRequest, ListEditsResponse>("ListEdits", kQuery, Kind::kRead),
      MapRow<ReadPickListRequest, ReadPickListResponse>("ReadPickList", kQuery, Kind::kRead),

      Row<UploadMapRequest, UploadMapResponse>("UploadMap", kAdmin, Kind::kUpload),
      MapRow<EditMapRequest, EditMapResponse>("EditMap", kAdmin, Kind::kChange, kUrgent),
      MapRow<AmendMapRequest, AmendMapResponse>("AmendMap", kAdmin, Kind::kChange,
                                                {.has_own_queue = true}),
      MapRow<ForkMapRequest, ForkMapResponse>("ForkMap", kAdmin, Kind::kChange),
      MapRow<DeleteMapRequest, DeleteMapResponse>("DeleteMap", kAdmin, Kind::kChange,
                                                  {.catches_up = false}),
  };
}

struct CallTable {
  CallTable() {
    for (Method& method : methods) {
      // A watch is not counted, and each batch of a stream counts as the call that it holds.
      if (method.kind == Kind::kWatch || method.kind == Kind::kBatches) continue;
      method.label = labels.size();
      labels.push_back(method.name);
    }
  }

  std::vector<Method> methods = TableRows();
  std::vector<std::string> labels = {"refused"};
};

const CallTable& TheCallTable() {
  static const CallTable kTable;
  return kTable;
}

}  // namespace

std::span<const Method> AllMethods() { return TheCallTable().methods; }

const Method& MethodNamed(std::string_view name) {
  const auto found = std::ranges::find(AllMethods(), name, &Method::name);
  assert(found != AllMethods().end());
  return *found;
}

std::vector<std::string> MethodLabels() { return TheCallTable().labels; }

}  // namespace signpost
