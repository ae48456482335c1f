#include "server/maps/map_folder.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/map_files.h"
#include "core/formats/map_paths.h"
#include "core/formats/text/file_names.h"
#include "server/runtime/guarded.h"
#include "server/runtime/pause.h"

namespace signpost {

namespace fs = std::filesystem;

MapFolder::Files MapFolder::Reading::Used(Files listed) const {
  std::erase_if(listed, [&](const FileState& file) {
    return IsSharedByTiledMaps(file.path) && !named.contains(FileKeyOf(file.path.string()));
  });
  return listed;
}

absl::Status MapFolder::Poll() {
  SP_ASSIGN_OR_RETURN(auto scan, Scan());
  std::erase_if(readings_, [&](const auto& reading) { return !scan.contains(reading.first); });
  for (const auto& [name, files] : scan) {
    Reading& reading = readings_[name];
    const bool settled = !last_scan_ || (*last_scan_)[name] == files;
    // The file is not to blame when the store is away, so that is tried again.
    if (!settled || (reading.files == reading.Used(files) && !absl::IsUnavailable(reading.status)))
      continue;
    reading.named.clear();
    reading.status = Guarded([&] { return Upload(name, files, reading.named); });
    reading.files = reading.Used(files);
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

absl::StatusOr<std::map<std::string, MapFolder::Files>> MapFolder::Scan() const {
  std::map<std::string, Files> maps;
  Files shared;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    const fs::path& path = file->path();
    const bool is_shared = IsSharedByTiledMaps(path);
    const std::string name = is_shared ? path.stem().string() : MapNameOf(path);
    struct stat state{};
    // Editors keep their swap and lock files under names that start with these.
    if (name.starts_with('.') || name.starts_with('~') || name.empty() ||
        (!is_shared && !registry_.catalog().Holds(name)))
      continue;
    if (stat(path.c_str(), &state) != 0 || !S_ISREG(state.st_mode)) continue;
    Files& files = is_shared ? shared : maps[name];
    files.push_back(
        {path, state.st_size, state.st_ctim.tv_sec * 1'000'000'000 + state.st_ctim.tv_nsec});
  }
  if (error) {
    return Error(absl::StatusCode::kNotFound, "cannot read the maps folder {}: {}",
                 folder_.string(), error.message());
  }
  for (auto& [name, files] : maps) {
    if (std::ranges::any_of(files, MayBeTiledMap, &FileState::path))
      files.insert(files.end(), shared.begin(), shared.end());
    std::ranges::sort(files);
  }
  return maps;
}

absl::Status MapFolder::Upload(const std::string& name, const Files& files,
                               std::set<std::string>& named) {
  SP_RETURN_IF_ERROR(CheckMapName(name));
  const MapWriter::Sender sender{.is_folder = true, .memory = registry_.Reserve()};
  // Only the files that the scan has listed are opened, and no path that one of them names.
  std::vector<MapFile> loaded;
  Files waiting = files;
  const auto is_wanted = [&](const FileState& file) {
    return !IsSharedByTiledMaps(file.path) || named.contains(FileKeyOf(file.path.string()));
  };
  // The search starts over after each file, since a template may name a tileset in turn.
  for (auto file = std::ranges::find_if(waiting, is_wanted); file != waiting.end();
       file = std::ranges::find_if(waiting, is_wanted)) {
    SP_RETURN_IF_ERROR(sender.memory->Grow(kFileCopies * file->size, "reading the file"));
    SP_ASSIGN_OR_RETURN(MapFile bytes, LoadMapFile(file->path));
    const auto scratch = registry_.Reserve();
    ReaderMemory memory(scratch.get());
    for (const std::string& path : TiledAssetsNamedBy(bytes, memory)) named.insert(FileKeyOf(path));
    loaded.push_back(std::move(bytes));
    waiting.erase(file);
  }
  Bakes::Reading reading(registry_.bakes(), name, sender);
  SP_ASSIGN_OR_RETURN(
      auto graph, ReadMap(std::move(loaded), {}, sender.memory.get(), nullptr, std::ref(reading)));
  return registry_.writer().Upload(name, std::move(graph), sender).status();
}

}  // namespace signpost
