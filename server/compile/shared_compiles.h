// Lets maps with the same hash share one source and one compile.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "server/compile/compiled.h"
#include "server/compile/compiled_cache.h"
#include "server/runtime/keyed_mutex.h"
#include "server/store/store.h"

namespace signpost {

// The sources and compiles that are in memory, by hash, so that all maps and forks of one upload
// share one copy. It keeps none of them alive. Thread-safe.
class SharedCompiles {
 public:
  using HashLock = KeyedMutex<SharedCompiles>::Lock;

  SharedCompiles(std::filesystem::path folder, Store& store, std::shared_ptr<MemoryBudget> budget)
      : files_(std::move(folder)), store_(store), budget_(std::move(budget)) {}

  // Compiles of one hash take turns, so that the later ones find the work done. A table has a lock
  // of its own, so that no map waits for one before it serves.
  HashLock LockIndex(const std::string& hash, const std::stop_token& stop) {
    return {indexes_under_way_, hash, stop};
  }
  HashLock LockTable(const std::string& hash, const std::stop_token& stop) {
    return {tables_under_way_, hash, stop};
  }

  // Reads the source from the store, unless the copy from an earlier call is still in memory.
  absl::StatusOr<std::shared_ptr<const Source>> LoadSource(const HashLock& hash);

  // Returns null if no compile of the hash is in memory.
  std::shared_ptr<const Compiled> Find(const std::string& hash) const;
  // Makes `compiled` what Find() returns for its hash, for as long as something keeps it alive.
  void Remember(const std::shared_ptr<const Compiled>& compiled);
  // Remembers `after` only if `before` is what Find() returns.
  void Replace(const Compiled& before, const std::shared_ptr<const Compiled>& after);
  // Forgets every other hash, and removes its files. `list_hashes` is called under the mutex, so
  // that a compile that is remembered meanwhile is not forgotten.
  void KeepOnly(const std::function<std::set<std::string>()>& list_hashes);

  const CompiledCache& files() const { return files_; }

 private:
  const CompiledCache files_;
  Store& store_;
  const std::shared_ptr<MemoryBudget> budget_;
  KeyedMutex<SharedCompiles> indexes_under_way_;
  KeyedMutex<SharedCompiles> tables_under_way_;
  mutable Mutex mutex_;
  std::map<std::string, std::weak_ptr<const Compiled>> compiled_ SP_GUARDED_BY(mutex_);
  std::map<std::string, std::weak_ptr<const Source>> sources_ SP_GUARDED_BY(mutex_);
};

}  // namespace signpost
