#include <grothkit/grothkit.hpp>
#include <vector>

#ifdef CONSUMER_CUDA
#include <grothkit/cuda/cuda.hpp>
#endif

using Curve = grothkit::Bn254;

template <class Backend>
bool transforms(const Backend& backend) {
  std::vector<Curve::Fr> values{5, -3};
  grothkit::ntt(backend, grothkit::Domain<Curve::Fr>{2}, values);
  return values == std::vector<Curve::Fr>{2, 8};
}

int main() try {
  if (!transforms(grothkit::Cpu{})) return 1;
#ifdef CONSUMER_CUDA
  if (grothkit::cuda_device_count() == 0) return 77;
  return transforms(grothkit::Cuda{}) ? 0 : 1;
#else
  const std::vector bases(2, grothkit::G1Affine<Curve>::generator());
  const std::vector<Curve::Fr> scalars{5, -3};
  return grothkit::msm(grothkit::Cpu{}, bases, scalars) == grothkit::G1<Curve>::generator().doubled() ? 0 : 1;
#endif
} catch (...) {
  return 2;
}
