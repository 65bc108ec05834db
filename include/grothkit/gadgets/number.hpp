#pragma once

// Field elements in a circuit, and the constraints on them.

#include <concepts>
#include <cstddef>
#include <grothkit/gadgets/bits.hpp>
#include <utility>

namespace grothkit::detail {

template <class E, class Number>
concept WithoutValue = LinearExpression<E> && !std::convertible_to<E, Number>;

}  // namespace grothkit::detail

namespace grothkit::gadgets {

/// A field element of a circuit: a linear combination, together with its value. Sums and constant multiples cost no
/// constraints. It can be a side of a constraint.
template <ConstraintSystem CS>
class Number {
 public:
  using Field = typename CS::Field;
  using Combination = typename CS::Combination;
  using Storage = typename Combination::Storage;

  /// The constant zero.
  Number() = default;

  template <detail::Constant K>
  Number(const K& constant)  // NOLINT(google-explicit-constructor)
      : value_(detail::as_element<Field>(constant)), combination_(value_) {}

  template <std::size_t N>
  Number(const Bits<CS, N>& bits)  // NOLINT(google-explicit-constructor)
      : value_(detail::as_element<Field>(bits.value())), combination_(bits) {}

  Number(const CS& cs, Variable variable) : value_(cs.value(variable)), combination_(variable) {}

  /// The caller vouches that `value` is what `combination` comes to.
  static Number from_parts_unchecked(Combination combination, const Field& value) {
    Number number;
    number.value_ = value;
    number.combination_ = std::move(combination);
    return number;
  }

  static Number allocate(CS& cs, Field value, const Name& name = {}) {
    return from_parts_unchecked(cs.allocate(value, name), value);
  }

  static Number allocate_input(CS& cs, Field value, const Name& name = {}) {
    return from_parts_unchecked(cs.allocate_input(value, name), value);
  }

  const Field& value() const noexcept { return value_; }

  /// The same number of a sub-circuit, in the system that absorbed it.
  Number mapped(const VariableMap& map) const {
    Combination moved;
    for (const Term<Field>& term : combination_.terms()) moved.add(term.coefficient, map(term.variable));
    return from_parts_unchecked(std::move(moved), value_);
  }

  /// Merges repeated terms, which otherwise pile up in a number that is fed back into itself.
  Number& normalize() {
    combination_.normalize();
    return *this;
  }

  Number& operator+=(const Number& other) {
    value_ += other.value_;
    combination_ += other.combination_;
    return *this;
  }

  Number& operator-=(const Number& other) {
    value_ -= other.value_;
    combination_ -= other.combination_;
    return *this;
  }

  friend Number operator+(Number a, const Number& b) { return std::move(a += b); }
  friend Number operator-(Number a, const Number& b) { return std::move(a -= b); }
  friend Number operator-(const Number& a) { return Number{} - a; }

  // With a variable, a formula or a combination, whose value is not at hand, the result is a combination.
  template <detail::WithoutValue<Number> E>
  friend Combination operator+(const Number& a, const E& b) {
    return a.combination_ + b;
  }
  template <detail::WithoutValue<Number> E>
  friend Combination operator-(const Number& a, const E& b) {
    return a.combination_ - b;
  }
  template <detail::WithoutValue<Number> E>
    requires(!detail::Stored<E>)
  friend Combination operator+(const E& a, const Number& b) {
    return a + b.combination_;
  }
  template <detail::WithoutValue<Number> E>
    requires(!detail::Stored<E>)
  friend Combination operator-(const E& a, const Number& b) {
    return a - b.combination_;
  }

  friend Number operator*(Number a, const Field& factor) {
    a.value_ *= factor;
    a.combination_ *= factor;
    return a;
  }

  friend Number operator*(const Field& factor, Number a) { return std::move(a) * factor; }

  /// How the systems read it; see `detail::ExpressionBase`.
  template <std::same_as<Field> F, class Scale, class Sink>
  void visit(const Scale& scale, Sink& sink) const {
    combination_.template visit<F>(scale, sink);
  }

 private:
  Field value_;
  Combination combination_;
};

template <ConstraintSystem CS, LinearExpression A, LinearExpression B>
void enforce_equal(CS& cs, const A& a, const B& b, const Name& name = "equal") {
  cs.enforce(a, Variable::one(), b, name);
}

/// A new public input that must equal `number`.
template <ConstraintSystem CS>
Variable make_public(CS& cs, const std::type_identity_t<Number<CS>>& number, const Name& name = "public") {
  const Variable input = cs.allocate_input(number.value(), name);
  enforce_equal(cs, number, input, name);
  return input;
}

/// One constraint.
template <ConstraintSystem CS>
Number<CS> multiply(CS& cs, const std::type_identity_t<Number<CS>>& a, const std::type_identity_t<Number<CS>>& b) {
  Number<CS> product = Number<CS>::allocate(cs, a.value() * b.value(), "product");
  cs.enforce(a, b, product, "product");
  return product;
}

/// One constraint.
template <ConstraintSystem CS>
Number<CS> select(CS& cs, const Bit<CS>& which, const Number<CS>& if_one, const Number<CS>& if_zero) {
  Number<CS> chosen = Number<CS>::allocate(cs, (which.value() != 0 ? if_one : if_zero).value(), "select");
  cs.enforce([&] { return if_one - if_zero; }, which, [&] { return chosen - if_zero; }, "select");
  return chosen;
}

}  // namespace grothkit::gadgets
