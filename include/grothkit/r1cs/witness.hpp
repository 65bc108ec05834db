#pragma once

// The packed witness, and the constraint system that computes nothing else.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/core/host_memory.hpp>
#include <grothkit/r1cs/constraint_system.hpp>
#include <grothkit/r1cs/witness_view.hpp>
#include <span>
#include <vector>

namespace grothkit {

/// The values of a circuit's variables, packed: hash circuits are nearly all bits, and an aux value of 0 or 1 takes
/// under three bits here rather than a field element.
template <Prime F>
class Witness {
 public:
  /// Packs a value for every wire.
  static Witness pack(std::span<const F> values, std::size_t public_count, const Workers& workers = Workers{1}) {
    const auto read = [&](std::size_t first, std::span<F> out) {
      std::copy_n(values.data() + first, out.size(), out.data());
    };
    return pack(values.size(), public_count, workers, read, F::one(), [](const F& value) { return value; });
  }

  /// The same from a source that is read in parts, twice where it is not all bits. `read(first, out)` gives values in
  /// any form with `one` for 1 and zero bytes for 0, and `convert` takes that form to the usual one.
  template <class Read, class Convert>
  static Witness pack(std::size_t size, std::size_t public_count, const Workers& workers, Read read, const F& one,
                      Convert convert) {
    if (public_count >= size)
      throw InputError(
          fmt::format("a witness of {} values cannot hold the constant and {} public values", size, public_count));
    Witness packed;
    packed.inputs_.resize(public_count + 1);
    read(0, std::span{packed.inputs_});
    for (F& value : packed.inputs_) value = convert(value);
    if (packed.inputs_[0] != F::one()) throw InputError("the first value of a witness must be the constant 1");

    const std::size_t count = size - public_count - 1;
    std::vector<std::uint64_t> ones(detail::ceil_div(count, 64));
    std::vector<DensityWord>& wide = packed.wide_;
    wide.resize(ones.size() + 1);
    const auto for_each_value = [&](bool all, auto use) {
      workers.for_ranges(count, 2048, [&](std::size_t begin, std::size_t end) {
        if (!all && wide[begin / 64].before == wide[detail::ceil_div(end, 64)].before) return;
        std::vector<F> part(end - begin);
        read(public_count + 1 + begin, std::span{part});
        for (std::size_t i = begin; i < end; ++i) use(i, part[i - begin]);
      });
    };
    for_each_value(true, [&](std::size_t i, const F& value) {
      const std::uint64_t is_one = value == one, is_bit = is_one | static_cast<std::uint64_t>(value.is_zero());
      ones[i / 64] |= is_one << (i % 64);
      wide[i / 64].mask |= (is_bit ^ 1) << (i % 64);
    });
    for (std::size_t word = 1; word < wide.size(); ++word)
      wide[word].before = wide[word - 1].before + detail::count_ones(wide[word - 1].mask);
    packed.wide_values_.resize(wide.back().before);
    for_each_value(false, [&](std::size_t i, const F& value) {
      if (wide[i / 64].has(i)) packed.wide_values_[wide[i / 64].rank(i)] = convert(value);
    });
    while (!wide.empty() && wide.back().mask == 0) wide.pop_back();
    packed.ones_ = Bitmap::from_words(std::move(ones), count);
    return packed;
  }

  /// The view is valid until the witness changes.
  WitnessView<F> view() const noexcept {
    return {inputs_.data(), inputs_.size(),     size(), ones_.words().data(), wide_.data(),
            wide_.size(),   wide_values_.data()};
  }

  /// The number of wires: the inputs, starting with the constant, then the aux values.
  std::size_t size() const noexcept { return inputs_.size() + aux_count(); }
  std::size_t aux_count() const noexcept { return ones_.size(); }
  /// The memory that it holds.
  std::size_t bytes() const noexcept {
    return (inputs_.capacity() + wide_values_.capacity()) * sizeof(F) + ones_.words().size_bytes() +
           wide_.capacity() * sizeof(DensityWord);
  }

  /// How many aux values are not 0 or 1.
  std::size_t wide_count() const noexcept { return wide_values_.size(); }
  std::span<const F> inputs() const noexcept { return inputs_; }

  /// The part that a verifier is given.
  std::span<const F> public_values() const noexcept { return inputs().subspan(1); }

  F value(Variable variable) const {
    const std::size_t i = variable.index();
    if (i >= (variable.is_input() ? inputs_.size() : aux_count())) detail::refuse_variable(variable);
    return view()[variable.wire(inputs_.size())];
  }

  /// Writes the wires from `first` on.
  void unpack(std::size_t first, std::span<F> out) const {
    if (first > size() || out.size() > size() - first)
      throw InputError(fmt::format("{} values from {} lie outside a witness of {}", out.size(), first, size()));
    const WitnessView<F> all = view();
    for (F& value : out) value = all[first++];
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
    if (other.wide_values_.empty()) return map;
    // Each of the other's words straddles two of these, unless the offset is a multiple of 64.
    const std::size_t first = offset / 64, shift = offset % 64;
    wide_.resize(first + other.wide_.size() + 1, {0, wide_values_.size()});
    for (std::size_t word = 0; word < other.wide_.size(); ++word) {
      const std::uint64_t mask = other.wide_[word].mask;
      DensityWord& low = wide_[first + word];
      low.mask |= mask << shift;
      wide_[first + word + 1] = {mask >> 1 >> (63 - shift), low.before + detail::count_ones(low.mask)};
    }
    while (wide_.back().mask == 0) wide_.pop_back();
    wide_values_.insert(wide_values_.end(), other.wide_values_.begin(), other.wide_values_.end());
    return map;
  }

  /// Sets room aside without writing to it, so pages that stay unused take no memory.
  void reserve(std::size_t aux, std::size_t wide = 0) {
    ones_.reserve(aux);
    if (wide != 0) detail::reserve_large(wide_, aux / 64 + 2);
    detail::reserve_large(wide_values_, wide);
  }

  /// Leaves only the constant, and keeps the memory for the next witness.
  void clear() {
    inputs_.assign(1, F::one());
    ones_.clear();
    wide_.clear();
    wide_values_.clear();
  }

 private:
  void mark_wide(std::size_t index) {
    if (wide_.size() <= index / 64) wide_.resize(index / 64 + 1, {0, wide_values_.size()});
    wide_.back().mask |= std::uint64_t{1} << (index % 64);
  }

  std::vector<F> inputs_ = std::vector<F>(1, F::one());
  Bitmap ones_;
  std::vector<DensityWord> wide_;  // ends at the last wide value, so bits alone never touch it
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
  void enforce(const A& /*a*/, const B& /*b*/, const C& /*c*/, const Name& /*name*/ = {}) {
    ++constraints_;
  }

  /// For code that leaves out its calls of `enforce` unless `reads_constraints`.
  void skip_constraints(std::size_t count) noexcept { constraints_ += count; }
  CircuitSize size() const noexcept { return {constraints_, witness.inputs().size(), witness.aux_count()}; }

  /// A hint, which spares the copies of growing.
  void reserve(const CircuitSize& hint) { witness.reserve(hint.aux); }
  void clear() {
    witness.clear();
    constraints_ = 0;
  }

  static detail::NoScope scope(const Name& /*name*/) { return {}; }
  static WitnessOnly fork() { return {}; }

  VariableMap absorb(const WitnessOnly& other) {
    const VariableMap map = witness.append(other.witness);
    constraints_ += other.constraints_;
    return map;
  }

 private:
  std::size_t constraints_ = 0;
};

}  // namespace grothkit
