// A copy-on-write hash map, which lets the revisions of a map share their edits.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <memory>
#include <optional>

#include "core/base/memory_budget.h"

namespace signpost {

// A hash map whose copies share memory until one is changed. Copying costs one pointer. The first
// change to a copy also copies a small share of the entries, and two maps that come from one are
// compared in time for what has changed since.
//
// Const use is thread-safe. A copy may be changed while others are read.
template <class Key, class Value>
class SharedMap {
 public:
  // What is allocated from now on counts in `budget`, for as long as any copy holds it.
  void CountIn(std::shared_ptr<MemoryBudget> budget) { budget_ = std::move(budget); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Returns null if the key is absent. The pointer lasts until this map is changed.
  const Value* Find(const Key& key) const {
    if (empty()) return nullptr;
    return FindIn(shard(ShardOf(key)), key);
  }

  void Set(const Key& key, Value value) {
    CountedShard& shard = OwnShard(key);
    if (shard.entries.insert_or_assign(key, std::move(value)).second) ++size_;
    shard.Count(budget_);
  }
  void Erase(const Key& key) {
    if (Find(key) == nullptr) return;
    CountedShard& shard = OwnShard(key);
    size_ -= shard.entries.erase(key);
    shard.Count(budget_);
  }

  void Clear() {
    shards_.reset();
    size_ = 0;
  }

  // Calls visit(key, value) for each entry, in no order.
  template <class Visit>
  void ForEach(const Visit& visit) const {
    for (size_t i = 0; i < kShardCount; ++i) {
      for (const auto& [key, value] : shard(i)) visit(key, value);
    }
  }

  // Calls visit(key, mine, theirs) for each key whose values differ, in no order. The two are
  // pointers, of which one is null if only the other map has the key.
  template <class Visit>
  void ForEachDifference(const SharedMap& other, const Visit& visit) const {
    for (size_t i = 0; i < kShardCount; ++i) {
      const Shard& mine = shard(i);
      const Shard& theirs = other.shard(i);
      if (&mine == &theirs) continue;
      for (const auto& [key, value] : mine) {
        const Value* their_value = FindIn(theirs, key);
        if (their_value == nullptr || *their_value != value) visit(key, &value, their_value);
      }
      for (const auto& [key, value] : theirs) {
        if (!mine.contains(key)) visit(key, static_cast<const Value*>(nullptr), &value);
      }
    }
  }

 private:
  static constexpr int kShardBits = 7;
  static constexpr size_t kShardCount = size_t{1} << kShardBits;

  using Shard = absl::flat_hash_map<Key, Value>;
  struct CountedShard {
    CountedShard() = default;
    CountedShard(const CountedShard& other) : entries(other.entries) {}

    void Count(const std::shared_ptr<MemoryBudget>& budget) {
      if (budget && !memory) memory.emplace(budget);
      const size_t bytes = sizeof(*this) + entries.capacity() * (sizeof(Key) + sizeof(Value) + 1);
      if (memory && memory->bytes() != bytes) memory->Resize(bytes);
    }

    Shard entries;
    std::optional<Reservation> memory;
  };
  using Shards = std::array<std::shared_ptr<CountedShard>, kShardCount>;

  // Chooses the shard by the top bits of the hash, since a shard places its keys by the low ones.
  static size_t ShardOf(const Key& key) {
    return absl::Hash<Key>()(key) >> (8 * sizeof(size_t) - kShardBits);
  }

  static const Value* FindIn(const Shard& shard, const Key& key) {
    const auto found = shard.find(key);
    return found == shard.end() ? nullptr : &found->second;
  }

  const Shard& shard(size_t index) const {
    static const Shard kEmpty;
    return shards_ && (*shards_)[index] ? (*shards_)[index]->entries : kEmpty;
  }

  // Makes `part` point to an object that no other map shares.
  template <class Part>
  static Part& Own(std::shared_ptr<Part>& part) {
    if (!part) part = std::make_shared<Part>();
    // Counting through a copy, unlike use_count() alone, orders the changes that follow after the
    // reads of any thread that has let go of the part.
    if (std::shared_ptr<Part>(part).use_count() > 2) part = std::make_shared<Part>(*part);
    return *part;
  }
  CountedShard& OwnShard(const Key& key) { return Own(Own(shards_)[ShardOf(key)]); }

  std::shared_ptr<Shards> shards_;
  size_t size_ = 0;
  std::shared_ptr<MemoryBudget> budget_;
};

}  // namespace signpost
