#pragma once

// The variables of a circuit, and their renumbering when sub-circuits are joined.

#include <compare>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/error.hpp>

namespace grothkit {

/// A value of a circuit: a public input or a private "aux" value, each kind numbered from 0. Input 0, the default, is
/// the constant 1. Inputs sort before aux values, as their wires do.
class Variable {
 public:
  /// How many there may be of each kind.
  static constexpr std::size_t limit = std::size_t{1} << 31;

  constexpr Variable() = default;

  static constexpr Variable one() noexcept { return {}; }
  static constexpr Variable input(std::size_t index) { return Variable{checked(index)}; }
  static constexpr Variable aux(std::size_t index) { return Variable{checked(index) | aux_flag}; }

  constexpr bool is_input() const noexcept { return (code_ & aux_flag) == 0; }
  constexpr std::size_t index() const noexcept { return code_ & ~aux_flag; }

  /// Its place in the witness of a circuit with so many inputs, the constant included.
  constexpr std::size_t wire(std::size_t inputs) const noexcept { return is_input() ? index() : inputs + index(); }

  // Spelt out, because nvcc drops the == that a defaulted <=> implies.
  friend constexpr bool operator==(Variable a, Variable b) noexcept { return a.code_ == b.code_; }
  friend constexpr std::strong_ordering operator<=>(Variable a, Variable b) noexcept { return a.code_ <=> b.code_; }

 private:
  static constexpr std::uint32_t aux_flag = 1U << 31;

  explicit constexpr Variable(std::uint32_t code) : code_(code) {}

  static constexpr std::uint32_t checked(std::size_t index) {
    if (index >= limit) throw ResourceError("a circuit cannot have more than 2^31 inputs or 2^31 aux values");
    return static_cast<std::uint32_t>(index);
  }

  std::uint32_t code_ = 0;
};

/// Translates the variables of a sub-circuit into those of the system that absorbed it.
class VariableMap {
 public:
  VariableMap() = default;

  /// From the absorbing system's counts beforehand. The two share the constant.
  VariableMap(std::size_t inputs, std::size_t aux) : input_offset_(inputs - 1), aux_offset_(aux) {}

  Variable operator()(Variable inner) const {
    if (inner == Variable::one()) return inner;
    return inner.is_input() ? Variable::input(input_offset_ + inner.index())
                            : Variable::aux(aux_offset_ + inner.index());
  }

 private:
  std::size_t input_offset_ = 0, aux_offset_ = 0;
};

}  // namespace grothkit
