#pragma once

// Takes a key's H and L lists to the form of on_domain_form.hpp. Every step is linear in the lists, so one text serves
// a ceremony's points and a setup's logarithms. `Lists` does the arithmetic on either, in host memory:
//
//   transform(domain, list, direction)    an NTT in natural order
//   scale(list, scalars)                  element by element
//   add(list, other)                      likewise
//   add_scaled(list, other, scalars)      likewise
//   add_columns(l, matrix, rows)          l[i] += the sum over j of matrix[j][i] * rows[j]; l[0] may be left out
//   dot(list, scalars)
//
// With P the monomial points, a0, b0 and c0 the constant wire's columns, D as in that form, and its transpose
// D'(v) = iNTT(k NTT(v)[k]):
//
//   H = iNTT(P)
//   L[0] = <a0 D(b0) + b0 D(a0) - D(c0), H>
//   L[i] += column i of A . (D'(b0 H) + D(b0) H) + column i of B . (D'(a0 H) + D(a0) H) - column i of C . D'(H)

#include <algorithm>
#include <cstddef>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <span>

namespace grothkit::detail {

/// Each has at most one transform of a list, so that little is lost if a run ends between two of them.
inline constexpr unsigned rebase_steps = 7;

/// Takes v to D(v), in host memory.
template <Prime F, PolynomialBackend<F> B>
void derive_on_host(const B& backend, const Domain<F>& domain, std::span<F> values) {
  BufferOf<B, F> copy = to_backend(backend, values);
  differentiate(backend, domain, copy);
  backend.template download<F>(copy, values);
}

/// `h` and `work` have an element for each point of the domain, and `l` one for each wire. At the start, `h` and `l`
/// are the original lists, with zeros where those have no points. It borrows everything.
template <Prime F, PolynomialBackend<F> B, class Lists>
struct Rebase {
  using Element = typename Lists::Element;

  const B& backend;
  const Lists& lists;
  const R1cs<F>& r1cs;
  Convention original;
  std::span<Element> h, l, work;

  void run(unsigned step) const {
    const QapRoots<F> roots = qap_roots<F>(h.size(), original);
    const Domain<F>& domain = roots.domain;
    if (step == 0) return with_form(original, [&](auto form) { form.to_monomials(lists, roots, h); });
    if (step == 1) return subtract_c(domain);
    if (step == 2) return finish_h(domain);

    // Steps 3 and 4 are for A, whose factor is b0, and 5 and 6 the other way round.
    const bool for_a = step < 5;
    HostBuffer<F> other = constants_of(for_a ? r1cs.b : r1cs.a);
    if (std::ranges::all_of(other.span(), &F::is_zero)) return;
    if (step % 2 == 1) {
      each_row([&](std::size_t i) { work[i] = h[i]; });
      lists.scale(work, other);
      return lists.transform(domain, work, NttDirection::forward);
    }
    lists.scale(work, degrees());
    lists.transform(domain, work, NttDirection::inverse);
    derive_on_host(backend, domain, other.span());
    lists.add_scaled(work, h, other);
    add_columns(for_a ? r1cs.a : r1cs.b);
    if (for_a) lists.add(l.subspan(1, r1cs.public_count), work.subspan(r1cs.constraints() + 1, r1cs.public_count));
  }

 private:
  /// `h` still has the monomial points, which are the NTT of H.
  void subtract_c(const Domain<F>& domain) const {
    each_row([&](std::size_t i) { work[i] = -h[i]; });
    lists.scale(work, degrees());
    lists.transform(domain, work, NttDirection::inverse);
    add_columns(r1cs.c);
  }

  void finish_h(const Domain<F>& domain) const {
    lists.transform(domain, h, NttDirection::inverse);
    HostBuffer<F> scalars = constants_of(r1cs.a);
    Evaluations<F, B> values{to_backend(backend, scalars), to_backend(backend, constants_of(r1cs.b)), {}};
    quotient_on_domain(backend, domain, values);
    backend.template download<F>(values.a, scalars.span());
    values = {};
    HostBuffer<F> of_c = constants_of(r1cs.c);
    derive_on_host(backend, domain, of_c.span());
    each_row([&](std::size_t i) { scalars[i] -= of_c[i]; });
    l[0] = lists.dot(h, scalars);
  }

  void add_columns(const SparseMatrix<F>& matrix) const {
    const Element constant = l[0];
    lists.add_columns(l, matrix, work);
    l[0] = constant;
  }

  /// The constant wire's column, which in A includes that wire's own row.
  HostBuffer<F> constants_of(const SparseMatrix<F>& matrix) const {
    HostBuffer<F> column{h.size()};
    each_row([&](std::size_t row) {
      column[row] = F{};
      if (row >= matrix.rows()) return;
      for (const MatrixTerm& term : matrix.row(row)) {
        if (term.wire == 0) column[row] += matrix.coefficient(term);
      }
    });
    if (&matrix == &r1cs.a) column[matrix.rows()] = F::one();
    return column;
  }

  HostBuffer<F> degrees() const {
    HostBuffer<F> values{h.size()};
    backend.workers().for_ranges(values.size(), grain, [&](std::size_t k, std::size_t end) {
      for (F degree{k}; k < end; degree += F::one()) values[k++] = degree;
    });
    return values;
  }

  /// All threads share even plain copies: an array can have gigabytes, whose pages are slow to touch first.
  template <class Body>
  void each_row(Body body) const {
    backend.workers().for_ranges(h.size(), grain, [&](std::size_t row, std::size_t end) {
      while (row < end) body(row++);
    });
  }

  static constexpr std::size_t grain = 65536;
};

}  // namespace grothkit::detail
