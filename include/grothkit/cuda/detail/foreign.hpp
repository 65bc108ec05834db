#pragma once

// Other libraries' arrays are converted on the device. Host arrays cross the bus as they are, a chunk at a time.

#include <algorithm>
#include <cstddef>
#include <grothkit/cuda/detail/context.hpp>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/field/detail/strided.hpp>

namespace grothkit::detail {

/// Calls `work(part, first)` on parts of the array that lie on the device. With `copy_back`, what it writes to them
/// is queued to return to the host.
template <class V, class Work>
void for_device_parts(const CudaContext& context, const Strided<V>& array, bool copy_back, Work work) {
  if (array.resident) return work(array, std::size_t{0});
  const std::size_t chunk = std::min(array.size, ceil_div(32_MiB, array.stride));
  DeviceBuffer<std::byte> raw = context.allocate<std::byte>(chunk * array.stride);
  Strided<V> part = array;
  part.bytes = raw.data();
  for (std::size_t first = 0; first < array.size; first += chunk) {
    part.size = std::min(chunk, array.size - first);
    std::byte* host = array.bytes + first * array.stride;
    context.queue->copy(raw.data(), host, part.size * array.stride, cudaMemcpyHostToDevice);
    work(part, first);
    if (copy_back) context.queue->copy(host, raw.data(), part.size * array.stride, cudaMemcpyDeviceToHost);
  }
}

/// A copy of the array on the device, in the form that the kernels need.
template <class V>
DeviceBuffer<V> imported(const CudaContext& context, const Strided<V>& array) {
  const ScopedTimer timer{context, "import array"};
  DeviceBuffer<V> storage = context.allocate<V>(array.size);
  for_device_parts(context, array, false, [&](const Strided<V>& part, std::size_t first) {
    if constexpr (Prime<V>) {
      FieldLaunchers<V>::import_array(*context.queue, part, storage.data() + first);
    } else {
      GroupLaunchers<typename V::GroupType>::import_array(*context.queue, part, storage.data() + first);
    }
  });
  return storage;
}

}  // namespace grothkit::detail
