#pragma once

// What rapidsnark's two programs share. Both report on standard error, and exit with 0 or 1.

#include <array>
#include <cstdio>
#include <exception>
#include <grothkit/io/input_file.hpp>
#include <string>

inline std::string whole_file(const char* path) {
  const grothkit::InputFile file{path};
  return file.head(file.size());
}

using Message = std::array<char, 1024>;

template <class Work>
int run_program(bool has_arguments, const char* usage, Work work) noexcept try {
  if (has_arguments) return work() ? 0 : 1;
  (void)std::fprintf(stderr, "Usage: %s\n", usage);
  return 1;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "Error: %s\n", error.what());
  return 1;
}
