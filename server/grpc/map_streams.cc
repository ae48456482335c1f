#include "server/grpc/map_streams.h"

#include <mutex>

#include "core/base/text.h"
#include "server/api/messages/messages.h"
#include "server/grpc/grpc_messages.h"
#include "server/grpc/grpc_status.h"

namespace signpost {
namespace {

constexpr size_t kMostBytesOfAllUploads = 2 * kMaxUploadBytes;

}  // namespace

// Reads a message, handles it on a worker, and only then reads the next; so a fast client is held
// back by flow control, and no two steps ever run at once.
class MapStreams::UploadReactor final : public grpc::ServerReadReactor<grpc::ByteBuffer> {
 public:
  UploadReactor(MapStreams& streams, grpc::CallbackServerContext& context, grpc::ByteBuffer& reply,
                StreamCount::Seat seat)
      : streams_(streams), context_(context), reply_(reply), seat_(std::move(seat)) {
    upload_seat_.ok() ? ReadNext() : End(upload_seat_.status());
  }

  void OnReadDone(bool has_message) override {
    if (!stall_.EndWait()) return;
    sender_.finished = std::chrono::steady_clock::now();
    const bool posted = streams_.api_.PostWrite([this, has_message] {
      const absl::Status status = Guarded([&] { return has_message ? TakeMessage() : Commit(); });
      if (!has_message || !status.ok()) return End(status);
      streams_.api_.AtFullPriority([this] { ReadNext(); });
    });
    if (!posted) End(Api::Busy());
  }

  void OnDone() override {
    streams_.upload_bytes_ -= bytes_;
    delete this;
  }

 private:
  void ReadNext() {
    stall_.BeginWait();
    StartRead(&message_);
  }

  absl::Status TakeMessage() {
    bytes_ += message_.Length();
    const size_t all_bytes = streams_.upload_bytes_ += message_.Length();

    if (all_bytes > kMostBytesOfAllUploads) {
      return OverLimit("uploads under way total more than {}; try again shortly",
                       FormatBytes(kMostBytesOfAllUploads));
    }
    ++message_count_;
    const ArenaMessage<v1::UploadMapRequest> request;
    const std::shared_ptr<Reservation> memory = streams_.api_.registry().Reserve();
    SP_RETURN_IF_ERROR(At(fmt::format("message {} of the upload", message_count_),
                          ParseMessage(message_, *request, *memory)));
    return upload_->Add(*request);
  }

  absl::Status Commit() {
    // A stream also ends when the client goes away.
    if (context_.IsCancelled()) return absl::CancelledError("the upload was cut off");
    v1::UploadMapResponse reply;
    SP_RETURN_IF_ERROR(streams_.api_.CommitUpload(*upload_, sender_, reply));
    return SerializeMessage(reply, reply_);
  }

  void End(const absl::Status& status) {
    const std::string map = upload_->map();
    upload_.reset();  // Frees it here, and not on a network thread.
    sender_.memory.reset();
    streams_.api_.End(map, record_, status, [this](const absl::Status& result) {
      streams_.api_.PostAtFullPriority([this, result] { Finish(ToGrpc(result)); });
    });
  }

  MapStreams& streams_;
  grpc::CallbackServerContext& context_;
  grpc::ByteBuffer& reply_;
  const StreamCount::Seat seat_;
  const absl::StatusOr<StreamCount::Seat> upload_seat_ = streams_.uploads_.Take();
  StallWatch stall_{
      streams_.timers_, streams_.api_.limits().stall, [this] {
        End(absl::DeadlineExceededError("the upload paused for longer than --stall-timeout"));
      }};
  const Metrics::InFlight in_flight_{streams_.api_.metrics()};
  CallRecord record_{Method::kUploadMap};
  Registry::Sender sender_{.gave_up = [this] { return context_.IsCancelled(); },
                           .memory = streams_.api_.registry().Reserve()};
  grpc::ByteBuffer message_;
  size_t message_count_ = 0;
  size_t bytes_ = 0;
  std::unique_ptr<UploadAssembler> upload_ =
      std::make_unique<UploadAssembler>(*sender_.memory, streams_.api_.limits().upload_bytes);
};

// Has at most one message in flight, and sends the state as of when it is free again; so a reader
// that stalls costs no memory.
class MapStreams::WatchReactor final : public grpc::ServerWriteReactor<grpc::ByteBuffer> {
 public:
  WatchReactor(MapStreams& streams, const grpc::ByteBuffer& request, StreamCount::Seat seat)
      : streams_(streams), seat_(std::move(seat)), bytes_(TakeBytes(request)) {
    ParseThen(streams_.api_, bytes_, *request_, std::bind_front(&WatchReactor::Start, this));
  }

  void OnWriteDone(bool sent) override {
    Advance(Event::kWritten, sent ? absl::OkStatus() : absl::CancelledError());
  }
  void OnCancel() override { Advance(Event::kChanged, absl::CancelledError()); }
  void OnDone() override {
    subscription_.reset();

    delete this;
  }

 private:
  enum class Event : uint8_t { kChanged, kWritten };

  void Start(const absl::Status& parsed) {
    if (!parsed.ok()) return Advance(Event::kWritten, parsed);
    Registry& registry = streams_.api_.registry();
    subscription_ = registry.watchers().Add(request_->map(), [this] { Advance(Event::kChanged); });
    const bool behind = registry.store().shared() &&
                        registry.Get(request_->map()).value_or(MapStatus()).newest.revision <
                            request_->min_revision();
    if (!behind) return Advance(Event::kWritten);
    const auto catch_up = [this, &registry] {
      Advance(Event::kWritten, Guarded([&] { return registry.CatchUp(request_->map()); }));
    };
    if (!streams_.api_.PostWrite(catch_up)) Advance(Event::kWritten, Api::Busy());
  }

  void Advance(Event event, const absl::Status& problem = absl::OkStatus()) {
    std::unique_lock lock(mutex_);
    (event == Event::kChanged ? stale_ : idle_) = true;
    ending_.Update(problem);
    if (streams_.closing_) ending_.Update(absl::UnavailableError("the server is shutting down"));
    if (!idle_ || (!stale_ && ending_.ok())) return;
    idle_ = stale_ = false;
    const absl::Status ending = ending_;
    lock.unlock();  // Sending can lead to the reactor's deletion.
    // Not here, where it would hold up a network thread, or the writer of the map.
    streams_.api_.PostAtFullPriority([this, ending] {
      if (!ending.ok()) return Finish(ToGrpc(ending));
      streams_.api_.reports().WhenReported(request_->map(),
                                           std::bind_front(&WatchReactor::Send, this));
    });
  }

  void Send(const absl::StatusOr<MapStatus>& map) {
    streams_.api_.AtFullPriority([this, map] {
      const absl::Status status = map.ok() ? Serialize(*map) : map.status();
      if (!status.ok()) return Finish(ToGrpc(status));
      StartWrite(&bytes_);
    });
  }

  absl::Status Serialize(const MapStatus& status) {
    v1::WatchMapResponse reply;
    ToMessage(status, /*with_report=*/true, *reply.mutable_map());
    reply.set_revision(reply.map().revision());
    return SerializeMessage(reply, bytes_);
  }

  MapStreams& streams_;
  const StreamCount::Seat seat_;
  grpc::ByteBuffer bytes_;  // Of the request, and then of each reply.
  ArenaMessage<v1::WatchMapRequest> request_;
  Watchers::Subscription subscription_;
  std::mutex mutex_;
  bool idle_ = false;  // Neither starting, writing nor finished.
  bool stale_ = true;
  absl::Status ending_;
};

grpc::ServerReadReactor<grpc::ByteBuffer>* MapStreams::Upload(grpc::CallbackServerContext& context,
                                                              grpc::ByteBuffer& reply,
                                                              StreamCount::Seat seat) {
  return new UploadReactor(*this, context, reply, std::move(seat));
}

grpc::ServerWriteReactor<grpc::ByteBuffer>* MapStreams::Watch(const grpc::ByteBuffer& request,
                                                              StreamCount::Seat seat) {
  return new WatchReactor(*this, request, std::move(seat));
}

void MapStreams::EndWatches() {
  closing_ = true;
  api_.registry().watchers().NotifyAll();
}

}  // namespace signpost
