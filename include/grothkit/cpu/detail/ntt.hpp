#pragma once

#include <algorithm>
#include <cstddef>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// root^reverse(j) for j below half the domain: each octave is the table so far times one more root.
template <Prime F>
HostBuffer<F> host_twiddles(const Workers& workers, const Domain<F>& domain) {
  HostBuffer<F> table{domain.size() / 2};
  if (!table.empty()) table[0] = F::one();
  for (std::size_t done = 1; done < table.size(); done *= 2) {
    const F step = pow(domain.root(), domain.size() / (4 * done));
    workers.for_ranges(done, 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t j = begin; j < end; ++j) table[done + j] = table[j] * step;
    });
  }
  return table;
}

// A tile is copied out first: its rows lie a power of two apart, where they would all fall in the same cache sets.
template <bool Upward, Prime F>
void run_host_tile(const NttPass<F>& pass, const Strided<F>& values, std::size_t tile, F* slots) {
  for (unsigned slot = 0; slot < pass.tile_size(); ++slot) slots[slot] = pass.load(values, tile, slot);
  for (unsigned step = 0; step < pass.stages; ++step) {
    for (unsigned pair = 0; pair < pass.tile_size() / 2; ++pair)
      pass.template butterfly<Upward>(Contiguous<F>{slots}, tile, step, pair);
  }
  for (unsigned slot = 0; slot < pass.tile_size(); ++slot) pass.store(values, tile, slot, slots[slot]);
}

/// By default a tile of 32-byte elements fills a 32 KiB first-level cache.
template <Prime F>
void host_ntt(const Workers& workers, const Domain<F>& domain, const F* twiddles, const Strided<F>& values,
              NttDirection direction, NttOrder order, unsigned tile_bits = 10) {
  CoefficientScale<F> scale = coefficient_scale(domain, direction);
  std::vector<F> tables(scale.base == F::one() ? 0 : scale.table_size());
  workers.for_ranges(tables.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) tables[k] = scale.table_entry(k);
  });
  if (!tables.empty()) scale.tables = tables.data();

  for (const NttPass<F>& pass : plan_ntt(twiddles, scale, direction, order, tile_bits, 1)) {
    const std::size_t grain = std::min<std::size_t>(16, pass.tiles() / (4 * std::size_t{workers.threads()}));
    workers.for_ranges(pass.tiles(), grain, [&](std::size_t begin, std::size_t end) {
      HostBuffer<F> slots{pass.tile_size()};
      for (std::size_t tile = begin; tile < end; ++tile)
        (pass.upward ? run_host_tile<true, F> : run_host_tile<false, F>)(pass, values, tile, slots.data());
    });
  }
  if (order != NttOrder::natural) return;
  workers.for_ranges(values.size, 16384, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) swap_with_reversed(values, i, domain.log_size());
  });
}

}  // namespace grothkit::detail
