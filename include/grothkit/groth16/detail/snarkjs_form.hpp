#pragma once

// The form of snarkjs's keys. Its roots come from the field's least non-square, and its H points pair with the values
// of ab - c at the odd powers of the root of twice the order, so the prover never divides by x^n - 1.

#include <fmt/format.h>

#include <bit>
#include <cstddef>
#include <grothkit/groth16/key_form.hpp>
#include <grothkit/poly/detail/lagrange.hpp>
#include <span>

namespace grothkit::detail {

struct SnarkjsForm {
  static constexpr KeyForm facts{.name = "snarkjs", .least_domain_size = 2, .stores_matrices = true};

  template <Prime F>
  static QapRoots<F> roots(std::size_t size) {
    if (!std::has_single_bit(size) || static_cast<unsigned>(std::countr_zero(size)) >= two_adicity<F>)
      throw InputError(fmt::format("a key's domain must be a power of two up to 2^{} on this curve, not {}",
                                   two_adicity<F> - 1, size));
    const F shift = Domain<F>::from_generator(2 * size, least_non_square<F>()).root();
    return {shift, Domain<F>::from_root(size, shift.square()), shift.inverse()};
  }

  template <Prime F, PolynomialBackend<F> B>
  static void quotient(const B& backend, const QapRoots<F>& roots, Evaluations<F, B>& values) {
    // The values of p on the domain are those of p(shift x) on domain / shift. Interpolating there and evaluating on
    // the domain therefore gives p on the shifted domain.
    for (BufferOf<B, F>* buffer : {&values.a, &values.b, &values.c}) {
      to_coefficients(backend, roots.coset, *buffer);
      to_values(backend, roots.domain, *buffer);
    }
    backend.template multiply_subtract<F>(values.a, values.b, values.c);
  }

  /// Point i is L(tau) / delta, where L is the Lagrange polynomial of shift * root^i among the 2n-th roots of unity.
  template <Prime F>
  static void h_logarithms(const Workers& workers, const QapRoots<F>& roots, const F& tau, const F& z_over_delta,
                           std::size_t first, std::span<F> out) {
    const std::size_t n = roots.domain.size();
    const F& root = roots.domain.root();
    const F scale = z_over_delta * (pow(tau, n) + F::one()) / F{2 * n};
    lagrange_values(workers, tau, scale, roots.shift * pow(root, first), root, out);
  }

  /// x^k (x^n - 1) is -2 x^k on the shifted domain, and zero on the domain itself.
  template <Prime F, class Lists, class Element>
  static void to_monomials(const Lists& lists, const QapRoots<F>& roots, std::span<Element> h) {
    lists.transform(roots.domain, h, NttDirection::forward);
    lists.scale(h, powers_from(lists.workers(), -F{2} * roots.domain.inverse_size(), roots.shift, h.size()));
  }
};

}  // namespace grothkit::detail
