#pragma once

// The values of Lagrange polynomials at a secret point, for a setup.

#include <cstddef>
#include <grothkit/core/workers.hpp>
#include <grothkit/field/prime_field.hpp>
#include <span>

namespace grothkit::detail {

/// out[i] = scale * x / (tau - x) for x = first * step^i, none of which may be tau. With scale = (tau^n - 1) / n, that
/// is the value at tau of the Lagrange polynomial of the n-th root of unity x.
template <Prime F>
void lagrange_values(const Workers& workers, const F& tau, const F& scale, const F& first, const F& step,
                     std::span<F> out) {
  const F step_back = step.inverse();
  workers.for_ranges(out.size(), 4096, [&](std::size_t begin, std::size_t end) {
    // The inversions are batched in `out` itself. `batch_invert` would leave its products, which give tau away, in
    // freed memory.
    F x = first * pow(step, begin), product = F::one();
    for (std::size_t i = begin; i < end; ++i, x *= step) {
      out[i] = product;
      product *= tau - x;
    }
    product = scale * tau / product;
    for (std::size_t i = end; i-- > begin;) {
      x *= step_back;
      out[i] = out[i] * product - scale;  // x / (tau - x) = tau / (tau - x) - 1
      product *= tau - x;
    }
  });
}

}  // namespace grothkit::detail
