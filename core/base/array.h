// Flat arrays indexed by a typed key, so that one kind of index cannot be used for another.
// As with std::vector, const use is thread-safe, and an index must be in range.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace signpost {

// Returns the integer behind `key`, which is an enum or an integer itself.
template <class Key>
constexpr auto Raw(Key key) {
  if constexpr (std::is_enum_v<Key>) {
    return static_cast<std::underlying_type_t<Key>>(key);
  } else {
    return key;
  }
}

template <class Key>
constexpr Key Next(Key key) {
  return static_cast<Key>(Raw(key) + 1);
}

// The keys from `first` up to, but not including, `last`.
template <class Key>
class Range {
 public:
  struct Iterator {
    using value_type = Key;
    using difference_type = ptrdiff_t;

    Key operator*() const { return key; }
    Iterator& operator++() { return *this = {Next(key)}; }
    Iterator operator++(int) { return {std::exchange(key, Next(key))}; }
    bool operator==(const Iterator&) const = default;

    Key key{};
  };

  Range(Key first, Key last) : first_(first), last_(last) {}
  explicit Range(size_t count) : first_{}, last_(static_cast<Key>(count)) {}

  Iterator begin() const { return {first_}; }
  Iterator end() const { return {last_}; }
  size_t size() const { return Raw(last_) - Raw(first_); }
  bool empty() const { return first_ == last_; }
  Key front() const { return first_; }
  Key operator[](size_t offset) const { return static_cast<Key>(Raw(first_) + offset); }

 private:
  Key first_;
  Key last_;
};

// Sorts `values` and drops their repeats.
template <class T>
void SortUnique(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// Asks for `count` values to be brought into the cache.
template <class T>
inline void Prefetch(const T* values, size_t count = 1) {
  const char* first = reinterpret_cast<const char*>(values);
  for (size_t offset = 0; offset < count * sizeof(T); offset += 64)
    __builtin_prefetch(first + offset);
}

// Allocates cache-line aligned memory, or throws std::bad_alloc. Large blocks are mapped on their
// own, so that they can use huge pages and return to the system when freed.
void* AllocateBlock(size_t bytes);

// Frees a block from AllocateBlock(). `bytes` must be the size that was asked for.
void FreeBlock(void* block, size_t bytes) noexcept;

// The standard allocator interface over AllocateBlock.
template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class U>
  BlockAllocator(const BlockAllocator<U>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  T* allocate(size_t count) { return static_cast<T*>(AllocateBlock(count * sizeof(T))); }
  void deallocate(T* block, size_t count) noexcept { FreeBlock(block, count * sizeof(T)); }
  // Leaves plain values unset: zeroing gigabytes that are about to be written doubles the work.
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BlockAllocator&) const = default;
};

// A vector indexed by `Key`. Sizing it without a value leaves plain elements uninitialised.
template <class Key, class T>
class Array : public std::vector<T, BlockAllocator<T>> {
  using Base = std::vector<T, BlockAllocator<T>>;

 public:
  using Base::Base;

  T& operator[](Key key) { return Base::operator[](Raw(key)); }
  const T& operator[](Key key) const { return Base::operator[](Raw(key)); }
  std::span<T> operator[](Range<Key> keys) {
    return {this->data() + Raw(keys.front()), keys.size()};
  }
  std::span<const T> operator[](Range<Key> keys) const {
    return {this->data() + Raw(keys.front()), keys.size()};
  }

  Range<Key> keys() const { return Range<Key>(this->size()); }
  size_t bytes() const { return this->size() * sizeof(T); }
};

}  // namespace signpost
