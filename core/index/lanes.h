// 256-bit vectors of ticks, written once with the compiler's vector extension and run with the
// best instructions that this processor has.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>

namespace signpost {

// Names the vector type for a Word. Use it through Lanes.
template <class Word>
struct LanesOf {
  typedef Word Type __attribute__((vector_size(32), aligned(32)));  // NOLINT(modernize-use-using)
};
template <class Word>
using Lanes = typename LanesOf<Word>::Type;

template <class Word>
inline constexpr uint32_t kLaneCount = 32 / sizeof(Word);

// `count` rounded up to whole vectors.
template <class Word>
constexpr uint32_t Padded(uint32_t count) {
  return (count + kLaneCount<Word> - 1) / kLaneCount<Word> * kLaneCount<Word>;
}

// The vector helpers are always inlined, since code built for AVX2 passes vectors differently from
// code that is not.
#define SP_LANES_INLINE [[gnu::always_inline]] inline

template <class Word>
SP_LANES_INLINE Lanes<Word> Broadcast(Word value) {
  return Lanes<Word>{} + value;
}

template <class Word>
SP_LANES_INLINE Lanes<Word> LoadLanes(const Word* from) {
  Lanes<Word> lanes;
  std::memcpy(&lanes, from, sizeof(lanes));
  return lanes;
}

template <class Word>
SP_LANES_INLINE void StoreLanes(const Lanes<Word>& lanes, Word* to) {
  std::memcpy(to, &lanes, sizeof(lanes));
}

// Returns a vector whose lanes hold 0, 1, 2 and so on.
template <class Word>
SP_LANES_INLINE Lanes<Word> LaneNumbers() {
  Lanes<Word> numbers{};
  for (uint32_t lane = 0; lane < kLaneCount<Word>; ++lane) numbers[lane] = lane;
  return numbers;
}

template <class Vector>
SP_LANES_INLINE Vector Min(const Vector& a, const Vector& b) {
  return a < b ? a : b;
}

template <class Word>
SP_LANES_INLINE Word MinOfLanes(const Lanes<Word>& lanes) {
  if constexpr (kLaneCount<Word> == 8) {
    Lanes<Word> v = Min(lanes, __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3));
    v = Min(v, __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5));
    return Min(v, __builtin_shufflevector(v, v, 1, 0, 3, 2, 5, 4, 7, 6))[0];
  } else {
    Word least = lanes[0];
    for (uint32_t lane = 1; lane < kLaneCount<Word>; ++lane) least = Min<Word>(least, lanes[lane]);
    return least;
  }
}

// Whether any lane of a comparison's result is true.
template <class Mask>
SP_LANES_INLINE bool Any(const Mask& mask) {
  const auto words = reinterpret_cast<Lanes<uint64_t>>(mask);
  const auto half =
      __builtin_shufflevector(words, words, 0, 1) | __builtin_shufflevector(words, words, 2, 3);
  return (half[0] | half[1]) != 0;
}

// Tests clear this to check the code that older processors run.
inline std::atomic<bool> use_wide_vectors = true;

#if defined(__x86_64__)
template <class Kernel>
[[gnu::target("avx2"), gnu::flatten]] auto RunWithAvx2(const Kernel& kernel) {
  return kernel();
}
#endif

// Calls `kernel`, with everything that it calls compiled for AVX2 if the processor has it.
template <class Word, class Kernel>
auto Vectorized(const Kernel& kernel) {
#if defined(__x86_64__)
  if constexpr (sizeof(Word) <= 8) {  // It has no instructions for wider words.
    if (__builtin_cpu_supports("avx2") && use_wide_vectors.load(std::memory_order_relaxed)) {
      return RunWithAvx2(kernel);
    }
  }
#endif
  return kernel();
}

}  // namespace signpost
