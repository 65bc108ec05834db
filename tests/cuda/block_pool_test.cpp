#include <cstdlib>
#include <grothkit/cuda/detail/block_pool.hpp>

#include "support/test.hpp"

using namespace grothkit;

namespace {

struct CountedHeap {
  std::size_t* held;

  void* acquire(std::size_t bytes) const {
    *held += bytes;
    return std::malloc(bytes);
  }

  void release(void* block, std::size_t bytes) const {
    *held -= bytes;
    std::free(block);
  }
};

}  // namespace

TEST_CASE("the pool recycles blocks and keeps to its limit", "[cuda]") {
  std::size_t held = 0;
  {
    detail::BlockPool<CountedHeap> pool{100_KiB, {&held}};
    void* first = pool.allocate(40_KiB);
    pool.deallocate(first);
    CHECK(pool.allocate(39_KiB) == first);
    CHECK(pool.statistics().blocks_reused == 1);

    void* second = pool.allocate(60_KiB);
    CHECK_ERROR(ResourceError, "limit of 100.0 KiB", pool.allocate(1));
    pool.deallocate(second);
    CHECK(pool.statistics().bytes_idle == 60_KiB);

    // The idle block is too large to waste on this request, and must go to make room.
    void* small = pool.allocate(1);
    CHECK(held == 44_KiB);
    CHECK(pool.statistics().bytes_in_use == 44_KiB);
    pool.deallocate(small);
    pool.trim();
    CHECK(held == 40_KiB);
    pool.deallocate(first);
  }
  CHECK(held == 0);
}
