// Where a `Cuda` backend's memory comes from and how much it keeps, on a simulated runtime.

#include <grothkit/cuda/cuda.hpp>

#include "simulated_runtime.hpp"
#include "support/test.hpp"

using namespace grothkit;

namespace {

/// Takes 8 MiB in the queue's order and 2 MiB beside it, frees both, and waits.
DeviceMemory memory_after_work(const Cuda& backend) {
  {
    const std::vector<char> values(2_MiB, 'x');
    const DeviceBuffer<char> queued = backend.allocate<char>(8_MiB), aside = backend.upload_aside<char>(values);
    CHECK((to_host(backend, aside) == values));
  }
  backend.synchronize();
  return backend.memory();
}

detail::OwnedMemoryPool callers_pool(int device, std::uint64_t threshold) {
  cudaMemPoolProps properties{};
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  check_cuda(cudaMemPoolCreate(&pool, &properties), "creating a pool");
  check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold), "configuring a pool");
  return detail::OwnedMemoryPool{pool};
}

void with_keeping_pools(const std::function<void()>& work) {
  const test::SimulatedRuntime::Live before = test::simulated_runtime().live;
  test::on_machine({.pools_keep = true}, work);
  const test::SimulatedRuntime after = test::simulated_runtime();
  CAPTURE(after.faults);
  CHECK((after.faults.empty() && after.live == before));
}

}  // namespace

TEST_CASE("by default a backend keeps all that it frees, in two pools, until it is told to release it", "[guest]") {
  with_keeping_pools([] {
    const std::size_t pools = test::simulated_runtime().live.pools;
    const Cuda backend;
    CHECK(test::simulated_runtime().live.pools == pools + 2);
    const DeviceMemory memory = memory_after_work(backend);
    CHECK((memory.in_use == 0 && memory.held == 10_MiB));
    backend.release_memory();
    CHECK(backend.memory().held == 0);
  });
}

TEST_CASE("a backend keeps no more than its cap, which does not limit what it uses", "[guest]") {
  with_keeping_pools([] {
    for (const std::size_t cap : {0_MiB, 1_MiB, 64_MiB}) {
      CAPTURE(cap);
      const Cuda backend{{.kept_memory = cap}};
      const DeviceMemory memory = memory_after_work(backend);
      CHECK((memory.peak == 10_MiB && memory.held == std::min(cap, 10_MiB)));
      backend.release_memory();
      CHECK(backend.memory().held == 0);
    }
  });
}

TEST_CASE("a backend takes all memory from the caller's pool, and leaves that pool as it is", "[guest]") {
  with_keeping_pools([] {
    const detail::OwnedMemoryPool pool = callers_pool(1, 9_MiB);
    const std::size_t pools = test::simulated_runtime().live.pools;
    {
      const Cuda backend{{.device = 1, .memory_pool = pool.get()}};
      CHECK(test::simulated_runtime().live.pools == pools);
      CHECK(memory_after_work(backend).peak == 10_MiB);
      backend.release_memory();
    }
    std::uint64_t held = 0;
    check_cuda(cudaMemPoolGetAttribute(pool.get(), cudaMemPoolAttrReservedMemCurrent, &held), "asking about a pool");
    CHECK(held == 9_MiB);
  });
}

TEST_CASE("another device's pool is refused, and so is a cap on the caller's", "[guest]") {
  with_keeping_pools([] {
    const detail::OwnedMemoryPool pool = callers_pool(1, 0);
    CHECK_ERROR(InputError, "device 0 cannot write to that memory pool", Cuda{{.memory_pool = pool.get()}});
    CHECK_ERROR(InputError, "release threshold", Cuda{{.device = 1, .memory_pool = pool.get(), .kept_memory = 1_GiB}});
  });
}
