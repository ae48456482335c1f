// The uploads whose levels are being baked. They are no maps yet, so the catalog does not know
// them.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "core/base/mutex.h"
#include "server/maps/map_writer.h"

namespace signpost {

// Lets bakes be listed and cancelled. Thread-safe.
class Bakes {
 public:
  struct Entry {
    std::string map;
    MapClock::time_point received;
    double fraction = 0;
    absl::Status cancelled{};
  };

  // The reading of one upload, which is listed from the first progress that it reports. Both
  // arguments must outlive it. Not thread-safe.
  class Reading {
   public:
    Reading(Bakes& bakes, const std::string& map, const MapWriter::Sender& sender)
        : bakes_(bakes), map_(map), sender_(sender) {}
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;
    ~Reading() {
      const MutexLock lock(bakes_.mutex_);
      if (entry_) bakes_.entries_.erase(*entry_);
    }

    // A BakeProgress, which fails once the bake is no longer wanted.
    absl::Status operator()(double fraction) {
      if (sender_.gave_up()) return absl::CancelledError("the upload was cut off");
      const MutexLock lock(bakes_.mutex_);
      if (bakes_.stopping_) return absl::UnavailableError("the server is stopping");
      if (!entry_)
        entry_ = bakes_.entries_.insert(bakes_.entries_.end(), {map_, *sender_.finished});
      (*entry_)->fraction = fraction;
      return (*entry_)->cancelled;
    }
    // Fails if it was cancelled since the bake ended, while the surface was linked.
    absl::Status status() const {
      const MutexLock lock(bakes_.mutex_);
      return entry_ ? (*entry_)->cancelled : absl::OkStatus();
    }

   private:
    Bakes& bakes_;
    const std::string& map_;
    const MapWriter::Sender& sender_;
    std::optional<std::list<Entry>::iterator> entry_;
  };

  std::vector<Entry> List() const {
    const MutexLock lock(mutex_);
    return {entries_.begin(), entries_.end()};
  }

  // Ends the bakes of the map that were received before this time, with ABORTED and this reason.
  // Returns whether there were any.
  bool Cancel(const std::string& map, MapClock::time_point before, const char* why) {
    const MutexLock lock(mutex_);
    bool any = false;
    for (Entry& entry : entries_) {
      if (entry.map != map || entry.received >= before) continue;
      entry.cancelled = absl::AbortedError(why);
      any = true;
    }
    return any;
  }

  // Ends all, and any that follow.
  void Stop() {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }

 private:
  mutable Mutex mutex_;
  std::list<Entry> entries_ SP_GUARDED_BY(mutex_);
  bool stopping_ SP_GUARDED_BY(mutex_) = false;
};

}  // namespace signpost
