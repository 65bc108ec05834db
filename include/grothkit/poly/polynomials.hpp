#pragma once

// Polynomials that stay in a backend's memory, as vectors of coefficients from the constant term up, or of values at a
// domain's points in natural order. The rules of <grothkit/poly/vectors.hpp>, which this includes, hold here too.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <grothkit/poly/ntt.hpp>
#include <grothkit/poly/vectors.hpp>

namespace grothkit {

/// The value at `point` of the polynomial with these coefficients.
template <BasicBackend B, VectorOn<B> In>
ElementOf<In> evaluate_at(const B& backend, const In& coefficients, const ElementOf<In>& point) {
  return detail::run_fold<ElementOf<In>>(backend, coefficients, detail::HornerStep<ElementOf<In>>{point});
}

/// The value at `point`, which may lie in the domain, of the polynomial with these values there.
template <BasicBackend B, Prime F, VectorOn<B> In>
  requires std::same_as<ElementOf<In>, F>
F evaluate_at(const B& backend, const Domain<F>& domain, const In& values, const ElementOf<In>& point) {
  // With d_i = 1 - point / x_i, the value is the product of the d_i, times the sum of values[i] / d_i, over n. So it is
  // that sum's numerator over n, and nothing is divided by a d_i that might be zero.
  detail::require_domain_size(domain, values.size());
  const detail::VectorRunner<B> runner{backend};
  const auto input = runner.template input<F>(values);
  const detail::Shares shares = runner.any_shares(values.size());
  const F back = domain.root().inverse();
  const auto starts = runner.share_starts(shares, back, point * domain.inverse_shift());
  auto totals = runner.template scratch<detail::Fraction<F>>(shares.count());
  runner.run_shares(
      detail::BarycentricJob<F>{pow(back, shares.width), shares, input.data(), starts.data(), totals.data()});
  return runner.template fold_totals<detail::Fraction<F>>(totals, detail::FractionStep<F>{}).numerator *
         domain.inverse_size();
}

/// Writes the coefficients of (p(x) - p(point)) / (x - point), the last of which is zero, and returns p(point).
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
ElementOf<Out> divide_by_linear(const B& backend, Out&& quotient, const In& coefficients, const ElementOf<Out>& point) {
  using F = ElementOf<Out>;
  const auto remainder = detail::run_scan<F>("divide_by_linear", backend, quotient, coefficients, 1,
                                             detail::HornerStep<F>{point}, {.downward = true});
  return remainder.size() == 0 ? F{} : detail::VectorRunner<B>{backend}.template fetch<F>(remainder);
}

/// The same from values on a domain to values there. The point may lie in the domain. It allocates two more vectors.
template <BasicBackend B, Prime F, class Out, class In>
  requires VectorOperands<B, Out, In> && std::same_as<ElementOf<Out>, F>
F divide_by_linear(const B& backend, const Domain<F>& domain, Out&& quotient, const In& values,
                   const ElementOf<Out>& point) {
  detail::require_operands("divide_by_linear", quotient, values);
  const F value = evaluate_at(backend, domain, values, point);
  auto gaps = backend.template allocate<F>(domain.size()), inverses = backend.template allocate<F>(domain.size());
  powers(backend, gaps, domain.root(), domain.shift());
  add_constant(backend, gaps, gaps, -point);
  batch_invert(backend, inverses, gaps);
  add_constant(backend, quotient, values, -value);
  multiply(backend, quotient, quotient, inverses);
  if (pow(point * domain.inverse_shift(), domain.size()) == F::one()) {
    // One gap is zero, and so far the quotient is zero there. Its degree is below n - 1, so the sum of q(x_i) x_i is
    // zero, and that gives the missing value.
    const F missing = -(inner_product(backend, quotient, gaps) / point + sum(backend, quotient));
    detail::run_map<F>("divide_by_linear", backend, quotient, detail::ReplaceAtZero<F>{missing}, quotient, gaps);
  }
  return value;
}

/// Writes the coefficients of the quotient by x^n - 1, the last n of which are zero. Returns those of the remainder:
/// n of them, or fewer if the polynomial has fewer. Any n from 1 will do.
template <BasicBackend B, class Out, class In>
  requires VectorOperands<B, Out, In>
BufferOf<B, ElementOf<Out>> divide_by_vanishing(const B& backend, Out&& quotient, const In& coefficients,
                                                std::size_t n) {
  using F = ElementOf<Out>;
  if (n == 0) throw InputError("divide_by_vanishing cannot divide by x^0 - 1, which is zero");
  const std::size_t width = std::min(n, std::max<std::size_t>(coefficients.size(), 1));
  auto remainder = detail::run_scan<F>("divide_by_vanishing", backend, quotient, coefficients, width,
                                       detail::SumStep<F>{}, {.downward = true});
  if constexpr (detail::VectorRunner<B>::needs_copies) {
    return to_backend(backend, remainder);
  } else {
    return remainder;
  }
}

/// Writes the coefficients of a product, and zeros after them. `out` needs room for a.size() + b.size() - 1, and may
/// overlap the factors in any way. The field must have a domain of that size or more.
template <BasicBackend B, class Out, class Left, class Right>
  requires VectorOperands<B, Out, Left, Right> && NttField<ElementOf<Out>> && PolynomialBackend<B, ElementOf<Out>>
void multiply_polynomials(const B& backend, Out&& out, const Left& a, const Right& b) {
  using F = ElementOf<Out>;
  if (a.size() == 0 || b.size() == 0) return backend.template zero<F>(out);
  const std::size_t size = a.size() + b.size() - 1;
  if (out.size() < size)
    throw InputError(fmt::format("the product of polynomials with {} and {} coefficients needs room for {}, not {}",
                                 a.size(), b.size(), size, out.size()));
  const Domain<F> domain{std::bit_ceil(size)};
  auto both = backend.template allocate<F>(2 * domain.size());
  const SpanOf<B, F> all = both, left = all.first(domain.size()), right = all.subspan(domain.size(), domain.size());
  copy_padded(backend, left, a);
  copy_padded(backend, right, b);
  ntt_batch(backend, domain, all, NttDirection::forward, NttOrder::natural_to_reversed);
  multiply(backend, left, left, right);
  inverse_ntt(backend, domain, left, NttOrder::reversed_to_natural);
  copy_padded(backend, out, left.first(size));
}

/// From a polynomial's values on `domain`, writes those on `coset`, which has at least as many points. The values may
/// be the start of `out`.
template <BasicBackend B, Prime F, class Out, class In>
  requires VectorOperands<B, Out, In> && std::same_as<ElementOf<Out>, F> && PolynomialBackend<B, F>
void extend_to_coset(const B& backend, const Domain<F>& domain, const Domain<F>& coset, Out&& out, const In& values) {
  detail::require_domain_size(domain, values.size());
  detail::require_domain_size(coset, out.size());
  if (coset.size() < domain.size())
    throw InputError(fmt::format("values at {} points cannot be extended to only {}", domain.size(), coset.size()));
  const SpanOf<B, F> all = out;
  copy_padded(backend, all, values);
  inverse_ntt(backend, domain, all.first(domain.size()));
  ntt(backend, coset, all);
}

}  // namespace grothkit
