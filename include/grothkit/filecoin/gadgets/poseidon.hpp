#pragma once

// Poseidon with the wires and rows of neptune's first circuit: 311, 505 and 598 rows for 2, 8 and 11 inputs.

#include <array>
#include <cstddef>
#include <grothkit/filecoin/gadgets/elements.hpp>
#include <grothkit/filecoin/poseidon.hpp>
#include <initializer_list>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace grothkit::filecoin {
namespace detail {

/// What goes into each S-box, and then the digest, as combinations of the hash's inputs (input variables from 1) and of
/// earlier S-boxes' results (aux variables). They are worked out once for each kind of hash.
inline const std::vector<std::vector<Term<Fr>>>& sbox_inputs(const Poseidon& hash) {
  static std::mutex mutex;
  static std::map<const Poseidon*, std::vector<std::vector<Term<Fr>>>> known;
  const std::lock_guard lock{mutex};
  if (!known.contains(&hash)) {
    using Sum = LinearCombination<Fr, HeapStorage>;
    std::vector<std::vector<Term<Fr>>> found;
    std::vector<Sum> inputs;
    for (std::size_t i = 1; i <= hash.arity(); ++i) inputs.emplace_back(Variable::input(i));
    const Sum digest = hash.run(std::span<const Sum>{inputs}, [&](const Sum& x, const Fr& /*key*/) -> Sum {
      found.push_back(x.terms());
      return Variable::aux(found.size() - 1);
    });
    found.push_back(digest.terms());
    known.emplace(&hash, std::move(found));
  }
  return known.at(&hash);
}

}  // namespace detail

namespace gadgets {

template <ConstraintSystem CS>
Element poseidon(CS& cs, const Poseidon& hash, std::span<const Element> inputs) {
  const auto scope = cs.scope("poseidon");
  std::array<Fr, Poseidon::widest> values;
  for (std::size_t i = 0; i < inputs.size(); ++i) values.at(i) = inputs[i].value;
  std::array<Variable, Poseidon::full_rounds * Poseidon::widest + 57> results;
  std::size_t done = 0;
  const auto next_sum = [&] {
    typename CS::Combination sum{};
    if constexpr (CS::reads_constraints) {
      for (const auto& [variable, coefficient] : detail::sbox_inputs(hash)[done]) {
        const std::size_t i = variable.index();
        sum.add(coefficient, !variable.is_input() ? results[i] : i == 0 ? variable : inputs[i - 1].wire);
      }
    }
    return sum;
  };
  const Fr digest = hash.run(std::span<const Fr>{values.data(), inputs.size()}, [&](const Fr& x, const Fr& key) {
    typename CS::Combination base = next_sum();
    if (done >= inputs.size())
      base = define(cs, base, x).wire;  // in the first round it is just an input and a constant
    const Fr square = x.square(), fourth = square.square(), result = fourth * x + key;
    const Variable second_power = cs.allocate(square), fourth_power = cs.allocate(fourth);
    results[done] = cs.allocate(result);
    cs.enforce(base, base, second_power);
    cs.enforce(second_power, second_power, fourth_power);
    cs.enforce(base, fourth_power, results[done++] - key);
    return result;
  });
  return define(cs, next_sum(), digest);
}

template <ConstraintSystem CS>
Element poseidon(CS& cs, const Poseidon& hash, const Element& first, const Element& second) {
  return poseidon(cs, hash, std::array{first, second});
}

/// A column of labels, or the children of a node in tree C or R.
template <ConstraintSystem CS>
Element poseidon(CS& cs, std::span<const Element> inputs) {
  return poseidon(cs, Poseidon::of_arity(inputs.size()), inputs);
}

}  // namespace gadgets
}  // namespace grothkit::filecoin
