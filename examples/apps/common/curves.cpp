#include "curves.hpp"

#include <fmt/format.h>

#include <algorithm>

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
  const auto open = [&]<class C>(C) -> AnyKeyFile { return ProvingKeyFile<C>{file, Workers{threads}}; };
  return std::visit(open, curve_of(file, {FileKind::zkey, FileKind::bellman_parameters, FileKind::prepared_key}));
}

template <Prime F>
R1cs<F> read_circuit(const InputFile& file, const Workers& workers) {
  if (file_kind(file) == FileKind::compiled_circuit) return CompiledCircuit{file}.r1cs<F>(workers);
  return read_r1cs<F>(file);
}

template R1cs<Bn254::Fr> read_circuit(const InputFile&, const Workers&);
template R1cs<Bls12_381::Fr> read_circuit(const InputFile&, const Workers&);

}  // namespace apps
