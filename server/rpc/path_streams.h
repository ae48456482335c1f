#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>

#include "server/rpc/api.h"

namespace signpost {

// The streaming calls that read a snapshot. Each reactor deletes itself when its call is done.
class PathStreams {
 public:
  explicit PathStreams(Api& api) : api_(api) {}

  grpc::ServerBidiReactor<v1::StreamBatchesRequest, v1::StreamBatchesResponse>* Batches(
      grpc::CallbackServerContext& context);
  grpc::ServerWriteReactor<v1::FlowFieldResponse>* FlowField(grpc::CallbackServerContext& context,
                                                             const v1::FlowFieldRequest& request);

  grpc::ServerWriteReactor<v1::ExportMapResponse>* Export(grpc::CallbackServerContext& context,
                                                          const v1::ExportMapRequest& request);

 private:
  Api& api_;
  std::atomic<size_t> batch_streams_ = 0;
  std::atomic<size_t> flow_fields_ = 0;
};

}  // namespace signpost
