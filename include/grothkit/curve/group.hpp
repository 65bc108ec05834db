#pragma once

// How a curve's literals describe its groups, and the checks of those literals.

#include <concepts>
#include <grothkit/field/prime_field.hpp>
#include <string_view>
#include <type_traits>

namespace grothkit {

/// The curve y^2 = x^3 + ax + b over F, and a generator (x, y) of its subgroup of prime order.
template <Field F>
struct GroupSpec {
  using Coordinate = F;
  F a{}, b{}, x{}, y{};
};

template <Field F>
constexpr bool on_curve(const GroupSpec<F>& spec) {
  return spec.y.square() == (spec.x.square() + spec.a) * spec.x + spec.b;
}

namespace detail {

/// Asked only of a type that is a curve in all else.
template <class C>
constexpr bool has_name() {
  static_assert(
      requires { std::string_view{C::name}; }, "a curve needs a name: add static constexpr std::string_view name");
  return true;
}

}  // namespace detail

/// A curve has a `name`, a scalar field `Fr` and a `GroupSpec` called `g1` whose order is the modulus of `Fr`.
template <class C>
concept CurveSpec =
    Prime<typename C::Fr> && requires { typename decltype(C::g1)::Coordinate; } && detail::has_name<C>();

namespace detail {

/// Set for the library's own curves, whose tests check what `require_order` would.
template <class C>
inline constexpr bool order_is_known = false;

/// Defined beside the families, which a curve that names one has included.
template <class C>
constexpr bool family_fits();

// A number that is not below its modulus leaves the group's spec without a value.
template <class C>
inline constexpr bool has_constant_g1 = requires { typename std::bool_constant<C::g1.b.is_zero()>; };
template <class C>
inline constexpr bool has_constant_g2 =
    !requires { typename decltype(C::g2)::Coordinate; } || requires { typename std::bool_constant<C::g2.b.is_zero()>; };

/// Checks the literals that the generator's place on the curve does not: that only shows the base field to be right.
template <CurveSpec C>
constexpr bool literals_fit() {
  if constexpr (requires { C::family; }) {
    return family_fits<C>();
  } else {
    static_assert(looks_prime<typename C::Fr::Spec>(), "the modulus of Fr is not a prime: check the literal");
    return true;
  }
}

}  // namespace detail

/// Tags the first or second group of a curve. Points take it as their template argument.
template <CurveSpec C, int Index>
struct CurveGroup {
  static_assert(detail::has_constant_g1<C>,
                "a coordinate or coefficient of g1 is not below the modulus: check the literals");
  static_assert(detail::has_constant_g2<C>,
                "a coordinate or coefficient of g2 is not below the modulus: check the literals");

 private:
  static constexpr auto pick() {
    if constexpr (Index == 1) {
      return C::g1;
    } else {
      return C::g2;
    }
  }

 public:
  using CurveType = C;
  static constexpr int index = Index;
  static constexpr std::string_view name = Index == 1 ? "G1" : "G2";
  static constexpr auto spec = pick();
  using Coordinate = typename decltype(spec)::Coordinate;
  using Scalar = typename C::Fr;
  static constexpr bool a_is_zero = spec.a.is_zero();

  static_assert(on_curve(spec), "the generator is off the curve: check a, b, x, y and the (c0, c1) order");
  static_assert(detail::literals_fit<C>());
  static_assert(!spec.b.is_zero(), "b must not be zero: (0, 0) stands for the point at infinity");

  static GROTHKIT_INLINE constexpr Coordinate a() {
    constexpr Coordinate value = spec.a;
    return value;
  }
};

template <CurveSpec C>
using G1Group = CurveGroup<C, 1>;
template <CurveSpec C>
using G2Group = CurveGroup<C, 2>;

/// What the point formulas need of a group tag.
template <class G>
concept Group = Prime<typename G::Scalar> && requires {
  { G::a() } -> std::same_as<typename G::Coordinate>;
  { G::a_is_zero } -> std::convertible_to<bool>;
};

}  // namespace grothkit
