// The sizes and times that options and settings take.

#include <chrono>
#include <cstddef>
#include <string_view>
#include <utility>

#include "../../examples/apps/common/parse_size.hpp"
#include "support/test.hpp"

TEST_CASE("sizes are exact, with or without a fraction or a unit", "[cli]") {
  const std::pair<std::string_view, std::size_t> sizes[] = {
      {"64.1KB", 64'100},   {"4096000001B", 4'096'000'001}, {"64MiB", 67'108'864},       {"78GiB", 83'751'862'272},
      {"0.5MiB", 524'288},  {"1.5 GiB", 1'610'612'736},     {" 2 GB ", 2'000'000'000},   {"010KiB", 10'240},
      {"1tib", 1ULL << 40}, {"14G", 14'000'000'000},        {"2.5TB", 2'500'000'000'000}};
  for (const auto& [text, bytes] : sizes) {
    CAPTURE(text);
    CHECK(apps::parse_size(text) == bytes);
  }
  CHECK(apps::parse_bytes("0GiB") == 0U);
  for (const std::string_view text : {"", " ", "0", "0.4", "GiB", "-1", "-1GiB", "1,5GiB", "1 5GiB", "1.2.5GiB",
                                      "2_5GiB", "0x10", "1e3", "nan", "infGiB", "5GiBs", "5 GiB free", "99999999TiB"}) {
    CAPTURE(text);
    CHECK(!apps::parse_size(text));
  }
}

TEST_CASE("times are in seconds, minutes or hours, and round up", "[cli]") {
  const std::pair<std::string_view, int> times[] = {{"0", 0},    {"300", 300},   {"90s", 90},
                                                    {"5m", 300}, {"1.5h", 5400}, {"0.2s", 1}};
  for (const auto& [text, seconds] : times) {
    CAPTURE(text);
    CHECK(apps::parse_time(text) == std::chrono::seconds{seconds});
  }
  for (const std::string_view text : {"", "m", "-1s", "5ms", "1h30m", "2d", "300000h"}) {
    CAPTURE(text);
    CHECK(!apps::parse_time(text));
  }
}
