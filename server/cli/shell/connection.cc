#include "server/cli/shell/connection.h"

#include <grpc/support/log.h>
#include <grpcpp/support/client_interceptor.h>

#include "server/access/loopback.h"
#include "server/access/secret_file.h"
#include "server/access/tokens.h"
#include "server/grpc/grpc_status.h"

namespace signpost {
namespace {

// Adds the token to every call. gRPC's own call credentials would need TLS, which a server behind a
// proxy may do without.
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

absl::StatusOr<std::string> ReadToken(const std::string& file) {
  SP_ASSIGN_OR_RETURN(const std::vector<std::string> tokens, ReadTokenFile("--token-file", file));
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

absl::Status Connection::OpenChannel() const {
  if (std::getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
  if (cert_file_.empty() != key_file_.empty())
    return Invalid("give both --cert-file and --key-file");
  grpc::SslCredentialsOptions tls;
  for (const auto& [flag, path, text] : {std::tuple("--ca-file", ca_file_, &tls.pem_root_certs),
                                         {"--cert-file", cert_file_, &tls.pem_cert_chain},
                                         {"--key-file", key_file_, &tls.pem_private_key}}) {
    if (path.empty()) continue;
    SP_ASSIGN_OR_RETURN(*text, ReadSecretFile(flag, path));
    if (text->find("-----BEGIN") == std::string::npos)
      return Invalid("{}: the file is not PEM", flag);
  }
  SP_ASSIGN_OR_RETURN(const std::string token, ReadToken(token_file_));
  std::vector<std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface>> interceptors;
  if (!token.empty()) interceptors.push_back(std::make_unique<TokenSender>("Bearer " + token));
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC follows http_proxy even to loopback, which to the proxy means another machine.
  if (IsThisMachine(server_)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  channel_ = grpc::experimental::CreateCustomChannelWithInterceptors(
      server_, uses_tls() ? grpc::SslCredentials(tls) : grpc::InsecureChannelCredentials(),
      arguments, std::move(interceptors));
  return absl::OkStatus();
}

Connection::Connection(Flags& flags) {
  flags.StartGroup("Connection");
  flags.Add("--server", "ADDR", server_, "The server's gRPC address")->capture_default_str();
  flags.Add("--token-file", "FILE", token_file_, "Send its token; or set SIGNPOST_TOKEN");
  flags.Add("--ca-file", "FILE", ca_file_, "Use TLS, and trust this authority");
  flags.Add("--cert-file", "FILE", cert_file_, "Use TLS, with this client certificate");
  flags.Add("--key-file", "FILE", key_file_, "and its key");
  flags.AddSwitch("--tls", tls_, "Use TLS, and trust the system's authorities");
  flags.AllowVariables("Connection");
  flags.StartGroup(kMainGroup);
}

void Connection::AddTimeoutFlag(Flags& flags, double default_seconds) {
  timeout_seconds_ = default_seconds;
  flags.Add("--timeout", "SECONDS", timeout_seconds_, "How long to wait for the answer")
      ->check(Between(0.001, 1e6))
      ->capture_default_str();
}

const std::shared_ptr<grpc::Channel>& Connection::channel() const {
  const absl::Status status = channel_ ? absl::OkStatus() : OpenChannel();
  if (!status.ok()) throw std::runtime_error(MessageOf(status));
  return channel_;
}

std::unique_ptr<grpc::ClientContext> Connection::TimedContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  context->set_deadline(std::chrono::system_clock::now() +
                        std::chrono::milliseconds(static_cast<int64_t>(timeout_seconds_ * 1000)));
  return context;
}

absl::Status Connection::Explain(const grpc::Status& status) const {
  if (status.error_code() == grpc::UNAVAILABLE && channel_->GetState(false) != GRPC_CHANNEL_READY) {
    return Error(
        absl::StatusCode::kUnavailable, "cannot reach a Signpost server at {}; {}", server_,
        uses_tls() ? "it may be down, or have no TLS; its certificate may not bear that name "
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
    return Error(absl::StatusCode::kDeadlineExceeded, "{} did not answer within {} s", server_,
                 timeout_seconds_);
  }
  return FromGrpc(status);
}

}  // namespace signpost
