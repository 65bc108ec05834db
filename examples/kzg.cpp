// KZG commitments on a Lagrange basis: commit, open and verify. A polynomial is its values on a domain, and stays on
// the backend. The caller keeps its own structs for points and numbers.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/poly/group_ntt.hpp>
#include <grothkit/poly/polynomials.hpp>
#include <vector>

#include "pick_backend.hpp"

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

struct Number {
  std::uint64_t limbs[4];  // a plain integer
};

struct SetupPoint {
  std::uint64_t x[6], y[6];  // in Montgomery form
  bool infinite;
};

template <>
struct grothkit::Layout<Number> {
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
    const Fr tau = Fr::random();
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

/// The claim that a polynomial has this value at this point, and its proof.
struct Opening {
  Fr point, value;
  G1<Curve> proof;
};

template <BasicBackend B>
class Committer {
 public:
  Committer(const B& backend, const Setup& setup, const Domain<Fr>& domain)
      : backend_(backend), domain_(domain), basis_(backend, lagrange_basis(setup)) {}

  G1<Curve> commit(const BufferOf<B, Fr>& values) const { return msm(backend_, basis_, values); }

  /// Commits to (p(x) - p(point)) / (x - point).
  Opening open(const BufferOf<B, Fr>& values, const Fr& point) const {
    auto quotient = backend_.template allocate<Fr>(values.size());
    const Fr value = divide_by_linear(backend_, domain_, quotient, values, point);
    return {point, value, commit(quotient)};
  }

 private:
  /// L_i(tau) G1 for each point of the domain, which is the inverse transform of the powers.
  BufferOf<B, G1Affine<Curve>> lagrange_basis(const Setup& setup) const {
    auto points = to_backend<G1Affine<Curve>>(backend_, prefix(setup.powers, domain_.size()));
    inverse_group_ntt(backend_, domain_, points);
    return points;
  }

  B backend_;
  Domain<Fr> domain_;
  PreparedBases<G1Group<Curve>, B> basis_;
};

bool verify(const Setup& setup, const G1<Curve>& commitment, const Opening& opening) {
  const G1<Curve> numerator = commitment - G1<Curve>::generator() * opening.value;
  const G2<Curve> divisor = setup.tau_g2 - G2<Curve>::generator() * opening.point;
  return pairing<Curve>(numerator.to_affine(), G2Affine<Curve>::generator()) ==
         pairing<Curve>(opening.proof.to_affine(), divisor.to_affine());
}

int main(int argc, char** argv) {
  return run_example(argc, argv, [](const auto& backend) {
    const Setup setup{128};
    const Domain<Fr> domain{64};
    const Committer committer{backend, setup, domain};

    // The polynomial whose value at the i-th root of unity is i^2.
    std::vector<Number> squares(domain.size());
    for (std::uint64_t i = 0; i < domain.size(); ++i) squares[i].limbs[0] = i * i;
    const auto values = to_backend<Fr>(backend, squares);
    const G1<Curve> commitment = committer.commit(values);

    const Opening inside = committer.open(values, pow(domain.root(), 7)),
                  outside = committer.open(values, Fr::random());
    const bool valid = verify(setup, commitment, inside) && verify(setup, commitment, outside);
    const bool forged = verify(setup, commitment, {inside.point, inside.value + 1, inside.proof});
    fmt::print("p(root^7) = {}; both openings hold: {}; another value holds: {}\n", inside.value.to_string(), valid,
               forged);
    return inside.value == 49 && valid && !forged;
  });
}
