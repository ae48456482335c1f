#include "server/rpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>

#include "server/rpc/api.h"
#include "server/rpc/grpc_status.h"
#include "server/rpc/map_streams.h"
#include "server/rpc/path_streams.h"
#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

constexpr int kMaxMessageBytes = 64 << 20;
// The message limit alone does not cap what gRPC buffers.
constexpr size_t kMaxBufferedBytes = size_t{1} << 30;

// Calls start(done), and ends the call when done is called.
template <class Start>
Reactor* Unary(Context* context, const Start& start) {
  Reactor* reactor = context->DefaultReactor();
  start([reactor](const absl::Status& status) { reactor->Finish(ToGrpc(status)); });
  return reactor;
}

Caller CallerOf(Context* context) {
  Caller caller{[context] { return context->IsCancelled(); }};
  if (context->deadline() != std::chrono::system_clock::time_point::max())
    caller.deadline =
        Caller::Clock::now() + (context->deadline() - std::chrono::system_clock::now());
  return caller;
}

class PathService final : public v1::PathService::CallbackService {
 public:
  PathService(Api& api, PathStreams& streams) : api_(api), streams_(streams) {}

  Reactor* NextHop(Context* context, const v1::NextHopRequest* request,
                   v1::NextHopResponse* reply) override {
    return Ask(Method::kNextHop, context, request, reply);
  }
  Reactor* BatchNextHop(Context* context, const v1::BatchNextHopRequest* request,
                        v1::BatchNextHopResponse* reply) override {
    return Ask(Method::kBatchNextHop, context, request, reply);
  }
  Reactor* FullPath(Context* context, const v1::FullPathRequest* request,
                    v1::FullPathResponse* reply) override {
    return Ask(Method::kFullPath, context, request, reply);
  }
  Reactor* ClosestNode(Context* context, const v1::ClosestNodeRequest* request,
                       v1::ClosestNodeResponse* reply) override {
    return Ask(Method::kClosestNode, context, request, reply);
  }
  Reactor* GetNode(Context* context, const v1::GetNodeRequest* request,
                   v1::GetNodeResponse* reply) override {
    return Ask(Method::kGetNode, context, request, reply);
  }
  Reactor* ClosestEdge(Context* context, const v1::ClosestEdgeRequest* request,
                       v1::ClosestEdgeResponse* reply) override {
    return Ask(Method::kClosestEdge, context, request, reply);
  }
  Reactor* Steer(Context* context, const v1::SteerRequest* request,
                 v1::SteerResponse* reply) override {
    return Ask(Method::kSteer, context, request, reply);
  }
  Reactor* NearestGoal(Context* context, const v1::NearestGoalRequest* request,
                       v1::NearestGoalResponse* reply) override {
    return Ask(Method::kNearestGoal, context, request, reply);
  }
  Reactor* Reachable(Context* context, const v1::ReachableRequest* request,
                     v1::ReachableResponse* reply) override {
    return Ask(Method::kReachable, context, request, reply);
  }
  Reactor* CostMatrix(Context* context, const v1::CostMatrixRequest* request,
                      v1::CostMatrixResponse* reply) override {
    return Ask(Method::kCostMatrix, context, request, reply);
  }
  Reactor* PlanTour(Context* context, const v1::PlanTourRequest* request,
                    v1::PlanTourResponse* reply) override {
    return Ask(Method::kPlanTour, context, request, reply);
  }
  Reactor* GetDrawing(Context* context, const v1::GetDrawingRequest* request,
                      v1::GetDrawingResponse* reply) override {
    return Ask(Method::kGetDrawing, context, request, reply);
  }
  Reactor* Search(Context* context, const v1::SearchRequest* request,
                  v1::SearchResponse* reply) override {
    return Ask(Method::kSearch, context, request, reply);
  }
  grpc::ServerBidiReactor<v1::StreamBatchesRequest, v1::StreamBatchesResponse>* StreamBatches(
      Context* context) override {
    return streams_.Batches(*context);
  }
  grpc::ServerWriteReactor<v1::FlowFieldResponse>* FlowField(
      Context* context, const v1::FlowFieldRequest* request) override {
    return streams_.FlowField(*context, *request);
  }

 private:
  template <class Request, class Reply>
  Reactor* Ask(Method method, Context* context, const Request* request, Reply* reply) {
    return Unary(context, [&](const Api::Done& done) {
      api_.Ask(method, *request, *reply, CallerOf(context), done);
    });
  }

  Api& api_;
  PathStreams& streams_;
};

// Each template makes one method a callback; UploadMap alone takes raw bytes.
template <template <class> class... Methods>
struct With;
template <>
struct With<> {
  using Type = v1::MapService::Service;
};
template <template <class> class First, template <class> class... Rest>
struct With<First, Rest...> {
  using Type = First<typename With<Rest...>::Type>;
};
using MapServiceBase =
    With<v1::MapService::WithRawCallbackMethod_UploadMap, v1::MapService::WithCallbackMethod_GetMap,
         v1::MapService::WithCallbackMethod_ListMaps, v1::MapService::WithCallbackMethod_DeleteMap,
         v1::MapService::WithCallbackMethod_WatchMap, v1::MapService::WithCallbackMethod_EditMap,
         v1::MapService::WithCallbackMethod_ListEdits, v1::MapService::WithCallbackMethod_AmendMap,
         v1::MapService::WithCallbackMethod_ForkMap,
         v1::MapService::WithCallbackMethod_ExportMap>::Type;

class MapService final : public MapServiceBase {
 public:
  MapService(Api& api, MapStreams& streams, PathStreams& reads)
      : api_(api), streams_(streams), reads_(reads) {}

  grpc::ServerReadReactor<grpc::ByteBuffer>* UploadMap(Context* context,
                                                       grpc::ByteBuffer* reply) override {
    return streams_.Upload(*context, *reply);
  }
  Reactor* GetMap(Context* context, const v1::GetMapRequest* request,
                  v1::GetMapResponse* reply) override {
    return Unary(context, [&](const Api::Done& done) { api_.GetMap(*request, *reply, done); });
  }
  Reactor* ListMaps(Context* context, const v1::ListMapsRequest* request,
                    v1::ListMapsResponse* reply) override {
    return Unary(context, [&](const Api::Done& done) { api_.ListMaps(*request, *reply, done); });
  }
  Reactor* DeleteMap(Context* context, const v1::DeleteMapRequest* request,
                     v1::DeleteMapResponse* reply) override {
    return Write(Method::kDeleteMap, context, request, reply);
  }
  Reactor* EditMap(Context* context, const v1::EditMapRequest* request,
                   v1::EditMapResponse* reply) override {
    return Write(Method::kEditMap, context, request, reply);
  }
  Reactor* AmendMap(Context* context, const v1::AmendMapRequest* request,
                    v1::AmendMapResponse* reply) override {
    return Write(Method::kAmendMap, context, request, reply);
  }
  Reactor* ForkMap(Context* context, const v1::ForkMapRequest* request,
                   v1::ForkMapResponse* reply) override {
    return Write(Method::kForkMap, context, request, reply);
  }
  Reactor* ListEdits(Context* context, const v1::ListEditsRequest* request,
                     v1::ListEditsResponse* reply) override {
    return Unary(context, [&](const Api::Done& done) { api_.ListEdits(*request, *reply, done); });
  }
  grpc::ServerWriteReactor<v1::WatchMapResponse>* WatchMap(
      Context* /*context*/, const v1::WatchMapRequest* request) override {
    return streams_.Watch(request->map());
  }
  grpc::ServerWriteReactor<v1::ExportMapResponse>* ExportMap(
      Context* context, const v1::ExportMapRequest* request) override {
    return reads_.Export(*context, *request);
  }

 private:
  template <class Request, class Reply>
  Reactor* Write(Method method, Context* context, const Request* request, Reply* reply) {
    return Unary(context,
                 [&](const Api::Done& done) { api_.Write(method, *request, *reply, done); });
  }

  Api& api_;
  MapStreams& streams_;
  PathStreams& reads_;
};

void Configure(grpc::ServerBuilder& builder, size_t memory_budget) {
  // With port reuse, which is on by default, a second server would silently take half the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Finds peers that vanished, and with them their half-done uploads and watches.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.SetMaxReceiveMessageSize(kMaxMessageBytes);
  builder.SetResourceQuota(
      grpc::ResourceQuota("signpost")
          .Resize(std::clamp(memory_budget / 16, size_t{2} * kMaxMessageBytes, kMaxBufferedBytes)));
}

}  // namespace

struct GrpcServer::State {
  explicit State(Api& shared) : api(shared) {}

  Api& api;
  MapStreams streams{api};
  PathStreams reads{api};
  PathService paths{api, reads};
  MapService maps{api, streams, reads};
  std::unique_ptr<grpc::Server> server;
  int port = 0;
};

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const std::string& host, int port,
                                                              Api& api) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  auto state = std::make_unique<State>(api);
  grpc::ServerBuilder builder;
  Configure(builder, api.registry().budget().total());
  builder.AddListeningPort(fmt::format("{}:{}", host, port), grpc::InsecureServerCredentials(),
                           &state->port);
  builder.RegisterService(&state->paths);
  builder.RegisterService(&state->maps);
  state->server = builder.BuildAndStart();
  if (!state->server) {
    return Error(absl::StatusCode::kUnavailable,
                 "cannot serve gRPC on {}:{}: the port is taken, or the address is not this "
                 "machine's; choose another with --listen",
                 host, port);
  }
  std::unique_ptr<GrpcServer> server(new GrpcServer(std::move(state)));
  server->SetReady(false);
  return server;
}

GrpcServer::GrpcServer(std::unique_ptr<State> state) : state_(std::move(state)) {}

GrpcServer::~GrpcServer() { Drain({}); }

int GrpcServer::port() const { return state_->port; }

void GrpcServer::SetReady(bool ready) {
  for (const char* service :
       {"", v1::PathService::service_full_name(), v1::MapService::service_full_name()}) {
    state_->server->GetHealthCheckService()->SetServingStatus(service, ready);
  }
}

void GrpcServer::Drain(std::chrono::milliseconds grace) {
  state_->streams.EndWatches();
  state_->server->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace signpost
