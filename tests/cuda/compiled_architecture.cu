#include "simulated_runtime.hpp"

int test::compiled_architecture() {
  constexpr int architectures[]{__CUDA_ARCH_LIST__};
  return architectures[0] / 10;
}
