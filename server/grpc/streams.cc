#include "server/grpc/streams.h"

#include <grpcpp/impl/codegen/server_callback_handlers.h>

#include <cassert>
#include <optional>

#include "core/base/mutex.h"
#include "core/base/text.h"
#include "server/api/upload_call.h"
#include "server/grpc/grpc_messages.h"
#include "server/grpc/grpc_status.h"
#include "server/runtime/guarded.h"

namespace signpost {
namespace {

constexpr size_t kMaxBytesOfAllUploads = 2 * kMaxUploadBytes;

using ReadReactor = grpc::ServerReadReactor<grpc::ByteBuffer>;
using WriteReactor = grpc::ServerWriteReactor<grpc::ByteBuffer>;
using BidiReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// A stream whose token has been checked, and which counts as open for as long as this lasts.
struct OpenStream {
  Streams& streams;
  const Method& method;
  grpc::CallbackServerContext& context;
  StreamCount::Slot slot;
};

// Works out a whole answer, and then sends it in chunks.
class ChunkReactor final : public WriteReactor {
 public:
  ChunkReactor(OpenStream stream, const grpc::ByteBuffer& request)
      : stream_(std::move(stream)), bytes_(TakeBytes(request)) {
    if (slot_.ok()) {
      ParseThen(api_, stream_.method, bytes_, *request_,
                std::bind_front(&ChunkReactor::Start, this));
    } else {
      BeginSending(api_.Refused(slot_.status()));
    }
  }

  void OnWriteDone(bool sent) override {
    if (!stall_.EndWait()) return;
    if (!sent) return Finish(grpc::Status::CANCELLED);
    SendNext();
  }
  void OnDone() override { delete this; }

 private:
  void Start(const absl::Status& parsed) {
    if (!parsed.ok()) return BeginSending(parsed);
    api_.Start({stream_.method, *request_, &chunks_, CallerOf(stream_.context),
                std::bind_front(&ChunkReactor::BeginSending, this)});
  }

  void BeginSending(const absl::Status& status) {
    api_.AtFullPriority([this, status] {
      if (!status.ok()) return Finish(ToGrpc(status));
      SendNext();
    });
  }

  void SendNext() {
    const std::unique_ptr<ProtoMessage> chunk = chunks_();
    if (!chunk) return Finish(grpc::Status::OK);
    if (const absl::Status status = SerializeMessage(*chunk, bytes_); !status.ok())
      return Finish(ToGrpc(status));
    stall_.BeginWait();
    StartWrite(&bytes_);
  }

  void OnStall() {
    stream_.context.TryCancel();  // A status would wait behind the unread chunk.
    Finish(grpc::Status::CANCELLED);
  }

  const OpenStream stream_;
  Api& api_ = stream_.streams.api;
  const Metrics::InFlight in_flight_{api_.metrics()};
  const absl::StatusOr<StreamCount::Slot> slot_ = stream_.streams.chunked.Take();
  StallWatch stall_{api_.full_priority(), api_.limits().stall, [this] { OnStall(); }};
  grpc::ByteBuffer bytes_;  // Holds the request, and then each chunk.
  ArenaMessage<ProtoMessage> request_{stream_.method.request_prototype};
  Chunks chunks_;
};

// Reads a message, handles it on a worker, and only then reads the next; so a fast client is held
// back by flow control, and no two steps ever run at once.
//
// It must take raw bytes, because gRPC reports a message that it cannot parse as the end of the
// stream, which would commit half a map.
class UploadReactor final : public ReadReactor {
 public:
  UploadReactor(OpenStream stream, grpc::ByteBuffer& reply)
      : stream_(std::move(stream)), reply_(reply) {
    if (slot_.ok()) {
      ReadNext();
    } else {
      End(slot_.status());
    }
  }

  void OnReadDone(bool has_message) override {
    if (!stall_.EndWait()) return;
    upload_.NoteReceived();
    const bool posted = api_.uploads().Post([this, has_message] {
      const absl::Status status = Guarded([&] { return has_message ? TakeMessage() : Commit(); });
      if (!has_message || !status.ok()) return End(status);
      api_.AtFullPriority([this] { ReadNext(); });
    });
    if (!posted) End(Api::Busy());
  }

  void OnDone() override {
    stream_.streams.upload_bytes -= bytes_;
    delete this;
  }

 private:
  void ReadNext() {
    stall_.BeginWait();
    StartRead(&message_);
  }

  absl::Status TakeMessage() {
    bytes_ += message_.Length();
    const size_t all_bytes = stream_.streams.upload_bytes += message_.Length();
    if (all_bytes > kMaxBytesOfAllUploads) {
      return OverLimit("uploads under way total more than {}; try again shortly",
                       FormatBytes(kMaxBytesOfAllUploads));
    }
    ++message_count_;
    const ArenaMessage<v1::UploadMapRequest> request;
    const std::shared_ptr<Reservation> memory = api_.registry().Reserve();
    SP_RETURN_IF_ERROR(At(fmt::format("message {} of the upload", message_count_),
                          ParseMessage(message_, *request, *memory)));
    return upload_.assembler().Add(*request);
  }

  absl::Status Commit() {
    // A stream also ends when the client goes away.
    if (stream_.context.IsCancelled()) return absl::CancelledError("the upload was cut off");
    v1::UploadMapResponse reply;
    SP_RETURN_IF_ERROR(upload_.Commit(reply));
    return SerializeMessage(reply, reply_);
  }

  void OnStall() {
    End(absl::DeadlineExceededError("the upload paused for longer than --stall-timeout"));
  }

  void End(const absl::Status& status) {
    upload_.End(status);  // Frees the upload here, and not on a network thread.
    api_.full_priority().Post([this, status] { Finish(ToGrpc(status)); });
  }

  const OpenStream stream_;
  Api& api_ = stream_.streams.api;
  grpc::ByteBuffer& reply_;
  const absl::StatusOr<StreamCount::Slot> slot_ = stream_.streams.uploads.Take();
  StallWatch stall_{api_.full_priority(), api_.limits().stall, [this] { OnStall(); }};
  UploadCall upload_{api_, [this] { return stream_.context.IsCancelled(); }};
  grpc::ByteBuffer message_;
  size_t message_count_ = 0;
  size_t bytes_ = 0;
};

// Serves WatchMap. It has at most one message in flight, and then sends the state as it is by that
// time. So a reader that stalls costs no memory.
class WatchReactor final : public WriteReactor {
 public:
  WatchReactor(OpenStream stream, const grpc::ByteBuffer& request)
      : stream_(std::move(stream)), bytes_(TakeBytes(request)) {
    ParseThen(api_, stream_.method, bytes_, *request_, std::bind_front(&WatchReactor::Start, this));
  }

  void OnWriteDone(bool sent) override {
    Advance(Event::kIdle, sent ? absl::OkStatus() : absl::CancelledError());
  }
  void OnCancel() override { Advance(Event::kChanged, absl::CancelledError()); }
  void OnDone() override {
    subscription_.reset();
    delete this;
  }

 private:
  enum class Event : uint8_t { kChanged, kIdle };

  void Start(const absl::Status& parsed) {
    if (!parsed.ok()) return Advance(Event::kIdle, parsed);
    Registry& registry = api_.registry();
    subscription_ =
        registry.catalog().watchers().Add(request_->map(), [this] { Advance(Event::kChanged); });
    const bool behind =
        registry.store().shared() &&
        registry.catalog().Get(request_->map()).value_or(MapStatus()).newest.revision <
            request_->min_revision();
    if (!behind) return Advance(Event::kIdle);
    const auto catch_up = [this, &registry] {
      Advance(Event::kIdle, Guarded([&] { return registry.sync().CatchUp(request_->map()); }));
    };
    if (!api_.uploads().Post(catch_up)) Advance(Event::kIdle, Api::Busy());
  }

  // Notes the event. Once the stream is idle, it ends if there has been a problem, and otherwise
  // sends the map if that has changed.
  void Advance(Event event, const absl::Status& problem = absl::OkStatus()) {
    MutexLock lock(mutex_);
    if (event == Event::kChanged) stale_ = true;
    if (event == Event::kIdle) idle_ = true;
    ending_.Update(problem);
    if (stream_.streams.closing)
      ending_.Update(absl::UnavailableError("the server is shutting down"));
    if (!idle_ || (!stale_ && ending_.ok())) return;
    idle_ = stale_ = false;
    const absl::Status ending = ending_;
    lock.Unlock();  // Sending can lead to the reactor's deletion.
    // Sending here would hold up a network thread, or the writer of the map.
    api_.full_priority().Post([this, ending] {
      if (!ending.ok()) return Finish(ToGrpc(ending));
      api_.reports().WhenReported(request_->map(), std::bind_front(&WatchReactor::Send, this));
    });
  }

  void Send(const absl::StatusOr<MapStatus>& map) {
    api_.AtFullPriority([this, map] {
      if (!map.ok()) return Finish(ToGrpc(map.status()));
      v1::WatchMapResponse reply;
      stream_.method.report(*map, reply);
      if (const absl::Status status = SerializeMessage(reply, bytes_); !status.ok())
        return Finish(ToGrpc(status));
      StartWrite(&bytes_);
    });
  }

  const OpenStream stream_;
  Api& api_ = stream_.streams.api;
  grpc::ByteBuffer bytes_;  // Holds the request, and then each reply.
  ArenaMessage<v1::WatchMapRequest> request_;
  Watchers::Subscription subscription_;
  Mutex mutex_;
  bool idle_ SP_GUARDED_BY(mutex_) = false;  // Neither starting, writing nor finished.
  bool stale_ SP_GUARDED_BY(mutex_) = true;
  absl::Status ending_ SP_GUARDED_BY(mutex_);
};

// Reads a batch, answers it, and only then reads the next. Many matches may share the stream, so a
// batch that fails does not end it.
class BatchReactor final : public BidiReactor {
 public:
  explicit BatchReactor(OpenStream stream) : stream_(std::move(stream)) { StartRead(&bytes_); }

  void OnReadDone(bool has_message) override {
    if (!has_message) return Finish(grpc::Status::OK);
    batch_.emplace(api_.metrics());
    ParseThen(api_, stream_.method, bytes_, *batch_->request,
              [this](const absl::Status& parsed) { Start(parsed); });
  }
  void OnWriteDone(bool sent) override {
    if (!sent) return Finish(grpc::Status::CANCELLED);
    StartRead(&bytes_);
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
    if (request.has_steer()) return Ask(steer_, request.steer(), batch_->reply.mutable_steer());
    if (request.has_next_hops())
      return Ask(next_hops_, request.next_hops(), batch_->reply.mutable_next_hops());
    if (request.has_paths()) return Ask(paths_, request.paths(), batch_->reply.mutable_paths());
    if (request.has_moves()) return Ask(moves_, request.moves(), batch_->reply.mutable_moves());
    Send(api_.Refused(Invalid("the message is empty; set steer, next_hops, paths or moves")));
  }

  void Ask(const Method& method, const ProtoMessage& request, ProtoMessage* reply) {
    api_.Start({method, request, reply, Caller{[this] { return stream_.context.IsCancelled(); }},
                [this](const absl::Status& answered) { Send(answered); }});
  }

  void Send(const absl::Status& answered) {
    if (!answered.ok()) {
      v1::StreamBatchesResponse::Error& error = *batch_->reply.mutable_error();
      error.set_code(answered.raw_code());
      error.set_message(MessageOf(answered));
    }
    const absl::Status status = SerializeMessage(batch_->reply, bytes_);
    batch_.reset();
    api_.AtFullPriority([this, status] {
      if (!status.ok()) return Finish(ToGrpc(status));
      StartWrite(&bytes_);
    });
  }

  const OpenStream stream_;
  Api& api_ = stream_.streams.api;
  const Method& steer_ = MethodNamed("Steer");
  const Method& next_hops_ = MethodNamed("BatchNextHop");
  const Method& paths_ = MethodNamed("BatchFullPath");
  const Method& moves_ = MethodNamed("PlanMoves");
  grpc::ByteBuffer bytes_;      // Holds each request, and then its reply.
  std::optional<Batch> batch_;  // Set while a batch is being answered.
};

template <class Base>
struct RefusedStream final : Base {
  explicit RefusedStream(const absl::Status& status) { Base::Finish(ToGrpc(status)); }
  void OnDone() override { delete this; }
};

// Returns a function that makes a Reactor, or a refusal, for each stream. gRPC passes it the
// request or the reply if that is a single message.
template <class Reactor, class Base>
auto ReactorFactory(const Method& method, Streams& streams) {
  return [&](grpc::CallbackServerContext* context, auto*... message) -> Base* {
    const absl::Status allowed = CheckToken(streams.tokens, method, *context);
    absl::StatusOr<StreamCount::Slot> slot = allowed.ok() ? streams.open.Take() : allowed;
    if (!slot.ok()) return new RefusedStream<Base>(streams.api.Refused(slot.status()));
    return new Reactor({streams, method, *context, *std::move(slot)}, *message...);
  };
}

}  // namespace

void Streams::EndWatches() {
  closing = true;
  api.registry().catalog().watchers().NotifyAll();
}

grpc::internal::RpcServiceMethod* NewStreamingRpc(const Method& method, Streams& streams) {
  namespace internal = grpc::internal;
  using Bytes = grpc::ByteBuffer;
  using Rpc = internal::RpcServiceMethod;
  const char* path = method.path.c_str();
  if (method.kind == Method::Kind::kUpload)
    return new Rpc(path, Rpc::CLIENT_STREAMING,
                   new internal::CallbackClientStreamingHandler<Bytes, Bytes>(
                       ReactorFactory<UploadReactor, ReadReactor>(method, streams)));
  if (method.kind == Method::Kind::kBatches)
    return new Rpc(path, Rpc::BIDI_STREAMING,
                   new internal::CallbackBidiHandler<Bytes, Bytes>(
                       ReactorFactory<BatchReactor, BidiReactor>(method, streams)));
  using Handler = internal::CallbackServerStreamingHandler<Bytes, Bytes>;
  if (method.kind == Method::Kind::kWatch)
    return new Rpc(path, Rpc::SERVER_STREAMING,
                   new Handler(ReactorFactory<WatchReactor, WriteReactor>(method, streams)));
  assert(method.kind == Method::Kind::kChunkedQuery);
  return new Rpc(path, Rpc::SERVER_STREAMING,
                 new Handler(ReactorFactory<ChunkReactor, WriteReactor>(method, streams)));
}

}  // namespace signpost
