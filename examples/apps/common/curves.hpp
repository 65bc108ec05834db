#pragma once

// Files whose curve and format are known only at run time.

#include <strings.h>

#include <concepts>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/io/io.hpp>
#include <initializer_list>
#include <string>
#include <variant>

namespace apps {

using AnyCurve = std::variant<grothkit::Bn254, grothkit::Bls12_381>;
using AnyKeyFile =
    std::variant<grothkit::ProvingKeyFile<grothkit::Bn254>, grothkit::ProvingKeyFile<grothkit::Bls12_381>>;

/// Throws `InputError` unless the file is of one of the given kinds.
AnyCurve curve_of(const grothkit::InputFile& file, std::initializer_list<grothkit::FileKind> kinds);

/// Calls `work(Curve{})` with that curve.
template <std::invocable<grothkit::Bn254> Work>
void with_curve_of(const grothkit::InputFile& file, std::initializer_list<grothkit::FileKind> kinds, Work work) {
  std::visit(work, curve_of(file, kinds));
}

/// It warns, on standard error, of a key that has only beacons.
AnyKeyFile open_proving_key(const grothkit::InputFile& file, unsigned threads = 0);

/// Whether the file is a .zkey whose record has contributions, all of them beacons. Its delta is then public, which no
/// verifying key shows.
bool has_only_beacons(const grothkit::InputFile& file);
inline constexpr const char* only_beacons = "only beacons, whose secrets are public";
void warn_if_only_beacons(const grothkit::InputFile& file);

/// The words for a key with no matrices, which go after its name.
inline constexpr const char* needs_circuit =
    "is a bellman key, which holds no constraints; name its circuit with --r1cs";

/// Reads an .r1cs file, or a compiled circuit of any identity.
template <grothkit::Prime F>
grothkit::R1cs<F> read_circuit(const grothkit::InputFile& file, const grothkit::Workers& workers);

/// What comes from a bellman key is written in bellman's format, unless its path ends in .json.
template <class C, class Value>
void write_as_asked(grothkit::OutputFile& file, const std::string& path, const grothkit::KeyHeader<C>& key,
                    const Value& value) {
  if constexpr (grothkit::BellmanCurve<C>) {
    const bool json = path.size() >= 5 && ::strcasecmp(&path[path.size() - 5], ".json") == 0;
    if (key.form().has_binary_proofs && !json) return file.write(to_bellman(value));
  }
  file.write(to_json(value));
}

}  // namespace apps
