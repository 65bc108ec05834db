#pragma once

// The templates of the protocol that cost the most to compile, as lists for explicit instantiation. `how` is
// `template`, which compiles them, or `extern template`, which says that another file does. A compiler skips only the
// functions that are not inline, which is why the heavy members of these classes are defined after their class.

#include <grothkit/groth16/prover.hpp>
#include <grothkit/groth16/setup.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types

/// What does not depend on a backend.
#define GROTHKIT_DETAIL_PROTOCOL(how, C)                                                                             \
  how bool grothkit::in_subgroup(const grothkit::G1Affine<C>&);                                                      \
  how bool grothkit::in_subgroup(const grothkit::G2Affine<C>&);                                                      \
  how grothkit::Gt<C> grothkit::miller_loop<C>(std::span<const grothkit::PairingTerm<C>>);                           \
  how grothkit::Gt<C> grothkit::final_exponentiation<C>(const grothkit::Gt<C>&);                                     \
  how grothkit::Gt<C> grothkit::pairing<C>(const grothkit::G1Affine<C>&, const grothkit::G2Affine<C>&);              \
  how class grothkit::PreparedG2<C>;                                                                                 \
  how class grothkit::Verifier<C>;                                                                                   \
  how class grothkit::Qap<C::Fr>;                                                                                    \
  how grothkit::MemoryPlan grothkit::plan_memory(const grothkit::KeyHeader<C>&, const grothkit::R1cs<C::Fr>&,        \
                                                 const grothkit::KeyOptions&,                                        \
                                                 const std::optional<grothkit::MsmCosts>&);                          \
  how grothkit::MemoryPlan grothkit::plan_memory(const grothkit::KeyHeader<C>&, const grothkit::KeyMatrices<C::Fr>&, \
                                                 const grothkit::KeyOptions&,                                        \
                                                 const std::optional<grothkit::MsmCosts>&);                          \
  how grothkit::Proof<C> grothkit::assemble(const grothkit::KeyHeader<C>&, const grothkit::ProofSums<C>&,            \
                                            const grothkit::Blinding<C::Fr>&, const grothkit::Workers&)

/// Setup and proving on the backend B.
#define GROTHKIT_DETAIL_PROVER(how, C, B) \
  how class grothkit::PreparedKey<C, B>;  \
  how class grothkit::Prover<C, B>;       \
  how class grothkit::KeyGenerator<C, B>

// NOLINTEND(bugprone-macro-parentheses)
