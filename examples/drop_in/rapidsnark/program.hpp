#pragma once

// What rapidsnark's two programs share. Both report on standard error, and exit with 0 or 1.

#include <csignal>
#include <cstdio>
#include <exception>

template <class Work>
int run_program(bool has_arguments, const char* usage, Work work) noexcept try {
  (void)std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, which is reported
  if (has_arguments) return work() ? 0 : 1;
  (void)std::fprintf(stderr, "Usage: %s\n", usage);
  return 1;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "Error: %s\n", error.what());
  return 1;
}
