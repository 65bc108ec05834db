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
#ifdef CONSUMER_CUDA
  if (grothkit::cuda_device_count() > 0 && !transforms(grothkit::Cuda{})) return 1;
#else
  const std::vector bases(2, grothkit::G1Affine<Curve>::generator());
  const std::vector<Curve::Fr> scalars{5, -3};
  if (grothkit::msm(grothkit::Cpu{}, bases, scalars) != grothkit::G1<Curve>::generator().doubled()) return 1;
#endif
  return transforms(grothkit::Cpu{}) ? 0 : 1;
} catch (...) {
  return 2;
}
