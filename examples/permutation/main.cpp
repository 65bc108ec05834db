// The core of PLONK's permutation argument, for one column: a grand product and its quotient. Once the two columns are
// uploaded, only single elements come back. A real prover commits to each polynomial, blinds it, and hashes its
// challenges from the commitments.

#include <cstddef>
#include <grothkit/poly/polynomials.hpp>
#include <vector>

#include "../pick_backend.hpp"
#include "fingerprint.hpp"

using namespace grothkit;

/// Whether each row has the value of the row whose point is its target.
template <BasicBackend B>
bool copies_hold(const B& backend, const Domain<Fr>& rows, const std::vector<Fr>& column,
                 const std::vector<Fr>& target_points) {
  const std::size_t n = rows.size();
  const auto vector_of = [&](std::size_t size) { return backend.template allocate<Fr>(size); };
  const auto values = to_backend(backend, column), targets = to_backend(backend, target_points);
  const Fingerprint fingerprint{Fr::random(), Fr::random()};

  // z(1) = 1 and z(root x) = z(x) f(x) / g(x). It comes round to 1 again only if the copies hold.
  auto f = vector_of(n), g = vector_of(n), z = vector_of(n);
  powers(backend, f, rows.root());
  map_each(backend, f, fingerprint, values, f);
  map_each(backend, g, fingerprint, values, targets);
  batch_invert(backend, z, g);
  multiply(backend, z, z, f);
  prefix_product(backend, z, z, Prefixes::exclusive);

  // t = (z(x) f(x) - z(root x) g(x)) / (x^n - 1). The products need twice the points.
  const Domain<Fr> coset = Domain<Fr>{2 * n}.shifted_by(Fr::Spec::generator);
  const auto extended = [&](const BufferOf<B, Fr>& on_rows) {
    auto on_coset = vector_of(2 * n);
    extend_to_coset(backend, rows, coset, on_coset, on_rows);
    return on_coset;
  };
  const auto wide_z = extended(z);
  auto t = extended(f), next = vector_of(2 * n);
  copy_rotated(backend, next, wide_z, 2);
  multiply(backend, next, next, extended(g));
  multiply(backend, t, t, wide_z);
  subtract(backend, t, t, next);
  inverse_ntt(backend, coset, t);
  divide_by_vanishing(backend, t, t, n);

  // The verifier's check, at a random point. It fails if that division left a remainder.
  const Fr x = Fr::random();
  const auto at = [&](const BufferOf<B, Fr>& on_rows, const Fr& point) {
    return evaluate_at(backend, rows, on_rows, point);
  };
  const Fr value = at(values, x);
  return at(z, 1) == 1 &&
         at(z, x) * fingerprint(value, x) - at(z, rows.root() * x) * fingerprint(value, at(targets, x)) ==
             evaluate_at(backend, t, x) * (pow(x, n) - 1);
}

int main(int argc, char** argv) {
  return run_example(argc, argv, [](const auto& backend) {
    // Every 16th row must have the same value.
    const Domain<Fr> rows{1024};
    std::vector<Fr> column(rows.size()), targets(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      column[i] = i % 16;
      targets[i] = pow(rows.root(), i + 16);
    }
    const bool honest = copies_hold(backend, rows, column, targets);
    column[100] += 1;
    const bool spoilt = copies_hold(backend, rows, column, targets);
    fmt::print("the column passes: {}; with one value changed: {}\n", honest, spoilt);
    return honest && !spoilt;
  });
}
