#pragma once

// A small circuit that several examples prove.

#include <array>
#include <grothkit/gadgets/gadgets.hpp>

/// Knowledge of a seed whose eighth Poseidon hash is public.
template <grothkit::Prime F>
struct HashChain {
  F seed;

  template <grothkit::ConstraintSystem CS>
  void operator()(CS& cs) const {
    auto state = grothkit::gadgets::Number<CS>::allocate(cs, seed);
    for (int i = 0; i < 8; ++i) state = poseidon(cs, std::array{state});
    make_public(cs, state);
  }
};
