#pragma once

// From the values of a polynomial p on a domain to those of x p'(x), by two transforms.

#include <cstddef>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <grothkit/poly/ntt.hpp>
#include <vector>

namespace grothkit::detail {

/// Multiplies each coefficient by its degree. They are in bit-reversed order, one polynomial after another. An item has
/// up to eight consecutive degrees, so that it converts only the first to a field element.
template <Prime F>
struct DegreeJob {
  F* coefficients = nullptr;
  unsigned log_size = 0;

  GROTHKIT_INLINE unsigned run_bits() const { return lesser(log_size, 3U); }

  GROTHKIT_INLINE void run(std::size_t i) const {
    const unsigned rest = log_size - run_bits();
    const std::size_t low = i & ((std::size_t{1} << rest) - 1);
    F* const own = coefficients + (i >> rest << log_size) + low;
    F degree{reverse_bits(low, log_size)};
    GROTHKIT_NO_UNROLL
    for (unsigned k = 0; k < 1U << run_bits(); ++k, degree += F::one()) {
      F& coefficient = own[reverse_bits(k, run_bits()) << rest];
      coefficient = F{coefficient} * degree;
    }
  }
};

/// `values` may hold several polynomials, one after another.
template <Prime F, PolynomialBackend<F> B>
void differentiate(const B& backend, const Domain<F>& domain, BufferOf<B, F>& values) {
  ntt_batch(backend, domain, values, NttDirection::inverse, NttOrder::natural_to_reversed);
  DegreeJob<F> job{values.data(), domain.log_size()};
  const std::size_t items = values.size() >> job.run_bits();
  if constexpr (JobBackend<B, DegreeJob<F>>) {
    backend.run_each(items, job);
  } else {
    std::vector<F> copy = to_host(backend, values);
    job.coefficients = copy.data();
    run_on_host(backend.workers(), items, job);
    backend.template upload_async<F>(copy, values);
    backend.synchronize();
  }
  ntt_batch(backend, domain, values, NttDirection::forward, NttOrder::reversed_to_natural);
}

}  // namespace grothkit::detail
