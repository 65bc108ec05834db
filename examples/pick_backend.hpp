#pragma once

// Lets each example run on either backend: `example` or `example cpu` uses the CPU, and `example cuda` the GPU.

#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <grothkit/grothkit.hpp>
#include <string_view>

#if GROTHKIT_EXAMPLE_CUDA
#include <grothkit/cuda/cuda.hpp>
#endif

/// The exit status of `example(backend)`: 0 if it returns true, 2 for an unknown backend, and 77, which ctest shows as
/// skipped, with no GPU.
template <class Example>
int run_example(int argc, char** argv, Example example, grothkit::Timeline* timeline = nullptr) noexcept try {
  const std::string_view backend = argc < 2 ? "cpu" : argv[1];
  if (backend == "cpu") return example(grothkit::Cpu{{.timeline = timeline}}) ? 0 : 1;
  if (backend != "cuda") {
    fmt::print(stderr, "error: the first argument must be cpu or cuda, not \"{}\"\n", backend);
    return 2;
  }
#if GROTHKIT_EXAMPLE_CUDA
  if (grothkit::cuda_device_count() > 0) return example(grothkit::Cuda{{.timeline = timeline}}) ? 0 : 1;
#endif
  std::puts("SKIPPED: there is no CUDA device, or this build has no CUDA");
  return 77;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
