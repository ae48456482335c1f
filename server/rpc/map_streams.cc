#include "server/rpc/map_streams.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include <mutex>

#include "core/base/text.h"
#include "server/rpc/grpc_status.h"
#include "server/rpc/messages.h"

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
      streams_.api_.AtFullPriority([this](const absl::Status&) { ReadNext(); })(status);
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
    google::protobuf::Arena arena;
    auto* request = google::protobuf::Arena::CreateMessage<v1::UploadMapRequest>(&arena);
    if (!grpc::SerializationTraits<v1::UploadMapRequest>::Deserialize(&message_, request).ok()) {
      return Invalid(
          "message {} of the upload is not a valid UploadMapRequest; is all of its text UTF-8?",
          message_count_);
    }
    return upload_->Add(*request);
  }

  absl::Status Commit() {
    // A stream also ends when the client goes away.
    if (context_.IsCancelled()) return absl::CancelledError("the upload was cut off");
    v1::UploadMapResponse reply;
    SP_RETURN_IF_ERROR(streams_.api_.CommitUpload(*upload_, sender_, reply));
    bool owned = false;
    return FromGrpc(
        grpc::SerializationTraits<v1::UploadMapResponse>::Serialize(reply, &reply_, &owned));
  }

  void End(const absl::Status& status) {
    const std::string map = upload_->map();
    upload_.reset();  // Frees it here, and not on a network thread.
    sender_.memory.reset();
    streams_.api_.End(map, record_, status,
                      streams_.api_.AtFullPriority(
                          [this](const absl::Status& result) { Finish(ToGrpc(result)); }));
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
class MapStreams::WatchReactor final : public grpc::ServerWriteReactor<v1::WatchMapResponse> {
 public:
  WatchReactor(MapStreams& streams, const v1::WatchMapRequest& request, StreamCount::Seat seat)
      : streams_(streams), map_(request.map()), seat_(std::move(seat)) {
    subscription_ =
        streams_.api_.registry().watchers().Add(map_, [this] { Advance(Event::kChanged); });
    Registry& registry = streams_.api_.registry();
    const bool behind =
        registry.store().shared() &&
        registry.Get(map_).value_or(MapStatus()).newest.revision < request.min_revision();
    if (!behind) {
      Advance(Event::kWritten);
    } else if (!streams_.api_.PostWrite([this, &registry] {
                 Advance(Event::kWritten, Guarded([&] { return registry.CatchUp(map_); }));
               })) {
      Advance(Event::kWritten, Api::Busy());
    }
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

  void Advance(Event event, const absl::Status& problem = absl::OkStatus()) {
    std::unique_lock lock(mutex_);
    (event == Event::kChanged ? stale_ : idle_) = true;
    ending_.Update(problem);
    if (streams_.closing_) ending_.Update(absl::UnavailableError("the server is shutting down"));
    if (!idle_ || (!stale_ && ending_.ok())) return;
    idle_ = stale_ = false;
    if (ending_.ok()) ending_ = Refresh();
    const absl::Status ending = ending_;
    lock.unlock();  // Either call below can lead to the reactor's deletion.
    streams_.api_.AtFullPriority([this](const absl::Status& status) {
      status.ok() ? StartWrite(&reply_) : Finish(ToGrpc(status));
    })(ending);
  }

  absl::Status Refresh() {
    SP_ASSIGN_OR_RETURN(const MapStatus status, streams_.api_.registry().Get(map_));
    reply_.Clear();
    ToMessage(status, /*with_report=*/true, *reply_.mutable_map());
    reply_.set_revision(reply_.map().revision());
    return absl::OkStatus();
  }

  MapStreams& streams_;
  const std::string map_;
  const StreamCount::Seat seat_;
  Watchers::Subscription subscription_;
  std::mutex mutex_;
  bool idle_ = false;  // Neither starting, writing nor finished.
  bool stale_ = true;
  absl::Status ending_;
  v1::WatchMapResponse reply_;
};

grpc::ServerReadReactor<grpc::ByteBuffer>* MapStreams::Upload(grpc::CallbackServerContext& context,
                                                              grpc::ByteBuffer& reply,
                                                              StreamCount::Seat seat) {
  return new UploadReactor(*this, context, reply, std::move(seat));
}

grpc::ServerWriteReactor<v1::WatchMapResponse>* MapStreams::Watch(
    const v1::WatchMapRequest& request, StreamCount::Seat seat) {
  return new WatchReactor(*this, request, std::move(seat));
}

void MapStreams::EndWatches() {
  closing_ = true;
  api_.registry().watchers().NotifyAll();
}

}  // namespace signpost
