#pragma once

// The CPU backend's templates that cost the most to compile; see groth16/detail/instances.hpp.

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
