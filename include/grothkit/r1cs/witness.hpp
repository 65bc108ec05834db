#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/r1cs/constraint_system.hpp>
#include <span>
#include <vector>

namespace grothkit {

/// The values of a circuit's variables, packed: hash circuits are nearly all bits, and an aux value of 0 or 1 takes
/// under three bits here rather than a field element.
template <Prime F>
class Witness {
 public:
  /// The number of wires: the inputs, starting with the constant, then the aux values.
  std::size_t size() const noexcept { return inputs_.size() + aux_count(); }
  std::size_t aux_count() const noexcept { return ones_.size(); }
  /// How many aux values are not 0 or 1.
  std::size_t wide_count() const noexcept { return wide_values_.size(); }
  std::span<const F> inputs() const noexcept { return inputs_; }

  /// The part that a verifier is given.
  std::span<const F> public_values() const noexcept { return inputs().subspan(1); }

  F value(Variable variable) const {
    const std::size_t i = variable.index();
    if (i >= (variable.is_input() ? inputs_.size() : aux_count())) detail::refuse_variable(variable);
    return variable.is_input() ? inputs_[i] : aux(i);
  }

  /// Writes the wires from `first` on.
  void unpack(std::size_t first, std::span<F> out) const {
    if (first > size() || out.size() > size() - first)
      throw InputError(fmt::format("{} values from {} lie outside a witness of {}", out.size(), first, size()));
    for (F& value : out) {
      value = first < inputs_.size() ? inputs_[first] : aux(first - inputs_.size());
      ++first;
    }
  }

  /// A value for every wire.
  std::vector<F> unpack() const {
    std::vector<F> values(size());
    unpack(0, values);
    return values;
  }

  Variable push_input(const F& value) {
    const Variable variable = Variable::input(inputs_.size());
    inputs_.push_back(value);
    return variable;
  }

  Variable push(const F& value) {
    if (value.is_zero() || value == F::one()) return push_bits(value.is_zero() ? 0 : 1, 1);
    const Variable variable = push_bits(0, 1);
    mark_wide(variable.index());
    wide_values_.push_back(value);
    return variable;
  }

  /// Appends the low `count` bits of `word`, at most 64, and returns the first.
  Variable push_bits(std::uint64_t word, std::size_t count) {
    detail::require_word(count);
    const Variable first = Variable::aux(aux_count());
    ones_.append(word, count);
    return first;
  }

  /// Appends another witness's values, all but its constant.
  VariableMap append(const Witness& other) {
    detail::require_other_system(this, &other);
    const std::size_t offset = aux_count();
    const VariableMap map{inputs_.size(), offset};
    inputs_.insert(inputs_.end(), other.inputs_.begin() + 1, other.inputs_.end());
    ones_.append(other.ones_);
    for (std::size_t word = 0; word < other.wide_.size(); ++word) {
      for (std::uint64_t left = other.wide_[word].mask; left != 0; left &= left - 1) {
        mark_wide(offset + 64 * word + static_cast<std::size_t>(std::countr_zero(left)));
        wide_values_.push_back(other.wide_value(word, (left - 1) & ~left));
      }
    }
    return map;
  }

  /// Touches no pages.
  void reserve(std::size_t aux) { ones_.reserve(aux); }

  /// Keeps the memory.
  void clear() {
    inputs_.assign(1, F::one());
    ones_.clear();
    wide_.clear();
    wide_values_.clear();
  }

 private:
  /// Which of 64 aux values are not bits, and where the first of those is stored.
  struct WideWord {
    std::uint64_t mask;
    std::size_t first;
  };

  void mark_wide(std::size_t index) {
    if (wide_.size() <= index / 64) wide_.resize(index / 64 + 1, {0, wide_values_.size()});
    wide_.back().mask |= std::uint64_t{1} << (index % 64);
  }

  const F& wide_value(std::size_t word, std::uint64_t below) const {
    return wide_values_[wide_[word].first + static_cast<std::size_t>(std::popcount(wide_[word].mask & below))];
  }

  const F& aux(std::size_t i) const {
    if (i / 64 < wide_.size() && ((wide_[i / 64].mask >> (i % 64)) & 1) != 0)
      return wide_value(i / 64, detail::low_mask(i % 64));
    return detail::small_elements<F>[ones_[i] ? 1 : 0];
  }

  std::vector<F> inputs_ = std::vector<F>(1, F::one());
  Bitmap ones_;
  std::vector<WideWord> wide_;  // ends at the last wide value, so bits alone never touch it
  std::vector<F> wide_values_;
};

/// The system that computes only the values, for a key that has the matrices. Combinations compile away.
template <Prime F>
class WitnessOnly {
 public:
  using Field = F;
  using Combination = LinearCombination<F, detail::NoStorage>;
  static constexpr bool reads_constraints = false;

  Witness<F> witness;

  Variable allocate(const F& value, const Name& /*name*/ = {}) { return witness.push(value); }
  Variable allocate_input(const F& value, const Name& /*name*/ = {}) { return witness.push_input(value); }

  Variable allocate_bits(std::uint64_t word, std::size_t count, const Name& /*name*/ = {}) {
    return witness.push_bits(word, count);
  }

  F value(Variable variable) const { return witness.value(variable); }

  template <detail::Side A, detail::Side B, detail::Side C>
  static void enforce(const A& /*a*/, const B& /*b*/, const C& /*c*/, const Name& /*name*/ = {}) {}

  /// As in `ProvingAssignment`.
  void reserve(const CircuitSize& hint) { witness.reserve(hint.aux); }
  void clear() { witness.clear(); }

  static detail::NoScope scope(const Name& /*name*/) { return {}; }
  static WitnessOnly fork() { return {}; }
  VariableMap absorb(const WitnessOnly& other) { return witness.append(other.witness); }
};

}  // namespace grothkit
