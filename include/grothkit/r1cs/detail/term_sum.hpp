#pragma once

// The value of one side of a constraint, for `ProvingAssignment`.

#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/r1cs/expression.hpp>

namespace grothkit::detail {

/// Adds up coefficient * value. In hash circuits nearly every value is a bit and most coefficients are 1 or -1, so
/// those terms are merely counted. Whether a bit is 0 or 1 is a coin toss, so that is never branched on.
template <Prime F>
class TermSum {
 public:
  template <bool Negative>
  void add(Unit<Negative> sign, const F& value) {
    const bool one = is_one(value);
    if (!is_bit(one, value)) return add_element(product(sign, value));
    count_ += Negative ? -std::int64_t{one} : std::int64_t{one};
  }

  void add(const F& coefficient, const F& value) {
    const bool one = is_one(value);
    if (!is_bit(one, value)) return add_element(is_one(coefficient) ? value : coefficient * value);
    const F* const choices[] = {&integers[reach], &coefficient};
    add_element(*choices[one]);
  }

  F total() const {
    if (has_elements_ && count_ == 0) return elements_;
    const auto index = static_cast<std::size_t>(count_ + reach);
    const F counted = index < integers.size() ? integers[index] : F{count_};
    return has_elements_ ? elements_ + counted : counted;
  }

 private:
  static constexpr std::int64_t reach = 8;
  static constexpr std::array<F, 2 * reach + 1> integers = [] {
    std::array<F, 2 * reach + 1> table{F{-reach}};
    for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] + F::one();
    return table;
  }();

  static bool is_one(const F& value) { return value == integers[reach + 1]; }
  static bool is_bit(bool one, const F& value) {
    return (static_cast<int>(one) | static_cast<int>(value.is_zero())) != 0;
  }

  void add_element(const F& element) {
    elements_ = has_elements_ ? elements_ + element : element;
    has_elements_ = true;
  }

  F elements_;
  std::int64_t count_ = 0;
  bool has_elements_ = false;
};

}  // namespace grothkit::detail
