#pragma once

#include <algorithm>
#include <cstddef>
#include <grothkit/cpu/cpu.hpp>
#include <grothkit/groth16/keys.hpp>
#include <optional>

namespace apps {

/// The settings that bear on the backend for a key that is used once. A device or a budget asks for a GPU.
struct OneProof {
  grothkit::CpuOptions cpu;
  std::optional<int> device;
  std::optional<std::size_t> memory_budget;

  /// Whether no GPU is asked for, and the CPU would finish before CUDA has started and stopped. The rates are those of
  /// docs/performance.md, "Choosing a backend".
  template <grothkit::PairingCurve C>
  bool keeps_to_cpu(const grothkit::KeyHeader<C>& key, bool mostly_bits) const {
    using grothkit::Instructions;
    constexpr double cuda_start_us = 390e3, us_per_row = 3.5, us_per_wire = 7.5;
    const bool ifma = std::min(cpu.instructions.value_or(Instructions::ifma), grothkit::available_instructions()) ==
                      Instructions::ifma;
    const unsigned cores = grothkit::default_thread_count(),
                   threads = cpu.threads != 0 ? std::min(cpu.threads, cores) : cores;
    const double slowdown = (ifma ? 1 : 2.8) * (sizeof(typename C::Fq) > 32 ? 1.8 : 1);
    const double work = us_per_row * static_cast<double>(key.domain_size) +
                        (mostly_bits ? 0 : us_per_wire * static_cast<double>(key.wires));
    return !device && !memory_budget && work * slowdown < cuda_start_us * threads;
  }
};

}  // namespace apps
