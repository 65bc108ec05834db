#pragma once

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <grothkit/core/error.hpp>
#include <memory>
#include <string_view>
#include <type_traits>

namespace grothkit {

/// A CUDA call failed.
class CudaError : public DeviceError {
 public:
  CudaError(cudaError_t code, std::string_view action)
      : DeviceError(
            fmt::format("CUDA failed while {}: {} ({})", action, cudaGetErrorString(code), cudaGetErrorName(code))),
        code_(code) {}

  cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

/// Throws `CudaError` for a failed status, or `ResourceError` if memory ran out, which leaves the device well. `action`
/// reads like "copying the witness".
inline void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  (void)cudaGetLastError();  // reported now, so it must not surface in the caller's next check
  if (status == cudaErrorMemoryAllocation) throw ResourceError(CudaError{status, action}.what());
  throw CudaError(status, action);
}

/// Zero if there is no device or no driver.
inline int cuda_device_count() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  (void)cudaGetLastError();
  return 0;
}

namespace detail {

inline void require_device(int device) {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    (void)cudaGetLastError();
    throw DeviceError(fmt::format("no CUDA device is available: {}", status == cudaErrorInsufficientDriver
                                                                         ? "the NVIDIA driver is missing or too old"
                                                                         : cudaGetErrorString(status)));
  }
  if (device < 0 || device >= count)
    throw DeviceError(fmt::format("there is no CUDA device {}: this machine has {}, numbered from 0", device, count));
}

/// Makes a device current for a scope, and puts the caller's back. A failure here shows in the calls that follow.
class DeviceScope {
 public:
  explicit DeviceScope(int device) noexcept {
    changed_ = cudaGetDevice(&previous_) == cudaSuccess && previous_ != device && cudaSetDevice(device) == cudaSuccess;
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (changed_) (void)cudaSetDevice(previous_);
  }

 private:
  int previous_ = 0;
  bool changed_ = false;
};

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    (void)Destroy(handle);
  }
};

using OwnedStream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroyer<cudaStreamDestroy>>;
using OwnedEvent = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroyer<cudaEventDestroy>>;
using OwnedMemoryPool = std::unique_ptr<std::remove_pointer_t<cudaMemPool_t>, Destroyer<cudaMemPoolDestroy>>;

/// A stream on the current device that does not wait for the default stream.
inline OwnedStream make_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return OwnedStream{stream};
}

/// An event that completes with the work now in `stream`, which belongs to the current device.
inline OwnedEvent record_event(cudaStream_t stream, unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t raw = nullptr;
  check_cuda(cudaEventCreateWithFlags(&raw, flags), "creating an event");
  OwnedEvent event{raw};
  check_cuda(cudaEventRecord(raw, stream), "recording an event");
  return event;
}

}  // namespace detail
}  // namespace grothkit
