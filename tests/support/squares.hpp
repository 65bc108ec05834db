#pragma once

// A circuit of any length, for the tests of engines and shards.

#include <grothkit/grothkit.hpp>
#include <vector>

namespace test {

/// Squares `x` so many times. Both it and the result are public, so a proof shows which job it is for.
template <grothkit::Prime F>
struct Squares {
  F x{};
  std::size_t times = 2;

  template <grothkit::ConstraintSystem CS>
  void operator()(CS& cs) const {
    grothkit::Variable value = cs.allocate_input(x);
    for (std::size_t i = 1; i <= times; ++i) {
      const F square = cs.value(value).square();
      const grothkit::Variable next = i == times ? cs.allocate_input(square) : cs.allocate(square);
      cs.enforce(value, value, next);
      value = next;
    }
  }

  grothkit::Witness<F> packed() const {
    grothkit::WitnessOnly<F> cs;
    (*this)(cs);
    return cs.witness;
  }

  std::vector<F> witness() const { return packed().unpack(); }

  std::vector<F> wrong_witness() const {
    std::vector<F> wires = witness();
    wires.back() += 1;
    return wires;
  }
};

}  // namespace test
