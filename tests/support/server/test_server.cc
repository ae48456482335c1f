#include "tests/support/server/test_server.h"

#include <absl/synchronization/mutex.h>

#include <csignal>
#include <sstream>

#include "core/base/text.h"

namespace signpost::testing {
namespace {

v1::Position PositionAt(double x, double y, double z) {
  v1::Position position;
  position.set_x(x);
  position.set_y(y);
  position.set_z(z);
  return position;
}

template <class Request>
Request RouteRequest(const std::string& map, const v1::Place& start, const v1::Place& goal) {
  Request request;
  request.set_map(map);
  *request.mutable_start() = start;
  *request.mutable_goal() = goal;
  return request;
}

}  // namespace

v1::Place Id(int64_t id) {
  v1::Place place;
  place.set_id(id);
  return place;
}

v1::Place Named(const std::string& name) {
  v1::Place place;
  place.set_name(name);
  return place;
}

v1::Place Near(double x, double y, double z) {
  v1::Place place;
  *place.mutable_position() = PositionAt(x, y, z);
  return place;
}

v1::UploadMapRequest Header(const std::string& map) {
  v1::UploadMapRequest message;
  message.mutable_header()->set_map(map);
  return message;
}

v1::UploadMapRequest FilePart(const std::string& name, const std::string& data) {
  v1::UploadMapRequest message;
  message.mutable_file()->set_name(name);
  message.mutable_file()->set_data(data);
  return message;
}

std::shared_ptr<grpc::Channel> Connect(const std::string& address, bool any_reply_size) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (any_reply_size) arguments.SetMaxReceiveMessageSize(-1);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

TestServer::TestServer(std::vector<std::string> flags) : flags_(std::move(flags)) { Start(); }

TestServer::~TestServer() {
  if (!process_) return;
  channel_.reset();  // The server would give an idle connection its whole grace period.
  process_->Signal(SIGTERM);
  if (const int code = process_->Wait(); code != 0) {
    std::fprintf(stderr, "the server exited with %d:\n%s", code, process_->err().c_str());
    std::abort();
  }
}

int TestServer::Stop(int signal) {
  channel_.reset();
  process_->Signal(signal);
  const int code = process_->Wait();
  process_.reset();
  return code;
}

void TestServer::Start() {
  std::vector<std::string> arguments = {SIGNPOST_BINARY, "serve",       "--listen", "127.0.0.1:0",
                                        "--http",        "127.0.0.1:0", "--data",   data()};
  arguments.insert(arguments.end(), flags_.begin(), flags_.end());
  process_ = std::make_unique<Process>(arguments);
  Eventually(
      [this] { return process_->out().find('\n') != std::string::npos || !process_->Running(); });
  const std::string banner = process_->out();
  std::vector<std::string_view> words;
  SplitWords(banner, " ,\n", words);
  if (words.size() < 9) throw std::runtime_error("the server did not start: " + process_->err());
  address_ = words[5];
  http_address_ = words[8];
  channel_ = Connect(address_);
  if (!Eventually([this] { return Http("/readyz").status == 200 || !process_->Running(); })) {
    throw std::runtime_error("the server never became ready: " + process_->err());
  }
}

absl::StatusOr<v1::UploadMapResponse> TestServer::Upload(
    const std::vector<v1::UploadMapRequest>& messages) const {
  grpc::ClientContext context;
  MapStub stub(channel_);
  v1::UploadMapResponse reply;
  const auto stream = stub.UploadMap(&context, &reply);
  for (const v1::UploadMapRequest& message : messages) stream->Write(message);
  stream->WritesDone();
  SP_RETURN_IF_ERROR(FromGrpc(stream->Finish()));
  return reply;
}

absl::StatusOr<v1::UploadMapResponse> TestServer::UploadText(const std::string& map,
                                                             const std::string& text) const {
  constexpr size_t kChunk = size_t{1} << 20;
  std::vector<v1::UploadMapRequest> messages = {Header(map)};
  for (size_t first = 0; first == 0 || first < text.size(); first += kChunk)
    messages.push_back(FilePart("file", text.substr(first, kChunk)));
  return Upload(messages);
}

v1::Map TestServer::Serve(const std::string& map, const std::string& text) const {
  Must(UploadText(map, text));
  return WaitUntilCompiled(map);
}

absl::StatusOr<v1::Map> TestServer::GetMap(const std::string& map) const {
  v1::GetMapRequest request;
  request.set_map(map);
  SP_ASSIGN_OR_RETURN(const v1::GetMapResponse reply, Call(&MapStub::GetMap, request));
  return reply.map();
}

v1::Map TestServer::WaitUntilCompiled(const std::string& map) const {
  if (!Eventually([&] { return !Must(GetMap(map)).compiling(); }))
    throw std::runtime_error("the compile hangs");
  return Must(GetMap(map));
}

v1::Map TestServer::WaitUntilServing(const std::string& map) const {
  v1::Map state;
  if (!Eventually([&] {
        state = Must(GetMap(map));
        return state.pending_hash().empty() || !state.compiling();
      }))
    throw std::runtime_error("the compile hangs");
  return state;
}

absl::Status TestServer::Delete(const std::string& map) const {
  v1::DeleteMapRequest request;
  request.set_map(map);
  return Call(&MapStub::DeleteMap, request).status();
}

absl::StatusOr<v1::FullPathResponse> TestServer::Path(const std::string& map,
                                                      const v1::Place& start, const v1::Place& goal,
                                                      bool with_details) const {
  auto request = RouteRequest<v1::FullPathRequest>(map, start, goal);
  request.set_include_positions(with_details);
  request.set_include_names(with_details);
  request.set_include_edges(with_details);
  return Call(&PathStub::FullPath, request);
}

absl::StatusOr<v1::NextHopResponse> TestServer::Hop(const std::string& map, const v1::Place& start,
                                                    const v1::Place& goal) const {
  return Call(&PathStub::NextHop, RouteRequest<v1::NextHopRequest>(map, start, goal));
}

TestServer::HttpResult TestServer::Http(const std::string& path, const std::string& method) const {
  const Ran ran =
      RunToEnd({"curl", "--silent", "--noproxy", "*", "--request", method, "--write-out",
                "%{stderr}%{http_code}", "http://" + http_address_ + path});
  return {static_cast<int>(ParseInteger(ran.err).value_or(0)), ran.out};
}

double TestServer::Metric(const std::string& prefix) const {
  double sum = 0;
  std::istringstream lines(Http("/metrics").body);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(prefix)) sum += std::stod(line.substr(line.rfind(' ')));
  }
  return sum;
}

Ran TestServer::Cli(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), SIGNPOST_BINARY);
  return RunToEnd(arguments, {"SIGNPOST_SERVER=" + address_});
}

}  // namespace signpost::testing
