// Arrays whose copies share memory until one is changed, so that an edit or a fork copies little.
// Copying costs a pointer a page. Const use is thread-safe; a copy may be changed while others
// are read.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/base/array.h"

namespace signpost {

// An array of rows, each with a fixed length of its own. The rows start out in one block, and a
// replaced row gets memory of its own. The caller must know each row's length.
template <class Key, class T>
class SharedRows {
 public:
  SharedRows() = default;
  // Makes `count` rows out of `block`, in order. Row `key` has length(key) values.
  template <class Length>
  SharedRows(Array<size_t, T> block, size_t count, const Length& length)
      : block_(std::make_shared<Array<size_t, T>>(std::move(block))) {
    T* row = block_->data();
    for (size_t first = 0; first < count; first += kPageRows) {
      auto page = std::make_shared<Page>();
      for (size_t i = first; i < std::min(count, first + kPageRows); ++i) {
        page->rows[i - first] = row;
        row += length(static_cast<Key>(i));
      }
      pages_.push_back(std::move(page));
    }
  }

  const T* operator[](Key key) const {
    return pages_[Raw(key) / kPageRows]->rows[Raw(key) % kPageRows];
  }
  // Returns a row for writing in place. Requires that no copy of this object has been made.
  T* Unshared(Key key) { return pages_[Raw(key) / kPageRows]->rows[Raw(key) % kPageRows]; }

  // Sets the row to `values` in this copy only. Other copies keep the old row. The object that this
  // was copied from must outlive the call.
  void Replace(Key key, std::span<const T> values) {
    std::shared_ptr<Page>& page = pages_[Raw(key) / kPageRows];
    if (page->replaced.empty()) replaced_bytes_ += sizeof(Page) + kOverheadBytes;
    if (page.use_count() > 1) page = std::make_shared<Page>(*page);
    T*& row = page->rows[Raw(key) % kPageRows];
    const bool first_time =
        std::erase_if(page->replaced, [&](const auto& old) { return old.get() == row; }) == 0;
    if (first_time) replaced_bytes_ += values.size_bytes() + kOverheadBytes;
    row = page->replaced.emplace_back(std::make_shared_for_overwrite<T[]>(values.size())).get();
    std::ranges::copy(values, row);
  }

  // Returns the original block, which does not show the effect of Replace().
  const Array<size_t, T>& block() const { return *block_; }
  size_t bytes() const { return block_->bytes() + pages_.size() * sizeof(Page); }
  // Returns about how much memory this copy holds beyond what it shares with the original.
  size_t replaced_bytes() const { return replaced_bytes_ + pages_.size() * sizeof(pages_[0]); }

 private:
  static constexpr size_t kPageRows = 64;
  // What a replaced row or page costs beyond its values: the shared pointer, its counts, and what
  // malloc adds.
  static constexpr size_t kOverheadBytes = 80;

  struct Page {
    std::array<T*, kPageRows> rows{};
    std::vector<std::shared_ptr<T[]>> replaced;
  };

  std::shared_ptr<Array<size_t, T>> block_;
  std::vector<std::shared_ptr<Page>> pages_;
  size_t replaced_bytes_ = 0;
};

// A fixed-size array of single values. It is stored as SharedRows, so changing a value copies only
// the short row that holds it.
template <class Key, class T>
class SharedArray {
 public:
  using Change = std::pair<Key, T>;

  SharedArray() = default;
  explicit SharedArray(Array<size_t, T> values) {
    const size_t rows = (values.size() + kRow - 1) / kRow;
    values.resize(rows * kRow, T{});
    rows_ = {std::move(values), rows, [](size_t) { return kRow; }};
  }

  const T& operator[](Key key) const { return rows_[Raw(key) / kRow][Raw(key) % kRow]; }
  // Returns the values from `key` on, as far as they are contiguous in memory, up to `most` of
  // them. Requires that `most` is at least 1.
  std::span<const T> RunFrom(Key key, size_t most) const {
    return {&(*this)[key], std::min(most, kRow - Raw(key) % kRow)};
  }

  // Writes the new values to this copy only. `changes` must be in ascending order of key.
  void Apply(std::span<const Change> changes) {
    for (auto change = changes.begin(); change != changes.end();) {
      const size_t row = Raw(change->first) / kRow;
      std::array<T, kRow> values;
      std::copy_n(rows_[row], kRow, values.begin());
      for (; change != changes.end() && Raw(change->first) / kRow == row; ++change) {
        values[Raw(change->first) % kRow] = change->second;
      }
      rows_.Replace(row, values);
    }
  }

  const Array<size_t, T>& block() const { return rows_.block(); }
  size_t bytes() const { return rows_.bytes(); }
  size_t replaced_bytes() const { return rows_.replaced_bytes(); }

 private:
  static constexpr size_t kRow = 64;

  SharedRows<size_t, T> rows_;
};

}  // namespace signpost
