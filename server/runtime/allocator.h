// Makes glibc's malloc give freed memory back, so that the process shrinks as its reservations do.
// These functions affect the whole process. With another C library they do nothing.
#pragma once

#include <cstddef>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace signpost {

// Returns to the system what malloc holds for later. This walks the whole heap.
inline void ReturnFreedMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

// A step that freed less than this is not worth that walk.
inline constexpr size_t kWorthReturning = size_t{16} << 20;

// Bounds what malloc holds for later in each thread.
inline void KeepLittleFreedMemory() {
#ifdef __GLIBC__
  // Left alone, glibc raises both thresholds as large blocks are freed, until each thread's arena
  // keeps up to 64 MiB at its top, which malloc_trim does not touch. Setting one freezes the other.
  mallopt(M_TRIM_THRESHOLD, 1 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
#endif
}

}  // namespace signpost
