#include "curves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <grothkit/ceremony/record.hpp>

#include "run.hpp"

namespace apps {

using namespace grothkit;

AnyCurve curve_of(const InputFile& file, std::initializer_list<FileKind> kinds) {
  if (std::ranges::count(kinds, file_kind(file)) == 0) {
    std::string expected;
    for (const FileKind kind : kinds) expected += fmt::format("{}{}", expected.empty() ? "" : " or ", name_of(kind));
    file.fail(fmt::format("expected {} but found {}", expected, describe_content(file)));
  }
  AnyCurve found;
  visit_curve_of<Bn254, Bls12_381>(file, [&](auto curve) { found = curve; });
  return found;
}

AnyKeyFile open_proving_key(const InputFile& file, unsigned threads) {
  warn_if_only_beacons(file);
  const auto open = [&]<class C>(C) -> AnyKeyFile { return ProvingKeyFile<C>{file, Workers{threads}}; };
  return std::visit(open, curve_of(file, {FileKind::zkey, FileKind::bellman_parameters, FileKind::prepared_key}));
}

bool has_only_beacons(const InputFile& file) try {
  const auto in_record = [&]<class C>(C) {
    const std::optional<CeremonyRecord<C>> record = read_ceremony_record<C>(file);
    return record && !record->contributions.empty() &&
           std::ranges::all_of(record->contributions, [](const auto& entry) { return entry.beacon.has_value(); });
  };
  return file_kind(file) == FileKind::zkey && std::visit(in_record, curve_of(file, {FileKind::zkey}));
} catch (const InputError&) {
  return false;  // proofs need no record, so a damaged one is left to the commands that check it
}

void warn_if_only_beacons(const InputFile& file) {
  if (has_only_beacons(file)) (void)std::fprintf(stderr, "%s: it has %s\n", forgeable_warning, only_beacons);
}

template <Prime F>
R1cs<F> read_circuit(const InputFile& file, const Workers& workers) {
  if (file_kind(file) == FileKind::compiled_circuit) return CompiledCircuit{file}.r1cs<F>(workers);
  return read_r1cs<F>(file);
}

template R1cs<Bn254::Fr> read_circuit(const InputFile&, const Workers&);
template R1cs<Bls12_381::Fr> read_circuit(const InputFile&, const Workers&);

}  // namespace apps
