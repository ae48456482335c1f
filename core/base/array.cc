#include "core/base/array.h"

#include <sys/mman.h>

namespace signpost {
namespace {

constexpr size_t kMappedFrom = size_t{1} << 20;
constexpr std::align_val_t kCacheLine{64};
constexpr size_t kHugePage = size_t{2} << 20;

size_t InHugePages(size_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

}  // namespace

void* AllocateBlock(size_t bytes) {
  if (bytes < kMappedFrom) return ::operator new(bytes, kCacheLine);
  // Only whole, aligned huge pages can be huge. So map a spare one, and trim to the boundaries.
  const size_t size = InHugePages(bytes);
  void* mapping =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  const size_t lead = -reinterpret_cast<uintptr_t>(mapping) % kHugePage;
  char* block = static_cast<char*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(block + size, kHugePage - lead);
#ifdef MADV_HUGEPAGE
  madvise(block, size, MADV_HUGEPAGE);
#endif
  return block;
}

void FreeBlock(void* block, size_t bytes) noexcept {
  if (bytes < kMappedFrom) {
    ::operator delete(block, kCacheLine);
  } else {
    munmap(block, InHugePages(bytes));
  }
}

}  // namespace signpost
