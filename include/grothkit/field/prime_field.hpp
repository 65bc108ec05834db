#pragma once

// Integers modulo a prime, in Montgomery form [Mon85].

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/bigint.hpp>
#include <grothkit/core/error.hpp>
#include <grothkit/core/random.hpp>
#include <grothkit/field/detail/host_arithmetic.hpp>
#include <grothkit/field/detail/inversion.hpp>
#include <grothkit/field/detail/literal_checks.hpp>
#include <grothkit/field/detail/portable_arithmetic.hpp>
#include <grothkit/field/detail/ptx_arithmetic.hpp>
#include <grothkit/field/field.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

// The one place that chooses a multiplier. `std::is_constant_evaluated` would make nvcc drop the calling kernel.
#ifdef __CUDA_ARCH__
#define GROTHKIT_DETAIL_ARITHMETIC(call) \
  (__builtin_is_constant_evaluated() ? detail::PortableArithmetic<Spec>::call : detail::PtxArithmetic<Spec>::call)
#else
#define GROTHKIT_DETAIL_ARITHMETIC(call) \
  (__builtin_is_constant_evaluated() ? detail::PortableArithmetic<Spec>::call : detail::HostArithmetic<Spec>::call)
#endif

namespace grothkit {

/// Names a prime field: `static constexpr auto modulus = 0x..._big;`. For NTTs it also has `generator`, a small
/// non-square that fixes the default roots of unity.
template <class Spec>
concept FieldSpec = std::same_as<std::remove_cv_t<decltype(Spec::modulus)>, BigInt<Spec::modulus.limb_count>>;

/// An integer modulo a prime of any width. It is stored as value * 2^(64 limbs) mod p (Montgomery form), fully reduced,
/// in little-endian limbs, so equal elements have equal bytes on the host and on the device. If p has at most 32 bits,
/// it is stored as value * 2^32 mod p, in four bytes.
template <FieldSpec S>
class alignas(detail::NarrowSpec<S>            ? 4
              : S::modulus.limb_count % 2 == 0 ? 16
                                               : 8) PrimeField : public detail::FieldOperators<PrimeField<S>> {
  using M = detail::Modulus<S>;
  static_assert(detail::generator_fits<S>(), "the generator is a square in this field: check it and the modulus");

 public:
  using Spec = S;
  using Int = typename M::Int;
  static constexpr Int modulus = M::p;
  static constexpr unsigned bits = modulus.bit_width();

  constexpr PrimeField() = default;

  /// Reduces any built-in integer, negative ones too.
  template <std::integral T>
    requires(sizeof(T) <= 8)
  GROTHKIT_INLINE constexpr PrimeField(T value) {  // NOLINT(google-explicit-constructor)
    constexpr Int p = M::p;
    bool negative = false;
    if constexpr (std::is_signed_v<T>) negative = value < 0;
    auto magnitude = static_cast<std::uint64_t>(value);
    if (negative) magnitude = 0 - magnitude;
    if constexpr (M::limbs == 1) magnitude %= p.limbs[0];
    *this = from_int_unchecked(Int{{magnitude}});
    if (negative) *this = -*this;
  }

  /// Throws `InputError` unless the value is below the modulus; in a constant expression, that stops the build.
  template <std::size_t N>
  constexpr PrimeField(const BigInt<N>& value) {  // NOLINT(google-explicit-constructor)
    if (value.bit_width() > bits || value.template resized<M::limbs>() >= modulus) {
      if (__builtin_is_constant_evaluated()) detail::a_field_element_must_be_below_the_modulus();
      throw InputError("a field element must be below the modulus");
    }
    *this = from_int_unchecked(value.template resized<M::limbs>());
  }

  /// Reads a decimal or "0x" number. Empty if it is anything else, or is not below the modulus.
  static constexpr std::optional<PrimeField> parse(std::string_view text) {
    const std::optional<Int> value = Int::parse(text);
    if (!value || *value >= modulus) return std::nullopt;
    return from_int_unchecked(*value);
  }

  /// `value` must be below the modulus.
  static GROTHKIT_INLINE constexpr PrimeField from_int_unchecked(const Int& value) {
    constexpr Int r_squared = M::r_squared;
    return from_montgomery_unchecked(value) * from_montgomery_unchecked(r_squared);
  }

  /// `form` must be below the modulus.
  static GROTHKIT_INLINE constexpr PrimeField from_montgomery_unchecked(const Int& form) {
    PrimeField result;
    result.form_ = form;
    return result;
  }

  /// Uniform over the field.
  template <RandomWords Random>
  static PrimeField random(Random& random) {
    Int form;
    do {
      for (std::uint64_t& limb : form.limbs) limb = random();
      form.limbs[M::limbs - 1] >>= 64 * M::limbs - bits;
    } while (form >= modulus);
    return from_montgomery_unchecked(form);
  }

  /// From the operating system's generator.
  static PrimeField random() {
    SecureRandom words;
    return random(words);
  }

  template <RandomWords Random>
  static PrimeField random_nonzero(Random& words) {
    PrimeField value;
    while (value.is_zero()) value = random(words);
    return value;
  }

  static GROTHKIT_INLINE constexpr PrimeField zero() { return {}; }

  static GROTHKIT_INLINE constexpr PrimeField one() {
    constexpr Int r = M::r;
    return from_montgomery_unchecked(r);
  }

  GROTHKIT_INLINE constexpr std::conditional_t<M::narrow, Int, const Int&> montgomery() const { return form_; }
  GROTHKIT_INLINE constexpr Int to_int() const {
#ifdef __CUDA_ARCH__
    if (!__builtin_is_constant_evaluated()) return detail::PtxArithmetic<Spec>::divide_by_r(form_);
#endif
    return (*this * from_montgomery_unchecked(Int{{1}})).form_;
  }
  std::string to_string() const { return to_int().to_string(); }

  GROTHKIT_INLINE constexpr bool is_zero() const { return form_.is_zero(); }

  /// False only for bytes that were copied in from outside and are not below the modulus.
  GROTHKIT_INLINE constexpr bool is_canonical() const {
    constexpr Int p = M::p;
    return form_ < p;
  }

  friend GROTHKIT_INLINE constexpr bool operator==(const PrimeField& a, const PrimeField& b) {
    return a.form_ == b.form_;
  }

  friend GROTHKIT_INLINE constexpr PrimeField operator+(const PrimeField& a, const PrimeField& b) {
    return from_montgomery_unchecked(GROTHKIT_DETAIL_ARITHMETIC(add(a.form_, b.form_)));
  }

  friend GROTHKIT_INLINE constexpr PrimeField operator-(const PrimeField& a, const PrimeField& b) {
    return from_montgomery_unchecked(GROTHKIT_DETAIL_ARITHMETIC(subtract(a.form_, b.form_)));
  }

  friend GROTHKIT_INLINE constexpr PrimeField operator*(const PrimeField& a, const PrimeField& b) {
    return from_montgomery_unchecked(GROTHKIT_DETAIL_ARITHMETIC(multiply(a.form_, b.form_)));
  }

  GROTHKIT_INLINE constexpr PrimeField square() const {
    return from_montgomery_unchecked(GROTHKIT_DETAIL_ARITHMETIC(square(form_)));
  }

  /// ab + cd, with one reduction where the modulus leaves room for it.
  static GROTHKIT_INLINE constexpr PrimeField dot(const PrimeField& a, const PrimeField& b, const PrimeField& c,
                                                  const PrimeField& d) {
    if constexpr (M::headroom >= 3) {
      return from_montgomery_unchecked(GROTHKIT_DETAIL_ARITHMETIC(dot(a.form_, b.form_, c.form_, d.form_)));
    } else {
      return a * b + c * d;
    }
  }

  /// The inverse, or zero for zero.
  GROTHKIT_INLINE constexpr PrimeField inverse() const {
#ifdef __CUDA_ARCH__
    return from_montgomery_unchecked(detail::Inversion<Spec, std::int32_t, std::int64_t>::invert(form_));
#else
    return from_montgomery_unchecked(detail::Inversion<Spec, std::int64_t, detail::Int128>::invert(form_));
#endif
  }

  /// Euler's criterion. Zero counts as a square.
  GROTHKIT_INLINE constexpr bool is_square() const {
    constexpr Int exponent = M::half;
    return pow(*this, exponent) != -one();
  }

 private:
  std::conditional_t<M::narrow, detail::NarrowForm, Int> form_;
};

/// An instance of `PrimeField`.
template <class F>
concept Prime = std::same_as<F, PrimeField<typename F::Spec>>;

}  // namespace grothkit

#undef GROTHKIT_DETAIL_ARITHMETIC
