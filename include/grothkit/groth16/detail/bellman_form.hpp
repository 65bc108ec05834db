#pragma once

// The form of bellman's keys, which is that of Groth's paper [Gro16]. Its roots come from the field's `generator`, and
// its H points pair with the coefficients of h = (ab - c) / (x^n - 1).

#include <cstddef>
#include <grothkit/groth16/key_form.hpp>
#include <span>

namespace grothkit::detail {

struct BellmanForm {
  // The degree of h is at most n - 2, so its last coefficient needs no point.
  static constexpr KeyForm facts{
      .name = "bellman", .missing_h_points = 1, .filters_wires = true, .has_binary_proofs = true};

  template <Prime F>
  static QapRoots<F> roots([[maybe_unused]] std::size_t size) {
    if constexpr (NttField<F>) {
      const F shift = F::Spec::generator;
      return {shift, Domain<F>::from_generator(size, shift), shift};
    } else {
      throw InputError("the bellman convention needs a scalar field whose spec names a generator");
    }
  }

  template <Prime F, PolynomialBackend<F> B>
  static void quotient(const B& backend, const QapRoots<F>& roots, Evaluations<F, B>& values) {
    // On the coset x^n is shift^n, so ab interpolates there to c + (shift^n - 1) h, and c needs no second transform.
    for (BufferOf<B, F>* buffer : {&values.a, &values.b}) {
      to_coefficients(backend, roots.domain, *buffer);
      to_values(backend, roots.coset, *buffer);
    }
    backend.template multiply<F>(values.b, values.a, values.b);
    to_coefficients(backend, roots.coset, values.b);
    to_coefficients(backend, roots.domain, values.c);
    const std::size_t n = roots.domain.size();
    for (std::size_t first = 0; first < values.a.size(); first += n) {
      const auto part = [&](BufferOf<B, F>& buffer) { return SpanOf<B, F>{buffer}.subspan(first, n); };
      backend.template subtract_reversed<F>(part(values.a), part(values.b), part(values.c), roots.over_vanishing);
    }
  }

  /// Point i is tau^i (tau^n - 1) / delta.
  template <Prime F>
  static void h_logarithms(const Workers& workers, const QapRoots<F>& /*roots*/, const F& tau, const F& z_over_delta,
                           std::size_t first, std::span<F> out) {
    workers.for_ranges(out.size(), 4096, [&](std::size_t i, std::size_t end) {
      for (F power = z_over_delta * pow(tau, first + i); i < end; power *= tau) out[i++] = power;
    });
  }

  template <Prime F, class Lists, class Element>
  static void to_monomials(const Lists& lists, const QapRoots<F>& roots, std::span<Element> h) {
    lists.scale(h, powers_from(lists.workers(), roots.domain.inverse_size(), F::one(), h.size()));
  }
};

}  // namespace grothkit::detail
