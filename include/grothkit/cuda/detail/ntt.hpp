#pragma once

// The host's side of the device's NTT: it plans the passes and queues the kernels.

#include <algorithm>
#include <bit>
#include <grothkit/cuda/detail/context.hpp>
#include <grothkit/cuda/detail/launchers.hpp>

namespace grothkit::detail {

/// A tile is as large as tuning and shared memory allow, but small enough to give every multiprocessor a few tiles.
inline unsigned ntt_tile_bits(const CudaContext& context, std::size_t elements, std::size_t element_bytes) {
  const cudaDeviceProp& device = context.queue->properties();
  const auto log2 = [](std::size_t value) { return static_cast<unsigned>(std::bit_width(value)) - 1; };
  const unsigned spread = log2(16 * static_cast<std::size_t>(device.multiProcessorCount));
  const unsigned wanted = std::max(log2(elements), spread + 8) - spread;
  return std::max(2U, std::min({wanted, context.tuning.ntt_tile_bits, log2(device.sharedMemPerBlock / element_bytes)}));
}

template <Prime F>
void device_ntt(const CudaContext& context, const Domain<F>& domain, F* values, std::size_t batch,
                NttDirection direction, NttOrder order) {
  using Launch = FieldLaunchers<F>;
  const DeviceQueue& queue = *context.queue;
  const auto twiddles = context.twiddles.get(domain.root(), [&] {
    DeviceBuffer<F> table = context.allocate<F>(domain.size() / 2);
    Launch::twiddles(queue, table.data(), domain.root(), domain.log_size());
    return table;
  });
  CoefficientScale<F> scale = coefficient_scale(domain, direction);
  DeviceBuffer<F> tables;
  if (scale.base != F::one()) {
    tables = context.allocate<F>(scale.table_size());
    Launch::scale_tables(queue, tables.data(), scale);
    scale.tables = tables.data();
  }
  const unsigned tile_bits = ntt_tile_bits(context, batch * domain.size(), sizeof(F));
  const auto passes = plan_ntt(twiddles->data(), scale, direction, order, tile_bits, 1);
  constexpr std::size_t most_rows = 65535;  // of a grid
  for (std::size_t done = 0; done < batch; done += most_rows) {
    F* part = values + done * domain.size();
    const std::size_t count = std::min(most_rows, batch - done);
    for (const NttPass<F>& pass : passes) {
      const unsigned share = pass.tile_size() >> std::min(context.tuning.ntt_thread_bits, 16U);
      const unsigned least = std::clamp(pass.tile_size() / 4, 32U, 128U);  // a thread takes four elements at a time
      Launch::ntt_pass(queue, part, count, pass, std::clamp(share, least, ntt_most_threads));
    }
    if (order == NttOrder::natural) Launch::reverse(queue, part, count, domain.log_size());
  }
}

}  // namespace grothkit::detail
