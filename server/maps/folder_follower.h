#pragma once

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <thread>

#include "server/maps/map_folder.h"

namespace signpost {

// Polls the maps folder on a thread of its own, so that reading a large file delays nothing else.
class FolderFollower {
 public:
  FolderFollower(const std::string& folder, Registry& registry)
      : folder_(folder, registry), thread_([this](const std::stop_token& stop) { Follow(stop); }) {}

  bool read_once() const { return read_once_; }
  std::vector<std::string> BadMaps() const {
    const std::scoped_lock lock(bad_mutex_);
    return bad_;
  }

 private:
  static constexpr auto kFolderInterval = std::chrono::milliseconds(500);

  void Follow(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    for (absl::Status last; !stop.stop_requested();
         never.wait_for(lock, stop, kFolderInterval, [] { return false; })) {
      const absl::Status status = folder_.Poll();
      if (!status.ok() && status != last) spdlog::error("{}", MessageOf(status));
      last = status;
      const std::scoped_lock bad_lock(bad_mutex_);
      bad_ = folder_.BadMaps();
      read_once_ = true;
    }
  }

  MapFolder folder_;
  mutable std::mutex bad_mutex_;
  std::vector<std::string> bad_;
  std::atomic<bool> read_once_ = false;
  std::jthread thread_;
};

}  // namespace signpost
