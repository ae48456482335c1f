#pragma once

#include "core/index/index.h"
#include "core/index/labels.h"
#include "tests/support/sketch.h"

namespace signpost::testing {

// The index with labels only for the top of the tree, as a tight budget would leave it. It stays as
// it is if those would need a wider word.
inline Index WithLabelGap(Index index, uint32_t gap) {
  std::visit(
      [&]<class Word>(Index::Typed<Word>& typed) {
        const auto labels =
            Labels<Word>::Build(typed.shortcuts, gap, 2, [](double) { return true; });
        if (absl::IsOutOfRange(labels.status())) return;
        index.layer(LayerKind::kLabels).router = typed.labels = Must(labels);
        index.Skip(LayerKind::kTable, "test");
      },
      index.typed);
  return index;
}

// The index with narrowed labels, however small it is. It stays as it is if those would need a
// wider word.
inline Index WithNarrowedLabels(Index index, uint32_t gap) {
  std::visit(
      [&]<class Word>(Index::Typed<Word>& typed) {
        const auto labels = typed.labels->Narrowed(gap);
        if (absl::IsOutOfRange(labels.status())) return;
        index.layer(LayerKind::kLabels).router = typed.labels = Must(labels);
        index.layer(LayerKind::kLabels).reason = "test";
        index.Skip(LayerKind::kTable, "test");
        index.narrowed = true;
      },
      index.typed);
  return index;
}

}  // namespace signpost::testing
