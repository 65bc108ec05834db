#pragma once

// Byte counts: their literals, their printing, and arithmetic that checks them.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/core/config.hpp>
#include <grothkit/core/error.hpp>
#include <limits>
#include <string>

namespace grothkit {

inline namespace literals {
constexpr std::size_t operator""_KiB(unsigned long long count) { return count << 10; }
constexpr std::size_t operator""_MiB(unsigned long long count) { return count << 20; }
constexpr std::size_t operator""_GiB(unsigned long long count) { return count << 30; }
}  // namespace literals

/// A byte count for people: "812 B", "1.5 GiB".
inline std::string format_bytes(std::size_t bytes) {
  if (bytes < 1_KiB) return fmt::format("{} B", bytes);
  const auto amount = static_cast<double>(bytes);
  if (bytes < 1_MiB) return fmt::format("{:.1f} KiB", amount / 1_KiB);
  if (bytes < 1_GiB) return fmt::format("{:.1f} MiB", amount / 1_MiB);
  return fmt::format("{:.1f} GiB", amount / 1_GiB);
}

namespace detail {

GROTHKIT_INLINE constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return a / b + (a % b != 0 ? 1 : 0); }

/// `std::min` for host and device.
template <class T>
GROTHKIT_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

/// The size of `count` objects. Half the address space is the limit, so callers may round the result up.
template <class T>
std::size_t checked_bytes(std::size_t count) {
  if (count > std::numeric_limits<std::size_t>::max() / 2 / sizeof(T))
    throw ResourceError(fmt::format("{} elements of {} bytes exceed the address space", count, sizeof(T)));
  return count * sizeof(T);
}

inline void require_same_size(std::size_t a, std::size_t b, const char* operation) {
  if (a != b) throw InputError(fmt::format("{} needs arrays of one length but got {} and {}", operation, a, b));
}

}  // namespace detail
}  // namespace grothkit
