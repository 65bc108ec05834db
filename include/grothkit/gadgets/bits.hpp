#pragma once

// Bits, bytes and words in a circuit.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/r1cs/constraint_system.hpp>

namespace grothkit {
namespace detail {

template <Prime F>
inline constexpr std::array<F, 64> powers_of_two = [] {
  std::array<F, 64> table{F::one()};
  for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] + table[i - 1];
  return table;
}();

/// Calls `body(i)` for each set bit i, lowest first.
// Flattened, so that the bits and formulas that a body builds never leave the registers.
template <class Body>
[[gnu::flatten]] void for_each_bit(std::uint64_t mask, Body body) {
  for (; mask != 0; mask &= mask - 1) body(static_cast<std::size_t>(std::countr_zero(mask)));
}

[[noreturn, gnu::noinline]] inline void refuse_bit(std::size_t index, std::size_t count) {
  throw InputError(fmt::format("there is no bit {} among {}", index, count));
}

struct BitsAccess;

}  // namespace detail

namespace gadgets {

/// N bits of a circuit, lowest first, each a constant, a variable or the negation of one, and each known to be 0 or 1.
/// In a linear expression it stands for the number that they spell. Constant bits cost no constraints in any gadget.
template <ConstraintSystem CS, std::size_t N>
  requires(N >= 1 && N <= 64)
class Bits : public detail::ExpressionBase {
 public:
  static constexpr std::size_t size = N;

  /// The constant zero.
  Bits() = default;

  /// This and `allocate` take the low N bits of `value`.
  static Bits constant(std::uint64_t value) {
    Bits bits;
    bits.value_ = value & all;
    return bits;
  }

  /// N private variables, with a constraint each.
  static Bits allocate(CS& cs, std::uint64_t value, const Name& name = {}) {
    return allocate_low(cs, value & all, N, name);
  }

  std::uint64_t value() const noexcept { return value_; }
  bool is_constant() const noexcept { return constant_ == all; }

  Bits<CS, 1> operator[](std::size_t i) const {
    if (i >= N) detail::refuse_bit(i, N);
    return part<1>(i);
  }

  /// `Count` bits from bit `First` on. Like the shifts and `~`, it costs nothing.
  template <std::size_t First, std::size_t Count>
    requires(First + Count <= N)
  Bits<CS, Count> slice() const {
    return part<Count>(First);
  }

  /// These bits, with `high` above them.
  template <std::size_t M>
  Bits<CS, N + M> below(const Bits<CS, M>& high) const {
    Bits<CS, N + M> joined;
    joined.value_ = value_ | high.value_ << N;
    joined.constant_ = constant_ | high.constant_ << N;
    joined.negated_ = negated_ | high.negated_ << N;
    std::ranges::copy(high.variables_, std::ranges::copy(variables_, joined.variables_.begin()).out);
    return joined;
  }

  Bits rotated_right(std::size_t count) const {
    count %= N;
    if (count == 0) return *this;
    const auto rotate = [&](std::uint64_t word) { return (word >> count | word << (N - count)) & all; };
    Bits rotated;
    rotated.value_ = rotate(value_);
    rotated.constant_ = rotate(constant_);
    rotated.negated_ = rotate(negated_);
    if constexpr (CS::reads_constraints)
      std::ranges::rotate_copy(variables_, variables_.begin() + count, rotated.variables_.begin());
    return rotated;
  }

  Bits rotated_left(std::size_t count) const { return rotated_right(N - count % N); }
  Bits operator>>(std::size_t count) const { return count >= N ? Bits{} : rotated_right(count).kept(all >> count); }
  Bits operator<<(std::size_t count) const { return count >= N ? Bits{} : rotated_left(count).kept(all << count); }
  Bits operator~() const { return flipped(all); }

  /// The same bits of a sub-circuit, in the system that absorbed it.
  Bits mapped(const VariableMap& map) const {
    Bits bits = *this;
    for (Variable& variable : bits.variables_) variable = map(variable);
    return bits;
  }

  /// How the systems read it; see `detail::ExpressionBase`.
  template <std::same_as<typename CS::Field> F, class Scale, class Sink>
  void visit([[maybe_unused]] const Scale& scale, [[maybe_unused]] Sink& sink) const {
    if constexpr (CS::reads_constraints) {
      const std::uint64_t offset = (value_ & constant_) | negated_;
      if constexpr (N == 1) {
        if (offset != 0) sink(Variable::one(), scale);
        if (negated_ != 0) return sink(variables_[0], -scale);
        if (constant_ == 0) sink(variables_[0], scale);
      } else {
        if (offset != 0) sink(Variable::one(), detail::product(scale, detail::as_element<F>(offset)));
        detail::for_each_bit(~constant_ & all, [&](std::size_t i) {
          const F weight = detail::product(scale, detail::powers_of_two<F>[i]);
          sink(variables_[i], (negated_ >> i & 1) != 0 ? -weight : weight);
        });
      }
    }
  }

 private:
  template <ConstraintSystem, std::size_t M>
    requires(M >= 1 && M <= 64)
  friend class Bits;
  friend struct detail::BitsAccess;

  static constexpr std::uint64_t all = detail::low_mask(N);

  /// New variables at the positions of `fresh`, to which the caller must give one constraint each, and constants
  /// elsewhere.
  static Bits unconstrained(CS& cs, std::uint64_t value, std::uint64_t fresh, const Name& name) {
    Bits bits = constant(value);
    bits.constant_ = ~fresh & all;
    std::size_t count = 0;
    if (((fresh + 1) & fresh) == 0) {
      count = static_cast<std::size_t>(std::bit_width(fresh));
    } else {
      value = 0;
      detail::for_each_bit(fresh, [&](std::size_t i) { value |= (bits.value_ >> i & 1) << count++; });
    }
    if (count == 0) return bits;
    [[maybe_unused]] std::size_t next = cs.allocate_bits(value, count, name).index();
    if constexpr (CS::reads_constraints) {
      detail::for_each_bit(fresh, [&](std::size_t i) { bits.variables_[i] = Variable::aux(next++); });
    } else {
      cs.skip_constraints(count);
    }
    return bits;
  }

  static Bits allocate_low(CS& cs, std::uint64_t value, std::size_t count, const Name& name) {
    const Bits bits = unconstrained(cs, value, detail::low_mask(count), name);
    if constexpr (CS::reads_constraints) {
      detail::for_each_bit(detail::low_mask(count), [&](std::size_t i) {
        cs.enforce(Variable::one() - bits.variables_[i], bits.variables_[i], Bits<CS, 1>{}, name);
      });
    }
    return bits;
  }

  template <std::size_t Count>
  Bits<CS, Count> part(std::size_t first) const {
    Bits<CS, Count> bits;
    bits.value_ = value_ >> first & bits.all;
    bits.constant_ = constant_ >> first & bits.all;
    bits.negated_ = negated_ >> first & bits.all;
    if constexpr (CS::reads_constraints) std::copy_n(variables_.begin() + first, Count, bits.variables_.begin());
    return bits;
  }

  Bits flipped(std::uint64_t mask) const {
    Bits bits = *this;
    bits.value_ ^= mask;
    bits.negated_ ^= mask & ~constant_;
    return bits;
  }

  /// Zeros outside the mask.
  Bits kept(std::uint64_t mask) const {
    Bits bits = *this;
    bits.value_ &= mask;
    bits.constant_ |= ~mask & all;
    bits.negated_ &= mask;
    return bits;
  }

  /// Takes another's bits at the positions of the mask.
  void take(std::uint64_t mask, const Bits& other) {
    value_ ^= (value_ ^ other.value_) & mask;
    constant_ ^= (constant_ ^ other.constant_) & mask;
    negated_ ^= (negated_ ^ other.negated_) & mask;
    if constexpr (CS::reads_constraints)
      detail::for_each_bit(mask, [&](std::size_t i) { variables_[i] = other.variables_[i]; });
  }

  // Masks, so that the witness is computed a word at a time. A constant bit is never marked as negated.
  std::uint64_t value_ = 0, constant_ = all, negated_ = 0;
  std::array<Variable, CS::reads_constraints ? N : 0> variables_{};
};

template <ConstraintSystem CS>
using Bit = Bits<CS, 1>;
template <ConstraintSystem CS>
using Byte = Bits<CS, 8>;
template <ConstraintSystem CS>
using Word = Bits<CS, 32>;

}  // namespace gadgets
}  // namespace grothkit
