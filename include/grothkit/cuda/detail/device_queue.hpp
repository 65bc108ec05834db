#pragma once

// The stream and the memory pools of a `Cuda` backend.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <grothkit/cuda/runtime.hpp>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// Which of a queue's two pools memory comes from.
enum class Pool { queued, aside };

/// A stream on a device, and memory that is allocated and freed in its order. Freed memory stays in a private pool, so
/// repeated work takes nothing from the driver and never waits for the device. A pool that is lent is used as it is:
/// its settings and what it keeps are its owner's.
class DeviceQueue {
 public:
  DeviceQueue(int device, std::optional<cudaStream_t> borrowed, cudaMemPool_t lent_pool,
              std::optional<std::size_t> most_kept)
      : device_(device), properties_(supported_properties(device)), context_(start_context(device)) {
    const DeviceScope scope{context_};
    if (!borrowed) owned_stream_ = make_stream();
    stream_ = borrowed ? *borrowed : owned_stream_.get();
    side_stream_ = make_stream();
    if (lent_pool != nullptr) {
      pool_ = side_pool_ = usable(lent_pool, most_kept);
    } else if (most_kept) {
      // The driver caps each pool apart, so there is one. It must not hand a stream what another has yet to free.
      pool_ = side_pool_ = add_pool(*most_kept);
      int allowed = 0;
      check_cuda(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &allowed),
                 "configuring a memory pool");
    } else {
      pool_ = add_pool(std::numeric_limits<std::uint64_t>::max());
      side_pool_ = add_pool(std::numeric_limits<std::uint64_t>::max());
    }
  }

  DeviceQueue(const DeviceQueue&) = delete;
  DeviceQueue& operator=(const DeviceQueue&) = delete;

  ~DeviceQueue() {
    const DeviceScope scope{context_};
    (void)cudaStreamSynchronize(stream_);  // so that the pool's memory is back with the driver on return
  }

  int device() const noexcept { return device_; }
  DriverContext* context() const noexcept { return context_; }
  cudaStream_t stream() const noexcept { return stream_; }
  const cudaDeviceProp& properties() const noexcept { return properties_; }

  void* allocate(std::size_t bytes) const { return allocate(bytes, pool_, stream_); }

  /// Memory that any stream may use on return, got without waiting for the queue. By default it comes from a second
  /// pool, because the idle blocks of the first may be idle only once the queued work is done.
  void* allocate_aside(std::size_t bytes) const {
    const DeviceScope scope{context_};
    void* memory = allocate(bytes, side_pool_, side_stream_.get());
    const cudaError_t status = cudaStreamSynchronize(side_stream_.get());
    if (status != cudaSuccess) (void)cudaFreeAsync(memory, side_stream_.get());
    check_cuda(status, "allocating memory for an upload");
    return memory;
  }

  /// Copies from the host without waiting for the queued work. It is done on return.
  void copy_aside(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    const DeviceScope scope{context_};
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, side_stream_.get()), "uploading");
    check_cuda(cudaStreamSynchronize(side_stream_.get()), "uploading");
  }

  void release(void* memory) const noexcept {
    const DeviceScope scope{context_};
    (void)cudaFreeAsync(memory, stream_);
  }

  void synchronize() const {
    const DeviceScope scope{context_};
    check_cuda(cudaStreamSynchronize(stream_), "waiting for the device");
  }

  std::size_t pool_bytes(cudaMemPoolAttr which) const {
    const DeviceScope scope{context_};
    const auto bytes_in = [&](cudaMemPool_t pool) {
      std::uint64_t bytes = 0;
      check_cuda(cudaMemPoolGetAttribute(pool, which, &bytes), "reading the memory pool's size");
      return bytes;
    };
    return bytes_in(pool_) + (side_pool_ == pool_ ? 0 : bytes_in(side_pool_));
  }

  /// Gives the idle memory of its own pools back to the driver.
  void trim() const {
    const DeviceScope scope{context_};
    synchronize();
    for (const OwnedMemoryPool& pool : owned_pools_)
      check_cuda(cudaMemPoolTrimTo(pool.get(), 0), "releasing device memory");
  }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    const DeviceScope scope{context_};
    if (bytes != 0) check_cuda(cudaMemcpyAsync(to, from, bytes, kind, stream_), "copying memory");
  }

  void zero(void* memory, std::size_t bytes) const {
    const DeviceScope scope{context_};
    if (bytes != 0) check_cuda(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing device memory");
  }

  OwnedEvent record(unsigned flags = cudaEventDisableTiming) const {
    const DeviceScope scope{context_};
    return record_event(stream_, flags);
  }

 private:
  cudaMemPool_t usable(cudaMemPool_t lent, std::optional<std::size_t> most_kept) const {
    if (most_kept)
      throw InputError("a backend cannot cap a memory pool that it is lent; set that pool's release threshold instead");
    cudaMemLocation location{};
    location.type = cudaMemLocationTypeDevice;
    location.id = device_;
    cudaMemAccessFlags access = cudaMemAccessFlagsProtNone;
    check_cuda(cudaMemPoolGetAccess(&access, lent, &location), "asking about the caller's memory pool");
    if (access != cudaMemAccessFlagsProtReadWrite)
      throw InputError(fmt::format("device {} cannot write to that memory pool; pass one of its own", device_));
    return lent;
  }

  /// At each wait for the device, the driver takes back idle memory until the pool holds at most `keep` bytes.
  cudaMemPool_t add_pool(std::uint64_t keep) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device_;
    cudaMemPool_t raw = nullptr;
    check_cuda(cudaMemPoolCreate(&raw, &properties), "creating a memory pool");
    OwnedMemoryPool pool{raw, {context_}};
    check_cuda(cudaMemPoolSetAttribute(raw, cudaMemPoolAttrReleaseThreshold, &keep), "configuring a memory pool");
    return owned_pools_.emplace_back(std::move(pool)).get();
  }

  void* allocate(std::size_t bytes, cudaMemPool_t pool, cudaStream_t stream) const {
    const DeviceScope scope{context_};
    void* memory = nullptr;
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool, stream);
    if (status == cudaErrorMemoryAllocation) {
      (void)cudaGetLastError();
      std::size_t available = 0, total = 0;
      (void)cudaMemGetInfo(&available, &total);
      throw ShortageError(fmt::format("device {} is out of memory: {} more is needed, and {} of {} is free", device_,
                                      format_bytes(bytes), format_bytes(available), format_bytes(total)));
    }
    check_cuda(status, "allocating device memory");
    return memory;
  }

  int device_;
  cudaDeviceProp properties_;
  DriverContext* context_;
  OwnedStream owned_stream_, side_stream_;
  cudaStream_t stream_ = nullptr;
  std::vector<OwnedMemoryPool> owned_pools_;
  cudaMemPool_t pool_ = nullptr, side_pool_ = nullptr;
};

}  // namespace grothkit::detail
