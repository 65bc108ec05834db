#pragma once

// The formulas that make up the sides of a constraint. `x + 2 * y - one` is a small value whose type spells out the
// formula. A system reads its terms straight from it, so it needs no storage, no field until then, and no
// multiplication for a coefficient of 1 or -1. It holds copies of its operands, so it cannot dangle.

#include <array>
#include <concepts>
#include <cstddef>
#include <grothkit/field/prime_field.hpp>
#include <grothkit/r1cs/variable.hpp>
#include <type_traits>
#include <utility>

namespace grothkit {
namespace detail {

/// The coefficients 1 and -1, known from their type. Every other coefficient is a field element.
template <bool Negative>
struct Unit {
  constexpr Unit<!Negative> operator-() const { return {}; }
};
using Plus = Unit<false>;
using Minus = Unit<true>;

/// Converting an integer costs a multiplication, which this table spares the common ones.
template <Prime F>
inline constexpr std::array<F, 65> small_elements = [] {
  std::array<F, 65> table{};
  F value;  // GCC 13 cannot read an element that was never assigned
  for (F& element : table) element = std::exchange(value, value + F::one());
  return table;
}();

template <Prime F, class K>
F as_element(const K& k) {
  if constexpr (std::is_same_v<K, Plus>) {
    return F::one();
  } else if constexpr (std::is_same_v<K, Minus>) {
    constexpr F minus_one = -F::one();
    return minus_one;
  } else if constexpr (std::integral<K>) {
    const auto index = static_cast<std::size_t>(k);  // a negative one becomes huge
    return index < small_elements<F>.size() ? small_elements<F>[index] : F{k};
  } else {
    static_assert(std::is_same_v<K, F>, "this coefficient belongs to another field than the circuit's");
    return k;
  }
}

template <Prime F, bool Negative>
F product(Unit<Negative> /*sign*/, const F& value) {
  return Negative ? -value : value;
}

template <Prime F>
F product(const F& coefficient, const F& value) {
  return coefficient * value;
}

/// The base of the expression types. Each has `visit<F>(scale, sink)`, which calls `sink(variable, coefficient)` for
/// every term of scale times itself. Terms may repeat a variable and may be zero.
struct ExpressionBase {};

template <class T>
concept Constant = (std::integral<T> && sizeof(T) <= 8) || Prime<T>;

template <class T>
concept Formula = std::same_as<T, Variable> || std::derived_from<T, ExpressionBase>;

/// What a `LinearCombination` has; its operators are its own, and compute at once.
template <class T>
concept Stored = requires { typename T::Storage; };

template <Prime F, class E, class Scale, class Sink>
void visit_terms(const E& expression, const Scale& scale, Sink& sink) {
  if constexpr (std::is_same_v<E, Variable>) {
    sink(expression, scale);
  } else if constexpr (Constant<E>) {
    sink(Variable::one(), product(scale, as_element<F>(expression)));
  } else {
    expression.template visit<F>(scale, sink);
  }
}

template <class Left, class Right>
struct Sum : ExpressionBase {
  Left left;
  Right right;

  template <Prime F, class Scale, class Sink>
  void visit(const Scale& scale, Sink& sink) const {
    visit_terms<F>(left, scale, sink);
    visit_terms<F>(right, scale, sink);
  }
};

template <class E>
struct Negation : ExpressionBase {
  E operand;

  template <Prime F, class Scale, class Sink>
  void visit(const Scale& scale, Sink& sink) const {
    visit_terms<F>(operand, -scale, sink);
  }
};

template <class K, class E>
struct Multiple : ExpressionBase {
  K factor;
  E operand;

  template <Prime F, class Scale, class Sink>
  void visit(const Scale& scale, Sink& sink) const {
    visit_terms<F>(operand, product(scale, as_element<F>(factor)), sink);
  }
};

template <class A, class B>
concept FormulaOperands = (Formula<A> && (Formula<B> || Constant<B>)) || (Constant<A> && Formula<B>);

}  // namespace detail

/// A side of a constraint: a variable, an integer or field constant, a `LinearCombination`, a gadget's `Bit`, or any
/// sum or constant multiple of these.
template <class T>
concept LinearExpression = detail::Formula<T> || detail::Constant<T> || detail::Stored<T>;

template <class A, class B>
  requires detail::FormulaOperands<A, B>
constexpr detail::Sum<A, B> operator+(const A& a, const B& b) {
  return {{}, a, b};
}

template <class A, class B>
  requires detail::FormulaOperands<A, B>
constexpr detail::Sum<A, detail::Negation<B>> operator-(const A& a, const B& b) {
  return {{}, a, {{}, b}};
}

template <detail::Formula E>
constexpr detail::Negation<E> operator-(const E& expression) {
  return {{}, expression};
}

template <detail::Constant K, detail::Formula E>
constexpr detail::Multiple<K, E> operator*(const K& factor, const E& expression) {
  return {{}, factor, expression};
}

template <detail::Formula E, detail::Constant K>
constexpr detail::Multiple<K, E> operator*(const E& expression, const K& factor) {
  return {{}, factor, expression};
}

namespace detail {
// So that argument-dependent lookup finds them for every expression type.
using grothkit::operator+;
using grothkit::operator-;
using grothkit::operator*;
}  // namespace detail

}  // namespace grothkit
