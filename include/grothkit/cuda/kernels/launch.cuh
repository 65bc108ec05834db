#pragma once

// Launches a kernel on a backend's stream, and checks the launch.

#include <cuda_runtime.h>

#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/cuda/detail/device_queue.hpp>

namespace grothkit::detail {

inline constexpr unsigned warp_size = 32, whole_warp = 0xffffffff;

/// For kernels that do little per thread and have no reason to prefer another size.
inline constexpr unsigned default_threads = 256;

struct LaunchShape {
  std::size_t items = 0;  ///< threads along x, rounded up to whole blocks
  unsigned threads = default_threads;
  unsigned rows = 1;  ///< blocks along y
  std::size_t shared_bytes = 0;
};

__device__ __forceinline__ std::size_t thread_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Returns this launch's own status, where `<<<>>>` would need `cudaGetLastError` and pick up the caller's errors.
template <class... Parameters, class... Arguments>
void launch(const DeviceQueue& queue, const char* action, const LaunchShape& shape, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  if (shape.items == 0) return;  // an empty grid is an error
  const DeviceScope scope{queue.context()};
  if (shape.shared_bytes > 48_KiB) {
    check_cuda(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(shape.shared_bytes)),
        action);
  }
  cudaLaunchConfig_t config{};
  config.gridDim = dim3{static_cast<unsigned>(ceil_div(shape.items, shape.threads)), shape.rows};
  config.blockDim = dim3{shape.threads};
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = queue.stream();
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), action);
}

}  // namespace grothkit::detail
