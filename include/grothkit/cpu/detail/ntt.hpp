#pragma once

// The host's NTT: its tables, and how threads share its passes.

#include <algorithm>
#include <cstddef>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/cpu/detail/ntt_tiles.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// root^reverse(j) for j below half the domain, as factors for the lanes that the instructions give. Each octave is
/// the table so far times one more root.
template <Prime F>
HostBuffer<F> host_twiddles(const Workers& workers, Instructions instructions, const Domain<F>& domain) {
  HostBuffer<F> table{ceil_div(domain.size(), 2)};
  table[0] = with_lanes<F>(instructions, []<class L>(L) { return as_factor<L>(F::one()); });
  for (std::size_t done = 1; done < table.size(); done *= 2) {
    const F step = pow(domain.root(), domain.size() / (4 * done));
    workers.for_ranges(done, 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t j = begin; j < end; ++j) table[done + j] = table[j] * step;
    });
  }
  return table;
}

/// What `CoefficientScale::table_entry` gives, for one multiplication an entry.
template <Prime F>
std::vector<F> host_scale_tables(const CoefficientScale<F>& scale) {
  std::vector<F> tables(scale.table_size());
  const std::size_t half = tables.size() / 2;
  const F leap = pow(scale.base, half);
  tables[0] = scale.factor;
  tables[half] = F::one();
  for (std::size_t k = 1; k < half; ++k) {
    tables[k] = tables[k - 1] * scale.base;
    tables[half + k] = tables[half + k - 1] * leap;
  }
  return tables;
}

template <class L, bool Upward, Prime F>
void run_host_pass(const Workers& workers, const NttPass<F>& pass, const Strided<F>& values) {
  const std::size_t groups = ceil_div(pass.tiles(), L::width);
  const std::size_t grain = std::clamp<std::size_t>(groups / (4 * workers.threads()), 1, 128 / L::width);
  workers.for_ranges(groups, grain, [&](std::size_t begin, std::size_t end) {
    HostBuffer<typename LaneTiles<L>::template Slot<Upward>> slots{pass.tile_size()};
    for (std::size_t group = begin; group < end; ++group)
      LaneTiles<L>{pass, values, group * L::width}.template run<Upward>(slots.data());
  });
}

/// By default, the tiles of all lanes together about fill a first-level cache.
template <Prime F>
void host_ntt(const Workers& workers, Instructions instructions, const Domain<F>& domain, const F* twiddles,
              const Strided<F>& values, NttDirection direction, NttOrder order, unsigned tile_bits = 0) {
  with_lanes<F>(instructions, [&]<class L>(L) {
    constexpr auto lane_bits = static_cast<unsigned>(std::countr_zero(L::width));
    if (tile_bits == 0) tile_bits = std::clamp(domain.log_size(), lane_bits + 1, 10U) - lane_bits;
    CoefficientScale<F> scale = coefficient_scale(domain, direction);
    std::vector<NttPass<F>> passes = plan_ntt(twiddles, scale, direction, order, tile_bits, 0);
    const bool shifted = scale.base != F::one();
    scale.factor = as_factor<L>(scale.factor, shifted ? 2 : 1);
    const std::vector<F> tables = shifted ? host_scale_tables(scale) : std::vector<F>{};
    if (shifted) scale.tables = tables.data();
    for (NttPass<F>& pass : passes) {
      pass.scale = scale;
      (pass.upward ? run_host_pass<L, true, F> : run_host_pass<L, false, F>)(workers, pass, values);
    }
  });
  if (order != NttOrder::natural) return;
  workers.for_ranges(values.size, 16384, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) swap_with_reversed(values, i, domain.log_size());
  });
}

}  // namespace grothkit::detail
