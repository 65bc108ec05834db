#include "parse_size.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>

namespace apps {
namespace {

/// CLI11 is exact only for whole numbers, and reads 010 as octal, so it is asked for just one of the unit.
std::optional<double> parse_quantity(std::string_view text, const CLI::Validator& units, double limit) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  double amount = 0;
  const char *const begin = text.data(), *const end = begin + text.size();
  const auto [rest, error] = std::from_chars(begin, end, amount, std::chars_format::fixed);
  std::string unit = "1 " + std::string{rest, end};
  try {
    if (error != std::errc{} || !units(unit).empty()) return std::nullopt;
  } catch (const CLI::ValidationError&) {
    return std::nullopt;
  }
  amount *= std::stod(unit);
  return amount >= 0 && amount < limit ? std::optional{amount} : std::nullopt;
}

}  // namespace

std::optional<std::size_t> parse_bytes(std::string_view text) {
  const std::optional<double> bytes = parse_quantity(text, CLI::AsSizeValue{true}, 1e18);
  return bytes ? std::optional{static_cast<std::size_t>(std::round(*bytes))} : std::nullopt;
}

std::optional<std::size_t> parse_size(std::string_view text) {
  const std::optional<std::size_t> bytes = parse_bytes(text);
  return bytes == 0U ? std::nullopt : bytes;
}

std::optional<std::chrono::seconds> parse_time(std::string_view text) {
  const std::map<std::string, std::uint64_t> units{{"s", 1}, {"m", 60}, {"h", 3600}};
  const std::optional<double> seconds = parse_quantity(text, CLI::AsNumberWithUnit{units}, 1e9);
  if (!seconds) return std::nullopt;
  return std::chrono::ceil<std::chrono::seconds>(std::chrono::duration<double>{*seconds});
}

}  // namespace apps
