#pragma once

// The operators of the circom language, on field elements as a generator keeps them in its memory.
//
// An element is a signed 32-bit value, a word of flags and four limbs. Unless it is flagged long, the 32-bit value is
// the element. If it is flagged Montgomery, the limbs hold that form of it; if it is only long, the plain integer.
// The module's own functions take any of these forms and no result depends on which, so those here choose freely.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <grothkit/circom/detail/program.hpp>
#include <grothkit/field/prime_field.hpp>
#include <utility>

namespace grothkit::detail::wasm {

inline constexpr std::size_t element_bytes = 40;

template <class T>
T load(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void store(std::byte* at, const T& value) {
  std::memcpy(at, &value, sizeof value);
}

/// Each result may take the place of an operand.
class Elements {
 public:
  using Int = BigInt<4>;
  using In = const std::byte*;
  using Out = std::byte*;

  /// The prime must have 193 to 255 bits.
  template <Prime F>
  static Elements over() {
    Elements field;
    field.p_ = F::modulus;
    field.half_ = F::modulus >> 1;
    field.bits_ = F::bits;
    field.one_ = F::one().montgomery();
    field.multiply_ = [](const Int& a, const Int& b) {
      return (F::from_montgomery_unchecked(a) * F::from_montgomery_unchecked(b)).montgomery();
    };
    field.invert_ = [](const Int& a) { return F::from_montgomery_unchecked(a).inverse().montgomery(); };
    field.r_squared_ = Modulus<typename F::Spec>::r_squared;
    field.r_cubed_ = field.multiply_(field.r_squared_, field.r_squared_);
    return field;
  }

  static void copy(Out r, In a) {
    const auto head = load<std::uint64_t>(a);
    if (head >> 32 != 0) store(r + 8, limbs(a));
    store(r, head);
  }

  static bool is_true(In a) { return is_long(a) ? !limbs(a).is_zero() : small(a) != 0; }
  static void set_small(Out r, std::int32_t value) { store<std::uint64_t>(r, static_cast<std::uint32_t>(value)); }
  std::uint32_t to_int(In a) const { return is_long(a) ? long_to_int(a) : load<std::uint32_t>(a); }
  void to_long(Out r) const { set_long(r, plain(r), false); }

  void add(Out r, In a, In b) const { are_small(a, b) ? set(r, small(a) + small(b)) : long_sum(r, a, b, false); }
  void subtract(Out r, In a, In b) const { are_small(a, b) ? set(r, small(a) - small(b)) : long_sum(r, a, b, true); }
  void multiply(Out r, In a, In b) const { are_small(a, b) ? set(r, small(a) * small(b)) : long_product(r, a, b); }
  bool equal(In a, In b) const { return are_small(a, b) ? small(a) == small(b) : long_equal(a, b); }
  /// Values above half the prime count as negative.
  bool less(In a, In b) const { return are_small(a, b) ? small(a) < small(b) : long_less(a, b); }

  /// The operators that are rarer. One that has a single operand takes `a`. False for an integer division by zero.
  [[gnu::noinline]] bool apply(Op op, Out r, In a, In b) const {
    const auto each_limb = [&](auto combine) {
      Int x = plain(a);
      const Int y = plain(b);
      for (std::size_t i = 0; i < 4; ++i) x.limbs[i] = combine(x.limbs[i], y.limbs[i]);
      set_cut(r, x);
    };
    switch (op) {
      case Op::field_negate:
        subtract(r, zero, a);
        break;
      case Op::field_divide:
        set_long(r, multiply_(montgomery(a), invert_(montgomery(b))), true);
        break;
      case Op::field_power:
        set_long(r, power(montgomery(a), plain(b)), true);
        break;
      case Op::field_quotient:
      case Op::field_remainder: {
        if (!is_true(b)) return false;
        Int rest = plain(a);
        const Int quotient = divide(rest, plain(b));
        set(r, op == Op::field_quotient ? quotient : rest);
        break;
      }
      case Op::field_left:
      case Op::field_right:
        shift(r, plain(a), plain(b), op == Op::field_left);
        break;
      case Op::field_and:
        each_limb(std::bit_and<>{});
        break;
      case Op::field_or:
        each_limb(std::bit_or<>{});
        break;
      case Op::field_xor:
        each_limb(std::bit_xor<>{});
        break;
      case Op::field_complement:
        set_cut(r, Int{} - Int{{1}} - plain(a));
        break;
      case Op::field_both:
        set_small(r, is_true(a) && is_true(b) ? 1 : 0);
        break;
      case Op::field_either:
        set_small(r, is_true(a) || is_true(b) ? 1 : 0);
        break;
      default:
        set_small(r, is_true(a) ? 0 : 1);
    }
    return true;
  }

 private:
  static constexpr std::uint32_t long_flag = 1U << 31, montgomery_flag = 1U << 30;
  static constexpr std::byte zero[element_bytes]{};

  static std::uint32_t flags(In a) { return load<std::uint32_t>(a + 4); }
  static bool is_long(In a) { return (flags(a) & long_flag) != 0; }
  static bool has_montgomery(In a) { return (flags(a) & montgomery_flag) != 0; }
  static bool is_only_montgomery(In a) { return is_long(a) && has_montgomery(a); }
  static bool are_small(In a, In b) { return ((flags(a) | flags(b)) & long_flag) == 0; }
  static std::int64_t small(In a) { return load<std::int32_t>(a); }
  static Int limbs(In a) { return load<Int>(a + 8); }
  static bool is_word(const Int& x) { return (x.limbs[1] | x.limbs[2] | x.limbs[3]) == 0; }

  static void set_long(Out r, const Int& x, bool is_montgomery) {
    store(r + 8, x);
    store(r, std::uint64_t{long_flag | (is_montgomery ? montgomery_flag : 0)} << 32);
  }

  /// Bits and counters stay small, which keeps them on the fast paths.
  static void set(Out r, const Int& x) {
    if (is_word(x) && x.limbs[0] >> 31 == 0) return store(r, x.limbs[0]);
    set_long(r, x, false);
  }

  void set(Out r, std::int64_t value) const {
    if (value == static_cast<std::int32_t>(value)) return set_small(r, static_cast<std::int32_t>(value));
    set_long(r, reduced(value), false);
  }

  /// Operators on bits keep as many as the prime has, and then reduce.
  void set_cut(Out r, Int x) const {
    x.limbs[3] &= ~std::uint64_t{0} >> (256 - bits_);
    set(r, x < p_ ? x : x - p_);
  }

  Int reduced(std::int64_t value) const {
    const auto word = static_cast<std::uint64_t>(value);
    return value < 0 ? p_ - Int{{0 - word}} : Int{{word}};
  }

  Int plain(In a) const {
    if (!is_long(a)) return reduced(small(a));
    return has_montgomery(a) ? multiply_(limbs(a), Int{{1}}) : limbs(a);
  }

  Int montgomery(In a) const {
    if (has_montgomery(a)) return limbs(a);
    return is_true(a) ? multiply_(plain(a), r_squared_) : Int{};
  }

  [[gnu::noinline]] std::uint32_t long_to_int(In a) const {
    const Int x = plain(a);
    return static_cast<std::uint32_t>(x > half_ ? x.limbs[0] - p_.limbs[0] : x.limbs[0]);
  }

  [[gnu::noinline]] void long_sum(Out r, In a, In b, bool subtracts) const {
    const bool in_montgomery = is_only_montgomery(a) || is_only_montgomery(b);
    Int x = in_montgomery ? montgomery(a) : plain(a);
    const Int y = in_montgomery ? montgomery(b) : plain(b);
    if (!subtracts) x.add(y);
    if (x.subtract(subtracts ? y : p_) != 0) x.add(p_);
    in_montgomery ? set_long(r, x, true) : set(r, x);
  }

  [[gnu::noinline]] void long_product(Out r, In a, In b) const {
    if (!is_long(a)) std::swap(a, b);
    if (!is_long(b) && small(b) == 0) return set_small(r, 0);
    if (!is_long(b) && small(b) == 1) return copy(r, a);
    if (has_montgomery(a) && has_montgomery(b)) return set_long(r, multiply_(limbs(a), limbs(b)), true);
    if (has_montgomery(b)) std::swap(a, b);
    if (has_montgomery(a)) return set(r, multiply_(limbs(a), plain(b)));
    const Int x = plain(a), y = plain(b);
    if (!is_word(x) || !is_word(y)) return set_long(r, multiply_(multiply_(x, y), r_cubed_), true);
    Int product;
    product.limbs[0] = multiply_add(x.limbs[0], y.limbs[0], 0, product.limbs[1]);
    set(r, product);
  }

  [[gnu::noinline]] bool long_equal(In a, In b) const {
    return has_montgomery(a) && has_montgomery(b) ? limbs(a) == limbs(b) : plain(a) == plain(b);
  }

  [[gnu::noinline]] bool long_less(In a, In b) const {
    const Int x = plain(a), y = plain(b);
    return (x > half_) != (y > half_) ? x > half_ : x < y;
  }

  static Int shifted_left(const Int& x, std::size_t count) {
    Int result;
    const std::size_t whole = count / 64, part = count % 64;
    for (std::size_t i = whole; i < 4; ++i) {
      result.limbs[i] = x.limbs[i - whole] << part;
      if (part != 0 && i > whole) result.limbs[i] |= x.limbs[i - whole - 1] >> (64 - part);
    }
    return result;
  }

  /// A negative count shifts the other way.
  void shift(Out r, const Int& x, Int count, bool left) const {
    if (count > half_) {
      count = p_ - count;
      left = !left;
    }
    if (!is_word(count) || count.limbs[0] >= bits_) return set_small(r, 0);
    left ? set_cut(r, shifted_left(x, count.limbs[0])) : set(r, x >> count.limbs[0]);
  }

  Int power(const Int& base, const Int& exponent) const {
    Int result = one_;
    for (unsigned i = exponent.bit_width(); i-- > 0;) {
      result = multiply_(result, result);
      if (exponent.bit(i)) result = multiply_(result, base);
    }
    return result;
  }

  /// Returns the quotient, and leaves the remainder in `rest`.
  static Int divide(Int& rest, const Int& divisor) {
    Int quotient;
    if (divisor.is_zero()) return quotient;  // only from limbs that are not below the prime
    if (is_word(divisor)) {
      quotient = rest;
      rest = Int{{quotient.divide(divisor.limbs[0])}};
    } else if (rest >= divisor) {
      for (unsigned i = rest.bit_width() - divisor.bit_width() + 1; i-- > 0;) {
        Int fewer = rest;
        if (fewer.subtract(shifted_left(divisor, i)) != 0) continue;
        rest = fewer;
        quotient.limbs[i / 64] |= std::uint64_t{1} << (i % 64);
      }
    }
    return quotient;
  }

  Int p_, half_, one_, r_squared_, r_cubed_;
  unsigned bits_ = 0;
  Int (*multiply_)(const Int&, const Int&) = nullptr;
  Int (*invert_)(const Int&) = nullptr;
};

}  // namespace grothkit::detail::wasm
