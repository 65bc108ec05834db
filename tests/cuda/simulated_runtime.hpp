#pragma once

// Two devices in place of the CUDA runtime, for what one real card cannot show: on which device and stream each call
// lands. Memory is the host's and starts as zeros, copies are done at once, and kernels do nothing.

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace test {

struct SimulatedRuntime {
  /// What has been created and not destroyed.
  struct Live {
    std::size_t streams = 0, events = 0, pools = 0, device_bytes = 0, pinned_blocks = 0;

    friend bool operator==(const Live&, const Live&) = default;
  };

  Live live{};
  /// For each device, the calls that made something on it, asked about it or gave it work.
  std::array<std::size_t, 2> calls{};
  std::size_t launches = 0;
  /// Calls that CUDA would refuse, or that would hold up streams other than their own.
  std::vector<std::string> faults{};
};

SimulatedRuntime simulated_runtime();

/// The next attempt to pin memory ends with this status.
void fail_next_pin(cudaError_t status);

/// One of the architectures that nvcc builds for, such as 75. CUB refuses a device that reports any other.
int compiled_architecture();

}  // namespace test
