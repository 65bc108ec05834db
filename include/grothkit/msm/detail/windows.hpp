#pragma once

// Cuts scalars into the signed digits [Boo51] of Pippenger's bucket method [Pip80], and chooses their width.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <grothkit/field/prime_field.hpp>

namespace grothkit::detail {

/// What a backend's MSM pays for a bucket, in additions of a base, and the widest window that it would choose.
struct MsmCosts {
  double bucket = 0;
  unsigned widest = 0;
};

/// How a scalar's bits are cut into windows. The first `wide` windows have `width` bits and the rest one fewer, so no
/// short top window sends every scalar to a handful of buckets. With several copies of the bases, the scalar is first
/// cut into as many equal parts; copy j is the base times 2^(j span()), and the parts share the windows' buckets.
struct Windows {
  unsigned count = 0, width = 0, wide = 0, copies = 1;

  /// The fewest windows of at most `max_width` bits.
  static constexpr Windows cover(unsigned scalar_bits, unsigned max_width, unsigned copies = 1) {
    const auto bits = static_cast<unsigned>(ceil_div(scalar_bits, copies));
    const auto count = static_cast<unsigned>(ceil_div(bits, max_width));
    const auto width = static_cast<unsigned>(ceil_div(bits, count));
    return {count, width, bits - count * (width - 1), copies};
  }

  static constexpr Windows cheapest(unsigned scalar_bits, std::size_t scalars, const MsmCosts& costs,
                                    unsigned copies = 1) {
    Windows best = cover(scalar_bits, 2, copies);
    for (unsigned width = 3; width <= costs.widest; ++width) {
      const Windows next = cover(scalar_bits, width, copies);
      if (next.cost(scalars, costs) < best.cost(scalars, costs)) best = next;
    }
    return best;
  }

  /// The cost of an MSM, in additions of a base: one for each digit, and the price of each bucket that can be used.
  constexpr double cost(std::size_t scalars, const MsmCosts& costs) const {
    return static_cast<double>(scalars) * count * copies + costs.bucket * buckets() * (count + wide) / 2;
  }

  GROTHKIT_INLINE constexpr unsigned start(unsigned window) const {
    return window * (width - 1) + lesser(window, wide);
  }
  GROTHKIT_INLINE constexpr unsigned bits(unsigned window) const { return window < wide ? width : width - 1; }
  GROTHKIT_INLINE constexpr unsigned span() const { return start(count); }

  /// The buckets of one window. Digits are signed, so bucket k takes the digits k + 1 and -(k + 1).
  GROTHKIT_INLINE constexpr std::uint32_t buckets() const { return 1U << width >> 1; }
};

/// A signed digit: its magnitude times two, plus one if it is negative.
struct Digit {
  std::uint32_t code = 0;

  /// Booth's recoding: a window's bits as a two's complement number, plus the bit below the window, with which
  /// `from_below` starts. Each digit depends on its own bits alone, so windows can be taken in any order.
  static GROTHKIT_INLINE constexpr Digit recode(std::uint64_t from_below, unsigned width, bool negate) {
    const auto bits = static_cast<std::uint32_t>(from_below & ((2U << width) - 1));
    const std::uint32_t top = bits >> width, magnitude = (((bits ^ (0 - top)) & ((1U << width) - 1)) + 1) >> 1;
    return {magnitude << 1 | (top ^ (negate ? 1U : 0U))};
  }

  GROTHKIT_INLINE constexpr bool is_zero() const { return code < 2; }
  GROTHKIT_INLINE constexpr bool negative() const { return (code & 1) != 0; }
  GROTHKIT_INLINE constexpr std::uint32_t bucket() const { return (code >> 1) - 1; }
};

/// A scalar as the residue nearest to zero. That makes r - 1 as cheap as 1, and frees the top bit, so that the signed
/// digits of `F::bits` bits never carry out.
template <Prime F>
class SignedScalar {
 public:
  SignedScalar() = default;

  GROTHKIT_INLINE explicit SignedScalar(const F& scalar) : magnitude_(scalar.to_int()) {
    constexpr typename F::Int r = F::modulus, half = Modulus<typename F::Spec>::half;
    negative_ = magnitude_ > half;
    if (negative_) magnitude_ = r - magnitude_;
    GROTHKIT_UNROLL
    for (unsigned i = 0; i < F::Int::limb_count; ++i) {
      if (magnitude_.limbs[i] != 0) reach_ = 64 * i + 65 - leading_zeros(magnitude_.limbs[i]);
    }
  }

  /// Digits that start at this bit or above are zero.
  GROTHKIT_INLINE unsigned reach() const { return reach_; }

  GROTHKIT_INLINE const typename F::Int& magnitude() const { return magnitude_; }
  GROTHKIT_INLINE bool negative() const { return negative_; }

  GROTHKIT_INLINE Digit digit(const Windows& windows, unsigned window, unsigned copy = 0) const {
    const unsigned start = copy * windows.span() + windows.start(window);
    if (start >= reach_) return {};
    return Digit::recode(start == 0 ? magnitude_.limbs[0] << 1 : bits_from(start - 1), windows.bits(window), negative_);
  }

 private:
  GROTHKIT_INLINE std::uint64_t bits_from(unsigned bit) const {
    const unsigned limb = bit / 64, shift = bit % 64;
    const std::uint64_t next = limb + 1 < F::Int::limb_count ? magnitude_.limbs[limb + 1] : 0;
    return magnitude_.limbs[limb] >> shift | next << 1 << (63 - shift);
  }

  typename F::Int magnitude_;
  unsigned reach_ = 0;
  bool negative_ = false;
};

}  // namespace grothkit::detail
