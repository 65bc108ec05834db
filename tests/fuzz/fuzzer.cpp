// A libFuzzer target for the parser GROTHKIT_FUZZ_PARSER. Any exception but a refusal ends it.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/error.hpp>

#include "parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz::meaning(GROTHKIT_FUZZ_PARSER, {reinterpret_cast<const char*>(data), size});
  } catch (const grothkit::InputError&) {
    return 0;
  }
  return 0;
}
