#include "server/compile/shared_compiles.h"

#include "core/formats/map_files.h"

namespace signpost {

absl::StatusOr<std::shared_ptr<const Source>> SharedCompiles::LoadSource(const HashLock& hash) {
  MutexLock lock(mutex_);
  if (auto source = sources_[hash.key()].lock()) return source;
  lock.Unlock();
  const auto memory = std::make_shared<Reservation>(budget_);
  SP_ASSIGN_OR_RETURN(const std::string bytes, store_.ReadSource(hash.key()));
  SP_ASSIGN_OR_RETURN(auto graph, ReadStoredMap(bytes, memory.get()));
  auto source = std::make_shared<const Source>(std::move(graph), hash.key(), memory);
  lock.Lock();
  sources_[hash.key()] = source;
  lock.Unlock();  // The bytes are freed outside the lock.
  return source;
}

std::shared_ptr<const Compiled> SharedCompiles::Find(const std::string& hash) const {
  const MutexLock lock(mutex_);
  const auto found = compiled_.find(hash);
  return found == compiled_.end() ? nullptr : found->second.lock();
}

void SharedCompiles::Remember(const std::shared_ptr<const Compiled>& compiled) {
  const MutexLock lock(mutex_);
  compiled_[compiled->source->hash] = compiled;
}

void SharedCompiles::Replace(const Compiled& before, const std::shared_ptr<const Compiled>& after) {
  std::shared_ptr<const Compiled> remembered;  // Declared first, so it is freed after the unlock.
  const MutexLock lock(mutex_);
  remembered = compiled_[before.source->hash].lock();
  if (remembered.get() == &before) compiled_[before.source->hash] = after;
}

void SharedCompiles::KeepOnly(const std::function<std::set<std::string>()>& list_hashes) {
  MutexLock lock(mutex_);
  const std::set<std::string> hashes = list_hashes();
  // Whatever still lingers in memory must not stand in for files that are about to go.
  std::erase_if(compiled_, [&](const auto& known) { return !hashes.contains(known.first); });
  std::erase_if(sources_, [](const auto& known) { return known.second.expired(); });
  lock.Unlock();
  files_.KeepOnly(hashes);
}

}  // namespace signpost
