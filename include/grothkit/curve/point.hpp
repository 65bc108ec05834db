#pragma once

// Points of a curve, in affine and XYZZ coordinates, and the group law.

#include <cstddef>
#include <grothkit/core/bigint.hpp>
#include <grothkit/core/error.hpp>
#include <grothkit/curve/group.hpp>
#include <string>

namespace grothkit {

namespace detail {

template <Group G>
void require_order();

/// A group whose generator's order has yet to be checked.
template <class G>
concept UncheckedGroup = requires { typename G::CurveType; } && !order_is_known<typename G::CurveType>;

}  // namespace detail

/// A point as it is stored. (0, 0), the default, is infinity: it lies on no curve with b != 0.
template <Group G>
struct Affine {
  using GroupType = G;
  using Coordinate = typename G::Coordinate;

  Coordinate x{}, y{};

  static GROTHKIT_INLINE constexpr Affine generator() {
    constexpr Affine point{G::spec.x, G::spec.y};
    return point;
  }

  GROTHKIT_INLINE constexpr bool is_infinity() const { return x.is_zero() && y.is_zero(); }

  /// True for infinity. Says nothing about the subgroup.
  GROTHKIT_INLINE constexpr bool on_curve() const {
    constexpr Coordinate b = G::spec.b;
    return is_infinity() || y.square() == (G::a_is_zero ? x.square() : x.square() + G::a()) * x + b;
  }

  GROTHKIT_INLINE constexpr Affine operator-() const { return {x, -y}; }
  friend GROTHKIT_INLINE constexpr bool operator==(const Affine& p, const Affine& q) {
    return p.x == q.x && p.y == q.y;
  }
};

/// A point to compute with, in XYZZ coordinates: it stands for (x / zz, y / zzz) with zz^3 = zzz^2, and zz = 0, the
/// default, is infinity. Every operation is exact for equal, opposite and infinite operands, and none is constant-time.
template <Group G>
struct Point {
  using GroupType = G;
  using Coordinate = typename G::Coordinate;

  Coordinate x{}, y{}, zz{}, zzz{};

  constexpr Point() = default;

  GROTHKIT_INLINE constexpr Point(const Affine<G>& p) {  // NOLINT(google-explicit-constructor)
    if (!p.is_infinity()) assign_finite(p);
  }

  static GROTHKIT_INLINE constexpr Point generator() { return Affine<G>::generator(); }

  GROTHKIT_INLINE constexpr bool is_infinity() const { return zz.is_zero(); }

  /// Costs an inversion; `batch_to_affine` shares one among many points.
  GROTHKIT_INLINE constexpr Affine<G> to_affine() const {
    return is_infinity() ? Affine<G>{} : to_affine_unchecked(zzz.inverse());
  }

  /// The affine form of a finite point, given 1 / zzz.
  GROTHKIT_INLINE constexpr Affine<G> to_affine_unchecked(const Coordinate& zzz_inverse) const {
    return {x * (zz * zzz_inverse).square(), y * zzz_inverse};
  }

  // It costs 6 multiplications and 3 squarings. Infinity and points of order 2 give zz = 0 by themselves.
  GROTHKIT_INLINE constexpr Point doubled() const {
    const Coordinate u = y + y, v = u.square(), w = u * v, s = x * v;
    Coordinate slope = detail::times<3>(x.square());
    if constexpr (!G::a_is_zero) slope = slope + G::a() * zz.square();
    Point result;
    result.x = slope.square() - s - s;
    result.y = Coordinate::dot(slope, s - result.x, -w, y);
    result.zz = v * zz;
    result.zzz = w * zzz;
    return result;
  }

  GROTHKIT_INLINE constexpr Point& operator+=(const Affine<G>& q) {
    if (q.is_infinity()) return *this;
    if (is_infinity()) {
      assign_finite(q);
    } else {
      add_finite(q);
    }
    return *this;
  }

  // The sum of two points in XYZZ costs 12 multiplications and 2 squarings.
  GROTHKIT_INLINE constexpr Point& operator+=(const Point& q) {
    if (q.is_infinity()) return *this;
    if (is_infinity()) return *this = q;
    const Coordinate u = x * q.zz, s = y * q.zzz, dx = q.x * zz - u, dy = q.y * zzz - s;
    if (dx.is_zero()) return *this = dy.is_zero() ? doubled_out_of_line(*this) : Point{};
    x = u;
    y = s;
    zz = zz * q.zz;
    zzz = zzz * q.zzz;
    chord(dx, dy);
    return *this;
  }

  /// `*this = q` for a finite q.
  GROTHKIT_INLINE constexpr void assign_finite(const Affine<G>& q) {
    x = q.x;
    y = q.y;
    zz = zzz = Coordinate::one();
  }

  /// `*this += q` when both are finite, in 8 multiplications and 2 squarings.
  GROTHKIT_INLINE constexpr void add_finite(const Affine<G>& q) {
    const Coordinate dx = q.x * zz - x, dy = q.y * zzz - y;
    if (dx.is_zero()) {
      *this = dy.is_zero() ? doubled_out_of_line(*this) : Point{};
    } else {
      chord(dx, dy);
    }
  }

  GROTHKIT_INLINE constexpr Point operator-() const {
    Point result = *this;
    result.y = -y;
    return result;
  }

  friend GROTHKIT_INLINE constexpr Point operator+(Point p, const Point& q) { return p += q; }
  friend GROTHKIT_INLINE constexpr Point operator+(Point p, const Affine<G>& q) { return p += q; }
  friend GROTHKIT_INLINE constexpr Point operator-(Point p, const Point& q) { return p += -q; }

  friend GROTHKIT_INLINE constexpr bool operator==(const Point& p, const Point& q) {
    if (p.is_infinity() || q.is_infinity()) return p.is_infinity() && q.is_infinity();
    return p.x * q.zz == q.x * p.zz && p.y * q.zzz == q.y * p.zzz;
  }

  /// Multiplies by any integer, four bits at a time, so it also serves points outside the subgroup.
  template <std::size_t N>
  friend GROTHKIT_HD constexpr Point operator*(const Point& p, const BigInt<N>& k) {
    Point multiples[16];
    GROTHKIT_NO_UNROLL
    for (int i = 1; i < 16; ++i) multiples[i] = multiples[i - 1] + p;
    Point result;
    for (unsigned nibble = (k.bit_width() + 3) / 4; nibble-- > 0;) {
      GROTHKIT_NO_UNROLL
      for (int i = 0; i < 4; ++i) result = doubled_out_of_line(result);
      result += multiples[(k.limbs[nibble / 16] >> (4 * (nibble % 16))) & 15];
    }
    return result;
  }

  friend GROTHKIT_HD constexpr Point operator*(const Point& p, const typename G::Scalar& k) {
#ifndef __CUDA_ARCH__
    if constexpr (detail::UncheckedGroup<G>) {
      if (!__builtin_is_constant_evaluated()) detail::require_order<G>();
    }
#endif
    return p * k.to_int();
  }

 private:
  /// Finishes an addition whose operands are over this point's denominators and differ by (dx, dy), with dx != 0.
  GROTHKIT_INLINE constexpr void chord(const Coordinate& dx, const Coordinate& dy) {
    const Coordinate dx2 = dx.square(), dx3 = dx * dx2, scaled_x = x * dx2;
    zz = zz * dx2;
    zzz = zzz * dx3;
    x = dy.square() - dx3 - scaled_x - scaled_x;
    y = Coordinate::dot(dy, scaled_x - x, -y, dx3);
  }

  // By value: a reference would pin the caller's accumulator in local memory on the device.
  static GROTHKIT_OUTLINE constexpr Point doubled_out_of_line(Point p) { return p.doubled(); }
};

/// Throws `InputError` unless the modulus of the scalars is the order of the generator; with any other, sums are wrong.
/// The check would add seconds to each file's compilation, so whatever takes scalars to points calls this first.
template <Group G>
void detail::require_order() {
  if constexpr (UncheckedGroup<G>) {
    static const bool right = (at_run_time(Point<G>::generator()) * G::Scalar::modulus).is_infinity();
    if (!right)
      throw InputError("the modulus of Fr is not the order of the generator of " + std::string{G::name} +
                       " on the curve " + std::string{G::CurveType::name} + ": check both literals");
  }
}

/// Converts `count` points with one inversion.
template <Group G>
GROTHKIT_INLINE constexpr void batch_to_affine(const Point<G>* points, Affine<G>* out, std::size_t count) {
  auto product = G::Coordinate::one();
  GROTHKIT_NO_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    out[i].x = product;
    if (!points[i].is_infinity()) product = product * points[i].zzz;
  }
  product = product.inverse();
  GROTHKIT_NO_UNROLL
  for (std::size_t i = count; i-- > 0;) {
    if (points[i].is_infinity()) {
      out[i] = {};
      continue;
    }
    out[i] = points[i].to_affine_unchecked(product * out[i].x);
    product = product * points[i].zzz;
  }
}

template <CurveSpec C>
using G1 = Point<G1Group<C>>;
template <CurveSpec C>
using G2 = Point<G2Group<C>>;
template <CurveSpec C>
using G1Affine = Affine<G1Group<C>>;
template <CurveSpec C>
using G2Affine = Affine<G2Group<C>>;

}  // namespace grothkit
