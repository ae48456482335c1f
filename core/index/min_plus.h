// The vector loops over labels. Every array here must be padded to whole vectors.
#pragma once

#include "core/graph/ticks.h"
#include "core/index/lanes.h"

namespace signpost {

// The least of a[i] + b[i] for i < count, and at most kInfinite.
template <class Word>
Word MinPlus(const Word* a, const Word* b, uint32_t count) {
  const Lanes<Word> infinite = Broadcast(kInfinite<Word>);
  Lanes<Word> least = infinite;
  uint32_t i = 0;
  for (; i + kLaneCount<Word> < count; i += kLaneCount<Word>)
    least = Min(least, LoadLanes(a + i) + LoadLanes(b + i));
  const auto wanted = LaneNumbers<Word>() < Broadcast<Word>(count - i);
  return MinOfLanes<Word>(Min(least, wanted ? LoadLanes(a + i) + LoadLanes(b + i) : infinite));
}

// The first i at which a[i] + b[i] is `sum`. There must be one.
template <class Word>
uint32_t FirstWithSum(const Word* a, const Word* b, Word sum) {
  uint32_t i = 0;
  while (!Any(LoadLanes(a + i) + LoadLanes(b + i) == Broadcast(sum))) i += kLaneCount<Word>;
  const Lanes<Word> none = Broadcast<Word>(kLaneCount<Word>);
  return i + MinOfLanes<Word>(LoadLanes(a + i) + LoadLanes(b + i) == Broadcast(sum)
                                  ? LaneNumbers<Word>()
                                  : none);
}

// Lowers out[i] to from[i] + step, for at least every i < count.
template <class Word>
void LowerTo(const Word* from, Word step, uint32_t count, Word* out) {
  for (uint32_t i = 0; i < count; i += kLaneCount<Word>)
    StoreLanes(Min(LoadLanes(out + i), LoadLanes(from + i) + step), out + i);
}

// Whether any finite value is `limit` or more.
template <class Word>
bool AnyReaches(const Word* values, uint32_t count, Word limit) {
  Lanes<Word> most{};
  for (uint32_t i = 0; i < count; i += kLaneCount<Word>) {
    const Lanes<Word> above = (LoadLanes(values + i) + 1) & kInfinite<Word>;  // Infinity becomes 0.
    most = most > above ? most : above;
  }
  return Any(most > limit);
}

}  // namespace signpost
