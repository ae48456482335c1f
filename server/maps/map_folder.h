// Serves the files of the folder that --maps names.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "server/maps/registry.h"

namespace signpost {

// Keeps the maps of a registry in step with a folder of map files. Each map is named after its
// file, without the extension. A bad file is logged and the old revision serves on. Removing a file
// does not delete its map.
//
// BadMaps() and read_once() are thread-safe. The other methods are for one thread.
class MapFolder {
 public:
  MapFolder(std::filesystem::path folder, Registry& registry)
      : folder_(std::move(folder)), registry_(registry) {}

  // Uploads what has changed. After the first call, a file must look the same on two calls in a
  // row, so that one that is still being written is left alone. Fails if the folder cannot be read.
  absl::Status Poll();
  // Calls Poll() twice a second from now on. That takes a thread of its own, so that reading a
  // large file delays nothing else.
  void Follow();

  // Whether Follow() has been through the folder yet.
  bool read_once() const { return read_once_; }
  // The maps whose files were refused at their last reading.
  std::vector<std::string> BadMaps() const;

 private:
  struct FileState {
    std::filesystem::path path;
    int64_t size;
    int64_t changed_ns;  // Unlike the time of modification, tools cannot set this back.
    auto operator<=>(const FileState&) const = default;
  };
  using Files = std::vector<FileState>;
  struct Listing {
    // The map's own files, and then those among `assets` that have one of these keys.
    Files FilesOf(const std::string& map, const std::set<std::string>& named) const;

    std::map<std::string, Files> maps;
    std::map<std::string, Files> assets;  // What may be a tileset or a template, by FileKeyOf().
  };
  struct Reading {
    Files files;
    std::set<std::string> named;  // Tilesets and templates, found or not, by FileKeyOf().
    absl::Status status;
  };

  absl::StatusOr<Listing> Scan() const;
  // Whether the map's files, with those that it names, are as they were at the last scan.
  bool HasSettled(const Listing& scan, const std::string& map,
                  const std::set<std::string>& named) const;
  // Adds to `named` the tilesets and templates that the map asks for. Returns OK without an upload
  // if one of those has not settled, or if the "map" is itself a tileset or a template.
  absl::Status Upload(const std::string& name, const Listing& listing,
                      std::set<std::string>& named);

  std::filesystem::path folder_;
  Registry& registry_;
  std::optional<Listing> last_scan_;
  std::map<std::string, Reading> readings_;
  mutable Mutex mutex_;
  std::vector<std::string> bad_maps_ SP_GUARDED_BY(mutex_);
  std::atomic<bool> read_once_ = false;
  std::jthread thread_;  // Last, so that it stops first.
};

}  // namespace signpost
