#pragma once

// Chooses the host's field arithmetic at run time.

#include <grothkit/core/processor.hpp>
#include <grothkit/field/detail/mulx_arithmetic.hpp>
#include <grothkit/field/detail/portable_arithmetic.hpp>

namespace grothkit::detail {

/// Whether the processor has MULX. It is false until start-up sets it, so earlier code takes the portable path.
inline const bool has_mulx = available_instructions() != Instructions::portable;

/// The fastest arithmetic that this processor has for a field, chosen in each call. The loops of the MSM and the NTT
/// choose once, and call the others directly.
template <class Spec>
struct HostArithmetic : PortableArithmetic<Spec> {};

template <MulxField Spec>
struct HostArithmetic<Spec> : MulxArithmetic<Spec> {
  using Fast = MulxArithmetic<Spec>;
  using Plain = PortableArithmetic<Spec>;
  using Int = typename Fast::Int;
  using Wide = typename Fast::Wide;

  static Int multiply(const Int& a, const Int& b) { return has_mulx ? Fast::multiply(a, b) : Plain::multiply(a, b); }
  static Int square(const Int& a) { return has_mulx ? Fast::square(a) : Plain::square(a); }
  static Wide product(const Int& a, const Int& b) { return has_mulx ? Fast::product(a, b) : Plain::product(a, b); }
  static Int reduce(const Wide& value) { return has_mulx ? Fast::reduce(value) : Plain::reduce(value); }

  static Int dot(const Int& a, const Int& b, const Int& c, const Int& d) {
    return has_mulx ? Fast::dot(a, b, c, d) : Plain::dot(a, b, c, d);
  }
};

}  // namespace grothkit::detail
