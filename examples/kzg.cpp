// A KZG polynomial commitment that keeps its own structs, and borrows the MSM, the NTT and the pairing.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

struct Coefficient {
  std::uint64_t limbs[4];  // a plain integer
};

struct SetupPoint {
  std::uint64_t x[6], y[6];  // in Montgomery form
  bool infinite;
};

template <>
struct grothkit::Layout<Coefficient> {
  using Value = Fr;
  static constexpr ElementFormat format{.form = NumberForm::plain};
};

template <>
struct grothkit::Layout<SetupPoint> {
  using Value = G1Affine<Curve>;
  static constexpr ElementFormat format{.infinity = InfinityMark::flag, .flag_offset = offsetof(SetupPoint, infinite)};
};

/// tau^i G1 for each i, and tau G2. A real one comes from a ceremony.
struct Setup {
  explicit Setup(std::size_t size) : powers(size) {
    SecureRandom random;
    const Fr tau = Fr::random(random);
    tau_g2 = G2<Curve>::generator() * tau;
    for (std::size_t i = 0; i < size; ++i) {
      const G1Affine<Curve> point = (G1<Curve>::generator() * pow(tau, i)).to_affine();
      std::ranges::copy(point.x.montgomery().limbs, powers[i].x);
      std::ranges::copy(point.y.montgomery().limbs, powers[i].y);
    }
  }

  std::vector<SetupPoint> powers;
  G2<Curve> tau_g2;
};

int main(int argc, char** argv) {
  return run_example(argc, argv, [](const auto& backend) {
    const Setup setup{128};

    // Commit to the polynomial whose value at the i-th of 64 roots of unity is i^2.
    const Domain<Fr> domain{64};
    std::vector<Coefficient> polynomial(domain.size());
    for (std::uint64_t i = 0; i < domain.size(); ++i) polynomial[i].limbs[0] = i * i;
    inverse_ntt(backend, domain, polynomial);
    const G1<Curve> commitment = msm(backend, prefix(setup.powers, polynomial.size()), polynomial);

    // Open it at the 7th root z: commit to (p(x) - p(z)) / (x - z).
    const Fr z = pow(domain.root(), 7);
    std::vector<Fr> quotient(polynomial.size() - 1);
    Fr value;
    for (std::size_t i = polynomial.size(); i-- > 0;) {
      value = value * z + std::bit_cast<BigInt<4>>(polynomial[i]);
      if (i > 0) quotient[i - 1] = value;
    }
    const G1<Curve> opening = msm(backend, prefix(setup.powers, quotient.size()), quotient);

    const auto opens_to = [&](const Fr& claimed) {
      return pairing<Curve>((commitment - G1<Curve>::generator() * claimed).to_affine(),
                            G2Affine<Curve>::generator()) ==
             pairing<Curve>(opening.to_affine(), (setup.tau_g2 - G2<Curve>::generator() * z).to_affine());
    };
    fmt::print("p(z) = {}: {}\n", value.to_string(), opens_to(value) ? "valid" : "invalid");
    return opens_to(49) && !opens_to(50);
  });
}
