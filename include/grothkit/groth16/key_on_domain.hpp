#pragma once

// Prepares an existing key, such as a ceremony's, so that its proofs take less work. It needs no trapdoor, and the
// proofs stay the same. docs/prepared-keys.md shows how to use it.

#include <cstddef>
#include <grothkit/groth16/detail/key_mover.hpp>
#include <grothkit/groth16/prepared_key.hpp>
#include <span>
#include <utility>

namespace grothkit {

/// A `KeySource` with new L and H lists, in host memory. It borrows the original key, for the other lists, and the
/// circuit.
template <KeySource Source>
class KeyOnDomain {
 public:
  using CurveType = typename Source::CurveType;
  using Fr = typename CurveType::Fr;

  /// It takes six or seven NTTs over G1, and then checks the result against `key`. Throws `InputError` if the circuit
  /// is not the key's. To go on with an earlier run, pass the last `PartialKey` that `on_step` saw.
  template <ProverBackend<CurveType> B>
  KeyOnDomain(const B& backend, const Source& key, const R1cs<Fr>& r1cs, const MoveHooks<CurveType>& hooks = {},
              PartialKey<CurveType> from = {})
      : key_(key), r1cs_(r1cs), header_(key.header()) {
    const auto view = detail::SourceView<CurveType>::of(key, header_);
    moved_ = detail::KeyMover<CurveType, B>{backend, view, r1cs}.run(std::move(from), hooks);
    header_.convention = on_domain(header_.convention);
  }

  const KeyHeader<CurveType>& header() const noexcept { return header_; }
  const R1cs<Fr>& circuit() const noexcept { return r1cs_; }
  KeyMatrices<Fr> matrices() const { return KeyMatrices<Fr>::of(r1cs_); }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    detail::require_key_range(header_, list, offset, out);
    if constexpr (G::index == 1) {
      if (list == KeyList::l || list == KeyList::h) {
        const std::span<const Affine<G>> points = list == KeyList::l ? moved_.l : moved_.h;
        return detail::parallel_copy(workers, points.subspan(offset, out.size()), out);
      }
    }
    key_.read(workers, list, offset, out);
  }

 private:
  const Source& key_;
  const R1cs<Fr>& r1cs_;
  KeyHeader<CurveType> header_;
  PartialKey<CurveType> moved_;
};

}  // namespace grothkit
