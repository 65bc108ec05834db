#pragma once

// An engine's backends and options, from the command's.

#include <chrono>
#include <functional>
#include <grothkit/pipeline/job_log.hpp>
#include <vector>

#include "run_backend.hpp"

namespace apps {

inline BackendArguments first_backend(BackendArguments backend, const EngineArguments& engine) {
  if (!engine.devices.empty()) backend.device = engine.devices[0];
  return backend;
}

/// The first, and one for each further device.
template <class B>
std::vector<B> all_backends(const B& first, const EngineArguments& arguments) {
  std::vector<B> backends{first};
  for (std::size_t i = 1; i < arguments.devices.size(); ++i) {
#if GROTHKIT_EXAMPLE_CUDA
    if constexpr (std::is_same_v<B, grothkit::Cuda>) {
      backends.emplace_back(grothkit::CudaOptions{
          .device = arguments.devices[i], .threads = first.workers().threads(), .timeline = first.timeline()});
      continue;
    }
#endif
    throw grothkit::InputError("several devices need the CUDA backend");
  }
  return backends;
}

inline grothkit::EngineOptions engine_options(const EngineArguments& arguments, grothkit::JobLog& log) {
  const std::chrono::duration<double, std::milli> wait{arguments.batch_wait_ms};
  return {.synthesis_threads = arguments.synthesis_threads,
          .batch_size = arguments.batch,
          .batch_wait = std::chrono::duration_cast<std::chrono::microseconds>(wait),
          .host_budget = arguments.host_budget,
          .device_budget = arguments.device_budget,
          .observer = std::ref(log)};
}

}  // namespace apps
