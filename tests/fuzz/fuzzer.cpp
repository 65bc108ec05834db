// A libFuzzer target for the parser GROTHKIT_FUZZ_PARSER. Any exception but a refusal ends it.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/error.hpp>

#include "parsers.hpp"

static bool is_accepted(std::string_view parser, std::string_view bytes) try {
  fuzz::meaning(parser, bytes);
  return true;
} catch (const grothkit::InputError&) {
  return false;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::string_view parser = GROTHKIT_FUZZ_PARSER;
  const std::string_view bytes{reinterpret_cast<const char*>(data), size};
  is_accepted(parser, bytes);
  if (bytes.starts_with("gk")) is_accepted(parser, fuzz::with_right_checksums(bytes));
  return 0;
}
