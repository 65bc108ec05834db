// An MSM and an NTT on their own. The backend's type, `Cpu` or `Cuda`, is all that changes between the two.

#include <cstddef>
#include <vector>

#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

template <BasicBackend B>
bool demonstrate(const B& backend) {
  const std::size_t size = 1024;
  std::vector<Fr> counting(size);
  for (std::size_t i = 0; i < size; ++i) counting[i] = i;

  // The multiples of G stay in the backend's memory. The scalars come from the host.
  const auto bases = FixedBase{backend, G1Affine<Curve>::generator(), size}.multiply(counting);
  const G1<Curve> sum = msm(backend, bases, counting);
  const bool sum_is_right = sum == G1<Curve>::generator() * Fr{(size - 1) * size * (2 * size - 1) / 6};

  // The values of 0 + 1x + 2x^2 + ... at the roots of unity, of which the first is 1.
  auto values = to_backend(backend, counting);
  ntt(backend, Domain<Fr>{size}, values);
  const bool value_is_right = to_host(backend, values)[0] == Fr{(size - 1) * size / 2};

  fmt::print("msm: {}, ntt: {}\n", sum_is_right, value_is_right);
  return sum_is_right && value_is_right;
}

int main(int argc, char** argv) {
  return run_example(argc, argv, [](const auto& backend) { return demonstrate(backend); });
}
