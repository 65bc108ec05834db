#pragma once

// Which curve and which format a file is in.

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/io/io.hpp>
#include <initializer_list>
#include <string>

namespace apps {

/// Calls `work(Curve{})` with the curve of a file that must be of one of the given kinds.
template <class Work>
void with_curve_of(const grothkit::InputFile& file, std::initializer_list<grothkit::FileKind> kinds, Work work) {
  if (std::ranges::count(kinds, file_kind(file)) == 0) {
    std::string expected;
    for (const grothkit::FileKind kind : kinds)
      expected += fmt::format("{}{}", expected.empty() ? "" : " or ", name_of(kind));
    file.fail(fmt::format("expected {} but found {}", expected, describe_content(file)));
  }
  grothkit::visit_curve_of<grothkit::Bn254, grothkit::Bls12_381>(file, work);
}

/// Calls `work(source)` with the `KeySource` for a proving key's file, after `open(make)` has called `make()` for it.
template <class Open, class Work>
void with_proving_key(const grothkit::InputFile& file, Open open, Work work) {
  using grothkit::FileKind;
  with_curve_of(file, {FileKind::zkey, FileKind::bellman_parameters}, [&]<class C>(C) {
    if constexpr (grothkit::BellmanCurve<C>) {
      if (is_bellman(file_kind(file))) return work(open([&] { return grothkit::open_bellman_parameters<C>(file); }));
    }
    work(open([&] { return grothkit::open_zkey<C>(file); }));
  });
}

/// An .r1cs file, or a compiled circuit of any identity.
template <grothkit::Prime F>
grothkit::R1cs<F> read_circuit(const grothkit::InputFile& file, const grothkit::Workers& workers) {
  if (file_kind(file) == grothkit::FileKind::compiled_circuit) return grothkit::CompiledCircuit{file}.r1cs<F>(workers);
  return grothkit::read_r1cs<F>(file);
}

/// What comes from a bellman key is written in bellman's format, unless its path ends in .json.
template <class C, class Value>
void write_as_asked(grothkit::OutputFile& file, const std::string& path, const grothkit::KeyHeader<C>& key,
                    const Value& value) {
  if constexpr (grothkit::BellmanCurve<C>) {
    const bool json = path.size() >= 5 && ::strcasecmp(&path[path.size() - 5], ".json") == 0;
    if (key.convention == grothkit::Convention::bellman && !json) return file.write(to_bellman(value));
  }
  file.write(to_json(value));
}

}  // namespace apps
