// The storage that shortcuts and labels share.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/base/shared_array.h"
#include "core/index/elimination_tree.h"
#include "core/index/index_file.h"

namespace signpost {

// Which way a cost between a node and its ancestor is walked.
enum Direction : uint8_t {
  kUp,    // From the node to the ancestor.
  kDown,  // From the ancestor to the node.
};

constexpr Direction Opposite(Direction direction) { return direction == kUp ? kDown : kUp; }

// The directions that need their own data. Where every cost is the same both ways, one serves both.
inline std::span<const Direction> StoredDirections(bool symmetric) {
  static constexpr std::array<Direction, 2> kBoth = {kUp, kDown};
  return std::span(kBoth).first(symmetric ? 1 : 2);
}

// A row of ticks for each node in each direction. Copies share their rows, as SharedRows do.
template <class Word>
class DirectedRows {
 public:
  // The values of all rows, by Direction. An empty kDown block makes the rows symmetric.
  using Blocks = std::array<Array<size_t, Word>, 2>;

  DirectedRows() = default;
  template <class Length>
  DirectedRows(Blocks blocks, size_t count, const Length& length)
      : symmetric_(blocks[kDown].empty()) {
    for (const Direction direction : StoredDirections(symmetric_))
      rows_[direction] = {std::move(blocks[direction]), count, length};
  }

  bool symmetric() const { return symmetric_; }
  const SharedRows<Rank, Word>& operator[](Direction direction) const {
    return rows_[symmetric_ ? kUp : direction];
  }
  SharedRows<Rank, Word>& operator[](Direction direction) {
    return rows_[symmetric_ ? kUp : direction];
  }

  // Lets the directions differ from here on. They go on sharing the rows that do not.
  void SplitDirections() {
    if (std::exchange(symmetric_, false)) rows_[kDown] = rows_[kUp];
  }

  size_t bytes() const { return rows_[kUp].bytes() + (symmetric_ ? 0 : rows_[kDown].bytes()); }
  size_t replaced_bytes() const {
    return rows_[kUp].replaced_bytes() + rows_[kDown].replaced_bytes();
  }

  void Save(IndexFileWriter& file) const {
    const Array<size_t, Word> none;
    file.Write(rows_[kUp].block(), symmetric_ ? none : rows_[kDown].block());
  }

 private:
  std::array<SharedRows<Rank, Word>, 2> rows_;
  bool symmetric_ = true;
};

}  // namespace signpost
