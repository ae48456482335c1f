#include "server/maps/map_folder.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/folder_names.h"
#include "core/formats/map_files.h"
#include "core/formats/named_files.h"
#include "core/formats/text/file_names.h"
#include "server/runtime/guarded.h"
#include "server/runtime/pause.h"

namespace signpost {

namespace fs = std::filesystem;

MapFolder::Files MapFolder::Listing::FilesOf(const std::string& map,
                                             const std::set<std::string>& named) const {
  Files files = maps.contains(map) ? maps.at(map) : Files();
  for (const std::string& key : named) {
    if (!assets.contains(key)) continue;
    for (const FileState& asset : assets.at(key)) {
      if (std::ranges::find(files, asset) == files.end()) files.push_back(asset);
    }
  }
  return files;
}

absl::Status MapFolder::Poll() {
  SP_ASSIGN_OR_RETURN(Listing scan, Scan());
  std::erase_if(readings_, [&](const auto& reading) { return !scan.maps.contains(reading.first); });
  for (const auto& [name, own_files] : scan.maps) {
    Reading& reading = readings_[name];
    // The file is not to blame when the store is away, so that is tried again.
    const bool is_read =
        reading.files == scan.FilesOf(name, reading.named) && !absl::IsUnavailable(reading.status);
    if (is_read || !HasSettled(scan, name, reading.named)) continue;
    reading.named.clear();
    reading.files.clear();
    const absl::Status status = Guarded([&] { return Upload(name, scan, reading.named); });
    // Only now is it known which tilesets the map names, and so whether it has to wait for one.
    if (!HasSettled(scan, name, reading.named)) continue;
    reading.status = status;
    reading.files = scan.FilesOf(name, reading.named);
    if (!reading.status.ok())
      spdlog::error("map {}: not loaded from the folder: {}", Printable(name),
                    MessageOf(reading.status));
  }
  last_scan_ = std::move(scan);
  const MutexLock lock(mutex_);
  bad_maps_.clear();
  for (const auto& [name, reading] : readings_) {
    if (!reading.status.ok()) bad_maps_.push_back(name);
  }
  return absl::OkStatus();
}

bool MapFolder::HasSettled(const Listing& scan, const std::string& map,
                           const std::set<std::string>& named) const {
  return !last_scan_ || last_scan_->FilesOf(map, named) == scan.FilesOf(map, named);
}

void MapFolder::Follow() {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (absl::Status last; !stop.stop_requested(); Pause(std::chrono::milliseconds(500), stop)) {
      const absl::Status status = Poll();
      if (!status.ok() && status != last) spdlog::error("{}", MessageOf(status));
      last = status;
      read_once_ = true;
    }
  });
}

std::vector<std::string> MapFolder::BadMaps() const {
  const MutexLock lock(mutex_);
  return bad_maps_;
}

absl::StatusOr<MapFolder::Listing> MapFolder::Scan() const {
  Listing listing;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    const fs::path& path = file->path();
    const std::string name = MapNameOf(path);
    // Editors keep their swap and lock files under names that start with these.
    const bool is_of_map = !name.empty() && !name.starts_with('.') && !name.starts_with('~') &&
                           registry_.catalog().Holds(name);
    if (!is_of_map && !MayBeTiledAsset(path)) continue;
    struct stat state{};
    if (stat(path.c_str(), &state) != 0 || !S_ISREG(state.st_mode)) continue;
    const FileState listed{path, state.st_size,
                           state.st_ctim.tv_sec * 1'000'000'000 + state.st_ctim.tv_nsec};
    if (is_of_map) listing.maps[name].push_back(listed);
    if (MayBeTiledAsset(path)) listing.assets[FileKeyOf(path.string())].push_back(listed);
  }
  if (error) {
    return Error(absl::StatusCode::kNotFound, "cannot read the maps folder {}: {}",
                 folder_.string(), error.message());
  }
  for (auto& [name, files] : listing.maps) std::ranges::sort(files);
  for (auto& [key, files] : listing.assets) std::ranges::sort(files);
  return listing;
}

absl::Status MapFolder::Upload(const std::string& name, const Listing& listing,
                               std::set<std::string>& named) {
  const MapWriter::Sender sender{.is_folder = true, .memory = registry_.Reserve()};
  // Only the files that the scan has listed are opened, and no path that one of them names.
  std::vector<MapFile> loaded;
  std::set<fs::path> opened;
  bool is_map = false;
  // The list grows, since a map names templates, and a template may name a tileset in turn.
  for (Files files = listing.FilesOf(name, named); opened.size() < files.size();
       files = listing.FilesOf(name, named)) {
    if (!HasSettled(listing, name, named)) return absl::OkStatus();
    for (const FileState& file : files) {
      if (!opened.insert(file.path).second) continue;
      SP_RETURN_IF_ERROR(sender.memory->Grow(kFileCopies * file.size, "reading the file"));
      SP_ASSIGN_OR_RETURN(MapFile bytes, LoadMapFile(file.path));
      const auto scratch = registry_.Reserve();
      ReaderMemory memory(scratch.get());
      for (const std::string& path : TiledAssetsNamedBy(bytes, memory))
        named.insert(FileKeyOf(path));
      is_map = is_map || !MayBeTiledAsset(file.path) || !IsWellFormedTiledAsset(bytes, memory);
      loaded.push_back(std::move(bytes));
    }
  }
  if (!is_map) {
    spdlog::info("{} is a tileset or a template, and not a map", Printable(loaded[0].name));
    return absl::OkStatus();
  }
  SP_RETURN_IF_ERROR(CheckMapName(name));
  Bakes::Reading reading(registry_.bakes(), name, sender);
  SP_ASSIGN_OR_RETURN(
      auto graph, ReadMap(std::move(loaded), {}, sender.memory.get(), nullptr, std::ref(reading)));
  return registry_.writer().Upload(name, std::move(graph), sender).status();
}

}  // namespace signpost
