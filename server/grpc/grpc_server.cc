#include "server/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "server/access/certificates.h"
#include "server/api/api.h"
#include "server/grpc/grpc_door.h"
#include "server/grpc/grpc_status.h"
#include "server/grpc/listener.h"
#include "server/grpc/map_streams.h"
#include "server/grpc/path_streams.h"
#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"

namespace signpost {
namespace {

using Bytes = grpc::ByteBuffer;
using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;
using Seat = StreamCount::Seat;

// The message limit alone does not cap what gRPC buffers.
constexpr size_t kMaxBufferedBytes = size_t{1} << 30;
constexpr size_t kLeastBufferedBytes = size_t{128} << 20;
// Each open stream of reflection, which needs no token, holds a thread.
constexpr int kMaxReflectionThreads = 16;

// Each of the templates makes one method of the service a callback that takes raw bytes.
// grpc_messages.h says why.
template <class Service, template <class> class... Methods>
struct With {
  using Type = Service;
};
template <class Service, template <class> class First, template <class> class... Rest>
struct With<Service, First, Rest...> {
  using Type = First<typename With<Service, Rest...>::Type>;
};

using RawPathService =
    With<v1::PathService::Service, v1::PathService::WithRawCallbackMethod_NextHop,
         v1::PathService::WithRawCallbackMethod_BatchNextHop,
         v1::PathService::WithRawCallbackMethod_FullPath,
         v1::PathService::WithRawCallbackMethod_ClosestNode,
         v1::PathService::WithRawCallbackMethod_GetNode,
         v1::PathService::WithRawCallbackMethod_ClosestEdge,
         v1::PathService::WithRawCallbackMethod_Steer,
         v1::PathService::WithRawCallbackMethod_NearestGoal,
         v1::PathService::WithRawCallbackMethod_Reachable,
         v1::PathService::WithRawCallbackMethod_CostMatrix,
         v1::PathService::WithRawCallbackMethod_PlanTour,
         v1::PathService::WithRawCallbackMethod_GetDrawing,
         v1::PathService::WithRawCallbackMethod_Search,
         v1::PathService::WithRawCallbackMethod_StreamBatches,
         v1::PathService::WithRawCallbackMethod_FlowField>::Type;

class PathService final : public RawPathService {
 public:
  PathService(GrpcDoor& door, PathStreams& streams) : door_(door), streams_(streams) {}

  Reactor* NextHop(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::NextHopRequest, v1::NextHopResponse>(Method::kNextHop, context, in, out);
  }
  Reactor* BatchNextHop(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::BatchNextHopRequest, v1::BatchNextHopResponse>(Method::kBatchNextHop,
                                                                        context, in, out);
  }
  Reactor* FullPath(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::FullPathRequest, v1::FullPathResponse>(Method::kFullPath, context, in,
                                                                out);
  }
  Reactor* ClosestNode(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::ClosestNodeRequest, v1::ClosestNodeResponse>(Method::kClosestNode, context,
                                                                      in, out);
  }
  Reactor* GetNode(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::GetNodeRequest, v1::GetNodeResponse>(Method::kGetNode, context, in, out);
  }
  Reactor* ClosestEdge(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::ClosestEdgeRequest, v1::ClosestEdgeResponse>(Method::kClosestEdge, context,
                                                                      in, out);
  }
  Reactor* Steer(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::SteerRequest, v1::SteerResponse>(Method::kSteer, context, in, out);
  }
  Reactor* NearestGoal(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::NearestGoalRequest, v1::NearestGoalResponse>(Method::kNearestGoal, context,
                                                                      in, out);
  }
  Reactor* Reachable(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::ReachableRequest, v1::ReachableResponse>(Method::kReachable, context, in,
                                                                  out);
  }
  Reactor* CostMatrix(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::CostMatrixRequest, v1::CostMatrixResponse>(Method::kCostMatrix, context,
                                                                    in, out);
  }
  Reactor* PlanTour(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::PlanTourRequest, v1::PlanTourResponse>(Method::kPlanTour, context, in,
                                                                out);
  }
  Reactor* GetDrawing(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::GetDrawingRequest, v1::GetDrawingResponse>(Method::kGetDrawing, context,
                                                                    in, out);
  }
  Reactor* Search(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Ask<v1::SearchRequest, v1::SearchResponse>(Method::kSearch, context, in, out);
  }
  grpc::ServerBidiReactor<Bytes, Bytes>* StreamBatches(Context* context) override {
    return door_.Stream(Right::kQuery, *context,
                        [&](const Seat& seat) { return streams_.Batches(*context, seat); });
  }
  grpc::ServerWriteReactor<Bytes>* FlowField(Context* context, const Bytes* in) override {
    return door_.Stream(Right::kQuery, *context,
                        [&](const Seat& seat) { return streams_.FlowField(*context, *in, seat); });
  }

 private:
  GrpcDoor& door_;
  PathStreams& streams_;
};

using RawMapService = With<
    v1::MapService::Service, v1::MapService::WithRawCallbackMethod_UploadMap,
    v1::MapService::WithRawCallbackMethod_GetMap, v1::MapService::WithRawCallbackMethod_ListMaps,
    v1::MapService::WithRawCallbackMethod_ListEdits,
    v1::MapService::WithRawCallbackMethod_ReadPickList,
    v1::MapService::WithRawCallbackMethod_DeleteMap, v1::MapService::WithRawCallbackMethod_EditMap,
    v1::MapService::WithRawCallbackMethod_AmendMap, v1::MapService::WithRawCallbackMethod_ForkMap,
    v1::MapService::WithRawCallbackMethod_WatchMap,
    v1::MapService::WithRawCallbackMethod_ExportMap>::Type;

class MapService final : public RawMapService {
 public:
  MapService(GrpcDoor& door, MapStreams& streams, PathStreams& reads)
      : door_(door), streams_(streams), reads_(reads) {}

  grpc::ServerReadReactor<Bytes>* UploadMap(Context* context, Bytes* out) override {
    return door_.Stream(Right::kAdmin, *context,
                        [&](const Seat& seat) { return streams_.Upload(*context, *out, seat); });
  }
  Reactor* GetMap(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Read<v1::GetMapRequest, v1::GetMapResponse>(Method::kGetMap, context, in, out);
  }
  Reactor* ListMaps(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Read<v1::ListMapsRequest, v1::ListMapsResponse>(Method::kListMaps, context, in,
                                                                 out);
  }
  Reactor* ListEdits(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Read<v1::ListEditsRequest, v1::ListEditsResponse>(Method::kListEdits, context, in,
                                                                   out);
  }
  Reactor* ReadPickList(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Read<v1::ReadPickListRequest, v1::ReadPickListResponse>(Method::kReadPickList,
                                                                         context, in, out);
  }
  Reactor* DeleteMap(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Write<v1::DeleteMapRequest, v1::DeleteMapResponse>(Method::kDeleteMap, context, in,
                                                                    out);
  }
  Reactor* EditMap(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Write<v1::EditMapRequest, v1::EditMapResponse>(Method::kEditMap, context, in, out);
  }
  Reactor* AmendMap(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Write<v1::AmendMapRequest, v1::AmendMapResponse>(Method::kAmendMap, context, in,
                                                                  out);
  }
  Reactor* ForkMap(Context* context, const Bytes* in, Bytes* out) override {
    return door_.Write<v1::ForkMapRequest, v1::ForkMapResponse>(Method::kForkMap, context, in, out);
  }
  grpc::ServerWriteReactor<Bytes>* WatchMap(Context* context, const Bytes* in) override {
    return door_.Stream(Right::kQuery, *context,
                        [&](const Seat& seat) { return streams_.Watch(*in, seat); });
  }
  grpc::ServerWriteReactor<Bytes>* ExportMap(Context* context, const Bytes* in) override {
    return door_.Stream(Right::kQuery, *context,
                        [&](const Seat& seat) { return reads_.Export(*context, *in, seat); });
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
  // gRPC would inflate a message on a network thread, and in full, before it looks at the size.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes));
  builder.SetResourceQuota(grpc::ResourceQuota("signpost")
                               .SetMaxThreads(kMaxReflectionThreads)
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
