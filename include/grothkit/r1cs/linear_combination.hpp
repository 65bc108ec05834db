#pragma once

// Linear combinations that are built at run time.

#include <algorithm>
#include <cstddef>
#include <grothkit/r1cs/expression.hpp>
#include <grothkit/r1cs/storage.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace grothkit {

template <Prime F>
struct Term {
  Variable variable{};
  F coefficient{};

  friend bool operator==(const Term&, const Term&) = default;
};

namespace detail {

/// Sorts by variable, adds up repeats and drops zeros, and returns how many terms are left at the front. Every system
/// takes its view of a combination from here, so they all agree on which variables it uses.
template <Prime F>
std::size_t normalize_terms(std::span<Term<F>> terms) {
  const auto before = [](const Term<F>& x, const Term<F>& y) { return x.variable < y.variable; };
  if (!std::is_sorted(terms.begin(), terms.end(), before)) std::sort(terms.begin(), terms.end(), before);
  std::size_t kept = 0;  // most rows have no repeat and no zero, and then nothing is copied
  while (kept < terms.size() && !terms[kept].coefficient.is_zero() &&
         (kept + 1 == terms.size() || before(terms[kept], terms[kept + 1])))
    ++kept;
  for (std::size_t i = kept; i < terms.size();) {
    Term<F> sum = terms[i++];
    for (; i < terms.size() && terms[i].variable == sum.variable; ++i) sum.coefficient += terms[i].coefficient;
    if (!sum.coefficient.is_zero()) terms[kept++] = sum;
  }
  return kept;
}

}  // namespace detail

/// A sum of multiples of variables, for when the terms are not known at compile time. Adding only appends; wherever it
/// is read, repeated variables add up and zero terms vanish. In a circuit, use the system's own `Combination`.
template <Prime F, TermStorage S = RecycledStorage>
class LinearCombination {
 public:
  using Field = F;
  using Storage = S;

  /// The combination with no terms, which is zero.
  LinearCombination() = default;

  template <LinearExpression E>
  LinearCombination(const E& expression) {  // NOLINT(google-explicit-constructor)
    *this += expression;
  }

  template <LinearExpression E>
  LinearCombination& operator+=(const E& expression) {
    return append(expression, detail::Plus{});
  }

  template <LinearExpression E>
  LinearCombination& operator-=(const E& expression) {
    return append(expression, detail::Minus{});
  }

  /// `*this += factor * expression`, with no temporary.
  template <LinearExpression E>
  LinearCombination& add(const F& factor, const E& expression) {
    return append(expression, factor);
  }

  template <detail::Constant K>
  LinearCombination& operator*=(const K& factor) {
    if (terms_.size() == 0) return *this;
    const F k = detail::as_element<F>(factor);
    for (Term<F>& term : stored()) term.coefficient *= k;
    return *this;
  }

  /// Merges the stored terms. That changes no result, but keeps a combination short that is fed back into itself.
  LinearCombination& normalize() {
    terms_.resize(detail::normalize_terms(stored()));
    return *this;
  }

  /// The terms in the order of their variables, with no repeats and no zeros.
  std::vector<Term<F>> terms() const {
    std::vector<Term<F>> merged(terms_.data(), terms_.data() + terms_.size());
    merged.resize(detail::normalize_terms<F>(merged));
    return merged;
  }

  friend bool operator==(const LinearCombination& a, const LinearCombination& b) { return a.terms() == b.terms(); }

  friend LinearCombination operator-(const LinearCombination& a) { return LinearCombination{} -= a; }

  /// How the systems read it; see `detail::ExpressionBase`.
  template <std::same_as<F>, class Scale, class Sink>
  void visit(const Scale& scale, Sink& sink) const {
    // Terms are read by index and copied, because the sink may be appending to this very combination.
    for (std::size_t i = 0, size = terms_.size(); i < size; ++i) {
      const Term<F> term = terms_.data()[i];
      sink(term.variable, detail::product(scale, term.coefficient));
    }
  }

 private:
  std::span<Term<F>> stored() { return {terms_.data(), terms_.size()}; }

  template <class E, class Scale>
  LinearCombination& append([[maybe_unused]] const E& expression, [[maybe_unused]] const Scale& scale) {
    if constexpr (!std::is_same_v<S, detail::NoStorage>) {
      const auto sink = [this](Variable variable, const auto& k) {
        terms_.push_back({variable, detail::as_element<F>(k)});
      };
      detail::visit_terms<F>(expression, scale, sink);
    }
    return *this;
  }

  typename S::template Buffer<Term<F>> terms_;
};

template <Prime F, class S, LinearExpression E>
LinearCombination<F, S> operator+(LinearCombination<F, S> a, const E& b) {
  a += b;
  return a;
}

template <Prime F, class S, LinearExpression E>
LinearCombination<F, S> operator-(LinearCombination<F, S> a, const E& b) {
  a -= b;
  return a;
}

template <LinearExpression E, Prime F, class S>
  requires(!detail::Stored<E>)
LinearCombination<F, S> operator+(const E& a, LinearCombination<F, S> b) {
  b += a;
  return b;
}

template <LinearExpression E, Prime F, class S>
  requires(!detail::Stored<E>)
LinearCombination<F, S> operator-(const E& a, const LinearCombination<F, S>& b) {
  return LinearCombination<F, S>{a} - b;
}

template <Prime F, class S, detail::Constant K>
LinearCombination<F, S> operator*(LinearCombination<F, S> a, const K& factor) {
  a *= factor;
  return a;
}

template <detail::Constant K, Prime F, class S>
LinearCombination<F, S> operator*(const K& factor, LinearCombination<F, S> a) {
  a *= factor;
  return a;
}

}  // namespace grothkit
