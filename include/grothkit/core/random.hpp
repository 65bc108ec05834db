#pragma once

// Random words from the operating system, and the wiping of secrets.

#include <sys/random.h>

#include <cerrno>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <grothkit/core/error.hpp>
#include <limits>
#include <span>
#include <system_error>

namespace grothkit {

/// A source of uniform 64-bit words, such as `SecureRandom` or, for tests, `std::mt19937_64`.
template <class R>
concept RandomWords = requires(R& random) {
  { random() } -> std::unsigned_integral;
  requires R::min() == 0 && R::max() == std::numeric_limits<std::uint64_t>::max();
};

/// The operating system's generator. It holds no state, so threads and forked processes never repeat each other.
struct SecureRandom {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() const {
    result_type word = 0;
    // Reads of up to 256 bytes are whole once the generator is seeded; until then a signal can interrupt them.
    while (::getrandom(&word, sizeof word, 0) != static_cast<ssize_t>(sizeof word)) {
      if (errno != EINTR)
        throw ResourceError("the system's random generator failed: " + std::generic_category().message(errno));
    }
    return word;
  }
};

namespace detail {

/// Overwrites secrets in a way that the optimiser may not drop.
template <class T>
void wipe(std::span<T> secrets) noexcept {
  if (!secrets.empty()) ::explicit_bzero(secrets.data(), secrets.size_bytes());
}

}  // namespace detail
}  // namespace grothkit
