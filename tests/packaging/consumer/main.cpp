#include <grothkit/grothkit.hpp>
#include <vector>

int main() try {
  using Curve = grothkit::Bn254;
  const std::vector bases(2, grothkit::G1Affine<Curve>::generator());
  const std::vector<Curve::Fr> scalars{5, -3};
  return grothkit::msm(grothkit::Cpu{}, bases, scalars) == grothkit::G1<Curve>::generator().doubled() ? 0 : 1;
} catch (...) {
  return 2;
}
