#include "core/base/array.h"

#include <sys/mman.h>

namespace signpost {
namespace {

constexpr size_t kMappedFrom = size_t{1} << 20;
constexpr std::align_val_t kCacheLine{64};

}  // namespace

void* AllocateBlock(size_t bytes) {
  if (bytes < kMappedFrom) return ::operator new(bytes, kCacheLine);
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return block;
}

void FreeBlock(void* block, size_t bytes) noexcept {
  if (bytes < kMappedFrom) {
    ::operator delete(block, kCacheLine);
  } else {
    munmap(block, bytes);
  }
}

}  // namespace signpost
