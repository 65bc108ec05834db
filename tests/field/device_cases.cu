#include <grothkit/cuda/cuda.hpp>

#include "device_cases.hpp"
#include "support/fields.hpp"

namespace test {

using namespace grothkit;

template <class Case>
__global__ void run_cases(Case* cases, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) cases[i].run();
}

template <class Case>
void run_on_device(std::vector<Case>& cases) {
  const Cuda backend;
  DeviceBuffer<Case> resident = to_backend(backend, cases);
  run_cases<<<static_cast<unsigned>(cases.size() / 64 + 1), 64, 0, backend.stream()>>>(resident.data(), cases.size());
  check_cuda(cudaGetLastError(), "launching the test kernel");
  cases = to_host(backend, resident);
}

template void run_on_device(std::vector<FieldCase<Bn254::Fq>>&);
template void run_on_device(std::vector<FieldCase<Bn254::Fr>>&);
template void run_on_device(std::vector<FieldCase<Bls12_381::Fq>>&);
template void run_on_device(std::vector<FieldCase<Bls12_381::Fr>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<Tiny>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<BabyBear>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<FullWord>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<OverAWord>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<Goldilocks>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<Mersenne127>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<ThreeLimbs>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<Secp256k1Base>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<P256Base>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<Bls377Scalar>>>&);
template void run_on_device(std::vector<FieldCase<PrimeField<TwelveLimbs>>>&);
template void run_on_device(std::vector<CurveCase<Bn254>>&);

}  // namespace test
