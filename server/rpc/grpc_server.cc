#include "server/rpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "server/access/certificates.h"
#include "server/rpc/api.h"
#include "server/rpc/grpc_door.h"
#include "server/rpc/grpc_status.h"
#include "server/rpc/listener.h"
#include "server/rpc/map_streams.h"
#include "server/rpc/path_streams.h"
#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;
using Seat = StreamCount::Seat;

// The message limit alone does not cap what gRPC buffers.
constexpr size_t kMaxBufferedBytes = size_t{1} << 30;
constexpr size_t kLeastBufferedBytes = size_t{128} << 20;

class PathService final : public v1::PathService::CallbackService {
 public:
  PathService(GrpcDoor& door, PathStreams& streams) : door_(door), streams_(streams) {}

  Reactor* NextHop(Context* context, const v1::NextHopRequest* request,
                   v1::NextHopResponse* reply) override {
    return door_.Ask(Method::kNextHop, context, request, reply);
  }
  Reactor* BatchNextHop(Context* context, const v1::BatchNextHopRequest* request,
                        v1::BatchNextHopResponse* reply) override {
    return door_.Ask(Method::kBatchNextHop, context, request, reply);
  }
  Reactor* FullPath(Context* context, const v1::FullPathRequest* request,
                    v1::FullPathResponse* reply) override {
    return door_.Ask(Method::kFullPath, context, request, reply);
  }
  Reactor* ClosestNode(Context* context, const v1::ClosestNodeRequest* request,
                       v1::ClosestNodeResponse* reply) override {
    return door_.Ask(Method::kClosestNode, context, request, reply);
  }
  Reactor* GetNode(Context* context, const v1::GetNodeRequest* request,
                   v1::GetNodeResponse* reply) override {
    return door_.Ask(Method::kGetNode, context, request, reply);
  }
  Reactor* ClosestEdge(Context* context, const v1::ClosestEdgeRequest* request,
                       v1::ClosestEdgeResponse* reply) override {
    return door_.Ask(Method::kClosestEdge, context, request, reply);
  }
  Reactor* Steer(Context* context, const v1::SteerRequest* request,
                 v1::SteerResponse* reply) override {
    return door_.Ask(Method::kSteer, context, request, reply);
  }
  Reactor* NearestGoal(Context* context, const v1::NearestGoalRequest* request,
                       v1::NearestGoalResponse* reply) override {
    return door_.Ask(Method::kNearestGoal, context, request, reply);
  }
  Reactor* Reachable(Context* context, const v1::ReachableRequest* request,
                     v1::ReachableResponse* reply) override {
    return door_.Ask(Method::kReachable, context, request, reply);
  }
  Reactor* CostMatrix(Context* context, const v1::CostMatrixRequest* request,
                      v1::CostMatrixResponse* reply) override {
    return door_.Ask(Method::kCostMatrix, context, request, reply);
  }
  Reactor* PlanTour(Context* context, const v1::PlanTourRequest* request,
                    v1::PlanTourResponse* reply) override {
    return door_.Ask(Method::kPlanTour, context, request, reply);
  }
  Reactor* GetDrawing(Context* context, const v1::GetDrawingRequest* request,
                      v1::GetDrawingResponse* reply) override {
    return door_.Ask(Method::kGetDrawing, context, request, reply);
  }
  Reactor* Search(Context* context, const v1::SearchRequest* request,
                  v1::SearchResponse* reply) override {
    return door_.Ask(Method::kSearch, context, request, reply);
  }
  grpc::ServerBidiReactor<v1::StreamBatchesRequest, v1::StreamBatchesResponse>* StreamBatches(
      Context* context) override {
    return door_.Stream(Right::kQuery, *context,
                        [&](const Seat& seat) { return streams_.Batches(*context, seat); });
  }
  grpc::ServerWriteReactor<v1::FlowFieldResponse>* FlowField(
      Context* context, const v1::FlowFieldRequest* request) override {
    return door_.Stream(Right::kQuery, *context, [&](const Seat& seat) {
      return streams_.FlowField(*context, *request, seat);
    });
  }

 private:
  GrpcDoor& door_;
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
  MapService(GrpcDoor& door, MapStreams& streams, PathStreams& reads)
      : door_(door), streams_(streams), reads_(reads) {}

  grpc::ServerReadReactor<grpc::ByteBuffer>* UploadMap(Context* context,
                                                       grpc::ByteBuffer* reply) override {
    return door_.Stream(Right::kAdmin, *context,
                        [&](const Seat& seat) { return streams_.Upload(*context, *reply, seat); });
  }
  Reactor* GetMap(Context* context, const v1::GetMapRequest* request,
                  v1::GetMapResponse* reply) override {
    return door_.Read(Method::kGetMap, context, request, reply);
  }
  Reactor* ListMaps(Context* context, const v1::ListMapsRequest* request,
                    v1::ListMapsResponse* reply) override {
    return door_.Read(Method::kListMaps, context, request, reply);
  }
  Reactor* DeleteMap(Context* context, const v1::DeleteMapRequest* request,
                     v1::DeleteMapResponse* reply) override {
    return door_.Write(Method::kDeleteMap, context, request, reply);
  }
  Reactor* EditMap(Context* context, const v1::EditMapRequest* request,
                   v1::EditMapResponse* reply) override {
    return door_.Write(Method::kEditMap, context, request, reply);
  }
  Reactor* AmendMap(Context* context, const v1::AmendMapRequest* request,
                    v1::AmendMapResponse* reply) override {
    return door_.Write(Method::kAmendMap, context, request, reply);
  }
  Reactor* ForkMap(Context* context, const v1::ForkMapRequest* request,
                   v1::ForkMapResponse* reply) override {
    return door_.Write(Method::kForkMap, context, request, reply);
  }
  Reactor* ListEdits(Context* context, const v1::ListEditsRequest* request,
                     v1::ListEditsResponse* reply) override {
    return door_.Read(Method::kListEdits, context, request, reply);
  }
  grpc::ServerWriteReactor<v1::WatchMapResponse>* WatchMap(
      Context* context, const v1::WatchMapRequest* request) override {
    return door_.Stream(Right::kQuery, *context,
                        [&](const Seat& seat) { return streams_.Watch(*request, seat); });
  }
  grpc::ServerWriteReactor<v1::ExportMapResponse>* ExportMap(
      Context* context, const v1::ExportMapRequest* request) override {
    return door_.Stream(Right::kQuery, *context,
                        [&](const Seat& seat) { return reads_.Export(*context, *request, seat); });
  }

 private:
  GrpcDoor& door_;
  MapStreams& streams_;
  PathStreams& reads_;
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Certificates* tls) {
  if (tls == nullptr) return grpc::InsecureServerCredentials();
  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          tls->identity_path(), tls->identity_path(), tls->client_ca_path(),
          /*refresh_interval_sec=*/1));
  options.watch_identity_key_cert_pairs();
  if (!tls->client_ca_path().empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

void Configure(grpc::ServerBuilder& builder, const Limits& limits, size_t memory_budget) {
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS,
                             static_cast<int>(limits.idle.count()));
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
                             static_cast<int>(limits.stall.count()));
  if (limits.connection_age.count() > 0)
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               static_cast<int>(limits.connection_age.count()));
  // Finds peers that vanished, and with them their half-done uploads and watches.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes));
  builder.SetResourceQuota(grpc::ResourceQuota("signpost")
                               .Resize(std::max({std::min(memory_budget / 16, kMaxBufferedBytes),
                                                 2 * limits.message_bytes, kLeastBufferedBytes})));
}

}  // namespace

struct GrpcServer::State {
  State(Api& shared, const Tokens& tokens) : api(shared), door(shared, tokens) {}

  Api& api;
  GrpcDoor door;
  MapStreams streams{api};
  PathStreams reads{api};
  PathService paths{door, reads};
  MapService maps{door, streams, reads};
  std::unique_ptr<grpc::Server> server;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<Listener> listener;
  int port = 0;
};

absl::StatusOr<std::unique_ptr<GrpcServer>> GrpcServer::Start(const std::string& host, int port,
                                                              Api& api, const Tokens& tokens,
                                                              const Certificates* tls) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  absl::StatusOr<std::unique_ptr<Listener>> listener = Listener::Bind(host, port);
  if (!listener.ok())
    return Error(absl::StatusCode::kUnavailable,
                 "cannot serve gRPC on {}:{}: {}; choose another address with --listen", host, port,
                 MessageOf(listener.status()));
  auto state = std::make_unique<State>(api, tokens);
  state->listener = *std::move(listener);
  state->port = state->listener->port();
  grpc::ServerBuilder builder;
  Configure(builder, api.limits(), api.registry().budget().total());
  state->acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, CredentialsOf(tls));
  builder.RegisterService(&state->paths);
  builder.RegisterService(&state->maps);
  state->server = builder.BuildAndStart();
  if (!state->server)
    return absl::InternalError("gRPC could not start; --log-level debug shows why");
  std::unique_ptr<GrpcServer> server(new GrpcServer(std::move(state)));
  server->SetReady(false);
  server->state_->listener->Start(
      api.limits().connections,
      [acceptor = server->state_->acceptor.get()](int listening, int connection) {
        grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters{
            listening, connection, {}};
        acceptor->HandleNewConnection(&parameters);
      });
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
  state_->listener.reset();
  state_->streams.EndWatches();
  state_->server->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace signpost
