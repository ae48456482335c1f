#include "server/cli/load/load.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <sys/prctl.h>

#include <semaphore>
#include <thread>

#include "server/grpc/grpc_status.h"

namespace signpost {
namespace {

using Clock = std::chrono::steady_clock;

Clock::duration FromSeconds(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

// Sends bytes and drops the replies unread, so as to leave the processor to the server.
class Generator {
 public:
  Generator(const std::shared_ptr<grpc::Channel>& channel, const Load& load)
      : load_(load), path_("/signpost.v1.PathService/" + load.method), stub_(channel) {
    requests_.reserve(load.requests.size());
    for (const std::string& request : load.requests) {
      const grpc::Slice bytes(request);
      requests_.emplace_back(&bytes, 1);
    }
  }

  LoadResult Run() {
    const Clock::time_point start = Clock::now();
    if (load_.rate > 0) {
      std::jthread pacer([&] { Pace(start); });
      while (Receive()) room_.release();
      pacer.join();
      if (const auto due = static_cast<size_t>(load_.seconds * load_.rate); sent_ < due) {
        result_.failures += due - sent_;
        result_.first_failure.Update(absl::ResourceExhaustedError("it could not be sent in time"));
      }
    } else {
      SendFlatOut(start + FromSeconds(load_.seconds));
    }
    result_.seconds =
        std::max(load_.seconds, std::chrono::duration<double>(Clock::now() - start).count());
    return result_;
  }

 private:
  struct Call {
    Clock::time_point due;
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };

  void Pace(Clock::time_point start) {
    prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep runs over by 50 microseconds.
    const Clock::time_point give_up = start + FromSeconds(load_.seconds + load_.timeout_seconds);
    for (int64_t call = 0;
         static_cast<double>(call) < load_.seconds * load_.rate && Clock::now() < give_up; ++call) {
      const Clock::time_point due = start + FromSeconds(static_cast<double>(call) / load_.rate);
      std::this_thread::sleep_until(due);
      room_.acquire();
      Send(due);
    }
    queue_.Shutdown();
  }

  void SendFlatOut(Clock::time_point end) {
    for (int caller = 0; caller < load_.callers; ++caller) Send(Clock::now());
    while (Receive() && Clock::now() < end) Send(Clock::now());
    queue_.Shutdown();
    while (Receive()) {
    }
  }

  void Send(Clock::time_point due) {
    auto* call = new Call;
    call->due = due;
    call->context.set_deadline(std::chrono::system_clock::now() +
                               FromSeconds(load_.timeout_seconds));
    call->reader = stub_.PrepareUnaryCall(&call->context, path_,
                                          requests_[sent_++ % requests_.size()], &queue_);
    call->reader->StartCall();
    call->reader->Finish(&call->reply, &call->status, call);
  }

  // Waits for a call to end. Returns false once all have.
  bool Receive() {
    void* tag = nullptr;
    if (bool ok = false; !queue_.Next(&tag, &ok)) return false;
    const std::unique_ptr<Call> call(static_cast<Call*>(tag));
    if (call->status.ok()) {
      result_.latencies.Add(Clock::now() - call->due);
    } else {
      ++result_.failures;
      result_.first_failure.Update(FromGrpc(call->status));
    }
    return true;
  }

  const Load& load_;
  const std::string path_;
  grpc::GenericStub stub_;
  grpc::CompletionQueue queue_;
  std::vector<grpc::ByteBuffer> requests_;
  std::counting_semaphore<> room_{kMaxCallsInFlight};
  size_t sent_ = 0;
  LoadResult result_;
};

}  // namespace

LoadResult RunLoad(const std::shared_ptr<grpc::Channel>& channel, const Load& load) {
  return Generator(channel, load).Run();
}

}  // namespace signpost
