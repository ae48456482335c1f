#include "server/store/compiled_cache.h"

#include <spdlog/spdlog.h>

#include <fstream>

namespace signpost {

namespace fs = std::filesystem;

namespace {

std::string KeyOf(const std::string& hash, size_t profile) {
  return profile == 0 ? hash : fmt::format("{}.{}", hash, profile);
}

}  // namespace

// The file of marks grows by a byte an attempt.
CompiledCache::Attempt::Attempt(const CompiledCache& cache, const std::string& hash, Part part)
    : path_(cache.MarksOf(hash, part)) {
  std::error_code ignored;
  fs::create_directories(cache.folder_, ignored);
  std::ofstream(path_, std::ios::app) << '.';
}

CompiledCache::Attempt::~Attempt() {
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
  const auto warn_if_there = [&](Part part) {
    if (std::error_code ignored; !fs::exists(PathOf(key, part), ignored)) return;
    spdlog::warn(
        "not using {}: it is damaged, from another version, or made for another memory budget",
        PathOf(key, part).string());
  };
  std::optional<Index> index =
      LoadIndex(std::move(costs), PathOf(key, Part::kIndex), key, options, first);
  if (!index) warn_if_there(Part::kIndex);
  if (!index || !index->table_pending()) return index;
  const std::optional<Index> with_table =
      LoadTable(*index, PathOf(key, Part::kTable), key, options);
  if (!with_table) warn_if_there(Part::kTable);
  return with_table.value_or(*index);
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

size_t CompiledCache::Deaths(const std::string& hash, Part part) const {
  std::error_code error;
  const size_t marks = fs::file_size(MarksOf(hash, part), error);
  return error ? 0 : marks;
}

void CompiledCache::ForgetDeaths(const std::string& hash) const {
  std::error_code ignored;
  for (const Part part : {Part::kIndex, Part::kTable}) fs::remove(MarksOf(hash, part), ignored);
}

fs::path CompiledCache::PathOf(const std::string& key, Part part) const {
  return folder_ / (key + (part == Part::kIndex ? ".index" : ".table"));
}

fs::path CompiledCache::MarksOf(const std::string& hash, Part part) const {
  return PathOf(hash, part) += ".attempts";
}

void CompiledCache::RemoveIf(const std::function<bool(const std::string&)>& doomed) const {
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    std::error_code ignored;
    if (doomed(file->path().filename().string())) fs::remove(file->path(), ignored);
  }
}

}  // namespace signpost
