#include "server/grpc/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "server/grpc/unary_calls.h"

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

absl::Status GrpcServer::Start(const std::string& host, int port, const Certificates* tls) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  if (const absl::Status bound = listener_.emplace().Bind(host, port); !bound.ok())
    return Error(absl::StatusCode::kUnavailable,
                 "cannot serve gRPC on {}:{}: {}; choose another address with --listen", host, port,
                 MessageOf(bound));

  Api& api = streams_.api;
  grpc::ServerBuilder builder;
  Configure(builder, api.limits(), api.registry().budget().total());
  acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, CredentialsOf(tls));
  for (const Method& method : AllMethods()) {
    auto* rpc = method.is_unary() ? NewUnaryRpc(method, api, streams_.tokens)
                                  : NewStreamingRpc(method, streams_);
    // Every method takes raw bytes; grpc_messages.h says why.
    rpc->SetServerApiType(grpc::internal::RpcServiceMethod::ApiType::RAW_CALL_BACK);
    services_[method.service].AddMethod(rpc);
  }
  for (auto& [name, service] : services_) builder.RegisterService(&service);
  server_ = builder.BuildAndStart();
  if (!server_) return absl::InternalError("gRPC could not start; --log-level debug shows why");

  SetReady(false);
  listener_->Start(api.limits().connections, [this](int listening, int connection) {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters parameters{
        listening, connection, {}};
    acceptor_->HandleNewConnection(&parameters);
  });
  return absl::OkStatus();
}

GrpcServer::~GrpcServer() {
  if (server_) Drain({});
}

void GrpcServer::SetReady(bool ready) {
  grpc::HealthCheckServiceInterface& health = *server_->GetHealthCheckService();
  health.SetServingStatus("", ready);
  for (const auto& [name, service] : services_) health.SetServingStatus(name, ready);
}

void GrpcServer::Drain(std::chrono::milliseconds grace) {
  listener_.reset();
  streams_.EndWatches();
  server_->Shutdown(std::chrono::system_clock::now() + grace);
}

}  // namespace signpost
