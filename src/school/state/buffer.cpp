// Allocates the memory of buffers. On Linux it asks for transparent huge pages.
#include "school/state/buffer.h"

#include <new>

#include "school/state/prefetch.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace jostle::school {
namespace {

[[maybe_unused]] constexpr std::size_t kHugePage = std::size_t{2} << 20U;
/// Other threads wait while one clears a huge page, so huge pages pay only in a block that has several.
[[maybe_unused]] constexpr std::size_t kLargeBlock = 4 * kHugePage;

std::align_val_t alignmentOf([[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (bytes >= kLargeBlock) return std::align_val_t{kHugePage};
#endif
  return std::align_val_t{kCacheLine};
}

}  // namespace

void* allocateBlock(std::size_t bytes) {
  void* block = ::operator new(bytes, alignmentOf(bytes));
#ifdef __linux__
  if (bytes >= kLargeBlock) madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);  // only a hint
#endif
  return block;
}

void freeBlock(void* block, std::size_t bytes) { ::operator delete(block, alignmentOf(bytes)); }

}  // namespace jostle::school
