#pragma once

// Everything that needs only fmt. Files are in <grothkit/io/io.hpp> and the GPU backend in <grothkit/cuda/cuda.hpp>.
// <grothkit/poly/polynomials.hpp> is left out, since it has names as short as `sum`.
// docs/groth16.md has the words that the comments use, and the papers that they cite, such as [Gro16].

#include <grothkit/core/timer.hpp>
#include <grothkit/core/timer_sinks.hpp>
#include <grothkit/cpu/cpu.hpp>
#include <grothkit/cpu/instantiate.hpp>
#include <grothkit/curve/pairing.hpp>
#include <grothkit/curve/validate.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/gadgets/gadgets.hpp>
#include <grothkit/groth16/key_on_domain.hpp>
#include <grothkit/groth16/prover.hpp>
#include <grothkit/groth16/setup.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <grothkit/groth16/with_circuit.hpp>
#include <grothkit/msm/fixed_base.hpp>
#include <grothkit/msm/msm.hpp>
#include <grothkit/msm/prepared_bases.hpp>
#include <grothkit/poly/group_ntt.hpp>
#include <grothkit/poly/ntt.hpp>
#include <grothkit/r1cs/checker.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <grothkit/r1cs/recorder.hpp>
#include <grothkit/r1cs/repeated_r1cs.hpp>
#include <grothkit/r1cs/witness.hpp>
