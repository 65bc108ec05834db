#pragma once

// Catch2 2 and 3 behind one header, and visible skips, which version 2 lacks.

#if GROTHKIT_CATCH_MAJOR >= 3
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <random>
#include <string>

namespace test {

/// Prints the reason, and makes the run end with the status that ctest shows as "Skipped".
void skip(const std::string& reason);

/// Seeded from Catch2's `--rng-seed`.
std::mt19937_64 generator();

/// A file under tests/data.
std::filesystem::path own_data(const std::string& name);

/// The folder of public vectors and samples, which is no part of the project. Skips the test if it is absent.
std::optional<std::filesystem::path> shared_data();

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& content);

/// An empty folder that is removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::size_t entries() const;

 private:
  std::filesystem::path path_;
};

/// The message of the `Exception` that `work` throws, or "" if it returns.
template <class Exception, class Work>
std::string error_of(Work work) {
  try {
    (void)work();
  } catch (const Exception& error) {
    return error.what();
  }
  return "";
}

}  // namespace test

#define CHECK_CONTAINS(text, part)                     \
  do {                                                 \
    const std::string whole_text(text);                \
    CAPTURE(whole_text, part);                         \
    CHECK(whole_text.find(part) != std::string::npos); \
  } while (false)

/// The expression throws that exception, with `part` in its message.
#define CHECK_ERROR(Exception, part, ...) CHECK_CONTAINS(test::error_of<Exception>([&] { return __VA_ARGS__; }), part)
