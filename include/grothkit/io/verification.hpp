#pragma once

// A verifier's inputs, from whichever format a file has.

#include <grothkit/groth16/verifier.hpp>
#include <grothkit/io/bellman.hpp>
#include <grothkit/io/json.hpp>
#include <grothkit/io/prepared_key_file.hpp>
#include <grothkit/io/zkey.hpp>
#include <vector>

namespace grothkit {

/// From JSON, a bellman verifying key or any proving key. `Verifier` checks what the readers leave to it.
template <PairingCurve C>
VerifyingKey<C> read_verifying_key(const InputFile& file) {
  const FileKind kind = file_kind(file);
  if (kind == FileKind::zkey) return open_zkey<C>(file).verifying_key();
  if (kind == FileKind::prepared_key) return PreparedKeyFile<C>{file}.verifying_key();
  if constexpr (BellmanCurve<C>) {
    if (is_bellman(kind)) return read_bellman_verifying_key<C>(file);
  }
  return read_verifying_key_json<C>(file);
}

/// From JSON or bellman's bytes.
template <PairingCurve C>
Proof<C> read_proof(const InputFile& file) {
  if constexpr (BellmanCurve<C>) {
    // A damaged bellman proof is of no known kind, but it starts with the flag of a compressed point.
    const FileKind kind = file_kind(file);
    if (kind != FileKind::unknown ? is_bellman(kind) : file.size() > 0 && (file.head(1)[0] & 0x80) != 0)
      return read_bellman_proof<C>(file);
  }
  return read_proof_json<C>(file);
}

/// Whether the proof in one file holds for the public values in another, or in the same. If the proof's file has public
/// values too, they must be those, or `true` would seem to vouch for values that were never checked.
template <PairingCurve C>
[[nodiscard]] bool verify_files(const Verifier<C>& verifier, const InputFile& public_values, const InputFile& proof,
                                const Workers& workers = Workers{1}) {
  using Fr = typename C::Fr;
  const Proof<C> points = read_proof<C>(proof);  // first, because it can name a mismatch of curves
  const std::vector<Fr> values = read_public_json<Fr>(public_values);
  const bool has_own = file_kind(proof) == FileKind::json && json_kind(proof) == JsonKind::proof_and_public_values;
  return verifier.verify(points, values, workers) && (!has_own || read_public_json<Fr>(proof) == values);
}

}  // namespace grothkit
