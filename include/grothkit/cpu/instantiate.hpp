#pragma once

// Compiles a curve's prover once for a whole program. At global scope, after the curve's definition:
//
//   GROTHKIT_EXTERN_CPU(MyCurve);       // in a header that every user of the curve includes
//   GROTHKIT_INSTANTIATE_CPU(MyCurve);  // in one .cpp file
//
// The CMake target grothkit::compiled does both for the shipped curves.

#include <grothkit/cpu/cpu.hpp>
#include <grothkit/groth16/detail/instances.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types

#define GROTHKIT_DETAIL_CPU_FIELD(how, F)                                                                           \
  how class grothkit::detail::HostMsm<F>;                                                                           \
  how grothkit::HostBuffer<F> grothkit::detail::host_twiddles(const grothkit::Workers&, grothkit::Instructions,     \
                                                              const grothkit::Domain<F>&);                          \
  how void grothkit::detail::host_ntt(const grothkit::Workers&, grothkit::Instructions, const grothkit::Domain<F>&, \
                                      const F*, const grothkit::detail::Strided<F>&, grothkit::NttDirection,        \
                                      grothkit::NttOrder, unsigned)

#define GROTHKIT_DETAIL_CPU_GROUP(how, G)                           \
  how grothkit::Point<G> grothkit::detail::HostMsm<G::Scalar>::sum( \
      const grothkit::detail::Strided<grothkit::Affine<G>>&) const

#define GROTHKIT_DETAIL_CPU(how, C)                     \
  GROTHKIT_DETAIL_CPU_FIELD(how, C::Fr);                \
  GROTHKIT_DETAIL_CPU_GROUP(how, grothkit::G1Group<C>); \
  GROTHKIT_DETAIL_CPU_GROUP(how, grothkit::G2Group<C>); \
  GROTHKIT_DETAIL_PROTOCOL(how, C);                     \
  GROTHKIT_DETAIL_PROVER(how, C, grothkit::Cpu)

// NOLINTEND(bugprone-macro-parentheses)

/// Compiles the NTT, the MSMs, the pairing, setup, the prover and the verifier for a pairing curve.
#define GROTHKIT_INSTANTIATE_CPU(Curve) GROTHKIT_DETAIL_CPU(template, Curve)

/// Tells a file that another one has `GROTHKIT_INSTANTIATE_CPU` for the curve, so that it need not compile those parts.
#define GROTHKIT_EXTERN_CPU(Curve) GROTHKIT_DETAIL_CPU(extern template, Curve)
