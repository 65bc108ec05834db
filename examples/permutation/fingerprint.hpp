#pragma once

// A function for `map_each`, in a header that both the program and its .cu file include.

#include <grothkit/curves/bn254.hpp>

using Fr = grothkit::Bn254::Fr;

/// A value and its label, bound together by two challenges.
struct Fingerprint {
  Fr beta, gamma;

  GROTHKIT_HD Fr operator()(const Fr& value, const Fr& label) const { return value + beta * label + gamma; }
};
