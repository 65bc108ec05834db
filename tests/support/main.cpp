#if GROTHKIT_CATCH_MAJOR >= 3
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#endif

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <stdexcept>

#include "test.hpp"

namespace test {
namespace {
bool skipped = false;
}

namespace fs = std::filesystem;

void skip(const std::string& reason) {
  fmt::print("SKIPPED: {}\n", reason);
  skipped = true;
}

std::mt19937_64 generator() {
#if GROTHKIT_CATCH_MAJOR >= 3
  return std::mt19937_64{Catch::getSeed()};
#else
  return std::mt19937_64{Catch::rngSeed()};
#endif
}

fs::path own_data(const std::string& name) { return fs::path{"tests/data"} / name; }

std::optional<fs::path> shared_data() {
  const char* named = std::getenv("GROTHKIT_SHARED_DATA");
  fs::path folder = named != nullptr ? named : "../shared/data";
  if (fs::is_directory(folder)) return folder;
  skip(fmt::format("{} is absent; set GROTHKIT_SHARED_DATA to the folder of public test data", folder.string()));
  return std::nullopt;
}

std::string read_file(const fs::path& path) {
  std::ifstream file{path, std::ios::binary};
  if (!file) throw std::runtime_error("cannot open " + path.string() + "; run the tests from the project's root");
  std::string content(fs::file_size(path), '\0');
  file.read(content.data(), static_cast<std::streamsize>(content.size()));
  return content;
}

void write_file(const fs::path& path, const std::string& content) { std::ofstream{path, std::ios::binary} << content; }

ScratchFolder::ScratchFolder() {
  std::string name = (fs::temp_directory_path() / "grothkit-test-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a scratch folder");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::size_t ScratchFolder::entries() const {
  return static_cast<std::size_t>(std::distance(fs::directory_iterator{path_}, fs::directory_iterator{}));
}

}  // namespace test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): Catch2 reports what the tests throw
  constexpr int skipped_status = 77;
  if (Catch::Session{}.run(argc, argv) != 0) return 1;
  return test::skipped ? skipped_status : 0;
}
