#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <span>
#include <type_traits>
#include <utility>

namespace grothkit {

/// A `KeySource` that takes its points from another and its matrices from a circuit. It borrows both.
template <KeySource Source>
class KeyWithCircuit {
 public:
  using CurveType = typename Source::CurveType;
  using Fr = typename CurveType::Fr;

  KeyWithCircuit(const Source& source, const R1cs<Fr>& r1cs) : source_(source), r1cs_(r1cs) {
    r1cs.validate();
    header().require_shape(r1cs.constraints(), r1cs.public_count, r1cs.wires);
  }

  const KeyHeader<CurveType>& header() const { return source_.header(); }
  const R1cs<Fr>& circuit() const noexcept { return r1cs_; }
  KeyMatrices<Fr> matrices() const { return KeyMatrices<Fr>::of(r1cs_); }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    source_.read(workers, list, offset, out);
  }

 private:
  const Source& source_;
  const R1cs<Fr>& r1cs_;
};

/// bellman's files hold no matrices, so they prove only a `ProvingAssignment`. With their circuit they prove a witness:
/// `Prover prover{backend, with_circuit(parameters, r1cs)}`.
template <KeySource Source>
KeyWithCircuit<Source> with_circuit(const Source& source, const R1cs<typename Source::CurveType::Fr>& r1cs) {
  return {source, r1cs};
}

}  // namespace grothkit
