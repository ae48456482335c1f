#include "server/rpc/path_streams.h"

#include "core/base/text.h"
#include "server/rpc/grpc_status.h"

namespace signpost {
namespace {

constexpr size_t kMostBatchStreams = 10'000;
constexpr size_t kMostFlowFields = 256;  // Each holds its whole field until it has been read.

// Reads a batch, answers it, and only then reads the next.
class BatchReactor final
    : public grpc::ServerBidiReactor<v1::StreamBatchesRequest, v1::StreamBatchesResponse> {
 public:
  BatchReactor(Api& api, grpc::CallbackServerContext& context, std::atomic<size_t>& open)
      : api_(api), context_(context), open_(open) {
    if (++open_ > kMostBatchStreams) {
      Finish(ToGrpc(OverLimit("{} are already open", Count(kMostBatchStreams, "batch stream"))));
    } else {
      StartRead(&request_);
    }
  }

  void OnReadDone(bool has_message) override {
    if (!has_message) return Finish(grpc::Status::OK);
    reply_.Clear();
    if (request_.has_steer()) return Ask(Method::kSteer, request_.steer(), *reply_.mutable_steer());
    if (request_.has_next_hops())
      return Ask(Method::kBatchNextHop, request_.next_hops(), *reply_.mutable_next_hops());
    Finish(ToGrpc(Invalid("the message is empty; set steer or next_hops")));
  }
  void OnWriteDone(bool sent) override {
    sent ? StartRead(&request_) : Finish(grpc::Status::CANCELLED);
  }
  void OnDone() override {
    --open_;
    delete this;
  }

 private:
  template <class Request, class Reply>
  void Ask(Method method, const Request& request, Reply& reply) {
    api_.Ask(method, request, reply, {[this] { return context_.IsCancelled(); }},
             [this](const absl::Status& status) {
               status.ok() ? StartWrite(&reply_) : Finish(ToGrpc(status));
             });
  }

  Api& api_;
  grpc::CallbackServerContext& context_;
  std::atomic<size_t>& open_;
  v1::StreamBatchesRequest request_;
  v1::StreamBatchesResponse reply_;
};

// Works out a whole answer, and then sends it in chunks.
template <class Chunks, class Response>
class ChunkReactor final : public grpc::ServerWriteReactor<Response> {
 public:
  template <class Request>
  ChunkReactor(Api& api, Method method, grpc::CallbackServerContext& context,
               const Request& request, std::atomic<size_t>& open)
      : open_(open) {
    if (++open_ > kMostFlowFields) {
      this->Finish(ToGrpc(OverLimit("{} or exports are already being sent; try again shortly",
                                    Count(kMostFlowFields, "flow field"))));
      return;
    }
    api.Ask(method, request, chunks_, {[&context] { return context.IsCancelled(); }},
            [this](const absl::Status& status) {
              status.ok() ? SendNext() : this->Finish(ToGrpc(status));
            });
  }

  void OnWriteDone(bool sent) override {
    sent ? SendNext() : this->Finish(grpc::Status::CANCELLED);
  }
  void OnDone() override {
    --open_;
    delete this;
  }

 private:
  void SendNext() {
    chunks_.Take(chunk_) ? this->StartWrite(&chunk_) : this->Finish(grpc::Status::OK);
  }

  std::atomic<size_t>& open_;
  Chunks chunks_;
  Response chunk_;
};

}  // namespace

grpc::ServerBidiReactor<v1::StreamBatchesRequest, v1::StreamBatchesResponse>* PathStreams::Batches(
    grpc::CallbackServerContext& context) {
  return new BatchReactor(api_, context, batch_streams_);
}

grpc::ServerWriteReactor<v1::FlowFieldResponse>* PathStreams::FlowField(
    grpc::CallbackServerContext& context, const v1::FlowFieldRequest& request) {
  return new ChunkReactor<FlowFieldChunks, v1::FlowFieldResponse>(api_, Method::kFlowField, context,
                                                                  request, flow_fields_);
}

grpc::ServerWriteReactor<v1::ExportMapResponse>* PathStreams::Export(
    grpc::CallbackServerContext& context, const v1::ExportMapRequest& request) {
  return new ChunkReactor<ExportChunks, v1::ExportMapResponse>(api_, Method::kExportMap, context,
                                                               request, flow_fields_);
}

}  // namespace signpost
