#pragma once

// Unsigned integers of a fixed number of limbs, for the host, a device and constant expressions.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/config.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace grothkit {
namespace detail {

__extension__ using Uint128 = unsigned __int128;
__extension__ using Int128 = __int128;

/// The low word of a * b + c + carry, leaving the high word in `carry`. The sum is at most 2^128 - 1.
GROTHKIT_INLINE constexpr std::uint64_t multiply_add(std::uint64_t a, std::uint64_t b, std::uint64_t c,
                                                     std::uint64_t& carry) {
  const Uint128 sum = Uint128{a} * b + c + carry;
  carry = static_cast<std::uint64_t>(sum >> 64);
  return static_cast<std::uint64_t>(sum);
}

/// The number of zero bits above the highest set one. The word must not be zero.
GROTHKIT_INLINE unsigned leading_zeros(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return static_cast<unsigned>(__clzll(static_cast<long long>(word)));
#else
  return static_cast<unsigned>(__builtin_clzll(word));
#endif
}

GROTHKIT_INLINE constexpr std::uint64_t add_with_carry(std::uint64_t a, std::uint64_t b, std::uint64_t& carry) {
#if defined(__x86_64__) && !defined(__CUDACC__)
  if (!__builtin_is_constant_evaluated()) {  // compilers do not turn the portable form into one carry chain
    unsigned long long sum = 0;
    carry = __builtin_ia32_addcarryx_u64(static_cast<unsigned char>(carry), a, b, &sum);
    return sum;
  }
#endif
  const std::uint64_t partial = a + b, sum = partial + carry;
  carry = static_cast<std::uint64_t>(partial < a) | static_cast<std::uint64_t>(sum < partial);
  return sum;
}

GROTHKIT_INLINE constexpr std::uint64_t subtract_with_borrow(std::uint64_t a, std::uint64_t b, std::uint64_t& borrow) {
#if defined(__x86_64__) && !defined(__CUDACC__)
  if (!__builtin_is_constant_evaluated()) {
    unsigned long long difference = 0;
#ifdef __clang__
    borrow = __builtin_ia32_subborrow_u64(static_cast<unsigned char>(borrow), a, b, &difference);
#else
    borrow = __builtin_ia32_sbb_u64(static_cast<unsigned char>(borrow), a, b, &difference);
#endif
    return difference;
  }
#endif
  const std::uint64_t partial = a - b, difference = partial - borrow;
  borrow = static_cast<std::uint64_t>(a < b) | static_cast<std::uint64_t>(partial < borrow);
  return difference;
}

}  // namespace detail

/// An unsigned integer of N 64-bit limbs, least significant first. Operators wrap modulo 2^(64 N).
template <std::size_t N>
struct BigInt {
  static_assert(N > 0);
  static constexpr std::size_t limb_count = N;

  std::uint64_t limbs[N]{};

  GROTHKIT_INLINE constexpr bool is_zero() const {
    std::uint64_t any = 0;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < N; ++i) any |= limbs[i];
    return any == 0;
  }

  /// Bits beyond the top limb are zero.
  GROTHKIT_INLINE constexpr bool bit(std::size_t index) const {
    return index < 64 * N && ((limbs[index / 64] >> (index % 64)) & 1) != 0;
  }

  GROTHKIT_HD constexpr unsigned bit_width() const {
    for (std::size_t i = N; i-- > 0;) {
      if (limbs[i] == 0) continue;
      auto width = static_cast<unsigned>(64 * i);
      for (std::uint64_t top = limbs[i]; top != 0; top >>= 1) ++width;
      return width;
    }
    return 0;
  }

  /// Pads with zeros or drops the top limbs.
  template <std::size_t M>
  GROTHKIT_INLINE constexpr BigInt<M> resized() const {
    BigInt<M> result;
    for (std::size_t i = 0; i < (M < N ? M : N); ++i) result.limbs[i] = limbs[i];
    return result;
  }

  /// Adds in place and returns the carry.
  GROTHKIT_INLINE constexpr std::uint64_t add(const BigInt& other) {
    std::uint64_t carry = 0;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < N; ++i) limbs[i] = detail::add_with_carry(limbs[i], other.limbs[i], carry);
    return carry;
  }

  /// Subtracts in place and returns the borrow.
  GROTHKIT_INLINE constexpr std::uint64_t subtract(const BigInt& other) {
    std::uint64_t borrow = 0;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < N; ++i) limbs[i] = detail::subtract_with_borrow(limbs[i], other.limbs[i], borrow);
    return borrow;
  }

  /// Divides in place and returns the remainder.
  constexpr std::uint64_t divide(std::uint64_t divisor) {
    detail::Uint128 remainder = 0;
    for (std::size_t i = N; i-- > 0;) {
      remainder = (remainder << 64) | limbs[i];
      limbs[i] = static_cast<std::uint64_t>(remainder / divisor);
      remainder %= divisor;
    }
    return static_cast<std::uint64_t>(remainder);
  }

  friend GROTHKIT_INLINE constexpr BigInt operator+(BigInt a, const BigInt& b) {
    a.add(b);
    return a;
  }

  friend GROTHKIT_INLINE constexpr BigInt operator-(BigInt a, const BigInt& b) {
    a.subtract(b);
    return a;
  }

  friend GROTHKIT_HD constexpr BigInt operator*(const BigInt& a, const BigInt& b) {
    BigInt product;
    for (std::size_t i = 0; i < N; ++i) {
      std::uint64_t carry = 0;
      for (std::size_t j = 0; i + j < N; ++j)
        product.limbs[i + j] = detail::multiply_add(a.limbs[j], b.limbs[i], product.limbs[i + j], carry);
    }
    return product;
  }

  friend GROTHKIT_HD constexpr BigInt operator>>(const BigInt& a, std::size_t shift) {
    BigInt result;
    const std::size_t whole = shift / 64, part = shift % 64;
    for (std::size_t i = 0; i + whole < N; ++i) {
      result.limbs[i] = a.limbs[i + whole] >> part;
      if (part != 0 && i + whole + 1 < N) result.limbs[i] |= a.limbs[i + whole + 1] << (64 - part);
    }
    return result;
  }

  friend GROTHKIT_INLINE constexpr bool operator==(const BigInt& a, const BigInt& b) {
    std::uint64_t differing = 0;
    GROTHKIT_UNROLL
    for (std::size_t i = 0; i < N; ++i) differing |= a.limbs[i] ^ b.limbs[i];
    return differing == 0;
  }

  friend GROTHKIT_INLINE constexpr bool operator<(BigInt a, const BigInt& b) { return a.subtract(b) != 0; }
  friend GROTHKIT_INLINE constexpr bool operator>(const BigInt& a, const BigInt& b) { return b < a; }
  friend GROTHKIT_INLINE constexpr bool operator<=(const BigInt& a, const BigInt& b) { return !(b < a); }
  friend GROTHKIT_INLINE constexpr bool operator>=(const BigInt& a, const BigInt& b) { return !(a < b); }

  /// Reads decimal digits, or hexadecimal ones after "0x". Empty for any other text and for a number that does not fit.
  static constexpr std::optional<BigInt> parse(std::string_view text) {
    const bool hexadecimal = text.size() > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    if (text.empty()) return std::nullopt;
    BigInt value;
    for (std::size_t at = hexadecimal ? 2 : 0; at < text.size(); ++at) {
      const int digit = digit_value(text[at]);
      if (digit >= (hexadecimal ? 16 : 10)) return std::nullopt;
      auto carry = static_cast<std::uint64_t>(digit);
      for (std::uint64_t& limb : value.limbs) limb = detail::multiply_add(limb, hexadecimal ? 16 : 10, 0, carry);
      if (carry != 0) return std::nullopt;
    }
    return value;
  }

  /// In decimal.
  std::string to_string() const {
    std::string digits;
    BigInt rest = *this;
    do {
      digits.push_back(static_cast<char>('0' + rest.divide(10)));
    } while (!rest.is_zero());
    std::reverse(digits.begin(), digits.end());
    return digits;
  }

 private:
  static constexpr int digit_value(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    if (c >= 'a' && c <= 'f') return c - 'a' + 10;
    if (c >= 'A' && c <= 'F') return c - 'A' + 10;
    return 16;
  }
};

namespace detail {

template <char... Digits>
struct BigLiteral {
  static constexpr char text[] = {Digits..., '\0'};
  static constexpr auto wide = BigInt<sizeof...(Digits) / 16 + 1>::parse({text, sizeof...(Digits)});
  static_assert(wide.has_value(), "a _big literal is decimal or hexadecimal digits with no separators");
  static constexpr std::size_t limbs = wide->is_zero() ? 1 : (wide->bit_width() + 63) / 64;
  static constexpr BigInt<limbs> value = wide->template resized<limbs>();
};

}  // namespace detail

inline namespace literals {

/// A `BigInt` with as few limbs as hold the number. nvcc warns, wrongly, that one of 65 to 128 bits is too large.
template <char... Digits>
constexpr auto operator""_big() {
  return detail::BigLiteral<Digits...>::value;
}

}  // namespace literals
}  // namespace grothkit
