// The CLI's channel to a server, and the health command.
#include "server/cli/channel.h"

#include <grpc/support/log.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/client_interceptor.h>

#include "grpc/health/v1/health.grpc.pb.h"
#include "server/access/loopback.h"
#include "server/access/secret_file.h"
#include "server/access/tokens.h"
#include "server/cli/connection.h"

namespace signpost {
namespace {

// gRPC's own call credentials would need TLS, which a server behind a proxy may do without.
class TokenSender final : public grpc::experimental::ClientInterceptorFactoryInterface,
                          public grpc::experimental::Interceptor {
 public:
  explicit TokenSender(std::string header) : header_(std::move(header)) {}

  Interceptor* CreateClientInterceptor(grpc::experimental::ClientRpcInfo* /*call*/) override {
    return new TokenSender(header_);
  }
  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            grpc::experimental::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA))
      batch->GetSendInitialMetadata()->emplace("authorization", header_);
    batch->Proceed();
  }

 private:
  const std::string header_;
};

absl::StatusOr<std::string> TokenOf(const ClientOptions& options) {
  SP_ASSIGN_OR_RETURN(const std::vector<std::string> tokens,
                      ReadTokenFile("--token-file", options.token_file));
  if (!tokens.empty()) return tokens[0];
  const char* variable = std::getenv("SIGNPOST_TOKEN");
  std::string token(Trim(variable != nullptr ? variable : ""));
  if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    return Invalid("SIGNPOST_TOKEN: a token is ASCII, without spaces");
  return token;
}

// `target` is an address, or one of gRPC's own forms such as "dns:///localhost:7070".
bool IsThisMachine(const std::string& target) {
  std::string address = Lower(target.substr(target.rfind('/') + 1));
  for (const std::string_view scheme : {"dns:", "ipv4:", "ipv6:"}) {
    if (address.starts_with(scheme)) address.erase(0, scheme.size());
  }
  return IsLoopback(address) || address.starts_with("0.0.0.0:") || address.starts_with("[::]:");
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const ClientOptions& options) {
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
  if (options.cert_file.empty() != options.key_file.empty())
    return Invalid("give both --cert-file and --key-file");
  grpc::SslCredentialsOptions tls;
  for (const auto& [flag, path, text] :
       {std::tuple("--ca-file", options.ca_file, &tls.pem_root_certs),
        {"--cert-file", options.cert_file, &tls.pem_cert_chain},
        {"--key-file", options.key_file, &tls.pem_private_key}}) {
    if (path.empty()) continue;
    SP_ASSIGN_OR_RETURN(*text, ReadSecretFile(flag, path));
    if (text->find("-----BEGIN") == std::string::npos)
      return Invalid("{}: the file is not PEM", flag);
  }
  SP_ASSIGN_OR_RETURN(const std::string token, TokenOf(options));
  std::vector<std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface>> interceptors;
  if (!token.empty()) interceptors.push_back(std::make_unique<TokenSender>("Bearer " + token));
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC follows http_proxy even to loopback, which to the proxy means another machine.
  if (IsThisMachine(options.server)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::experimental::CreateCustomChannelWithInterceptors(
      options.server,
      UsesTls(options) ? grpc::SslCredentials(tls) : grpc::InsecureChannelCredentials(), arguments,
      std::move(interceptors));
}

absl::Status RunHealth(const ClientOptions& options) {
  namespace health = grpc::health::v1;
  SP_ASSIGN_OR_RETURN(
      const health::HealthCheckResponse reply,
      Connection(options).Call(&health::Health::Stub::Check, health::HealthCheckRequest()));
  if (reply.status() != health::HealthCheckResponse::SERVING)
    return absl::UnavailableError("the server is not ready");
  fmt::print("{}\n", options.json ? R"({"status": "SERVING"})" : "The server is ready.");
  return absl::OkStatus();
}

}  // namespace signpost
