// A kernel of one's own over the library's field types.

#include <grothkit/cuda/cuda.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>

#include "field_chain.hpp"

namespace cli {

using namespace grothkit;

template <Prime F>
__global__ void chain_kernel(F* values, const F factor, unsigned length) {
  F& value = values[std::size_t{blockIdx.x} * blockDim.x + threadIdx.x];
  value = multiply_chain(value, factor, length);
}

template <Prime F>
void multiply_chains(const Cuda& backend, F* values, std::size_t count, const F& factor, unsigned length) {
  check_cuda(cudaSetDevice(backend.device()), "choosing the device");
  chain_kernel<<<static_cast<unsigned>(count / 256), 256, 0, backend.stream()>>>(values, factor, length);
  check_cuda(cudaGetLastError(), "launching the multiplication benchmark");
}

template void multiply_chains(const Cuda&, Bn254::Fq*, std::size_t, const Bn254::Fq&, unsigned);
template void multiply_chains(const Cuda&, Bn254::Fr*, std::size_t, const Bn254::Fr&, unsigned);
template void multiply_chains(const Cuda&, Bls12_381::Fq*, std::size_t, const Bls12_381::Fq&, unsigned);
template void multiply_chains(const Cuda&, Bls12_381::Fr*, std::size_t, const Bls12_381::Fr&, unsigned);

}  // namespace cli
