#pragma once

// The CUDA runtime's errors, devices and handles in C++ terms.

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <grothkit/core/error.hpp>
#include <grothkit/cuda/detail/device_scope.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace grothkit {

/// A CUDA call failed.
class CudaError : public DeviceError {
 public:
  CudaError(cudaError_t code, std::string_view action)
      : DeviceError(fmt::format(
            "CUDA failed while {}: {} ({}){}", action, cudaGetErrorString(code), cudaGetErrorName(code),
            code == cudaErrorNoKernelImageForDevice ? "; build with this card in CMAKE_CUDA_ARCHITECTURES" : "")),
        code_(code) {}

  cudaError_t code() const noexcept { return code_; }

 private:
  cudaError_t code_;
};

/// Throws `CudaError` for a failed status, or `ShortageError` if memory ran out, which leaves the device well. `action`
/// reads like "copying the witness".
inline void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  (void)cudaGetLastError();  // reported now, so it must not surface in the caller's next check
  if (status == cudaErrorMemoryAllocation) throw ShortageError(CudaError{status, action}.what());
  throw CudaError(status, action);
}

/// Zero if the machine has no card or no driver. Throws `DeviceError` for a driver that is broken or too old, so that a
/// program which picks its backend by the count does not take the CPU beside an idle card.
inline int cuda_device_count() {
  int count = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  (void)cudaDriverGetVersion(&driver);  // 0 if there is none
  (void)cudaGetLastError();
  const bool insufficient = status == cudaErrorInsufficientDriver;
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary || (insufficient && driver == 0)) return 0;
  const std::string fault =
      insufficient
          ? fmt::format("is too old: it has CUDA {}.{}, and this program needs {}.0 or later; update it", driver / 1000,
                        driver % 1000 / 10, CUDART_VERSION / 1000)
          : fmt::format("does not work: {} ({}); repair it", cudaGetErrorString(status), cudaGetErrorName(status));
  throw DeviceError(fmt::format("the NVIDIA driver {}, or choose the CPU backend", fault));
}

namespace detail {

inline void require_device(int device) {
  const int count = cuda_device_count();
  if (count == 0) throw DeviceError("no CUDA device is available: there is no card, or no NVIDIA driver");
  if (device < 0 || device >= count)
    throw DeviceError(fmt::format("there is no CUDA device {}: this machine has {}, numbered from 0", device, count));
}

/// Throws `DeviceError` unless there is such a device and the kernels can run on it. It starts nothing there.
inline cudaDeviceProp supported_properties(int device) {
  require_device(device);
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, device), "reading the device's properties");
  const auto refusal = [&](std::string_view fault) {
    return DeviceError(fmt::format("CUDA device {} ({}) {}; choose another device, or the CPU backend", device,
                                   std::string_view{properties.name}, fault));
  };
  if (10 * properties.major + properties.minor < 75)
    throw refusal(fmt::format("has compute capability {}.{}, and 7.5 is needed", properties.major, properties.minor));
  if (properties.memoryPoolsSupported == 0) throw refusal("has no memory pools, which some virtual cards lack");
  return properties;
}

/// Starts the context that the runtime has for a device, without making it current. It lasts as long as the process.
inline DriverContext* start_context(int device) {
  const Driver& driver = Driver::get();
  check_cuda(driver.status, "looking for the driver's calls");
  check_cuda(cudaInitDevice(device, 0, 0), "starting the device");
  int handle = 0;
  DriverContext* context = nullptr;
  check_cuda(driver.get_device(&handle, device), "starting the device");
  check_cuda(driver.retain_primary(&context, handle), "starting the device");
  return context;
}

/// Destroys a handle in the context that it was made in, on whichever thread.
template <auto Destroy>
struct Destroyer {
  DriverContext* context = nullptr;

  template <class Handle>
  void operator()(Handle handle) const noexcept {
    const DeviceScope scope{context};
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
  return OwnedStream{stream, {current_context()}};
}

/// An event that completes with the work now in `stream`, which belongs to the current device.
inline OwnedEvent record_event(cudaStream_t stream, unsigned flags = cudaEventDisableTiming) {
  cudaEvent_t raw = nullptr;
  check_cuda(cudaEventCreateWithFlags(&raw, flags), "creating an event");
  OwnedEvent event{raw, {current_context()}};
  check_cuda(cudaEventRecord(raw, stream), "recording an event");
  return event;
}

inline cudaError_t wait_for(const OwnedEvent& event) noexcept {
  const DeviceScope scope{event.get_deleter().context};
  return cudaEventSynchronize(event.get());
}

}  // namespace detail
}  // namespace grothkit
