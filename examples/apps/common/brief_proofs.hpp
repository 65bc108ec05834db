#pragma once

// Whether a key that is used once is worth starting a GPU for.

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <grothkit/cpu/cpu.hpp>
#include <grothkit/groth16/keys.hpp>
#include <optional>
#include <string_view>

#include "arguments.hpp"

namespace apps {

/// Whether the CPU would finish one proof before CUDA has started and stopped. Naming a device or a memory budget asks
/// for a GPU, so no proof is brief then. The rates are those of docs/performance.md, "Choosing a backend".
template <grothkit::PairingCurve C>
bool is_brief(const BackendArguments& backend, std::optional<std::size_t> memory_budget,
              const grothkit::KeyHeader<C>& key, bool mostly_bits) {
  using grothkit::Instructions;
  constexpr double us_per_row = 3.5, us_per_wire = 7.5;
  const char* const queues = std::getenv("CUDA_DEVICE_MAX_CONNECTIONS");
  const double cuda_start_us = queues != nullptr && queues == std::string_view{"1"} ? 220e3 : 390e3;
  const bool ifma = std::min(backend.instructions.value_or(Instructions::ifma), grothkit::available_instructions()) ==
                    Instructions::ifma;
  const unsigned cores = grothkit::default_thread_count(),
                 threads = backend.threads != 0 ? std::min(backend.threads, cores) : cores;
  const double slowdown = (ifma ? 1 : 2.8) * (sizeof(typename C::Fq) > 32 ? 1.8 : 1);
  const double work = us_per_row * static_cast<double>(key.domain_size) +
                      (mostly_bits ? 0 : us_per_wire * static_cast<double>(key.wires));
  return !backend.device && !memory_budget && work * slowdown < cuda_start_us * threads;
}

}  // namespace apps
