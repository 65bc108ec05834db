#include "faults.hpp"

#include <cuda_runtime_api.h>

#include <atomic>

namespace {

std::atomic<std::size_t> countdown{0}, pinned{0};

bool fails_now() { return countdown != 0 && countdown.fetch_sub(1) == 1; }

}  // namespace

void test::fail_allocation_after(std::size_t spared) { countdown = spared + 1; }
bool test::stop_failing() { return countdown.exchange(0) == 0; }
std::size_t test::pinned_blocks() { return pinned; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" {

cudaError_t __real_cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream);
cudaError_t __real_cudaHostRegister(void* memory, std::size_t bytes, unsigned flags);
cudaError_t __real_cudaHostUnregister(void* memory);

cudaError_t __wrap_cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return fails_now() ? cudaErrorMemoryAllocation : __real_cudaMallocFromPoolAsync(memory, bytes, pool, stream);
}

cudaError_t __wrap_cudaHostRegister(void* memory, std::size_t bytes, unsigned flags) {
  const cudaError_t status = fails_now() ? cudaErrorMemoryAllocation : __real_cudaHostRegister(memory, bytes, flags);
  if (status == cudaSuccess) ++pinned;
  return status;
}

cudaError_t __wrap_cudaHostUnregister(void* memory) {
  --pinned;
  return __real_cudaHostUnregister(memory);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
