#pragma once

// Small circuits with their witnesses, written out or random.

#include <grothkit/r1cs/r1cs.hpp>
#include <random>
#include <utility>
#include <vector>

namespace test {

/// A circuit and a witness that satisfies it.
template <class F>
struct Instance {
  using Terms = std::vector<std::pair<std::size_t, F>>;

  grothkit::R1cs<F> r1cs;
  std::vector<F> witness;

  Instance(std::size_t public_count, std::vector<F> values)
      : r1cs{.wires = values.size(), .public_count = public_count}, witness(std::move(values)) {}

  Instance& constrain(const Terms& a, const Terms& b, const Terms& c) {
    add_row(r1cs.a, a);
    add_row(r1cs.b, b);
    add_row(r1cs.c, c);
    return *this;
  }

 private:
  static void add_row(grothkit::SparseMatrix<F>& matrix, const Terms& terms) {
    for (const auto& term : terms) matrix.add_term(static_cast<std::uint32_t>(term.first), term.second);
    matrix.end_row();
  }
};

/// Fills a domain exactly, with rows of 0 to 100 terms, repeated wires, and every kind of coefficient.
template <class F>
Instance<F> random_instance(std::size_t domain_size, std::mt19937_64& random) {
  const std::size_t public_count = domain_size > 2 ? 1 : 0;
  Instance<F> instance{public_count, {1, F::random(random), 1, 0}};
  const F coefficients[] = {1, -1, 0, 2, F::random(random)};
  const auto draw = [&](F& value) {
    typename Instance<F>::Terms terms(random() % 64 == 0 ? random() % 101 : random() % 3);
    for (auto& term : terms) {
      term = {random() % instance.witness.size(), coefficients[random() % std::size(coefficients)]};
      value += instance.witness[term.first] * term.second;
    }
    return terms;
  };
  for (std::size_t row = 0; row + public_count + 1 < domain_size; ++row) {
    F left, right;
    const auto a = draw(left), b = draw(right);
    instance.constrain(a, b, {{instance.witness.size(), 1}, {1, -1}});
    instance.witness.push_back(left * right + instance.witness[1]);
  }
  instance.r1cs.wires = instance.witness.size();
  return instance;
}

}  // namespace test
