#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <grothkit/cuda/runtime.hpp>
#include <limits>
#include <optional>

namespace grothkit::detail {

/// A stream on a device, and memory that is allocated and freed in its order. Freed memory stays in a private pool, so
/// repeated work takes nothing from the driver and never waits for the device.
class DeviceQueue {
 public:
  DeviceQueue(int device, std::optional<cudaStream_t> borrowed) : device_(device) {
    require_device(device);
    const DeviceScope scope{device};
    check_cuda(cudaGetDeviceProperties(&properties_, device), "reading the device's properties");
    if (!borrowed) owned_stream_ = make_stream();
    stream_ = borrowed ? *borrowed : owned_stream_.get();

    cudaMemPoolProps pool_properties{};
    pool_properties.allocType = cudaMemAllocationTypePinned;
    pool_properties.location.type = cudaMemLocationTypeDevice;
    pool_properties.location.id = device;
    cudaMemPool_t pool = nullptr;
    check_cuda(cudaMemPoolCreate(&pool, &pool_properties), "creating a memory pool");
    pool_.reset(pool);
    std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), "configuring a memory pool");
  }

  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;

  ~DeviceQueue() {
    const DeviceScope scope{device_};
    (void)cudaStreamSynchronize(stream_);  // so that the pool's memory is back with the driver on return
  }

  int device() const noexcept { return device_; }
  cudaStream_t stream() const noexcept { return stream_; }
  const cudaDeviceProp& properties() const noexcept { return properties_; }

  void* allocate(std::size_t bytes) const {
    const DeviceScope scope{device_};
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream_);
    if (status == cudaErrorMemoryAllocation) {
      (void)cudaGetLastError();
      std::size_t available = 0, total = 0;
      (void)cudaMemGetInfo(&available, &total);
      throw ResourceError(fmt::format("device {} is out of memory: {} more is needed, and {} of {} is free", device_,
                                      format_bytes(bytes), format_bytes(available), format_bytes(total)));
    }
    check_cuda(status, "allocating device memory");
    return memory;
  }

  void release(void* memory) const noexcept {
    const DeviceScope scope{device_};
    (void)cudaFreeAsync(memory, stream_);
  }

  void synchronize() const {
    const DeviceScope scope{device_};
    check_cuda(cudaStreamSynchronize(stream_), "waiting for the device");
  }

  std::size_t pool_bytes(cudaMemPoolAttr which) const {
    std::uint64_t bytes = 0;
    check_cuda(cudaMemPoolGetAttribute(pool_.get(), which, &bytes), "reading the memory pool's size");
    return bytes;
  }

  /// Gives the pool's idle memory back to the driver.
  void trim() const {
    synchronize();
    check_cuda(cudaMemPoolTrimTo(pool_.get(), 0), "releasing device memory");
  }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    const DeviceScope scope{device_};
    if (bytes != 0) check_cuda(cudaMemcpyAsync(to, from, bytes, kind, stream_), "copying memory");
  }

  void zero(void* memory, std::size_t bytes) const {
    const DeviceScope scope{device_};
    if (bytes != 0) check_cuda(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing device memory");
  }

  OwnedEvent record(unsigned flags = cudaEventDisableTiming) const {
    const DeviceScope scope{device_};
    return record_event(stream_, flags);
  }

 private:
  int device_;
  cudaDeviceProp properties_{};
  OwnedStream owned_stream_;
  cudaStream_t stream_ = nullptr;
  OwnedMemoryPool pool_;
};

}  // namespace grothkit::detail
