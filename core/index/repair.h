// Brings an Index up to date with edits. As in compiler.h, no function changes an index that it is
// given, and all are thread-safe.
#pragma once

#include "core/index/compiler.h"

namespace signpost {

// The index under `edits`, in place of any that it had. The hierarchy and the labels are repaired,
// and share all that stays the same; the table is left pending if any cost changed. They are
// compiled anew if that is quicker, or if the new costs need another scale or word. Lack of memory
// makes the result lose layers, and never fails the call.
absl::StatusOr<Index> ApplyEdits(Index index, const Edits& edits, const CompileOptions& options);

// Like ApplyEdits(), and fails when that would, but updates only the costs. This is for a profile
// that may not be asked about. The result keeps its layers as they are, and answers by live search
// until ApplyEdits() brings them up to date.
absl::StatusOr<Index> DeferEdits(Index index, const Edits& edits, const CompileOptions& options);

// Whether NarrowLabels() would free most of the memory that the repairs of the labels take.
bool GainsByNarrowing(const Index& index);

// Returns the index without the repairs of its labels, but for those at the top of the tree, which
// are a small share. Lookups then take microseconds, and give the same answers. Returns nullopt if
// the labels are not whole, or are too small to gain by it.
std::optional<Index> NarrowLabels(Index index, const CompileOptions& options);

// About how much memory WidenLabels() would take, or 0 if it is not called for. Widening is due
// once labels that were narrowed by choice have lost more time on lookups than widening them takes.
size_t BytesToWiden(const Index& index);

// Repairs the rest of narrowed labels. If that does not fit, they stay narrowed, and BytesToWiden()
// grows. Requires an index that is not deferred.
Index WidenLabels(Index index, const CompileOptions& options);

}  // namespace signpost
