#pragma once

// Two devices in place of the CUDA runtime, for what one real card cannot show: on which device and stream each call
// lands. Memory is the host's and starts as zeros, copies are done at once, and kernels do nothing.

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <functional>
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
  /// Whether each device has a context. As in CUDA, choosing a device starts one, and so does most any call on a thread
  /// that has none, on device 0.
  std::array<bool, 2> started{};
  /// Calls that CUDA would refuse, or that would hold up streams other than their own.
  std::vector<std::string> faults{};
};

SimulatedRuntime simulated_runtime();

struct SimulatedMachine {
  cudaError_t driver_status = cudaSuccess;
  int driver_version = CUDART_VERSION;  ///< 0 for none
  int capability = 75;
  bool has_pools = true;
  std::size_t device_bytes = std::size_t{8} << 30;
  /// Pools hold on to freed memory, until they are trimmed or a stream is waited for while they exceed their threshold.
  bool pools_keep = false;
};

/// Runs `work` on a new thread, as in a new process on that machine: no device has been started.
void on_machine(const SimulatedMachine& machine, const std::function<void()>& work);

/// The next attempt to pin memory ends with this status.
void fail_next_pin(cudaError_t status);

}  // namespace test
