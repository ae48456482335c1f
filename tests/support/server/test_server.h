#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>
#include <vector>

#include "server/grpc/grpc_status.h"
#include "signpost/v1/map_service.grpc.pb.h"
#include "signpost/v1/path_service.grpc.pb.h"
#include "tests/support/process.h"
#include "tests/support/sketch.h"

namespace signpost::testing {

using PathStub = v1::PathService::Stub;
using MapStub = v1::MapService::Stub;

v1::Place Id(int64_t id);
v1::Place Named(const std::string& name);
v1::Place Near(double x, double y, double z = 0);

v1::UploadMapRequest Header(const std::string& map);
v1::UploadMapRequest FilePart(const std::string& name, const std::string& data);

// A channel with gRPC's default limits, and a connection of its own.
std::shared_ptr<grpc::Channel> Connect(const std::string& address, bool any_reply_size = false);

// The real server as a child process, on free loopback ports, with a client of it.
class TestServer {
 public:
  // Returns once the server is ready.
  explicit TestServer(std::vector<std::string> flags = {});
  // Stops it gracefully, so that a sanitizer's report at exit fails the run.
  ~TestServer();

  // Returns the exit code.
  int Stop(int signal);
  void Start();

  template <class Stub, class Request, class Reply>
  absl::StatusOr<Reply> Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                          Reply*),
                             const Request& request) const {
    grpc::ClientContext context;
    Stub stub(channel_);
    Reply reply;
    SP_RETURN_IF_ERROR(FromGrpc((stub.*method)(&context, request, &reply)));
    return reply;
  }

  absl::StatusOr<v1::UploadMapResponse> Upload(
      const std::vector<v1::UploadMapRequest>& messages) const;
  absl::StatusOr<v1::UploadMapResponse> UploadText(const std::string& map,
                                                   const std::string& text) const;
  // Uploads the text of a map file, and waits until it is fully compiled.
  v1::Map Serve(const std::string& map, const std::string& text) const;
  absl::StatusOr<v1::Map> GetMap(const std::string& map) const;
  v1::Map WaitUntilCompiled(const std::string& map) const;
  // Until its newest upload serves, from whichever layer.
  v1::Map WaitUntilServing(const std::string& map) const;
  absl::Status Delete(const std::string& map) const;

  absl::StatusOr<v1::FullPathResponse> Path(const std::string& map, const v1::Place& start,
                                            const v1::Place& goal, bool with_details = false) const;
  absl::StatusOr<v1::NextHopResponse> Hop(const std::string& map, const v1::Place& start,
                                          const v1::Place& goal) const;

  struct HttpResult {
    int status;  // 0 if there was no reply.
    std::string body;
  };
  HttpResult Http(const std::string& path, const std::string& method = "GET") const;
  // The sum of the samples whose lines start with `prefix`.
  double Metric(const std::string& prefix) const;

  // Runs the CLI against this server.
  Ran Cli(std::vector<std::string> arguments) const;

  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  const std::string& address() const { return address_; }
  const std::string& http_address() const { return http_address_; }
  std::filesystem::path data() const { return folder_ / "new/data"; }
  Process& process() { return *process_; }
  std::vector<std::string>& flags() { return flags_; }

 private:
  TempFolder folder_;
  std::vector<std::string> flags_;
  std::unique_ptr<Process> process_;
  std::string address_;
  std::string http_address_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace signpost::testing
