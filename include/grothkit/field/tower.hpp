#pragma once

// The fields Fq6 and Fq12, in which pairings take their values.

#include <array>
#include <cstddef>
#include <grothkit/field/detail/unreduced.hpp>
#include <grothkit/field/quadratic_extension.hpp>

namespace grothkit {

/// Names a degree-12 tower: a quadratic field `Fq2` and an element `xi` of it that is neither a square nor a cube.
/// With a prime field as `Fq2`, every degree is halved, which is what BW6 curves need.
template <class T>
concept TowerSpec =
    (Quadratic<typename T::Fq2> || Prime<typename T::Fq2>) && std::convertible_to<decltype(T::xi), typename T::Fq2>;

template <TowerSpec T>
struct Fq6;
template <TowerSpec T>
struct Fq12;

namespace detail {

/// The value of a field element if it is below 16, else -1.
template <Prime F>
constexpr int small_value(const F& element) {
  const auto value = element.to_int();
  return value.bit_width() <= 4 ? static_cast<int>(value.limbs[0]) : -1;
}

template <TowerSpec T>
struct Xi {
  using Fq2 = typename T::Fq2;
  static constexpr int real = small_value(T::xi.c0), imaginary = small_value(T::xi.c1);

  /// Multiplies an element of Fq2 by xi, whether the element is reduced or not.
  template <class X>
  static GROTHKIT_HOST_OUTLINE constexpr X multiply(const X& a) {
    constexpr Fq2 xi = T::xi;
    if constexpr (real >= 0 && imaginary >= 0) {
      return {combination<real, Fq2::non_residue * imaginary>(a.c0, a.c1), combination<real, imaginary>(a.c1, a.c0)};
    } else if constexpr (std::same_as<X, Fq2>) {
      return a * xi;
    } else {
      return X::product(a.reduce(), xi);
    }
  }
};

template <TowerSpec T>
  requires Prime<typename T::Fq2>
struct Xi<T> {
  static constexpr int positive = small_value(T::xi), negative = small_value(-T::xi);

  template <class X>
  static GROTHKIT_HOST_OUTLINE constexpr X multiply(const X& a) {
    constexpr typename T::Fq2 xi = T::xi;
    if constexpr (positive >= 0) {
      return times<positive>(a);
    } else if constexpr (negative >= 0) {
      return add_times<-negative>(X{}, a);
    } else if constexpr (Prime<X>) {
      return a * xi;
    } else {
      return X::product(a.reduce(), xi);
    }
  }
};

/// Products in Fq6 before their reduction, which is then needed once for each coefficient of a sum of them.
template <TowerSpec T>
struct UnreducedFq6 {
  using Fq2 = typename T::Fq2;
  using Part = Unreduced<Fq2>;

  Part c0, c1, c2;

  // Karatsuba: six products.
  static GROTHKIT_HOST_OUTLINE constexpr UnreducedFq6 product(const Fq6<T>& a, const Fq6<T>& b) {
    const Part p0 = Part::product(a.c0, b.c0), p1 = Part::product(a.c1, b.c1), p2 = Part::product(a.c2, b.c2);
    return {p0 + Xi<T>::multiply(Part::product(a.c1 + a.c2, b.c1 + b.c2) - p1 - p2),
            Part::product(a.c0 + a.c1, b.c0 + b.c1) - p0 - p1 + Xi<T>::multiply(p2),
            Part::product(a.c0 + a.c2, b.c0 + b.c2) - p0 - p2 + p1};
  }

  /// The product with the sparse element b0 + b1 v, in five products in Fq2.
  static GROTHKIT_HOST_OUTLINE constexpr UnreducedFq6 product(const Fq6<T>& a, const Fq2& b0, const Fq2& b1) {
    const Part p0 = Part::product(a.c0, b0), p1 = Part::product(a.c1, b1);
    return {p0 + Xi<T>::multiply(Part::product(a.c2, b1)), Part::product(a.c0 + a.c1, b0 + b1) - p0 - p1,
            Part::product(a.c2, b0) + p1};
  }

  /// The product with an element k of Fq2, or with k v.
  static GROTHKIT_HD constexpr UnreducedFq6 product(const Fq6<T>& a, const Fq2& k) {
    return {Part::product(a.c0, k), Part::product(a.c1, k), Part::product(a.c2, k)};
  }

  static GROTHKIT_HD constexpr UnreducedFq6 product_v(const Fq6<T>& a, const Fq2& k) {
    return {Xi<T>::multiply(Part::product(a.c2, k)), Part::product(a.c0, k), Part::product(a.c1, k)};
  }

  GROTHKIT_HD constexpr Fq6<T> reduce() const { return {c0.reduce(), c1.reduce(), c2.reduce()}; }

  /// (a0 + a1 w)(b0 + b1 w), from a0 b0, a1 b1 and (a0 + a1)(b0 + b1).
  static GROTHKIT_HOST_OUTLINE constexpr Fq12<T> join(const UnreducedFq6& even, const UnreducedFq6& odd,
                                                      const UnreducedFq6& both) {
    return {{(even.c0 + Xi<T>::multiply(odd.c2)).reduce(), (even.c1 + odd.c0).reduce(), (even.c2 + odd.c1).reduce()},
            {(both.c0 - even.c0 - odd.c0).reduce(), (both.c1 - even.c1 - odd.c1).reduce(),
             (both.c2 - even.c2 - odd.c2).reduce()}};
  }
};

/// xi^(k (p - 1) / 6) for k = 0..5: the p-th power maps w^k to that multiple of itself. The power is too long for some
/// compilers' constant evaluation, which leave it to the first use. In a wide field none is allowed to try.
template <TowerSpec T>
const std::array<typename T::Fq2, 6>& frobenius_factors() {
  using Fq2 = typename T::Fq2;
  static const std::array<Fq2, 6> factors = [] {
    auto exponent = PrimeSubfield<Fq2>::Type::modulus;
    if constexpr (sizeof exponent > 48) exponent = at_run_time(exponent);
    exponent.divide(6);
    std::array<Fq2, 6> powers{Fq2::one(), pow(T::xi, exponent)};
    for (std::size_t k = 2; k < 6; ++k) powers[k] = powers[k - 1] * powers[1];
    return powers;
  }();
  return factors;
}

}  // namespace detail

/// c0 + c1 v + c2 v^2 over Fq2, with v^3 = xi.
template <TowerSpec T>
struct Fq6 : detail::FieldOperators<Fq6<T>> {
  using Fq2 = typename T::Fq2;

  Fq2 c0, c1, c2;

  constexpr Fq6() = default;
  GROTHKIT_HD constexpr Fq6(const Fq2& a, const Fq2& b, const Fq2& c) : c0(a), c1(b), c2(c) {}

  static GROTHKIT_HD constexpr Fq6 one() { return {Fq2::one(), {}, {}}; }

  template <RandomWords Random>
  static Fq6 random(Random& random) {
    return {Fq2::random(random), Fq2::random(random), Fq2::random(random)};
  }

  GROTHKIT_HD constexpr bool is_zero() const { return *this == Fq6{}; }

  friend GROTHKIT_HD constexpr bool operator==(const Fq6& a, const Fq6& b) {
    return a.c0 == b.c0 && a.c1 == b.c1 && a.c2 == b.c2;
  }

  friend GROTHKIT_HD constexpr Fq6 operator+(const Fq6& a, const Fq6& b) {
    return {a.c0 + b.c0, a.c1 + b.c1, a.c2 + b.c2};
  }

  friend GROTHKIT_HD constexpr Fq6 operator-(const Fq6& a, const Fq6& b) {
    return {a.c0 - b.c0, a.c1 - b.c1, a.c2 - b.c2};
  }

  friend GROTHKIT_HD constexpr Fq6 operator*(const Fq6& a, const Fq6& b) {
    return detail::UnreducedFq6<T>::product(a, b).reduce();
  }

  friend GROTHKIT_HD constexpr Fq6 operator*(const Fq6& a, const Fq2& k) { return {a.c0 * k, a.c1 * k, a.c2 * k}; }

  GROTHKIT_HD constexpr Fq6 square() const { return *this * *this; }
  GROTHKIT_HD constexpr Fq6 times_v() const { return {xi(c2), c0, c1}; }

  /// The adjugate over the norm. Zero for zero.
  GROTHKIT_HD constexpr Fq6 inverse() const {
    const Fq6 adjugate{c0.square() - xi(c1 * c2), xi(c2.square()) - c0 * c1, c1.square() - c0 * c2};
    return adjugate * (c0 * adjugate.c0 + xi(c2 * adjugate.c1 + c1 * adjugate.c2)).inverse();
  }

 private:
  static GROTHKIT_HD constexpr Fq2 xi(const Fq2& a) { return detail::Xi<T>::multiply(a); }
};

/// c0 + c1 w over Fq6, with w^2 = v.
template <TowerSpec T>
struct Fq12 : detail::FieldOperators<Fq12<T>> {
  Fq6<T> c0, c1;

  constexpr Fq12() = default;
  GROTHKIT_HD constexpr Fq12(const Fq6<T>& a, const Fq6<T>& b) : c0(a.c0, a.c1, a.c2), c1(b.c0, b.c1, b.c2) {}

  static GROTHKIT_HD constexpr Fq12 one() { return {Fq6<T>::one(), {}}; }

  template <RandomWords Random>
  static Fq12 random(Random& random) {
    return {Fq6<T>::random(random), Fq6<T>::random(random)};
  }

  GROTHKIT_HD constexpr bool is_zero() const { return *this == Fq12{}; }

  friend GROTHKIT_HD constexpr bool operator==(const Fq12& a, const Fq12& b) { return a.c0 == b.c0 && a.c1 == b.c1; }
  friend GROTHKIT_HD constexpr Fq12 operator+(const Fq12& a, const Fq12& b) { return {a.c0 + b.c0, a.c1 + b.c1}; }
  friend GROTHKIT_HD constexpr Fq12 operator-(const Fq12& a, const Fq12& b) { return {a.c0 - b.c0, a.c1 - b.c1}; }

  friend GROTHKIT_HD constexpr Fq12 operator*(const Fq12& a, const Fq12& b) {
    using U = detail::UnreducedFq6<T>;
    return U::join(U::product(a.c0, b.c0), U::product(a.c1, b.c1), U::product(a.c0 + a.c1, b.c0 + b.c1));
  }

  GROTHKIT_HD constexpr Fq12 square() const {
    const Fq6<T> cross = c0 * c1;
    return {(c0 + c1) * (c0 + c1.times_v()) - cross - cross.times_v(), cross + cross};
  }

  /// The p^6-th power, which inverts a pairing value.
  GROTHKIT_HD constexpr Fq12 conjugate() const { return {c0, -c1}; }

  /// The inverse, or zero for zero.
  GROTHKIT_HD constexpr Fq12 inverse() const {
    const Fq6<T> scale = (c0.square() - c1.square().times_v()).inverse();
    return {c0 * scale, -(c1 * scale)};
  }

  /// The p-th power. Host only.
  Fq12 frobenius() const {
    const auto& k = detail::frobenius_factors<T>();
    if constexpr (Prime<typename T::Fq2>) {
      return {{c0.c0, c0.c1 * k[2], c0.c2 * k[4]}, {c1.c0 * k[1], c1.c1 * k[3], c1.c2 * k[5]}};
    } else {
      return {{c0.c0.conjugate(), c0.c1.conjugate() * k[2], c0.c2.conjugate() * k[4]},
              {c1.c0.conjugate() * k[1], c1.c1.conjugate() * k[3], c1.c2.conjugate() * k[5]}};
    }
  }
};

}  // namespace grothkit
