#pragma once

// Compiles a curve's prover once for a whole program. At global scope, after the curve's definition:
//
//   GROTHKIT_EXTERN_CPU(MyCurve);       // in a header that every user of the curve includes
//   GROTHKIT_INSTANTIATE_CPU(MyCurve);  // in one .cpp file
//
// The CMake target grothkit::compiled does both for the shipped curves.

#include <grothkit/cpu/cpu.hpp>
#include <grothkit/cpu/detail/instances.hpp>

/// Compiles the NTT, the MSMs, the pairing, setup, the prover and the verifier for a pairing curve.
#define GROTHKIT_INSTANTIATE_CPU(Curve) GROTHKIT_DETAIL_CPU(template, Curve)

/// Tells a file that another one has `GROTHKIT_INSTANTIATE_CPU` for the curve, so that it need not compile those parts.
#define GROTHKIT_EXTERN_CPU(Curve) GROTHKIT_DETAIL_CPU(extern template, Curve)
