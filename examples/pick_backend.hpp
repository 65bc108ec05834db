#pragma once

// Lets each example run on either backend: `example` or `example cpu` uses the CPU, and `example cuda` the GPU.

#include <fmt/format.h>

#include <cstdio>
#include <exception>
#include <grothkit/grothkit.hpp>
#include <string>
#include <variant>

#include "apps/common/backend.hpp"

/// The exit status of `example(backend)`: 0 if it returns true, 2 for an unknown backend, and 77, which ctest shows as
/// skipped, with no GPU.
template <class Example>
int run_example(int argc, char** argv, Example example, grothkit::Timeline* timeline = nullptr) noexcept try {
  const std::string kind = argc < 2 ? "cpu" : argv[1];
  if (kind != "cpu" && kind != "cuda") {
    fmt::print(stderr, "error: the first argument must be cpu or cuda, not \"{}\"\n", kind);
    return 2;
  }
  if (kind == "cuda" && !apps::uses_cuda({.kind = "auto"})) {
    std::puts("SKIPPED: there is no CUDA device, or this build has no CUDA");
    return 77;
  }
  const apps::AnyBackend backend = apps::make_backend({.kind = kind}, timeline);
  return std::visit(example, backend) ? 0 : 1;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
