#include "server/cli/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/client_interceptor.h>

#include "server/access/loopback.h"
#include "server/access/secret_file.h"
#include "server/access/tokens.h"
#include "server/grpc/grpc_status.h"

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

absl::StatusOr<std::string> TokenOf(const ConnectionOptions& options) {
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

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const ConnectionOptions& options) {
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
      options.uses_tls() ? grpc::SslCredentials(tls) : grpc::InsecureChannelCredentials(),
      arguments, std::move(interceptors));
}

}  // namespace

ConnectionOptions::ConnectionOptions(Flags& flags) {
  flags.StartGroup("Connection");
  flags.Add("--server", "ADDR", server, "The server's gRPC address")->capture_default_str();
  flags.Add("--token-file", "FILE", token_file, "Send its token; or set SIGNPOST_TOKEN");
  flags.Add("--ca-file", "FILE", ca_file, "Use TLS, and trust this authority");
  flags.Add("--cert-file", "FILE", cert_file, "Use TLS, with this client certificate");
  flags.Add("--key-file", "FILE", key_file, "and its key");
  flags.AddSwitch("--tls", tls, "Use TLS, and trust the system's authorities");
  flags.AllowVariables("Connection");
  flags.StartGroup(kMainGroup);
}

Connection::Connection(const ConnectionOptions& options) : options_(options) {
  absl::StatusOr<std::shared_ptr<grpc::Channel>> channel = OpenChannel(options);
  if (!channel.ok()) throw std::runtime_error(MessageOf(channel.status()));
  channel_ = *std::move(channel);
}

std::unique_ptr<grpc::ClientContext> Connection::TimedContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(
      std::chrono::system_clock::now() +
      std::chrono::milliseconds(static_cast<int64_t>(options_.timeout_seconds * 1000)));
  return context;
}

absl::Status Connection::Explain(const grpc::Status& status) const {
  if (status.error_code() == grpc::UNAVAILABLE && channel_->GetState(false) != GRPC_CHANNEL_READY) {
    return Error(absl::StatusCode::kUnavailable, "cannot reach a Signpost server at {}; {}",
                 options_.server,
                 options_.uses_tls()
                     ? "it may be down, or have no TLS; its certificate may not bear that name "
                       "or be trusted (--ca-file); or it may want yours (--cert-file)"
                     : "start one with \"signpost serve\", or give its gRPC address with "
                       "--server. If it uses TLS, add --tls or --ca-file");
  }
  if (status.error_code() == grpc::UNAUTHENTICATED)
    return Error(absl::StatusCode::kUnauthenticated,
                 "{}; give one with --token-file or SIGNPOST_TOKEN",
                 status.error_message().substr(0, status.error_message().find(';')));
  if (status.error_code() == grpc::DEADLINE_EXCEEDED &&
      status.error_message().find("--stall") == std::string::npos) {
    return Error(absl::StatusCode::kDeadlineExceeded, "{} did not answer within {} s",
                 options_.server, options_.timeout_seconds);
  }
  return FromGrpc(status);
}

}  // namespace signpost
