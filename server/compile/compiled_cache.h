#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/base/mutex.h"
#include "core/index/compiler.h"

namespace signpost {

// Compiled files in one folder, by map hash. Nothing here is needed: a file that is missing or
// damaged is compiled again, and one that cannot be written is only logged.
//
// Thread-safe.
class CompiledCache {
 public:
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

  // `profile` counts from 0, the empty profile, whose index is the `first` of the others. The
  // result has its table if that is cached too.
  std::optional<Index> Load(std::shared_ptr<const Costs> costs, const std::string& hash,
                            size_t profile, const Index* first,
                            const CompileOptions& options) const;
  // The same index, with its table if that is pending and cached.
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
