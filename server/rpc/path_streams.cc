#include "server/rpc/path_streams.h"

#include "core/base/text.h"
#include "server/rpc/grpc_status.h"

namespace signpost {
namespace {

// Reads a batch, answers it, and only then reads the next.
class BatchReactor final
    : public grpc::ServerBidiReactor<v1::StreamBatchesRequest, v1::StreamBatchesResponse> {
 public:
  BatchReactor(Api& api, grpc::CallbackServerContext& context, StreamCount::Seat seat)
      : api_(api), context_(context), seat_(std::move(seat)) {
    StartRead(&request_);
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
  void OnDone() override { delete this; }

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
  const StreamCount::Seat seat_;
  v1::StreamBatchesRequest request_;
  v1::StreamBatchesResponse reply_;
};

}  // namespace

// Works out a whole answer, and then sends it in chunks.
template <class Chunks, class Response>
class PathStreams::ChunkReactor final : public grpc::ServerWriteReactor<Response> {
 public:
  template <class Request>
  ChunkReactor(PathStreams& streams, Method method, grpc::CallbackServerContext& context,
               const Request& request, StreamCount::Seat seat)
      : seat_(std::move(seat)),
        chunked_seat_(streams.chunked_.Take()),
        stall_(streams.timers_, streams.api_.limits().stall, [this, &context] {
          context.TryCancel();  // A status would wait behind the chunk that is not being read.
          this->Finish(grpc::Status::CANCELLED);
        }) {
    const auto send = [this](const absl::Status& status) {
      status.ok() ? SendNext() : this->Finish(ToGrpc(status));
    };
    if (chunked_seat_.ok()) {
      streams.api_.Ask(method, request, chunks_, {[&context] { return context.IsCancelled(); }},
                       send);
    } else {
      send(chunked_seat_.status());
    }
  }

  void OnWriteDone(bool sent) override {
    if (stall_.EndWait()) sent ? SendNext() : this->Finish(grpc::Status::CANCELLED);
  }
  void OnDone() override { delete this; }

 private:
  void SendNext() {
    if (!chunks_.Take(chunk_)) return this->Finish(grpc::Status::OK);
    stall_.BeginWait();
    this->StartWrite(&chunk_);
  }

  const StreamCount::Seat seat_;
  const absl::StatusOr<StreamCount::Seat> chunked_seat_;
  StallWatch stall_;
  Chunks chunks_;
  Response chunk_;
};

grpc::ServerBidiReactor<v1::StreamBatchesRequest, v1::StreamBatchesResponse>* PathStreams::Batches(
    grpc::CallbackServerContext& context, StreamCount::Seat seat) {
  return new BatchReactor(api_, context, std::move(seat));
}

grpc::ServerWriteReactor<v1::FlowFieldResponse>* PathStreams::FlowField(
    grpc::CallbackServerContext& context, const v1::FlowFieldRequest& request,
    StreamCount::Seat seat) {
  return new ChunkReactor<FlowFieldChunks, v1::FlowFieldResponse>(
      *this, Method::kFlowField, context, request, std::move(seat));
}

grpc::ServerWriteReactor<v1::ExportMapResponse>* PathStreams::Export(
    grpc::CallbackServerContext& context, const v1::ExportMapRequest& request,
    StreamCount::Seat seat) {
  return new ChunkReactor<ExportChunks, v1::ExportMapResponse>(*this, Method::kExportMap, context,
                                                               request, std::move(seat));
}

}  // namespace signpost
