#include "server/compile/compiled_cache.h"

#include <spdlog/spdlog.h>

#include <fstream>

namespace signpost {

namespace fs = std::filesystem;

namespace {

std::string KeyOf(const std::string& hash, size_t profile) {
  return profile == 0 ? hash : fmt::format("{}.{}", hash, profile);
}

void WarnIfThere(const fs::path& path) {
  if (std::error_code ignored; !fs::exists(path, ignored)) return;
  spdlog::warn(
      "not using {}: it is damaged, from another version, or made for another memory budget",
      path.string());
}

}  // namespace

// The file of marks grows by a byte for each process that leaves it behind.
CompiledCache::CrashMark::CrashMark(const CompiledCache& cache, const std::string& hash, Part part)
    : cache_(cache), path_(cache.MarksOf(hash, part)) {
  const MutexLock lock(cache_.mutex_);
  if (++cache_.under_way_[path_] > 1) return;
  std::error_code ignored;
  fs::create_directories(cache.folder_, ignored);
  std::ofstream(path_, std::ios::app) << '.';
}

CompiledCache::CrashMark::~CrashMark() {
  const MutexLock lock(cache_.mutex_);
  if (--cache_.under_way_[path_] > 0) return;
  cache_.under_way_.erase(path_);
  std::error_code ignored;
  fs::remove(path_, ignored);
}

CompiledCache::CompiledCache(fs::path folder) : folder_(std::move(folder)) {
  RemoveIf([](const std::string& name) { return name.ends_with(".partial"); });
}

std::optional<Index> CompiledCache::Load(std::shared_ptr<const Costs> costs,
                                         const std::string& hash, size_t profile,
                                         const Index* first, const CompileOptions& options) const {
  const std::string key = KeyOf(hash, profile);
  const std::optional<Index> index =
      LoadIndex(std::move(costs), PathOf(key, Part::kIndex), key, options, first);
  if (index) return LoadTable(*index, hash, profile, options);
  WarnIfThere(PathOf(key, Part::kIndex));
  return std::nullopt;
}

Index CompiledCache::LoadTable(const Index& index, const std::string& hash, size_t profile,
                               const CompileOptions& options) const {
  if (!index.table_pending()) return index;
  const std::string key = KeyOf(hash, profile);
  const std::optional<Index> with_table =
      signpost::LoadTable(index, PathOf(key, Part::kTable), key, options);
  if (!with_table) WarnIfThere(PathOf(key, Part::kTable));
  return with_table.value_or(index);
}

void CompiledCache::Save(const Index& index, const std::string& hash, size_t profile,
                         Part part) const {
  const std::string key = KeyOf(hash, profile);
  const absl::Status status =
      (part == Part::kIndex ? SaveIndex : SaveTable)(index, PathOf(key, part), key);
  if (!status.ok()) spdlog::warn("{}; the next start will compile again", MessageOf(status));
}

void CompiledCache::KeepOnly(const std::set<std::string>& hashes) const {
  RemoveIf([&](const std::string& name) {
    return name.find('.') == 64 && !hashes.contains(name.substr(0, 64));
  });
}

size_t CompiledCache::CountCrashes(const std::string& hash, Part part) const {
  const MutexLock lock(mutex_);
  std::error_code error;
  const size_t marks = fs::file_size(MarksOf(hash, part), error);
  // The mark of a compile that is running in this process is not a crash.
  return error ? 0 : marks - std::min(marks, under_way_.count(MarksOf(hash, part)));
}

void CompiledCache::ForgetCrashes(const std::string& hash) const {
  std::error_code ignored;
  for (const Part part : {Part::kIndex, Part::kTable}) fs::remove(MarksOf(hash, part), ignored);
}

fs::path CompiledCache::PathOf(const std::string& key, Part part) const {
  return folder_ / (key + (part == Part::kIndex ? ".index" : ".table"));
}

fs::path CompiledCache::MarksOf(const std::string& hash, Part part) const {
  return PathOf(hash, part) += ".attempts";
}

void CompiledCache::RemoveIf(const std::function<bool(const std::string&)>& unwanted) const {
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    std::error_code ignored;
    if (unwanted(file->path().filename().string())) fs::remove(file->path(), ignored);
  }
}

}  // namespace signpost
