#pragma once

// Two C++ files include every header, and three CUDA files do between them. They use both curves, and link only if no
// header defines anything twice.

#ifdef __CUDACC__
#include "lower_headers.hpp"
#else
#include "all_headers.hpp"
#endif

namespace {

template <class C>
bool computes_on_curve() {
  using Fr = typename C::Fr;
  std::vector<Fr> values{5, -3};
  grothkit::ntt(grothkit::Cpu{}, grothkit::Domain<Fr>{2}, values);
  const auto point = (grothkit::G1<C>::generator() * values[1]).to_affine();
  return grothkit::to_json(values) == "[\n \"2\",\n \"8\"\n]" && grothkit::in_subgroup(point);
}

bool computes() { return computes_on_curve<grothkit::Bn254>() && computes_on_curve<grothkit::Bls12_381>(); }

}  // namespace
