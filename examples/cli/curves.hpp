#pragma once

// Which curve and which format a file is in.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/io/bellman.hpp>
#include <grothkit/io/file_curve.hpp>
#include <initializer_list>
#include <string>

namespace cli {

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

/// What comes from a bellman key is written in bellman's format, unless its path ends in .json.
template <class C, class Value>
void write_as_asked(grothkit::OutputFile& file, std::string path, const grothkit::KeyHeader<C>& key,
                    const Value& value) {
  if constexpr (grothkit::BellmanCurve<C>) {
    for (char& c : path) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (key.convention == grothkit::Convention::bellman && !path.ends_with(".json"))
      return file.write(to_bellman(value));
  }
  file.write(to_json(value));
}

}  // namespace cli
