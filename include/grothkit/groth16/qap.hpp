#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <grothkit/poly/ntt.hpp>

namespace grothkit {

/// The rows' values A w, B w and C w, one for each point of the domain, in a backend's memory.
template <Prime F, Backend B>
struct Evaluations {
  BufferOf<B, F> a, b, c;
};

/// How constraints become polynomials, as in snarkjs: row j sits at root^j, roots come from the least non-square, and
/// the H points pair with the values of ab - c at the odd powers of the root of twice the order.
template <Prime F>
class Qap {
 public:
  explicit Qap(std::size_t domain_size)
      : odd_root_(Domain<F>::from_generator(2 * checked(domain_size), least_non_square()).root()),
        domain_(Domain<F>::from_root(domain_size, odd_root_.square())),
        pulled_back_(domain_.shifted_by(odd_root_.inverse())) {}

  /// The domain for a circuit. The constant and each public wire get a row of their own, which binds them to the proof
  /// even if no constraint uses them.
  static std::size_t domain_size_for(std::size_t constraints, std::size_t public_count) {
    return std::bit_ceil(std::max<std::size_t>(constraints + public_count + 1, 2));
  }

  const Domain<F>& domain() const noexcept { return domain_; }

  /// A square root of the domain's root.
  const F& odd_root() const noexcept { return odd_root_; }

  /// Leaves the scalars for the H points in `values.a`, and overwrites `b` and `c`: six transforms and no permutation.
  template <PolynomialBackend<F> B>
  void quotient(const B& backend, Evaluations<F, B>& values) const {
    const ScopedTimer timer{backend, "quotient"};
    // Read as values on domain / z, they interpolate to p(z x), whose values on the domain are those wanted.
    for (BufferOf<B, F>* buffer : {&values.a, &values.b, &values.c}) {
      inverse_ntt(backend, pulled_back_, *buffer, NttOrder::natural_to_reversed);
      ntt(backend, domain_, *buffer, NttOrder::reversed_to_natural);
    }
    backend.template multiply_subtract<F>(values.a, values.b, values.c);
  }

 private:
  static F least_non_square() {
    F candidate{2};
    while (candidate.is_square()) candidate += F::one();
    return candidate;
  }

  static std::size_t checked(std::size_t size) {
    if (!std::has_single_bit(size) || static_cast<unsigned>(std::countr_zero(size)) >= two_adicity<F>)
      throw InputError(fmt::format("a key's domain must be a power of two up to 2^{} on this curve, not {}",
                                   two_adicity<F> - 1, size));
    return size;
  }

  F odd_root_;
  Domain<F> domain_, pulled_back_;
};

}  // namespace grothkit
