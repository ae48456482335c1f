// How the server learns that it should shut down.
#pragma once

#include <chrono>
#include <csignal>

namespace signpost {

// Blocks SIGINT and SIGTERM in every thread started later, and waits for them instead. A handler
// would not do: METIS replaces the one for SIGTERM while it runs.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGHUP, SIG_IGN);   // Renewal scripts send it, but files are followed anyway.
    std::signal(SIGXFSZ, SIG_IGN);  // A quota on file sizes then fails the write, like a full disk.
  }

  // Waits up to `time` for SIGINT or SIGTERM, and returns whether one came.
  bool ArriveWithin(std::chrono::nanoseconds time) const {
    const timespec limit{time.count() / 1'000'000'000, time.count() % 1'000'000'000};
    return sigtimedwait(&signals_, nullptr, &limit) > 0;
  }

 private:
  sigset_t signals_{};
};

}  // namespace signpost
