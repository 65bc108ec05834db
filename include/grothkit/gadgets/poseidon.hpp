#pragma once

// The Poseidon hash [GKRRS21], in a circuit and outside one.

#include <algorithm>
#include <array>
#include <cstddef>
#include <grothkit/gadgets/detail/poseidon_constants.hpp>
#include <grothkit/gadgets/number.hpp>
#include <vector>

namespace grothkit {
namespace detail {

template <Prime F>
F fifth_power(const F& x) {
  return x.square().square() * x;
}

/// What goes into each S-box but the first, which is constant, and then the result. They are combinations of the
/// hash's inputs (input variables from 1) and of earlier S-boxes (aux variables), worked out once for all hashes.
template <Prime F, std::size_t Width>
const std::vector<std::vector<Term<F>>>& poseidon_rows() {
  static const auto rows = [] {
    using Sum = LinearCombination<F, HeapStorage>;
    std::vector<std::vector<Term<F>>> found;
    std::array<Sum, Width> state;
    for (std::size_t i = 1; i < Width; ++i) state[i] = Variable::input(i);
    bool first = true;
    const Sum result = PoseidonPermutation<F, Width>::instance().run(state, [&](const Sum& x) -> Sum {
      if (std::exchange(first, false)) return fifth_power(x.terms().at(0).coefficient);
      found.push_back(x.terms());
      return Variable::aux(found.size() - 1);
    });
    found.push_back(result.terms());
    return found;
  }();
  return rows;
}

}  // namespace detail

namespace gadgets {

/// The Poseidon hash of 1 to 16 elements, outside any circuit. On BN254 it is circomlib's.
template <Prime F, std::size_t N>
F poseidon(const std::array<F, N>& inputs) {
  std::array<F, N + 1> state;
  std::ranges::copy(inputs, state.begin() + 1);
  return detail::PoseidonPermutation<F, N + 1>::instance().run(state, detail::fifth_power<F>);
}

/// The same hash in a circuit, at three constraints an S-box: 240 for two inputs.
template <ConstraintSystem CS, std::size_t N>
Number<CS> poseidon(CS& cs, const std::array<Number<CS>, N>& inputs) {
  using F = typename CS::Field;
  using Permutation = detail::PoseidonPermutation<F, N + 1>;
  const auto scope = cs.scope("poseidon");
  std::array<Variable, Permutation::sboxes> outputs;
  std::size_t done = 0;
  const auto next_row = [&] {
    typename CS::Combination sum;
    if constexpr (CS::reads_constraints) {
      for (const auto& [variable, coefficient] : detail::poseidon_rows<F, N + 1>()[done]) {
        if (variable.is_input() && variable != Variable::one()) {
          sum.add(coefficient, inputs[variable.index() - 1]);
        } else {
          sum.add(coefficient, variable.is_input() ? variable : outputs[variable.index()]);
        }
      }
    }
    return sum;
  };
  std::array<F, N + 1> state;
  for (std::size_t i = 0; i < N; ++i) state[i + 1] = inputs[i].value();
  bool first = true;
  const F hash = Permutation::instance().run(state, [&](const F& x) {
    const F x2 = x.square(), x4 = x2.square(), x5 = x4 * x;
    if (std::exchange(first, false)) return x5;
    const auto in = next_row();
    const Name name{"sbox", done};
    const Variable square = cs.allocate(x2, name), fourth = cs.allocate(x4, name), fifth = cs.allocate(x5, name);
    cs.enforce(in, in, square, name);
    cs.enforce(square, square, fourth, name);
    cs.enforce(in, fourth, fifth, name);
    outputs[done++] = fifth;
    return x5;
  });
  return Number<CS>::from_parts_unchecked(next_row(), hash);
}

}  // namespace gadgets
}  // namespace grothkit
