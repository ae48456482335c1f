// Keeps compiled layers on disk, so that a restart need not compile them again.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/base/mutex.h"
#include "core/index/compiler.h"

namespace signpost {

// The compiled files in one folder, by map hash. The server can do without any of them: a file that
// is missing or damaged is compiled again, and a failure to write one is only logged.
//
// Thread-safe.
class CompiledCache {
 public:
  // The two files of a profile. kIndex holds the hierarchy and the labels.
  enum class Part : uint8_t { kIndex, kTable };

  // Marks a compile as under way, on disk. If the process dies, the mark stays. Compiles of one
  // hash that overlap, as those of its forks do, share one mark.
  class CrashMark {
   public:
    CrashMark(const CompiledCache& cache, const std::string& hash, Part part);
    CrashMark(const CrashMark&) = delete;
    CrashMark& operator=(const CrashMark&) = delete;
    ~CrashMark();

   private:
    const CompiledCache& cache_;
    std::filesystem::path path_;
  };

  // Removes what an earlier process left half written.
  explicit CompiledCache(std::filesystem::path folder);

  // Loads one profile's index, with its table if that is cached too. Returns nullopt if the file is
  // missing or cannot be used. `profile` is a place in Indexes. `first` is the index of profile 0,
  // or null when that is the one being loaded.
  std::optional<Index> Load(std::shared_ptr<const Costs> costs, const std::string& hash,
                            size_t profile, const Index* first,
                            const CompileOptions& options) const;
  // Returns `index`, with its table added if that is pending and cached.
  Index LoadTable(const Index& index, const std::string& hash, size_t profile,
                  const CompileOptions& options) const;
  void Save(const Index& index, const std::string& hash, size_t profile, Part part) const;
  // Removes the files of every other hash.
  void KeepOnly(const std::set<std::string>& hashes) const;

  // How many compiles in a row have ended with a crash of the process.
  size_t CountCrashes(const std::string& hash, Part part) const;
  void ForgetCrashes(const std::string& hash) const;

 private:
  std::filesystem::path PathOf(const std::string& key, Part part) const;
  std::filesystem::path MarksOf(const std::string& hash, Part part) const;
  void RemoveIf(const std::function<bool(const std::string& name)>& unwanted) const;

  std::filesystem::path folder_;
  mutable Mutex mutex_;
  // How many compiles are under way, by their file of marks.
  mutable std::map<std::filesystem::path, size_t> under_way_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
