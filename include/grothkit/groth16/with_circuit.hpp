#pragma once

// Joins a key that has no matrices to its circuit, so that it can prove from a witness alone.

#include <fmt/format.h>

#include <cstddef>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/r1cs/repeated_r1cs.hpp>
#include <span>
#include <type_traits>
#include <utility>

namespace grothkit {

/// A `KeySource` that takes its points from another and its matrices from a circuit. It borrows both.
template <KeySource Source, class Circuit = R1cs<typename Source::CurveType::Fr>>
class KeyWithCircuit {
 public:
  using CurveType = typename Source::CurveType;
  using Fr = typename CurveType::Fr;

  KeyWithCircuit(const Source& source, const Circuit& r1cs) : source_(source), r1cs_(r1cs) {
    r1cs.validate();
    if constexpr (std::same_as<Circuit, R1cs<Fr>>) {
      header().require_shape(r1cs.constraints(), r1cs.public_count, r1cs.wires);
    } else {
      header().require_shape(r1cs.constraints(), r1cs.stored.public_count, r1cs.stored.wires);
    }
  }

  const KeyHeader<CurveType>& header() const { return source_.header(); }
  const Circuit& circuit() const noexcept { return r1cs_; }

  KeyMatrices<Fr> matrices() const {
    if constexpr (std::same_as<Circuit, R1cs<Fr>>) {
      return KeyMatrices<Fr>::of(r1cs_);
    } else {
      return KeyMatrices<Fr>::of(r1cs_.expanded());
    }
  }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    source_.read(workers, list, offset, out);
  }

 private:
  const Source& source_;
  const Circuit& r1cs_;
};

/// bellman's files hold no matrices, so they prove only a `ProvingAssignment`. With their circuit they prove a witness:
/// `Prover prover{backend, with_circuit(parameters, r1cs)}`.
template <KeySource Source>
KeyWithCircuit<Source> with_circuit(const Source& source, const R1cs<typename Source::CurveType::Fr>& r1cs) {
  return {source, r1cs};
}

/// A prover keeps only the stored rows of a repeated circuit.
template <KeySource Source, std::same_as<RepeatedR1cs<typename Source::CurveType::Fr>> Circuit>
KeyWithCircuit<Source, Circuit> with_circuit(const Source& source, const Circuit& r1cs) {
  return {source, r1cs};
}

}  // namespace grothkit
