#include "server/grpc/path_streams.h"

#include "core/base/text.h"
#include "server/grpc/grpc_messages.h"
#include "server/grpc/grpc_status.h"

namespace signpost {
namespace {

// Reads a batch, answers it, and only then reads the next.
class BatchReactor final : public grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  BatchReactor(Api& api, grpc::CallbackServerContext& context, StreamCount::Seat seat)
      : api_(api), context_(context), seat_(std::move(seat)) {
    StartRead(&bytes_);
  }

  void OnReadDone(bool has_message) override {
    if (!has_message) return Finish(grpc::Status::OK);
    batch_.emplace(api_.metrics());
    ParseThen(api_, bytes_, *batch_->request, std::bind_front(&BatchReactor::Start, this));
  }
  void OnWriteDone(bool sent) override {
    sent ? StartRead(&bytes_) : Finish(grpc::Status::CANCELLED);
  }
  void OnDone() override { delete this; }

 private:
  struct Batch {
    explicit Batch(Metrics& metrics) : in_flight(metrics) {}

    const Metrics::InFlight in_flight;
    ArenaMessage<v1::StreamBatchesRequest> request;
    v1::StreamBatchesResponse reply;
  };

  void Start(const absl::Status& parsed) {
    if (!parsed.ok()) return Send(parsed);
    const v1::StreamBatchesRequest& request = *batch_->request;
    if (request.has_steer())
      return Ask(Method::kSteer, request.steer(), *batch_->reply.mutable_steer());
    if (request.has_next_hops())
      return Ask(Method::kBatchNextHop, request.next_hops(), *batch_->reply.mutable_next_hops());
    Send(api_.Refused(Invalid("the message is empty; set steer or next_hops")));
  }

  template <class Request, class Reply>
  void Ask(Method method, const Request& request, Reply& reply) {
    api_.Ask(method, request, reply, {[this] { return context_.IsCancelled(); }},
             std::bind_front(&BatchReactor::Send, this));
  }

  void Send(const absl::Status& answered) {
    const absl::Status status = answered.ok() ? SerializeMessage(batch_->reply, bytes_) : answered;
    batch_.reset();
    api_.AtFullPriority([this, status] {
      if (!status.ok()) return Finish(ToGrpc(status));
      StartWrite(&bytes_);
    });
  }

  Api& api_;
  grpc::CallbackServerContext& context_;
  const StreamCount::Seat seat_;
  grpc::ByteBuffer bytes_;      // Of the request, and then of its reply.
  std::optional<Batch> batch_;  // While one is being answered.
};

}  // namespace

// Works out a whole answer, and then sends it in chunks.
template <class Request, class Chunks, class Response>
class PathStreams::ChunkReactor final : public grpc::ServerWriteReactor<grpc::ByteBuffer> {
 public:
  ChunkReactor(PathStreams& streams, Method method, grpc::CallbackServerContext& context,
               const grpc::ByteBuffer& request, StreamCount::Seat seat)
      : api_(streams.api_),
        seat_(std::move(seat)),
        chunked_seat_(streams.chunked_.Take()),
        stall_(streams.timers_, api_.limits().stall,
               [this, &context] {
                 context.TryCancel();  // A status would wait behind the unread chunk.
                 Finish(grpc::Status::CANCELLED);
               }),
        bytes_(TakeBytes(request)) {
    if (!chunked_seat_.ok()) {
      BeginSending(api_.Refused(chunked_seat_.status()));
      return;
    }
    ParseThen(api_, bytes_, *request_, [this, method, &context](const absl::Status& parsed) {
      if (!parsed.ok()) return BeginSending(parsed);
      api_.Ask(method, *request_, chunks_, {[&context] { return context.IsCancelled(); }},
               std::bind_front(&ChunkReactor::BeginSending, this));
    });
  }

  void OnWriteDone(bool sent) override {
    if (stall_.EndWait()) sent ? SendNext() : Finish(grpc::Status::CANCELLED);
  }
  void OnDone() override { delete this; }

 private:
  void BeginSending(const absl::Status& status) {
    api_.AtFullPriority([this, status] {
      if (!status.ok()) return Finish(ToGrpc(status));
      SendNext();
    });
  }

  void SendNext() {
    Response chunk;
    if (!chunks_.Take(chunk)) return Finish(grpc::Status::OK);
    if (const absl::Status status = SerializeMessage(chunk, bytes_); !status.ok())
      return Finish(ToGrpc(status));
    stall_.BeginWait();
    StartWrite(&bytes_);
  }

  Api& api_;
  const Metrics::InFlight in_flight_{api_.metrics()};
  const StreamCount::Seat seat_;
  const absl::StatusOr<StreamCount::Seat> chunked_seat_;
  StallWatch stall_;
  grpc::ByteBuffer bytes_;  // Of the request, and then of each chunk.
  ArenaMessage<Request> request_;
  Chunks chunks_;
};

grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* PathStreams::Batches(
    grpc::CallbackServerContext& context, StreamCount::Seat seat) {
  return new BatchReactor(api_, context, std::move(seat));
}

grpc::ServerWriteReactor<grpc::ByteBuffer>* PathStreams::FlowField(
    grpc::CallbackServerContext& context, const grpc::ByteBuffer& request, StreamCount::Seat seat) {
  return new ChunkReactor<v1::FlowFieldRequest, FlowFieldChunks, v1::FlowFieldResponse>(
      *this, Method::kFlowField, context, request, std::move(seat));
}

grpc::ServerWriteReactor<grpc::ByteBuffer>* PathStreams::Export(
    grpc::CallbackServerContext& context, const grpc::ByteBuffer& request, StreamCount::Seat seat) {
  return new ChunkReactor<v1::ExportMapRequest, ExportChunks, v1::ExportMapResponse>(
      *this, Method::kExportMap, context, request, std::move(seat));
}

}  // namespace signpost
