#pragma once

// The quadratic arithmetic program [GGPR13]: a circuit's rows as polynomials over a domain, and their quotient.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <grothkit/groth16/convention.hpp>
#include <grothkit/poly/ntt.hpp>

namespace grothkit {

/// A key's domain, and the quotient in the key's form.
template <Prime F>
class Qap {
 public:
  explicit Qap(std::size_t domain_size, Convention convention = Convention::snarkjs);

  /// The domain for a circuit. The constant and each public wire get a row of their own, which binds them to the proof
  /// even if no constraint uses them.
  static std::size_t domain_size_for(std::size_t constraints, std::size_t public_count,
                                     Convention convention = Convention::snarkjs) {
    return std::bit_ceil(std::max(constraints + public_count + 1, form_of(convention).least_domain_size));
  }

  const Domain<F>& domain() const noexcept { return roots_.domain; }

  /// ab - c is evaluated on the domain times this.
  const F& shift() const noexcept { return roots_.shift; }

  /// Leaves the scalars for the H points in `values.a`, and overwrites `b` and `c`. The vectors may hold the values of
  /// several proofs, one after another. A form that does not read `c` allocates it.
  template <PolynomialBackend<F> B>
  void quotient(const B& backend, Evaluations<F, B>& values) const {
    if (values.a.size() == 0) detail::require_domain_size(domain(), 0);
    detail::require_same_size(values.b.size(), values.a.size(), "the quotient");
    if (form_of(convention_).reads_c) detail::require_same_size(values.c.size(), values.a.size(), "the quotient");
    const ScopedTimer timer{backend, "quotient"};
    detail::with_form(convention_, [&](auto form) { form.quotient(backend, roots_, values); });
  }

 private:
  Convention convention_;
  detail::QapRoots<F> roots_;
};

namespace detail {

template <Prime F>
QapRoots<F> qap_roots(std::size_t domain_size, Convention convention) {
  return with_form(convention, [&](auto form) { return decltype(form)::template roots<F>(domain_size); });
}

}  // namespace detail

template <Prime F>
Qap<F>::Qap(std::size_t domain_size, Convention convention)
    : convention_(convention), roots_(detail::qap_roots<F>(domain_size, convention)) {}

}  // namespace grothkit
