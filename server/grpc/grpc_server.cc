#include "server/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <map>

#include "server/access/certificates.h"
#include "server/api/api.h"
#include "server/grpc/grpc_service.h"
#include "server/grpc/listener.h"

namespace signpost {
namespace {

// The message limit alone does not cap what gRPC buffers.
constexpr size_t kMaxBufferedBytes = size_t{1} << 30;
constexpr size_t kMinBufferedBytes = size_t{128} << 20;
// Each open stream of reflection, which needs no token, holds a thread.
constexpr int kMaxReflectionThreads = 16;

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
                                                 2 * limits.message_bytes, kMinBufferedBytes})));
}

}  // namespace

struct GrpcServer::State {
  explicit State(Api& api) : streams{api} {}

  Streams streams;
  std::map<std::string, GrpcService> services;  // By their full names.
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
  auto state = std::make_unique<State>(api);
  state->listener = *std::move(listener);
  state->port = state->listener->port();
  grpc::ServerBuilder builder;
  Configure(builder, api.limits(), api.registry().budget().total());
  state->acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, CredentialsOf(tls));
  for (const Method& method : AllMethods())
    state->services.try_emplace(method.service, state->streams, tokens).first->second.Add(method);
  for (auto& [name, service] : state->services) builder.RegisterService(&service);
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
  grpc::HealthCheckServiceInterface& health = *state_->server->GetHealthCheckService();
  health.SetServingStatus("", ready);
  for (const auto& [name, service] : state_->services) health.SetServingStatus(name, ready);
}

void GrpcServer::Drain(std::chrono::milliseconds grace) {
  state_->listener.reset();
  state_->streams.EndWatches();
  state_->server->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace signpost
