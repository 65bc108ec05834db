#pragma once

// A slip of snarkjs's that every key's circuit hash has to repeat. From 2^15 rows on, it hashes one difference of
// powers too many. If the circuit fills the ptau, that takes the bytes after the last power for a point, so the result
// depends on how its arithmetic treats numbers that are not below the prime.

#include <cstddef>
#include <grothkit/curve/point.hpp>

namespace grothkit::detail {

inline constexpr std::size_t least_overrun_domain = std::size_t{1} << 15;

/// Any number of F's width, as a Montgomery form. A result is corrected by p at most once, and then cut to that width.
template <Prime F>
struct LooseElement {
  using Int = typename F::Int;
  static constexpr std::size_t limbs = Int::limb_count;
  using Wide = BigInt<2 * limbs + 1>;

  Int form;

  Wide wide() const { return form.template resized<Wide::limb_count>(); }

  static LooseElement corrected(const Wide& value) {
    const Wide p = LooseElement{F::modulus}.wide();
    return {(value >= p ? value - p : value).template resized<limbs>()};
  }

  LooseElement operator+(const LooseElement& b) const { return corrected(wide() + b.wide()); }
  LooseElement operator-(const LooseElement& b) const { return {form - b.form + (form < b.form ? F::modulus : Int{})}; }

  LooseElement operator*(const LooseElement& b) const {
    Wide product = wide() * b.wide();
    for (std::size_t bit = 0; bit < 64 * limbs; ++bit)
      product = (product.bit(0) ? product + LooseElement{F::modulus}.wide() : product) >> 1;
    return corrected(product);
  }

  F reduced() const {
    Int rest = form;
    while (rest >= F::modulus) rest.subtract(F::modulus);
    return F::from_montgomery_unchecked(rest);
  }
};

/// bytes - point, by the formula mmadd-2007-bl of the Explicit-Formulas Database.
template <Group G>
Affine<G> overrun_difference(const Affine<G>& bytes, const Affine<G>& point) {
  using Loose = LooseElement<typename G::Coordinate>;
  const auto twice = [](const Loose& value) { return value + value; };
  const Loose x1{bytes.x.montgomery()}, y1{bytes.y.montgomery()}, x2{point.x.montgomery()}, y2{(-point.y).montgomery()};
  const Loose h = x2 - x1, i = twice(twice(h * h)), j = h * i, r = twice(y2 - y1), v = x1 * i;
  const Loose x3 = r * r - j - twice(v), y3 = (v - x3) * r - twice(y1 * j);
  const auto scale = twice(h).reduced().inverse();
  return {x3.reduced() * scale.square(), y3.reduced() * scale.square() * scale};
}

}  // namespace grothkit::detail
