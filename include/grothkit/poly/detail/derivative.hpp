#pragma once

// From the values of a polynomial p on a domain to those of x p'(x), by two transforms.

#include <cstddef>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <grothkit/poly/ntt.hpp>
#include <vector>

namespace grothkit::detail {

/// Multiplies each coefficient by its degree. They are in bit-reversed order, one polynomial after another.
template <Prime F>
struct DegreeJob {
  F* coefficients = nullptr;
  unsigned log_size = 0;

  GROTHKIT_INLINE void run(std::size_t i) const {
    const std::size_t degree = reverse_bits(i & ((std::size_t{1} << log_size) - 1), log_size);
    coefficients[i] = F{coefficients[i]} * F{degree};
  }
};

/// `values` may hold several polynomials, one after another.
template <Prime F, PolynomialBackend<F> B>
void differentiate(const B& backend, const Domain<F>& domain, BufferOf<B, F>& values) {
  ntt_batch(backend, domain, values, NttDirection::inverse, NttOrder::natural_to_reversed);
  if constexpr (JobBackend<B, DegreeJob<F>>) {
    backend.run_each(values.size(), DegreeJob<F>{values.data(), domain.log_size()});
  } else {
    std::vector<F> copy = to_host(backend, values);
    run_on_host(backend.workers(), copy.size(), DegreeJob<F>{copy.data(), domain.log_size()});
    backend.template upload_async<F>(copy, values);
    backend.synchronize();
  }
  ntt_batch(backend, domain, values, NttDirection::forward, NttOrder::reversed_to_natural);
}

}  // namespace grothkit::detail
