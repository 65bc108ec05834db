#pragma once

// What rapidsnark's two programs share. Both report on standard error, and exit with 0 or 1.

#include <cstdio>
#include <exception>

#include "../../common/process.hpp"

template <class Work>
int run_program(bool has_arguments, const char* usage, Work work) noexcept try {
  apps::prepare_process();
  if (has_arguments) return work() ? 0 : 1;
  (void)std::fprintf(stderr, "Usage: %s\n", usage);
  return 1;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "Error: %s\n", error.what());
  return 1;
}
