#pragma once

// Arithmetic that the tests run both in a kernel and on the host.

#include <grothkit/curve/point.hpp>
#include <grothkit/field/tower.hpp>
#include <vector>

namespace test {

/// Every operation of a prime field, on one pair.
template <class F>
struct FieldCase {
  F a{}, b{}, results[8]{};

  GROTHKIT_HD void run() {
    results[0] = a + b;
    results[1] = a - b;
    results[2] = a * b;
    results[3] = a.square();
    results[4] = F::dot(a, b, a, a);
    results[5] = F::from_montgomery_unchecked(a.to_int());
    results[7] = (a + b).inverse();
    results[6] = F::from_montgomery_unchecked(
        grothkit::detail::PortableArithmetic<typename F::Spec>::multiply(a.montgomery(), b.montgomery()));
  }

  bool operator==(const FieldCase&) const = default;
};

/// The tower and the group law, as a user's own kernel would call them.
template <class C>
struct CurveCase {
  grothkit::Fq6<C> element{};
  grothkit::G1<C> point{};

  GROTHKIT_HD void run() {
    element = element.square();
    point += grothkit::G1Affine<C>::generator();
  }

  bool operator==(const CurveCase&) const = default;
};

/// Calls `run` on each case, a thread for each.
template <class Case>
void run_on_device(std::vector<Case>& cases);

}  // namespace test
