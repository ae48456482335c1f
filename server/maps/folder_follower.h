#pragma once

#include <spdlog/spdlog.h>

#include <thread>

#include "server/maps/map_folder.h"
#include "server/runtime/pause.h"

namespace signpost {

// Polls the maps folder on a thread of its own, so that reading a large file delays nothing else.
// Thread-safe.
class FolderFollower {
 public:
  FolderFollower(const std::string& folder, Registry& registry)
      : folder_(folder, registry), thread_([this](const std::stop_token& stop) { Follow(stop); }) {}

  bool read_once() const { return read_once_; }
  std::vector<std::string> BadMaps() const {
    const MutexLock lock(bad_mutex_);
    return bad_;
  }

 private:
  static constexpr auto kFolderInterval = std::chrono::milliseconds(500);

  void Follow(const std::stop_token& stop) {
    for (absl::Status last; !stop.stop_requested(); Pause(kFolderInterval, stop)) {
      const absl::Status status = folder_.Poll();
      if (!status.ok() && status != last) spdlog::error("{}", MessageOf(status));
      last = status;
      const MutexLock bad_lock(bad_mutex_);
      bad_ = folder_.BadMaps();
      read_once_ = true;
    }
  }

  MapFolder folder_;
  mutable Mutex bad_mutex_;
  std::vector<std::string> bad_ SP_GUARDED_BY(bad_mutex_);
  std::atomic<bool> read_once_ = false;
  std::jthread thread_;
};

}  // namespace signpost
