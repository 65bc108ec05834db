#pragma once

#include <fmt/core.h>

#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/io/file_curve.hpp>

namespace cli {

/// Calls `work(Curve{})` with the curve of a file that must be of the given kind.
template <class Work>
void with_curve_of(const grothkit::InputFile& file, grothkit::FileKind kind, Work work) {
  if (file_kind(file) != kind)
    file.fail(fmt::format("expected {} but found {}", name_of(kind), describe_content(file)));
  grothkit::visit_curve_of<grothkit::Bn254, grothkit::Bls12_381>(file, work);
}

}  // namespace cli
