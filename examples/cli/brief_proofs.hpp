#pragma once

#include <algorithm>
#include <grothkit/cpu/cpu.hpp>
#include <grothkit/groth16/keys.hpp>

namespace cli {

/// Whether the CPU would finish a proof before CUDA has started and stopped. The rates are those of
/// docs/performance.md, "Choosing a backend".
template <grothkit::PairingCurve C>
bool is_brief(const grothkit::KeyHeader<C>& key, bool mostly_bits, const grothkit::Cpu& cpu) {
  constexpr double cuda_start_us = 390e3, us_per_row = 3.5, us_per_wire = 7.5;
  const double slowdown =
      (cpu.instructions() == grothkit::Instructions::ifma ? 1 : 2.8) * (sizeof(typename C::Fq) > 32 ? 1.8 : 1);
  const double work = us_per_row * static_cast<double>(key.domain_size) +
                      (mostly_bits ? 0 : us_per_wire * static_cast<double>(key.wires));
  return work * slowdown < cuda_start_us * std::min(cpu.workers().threads(), grothkit::default_thread_count());
}

}  // namespace cli
