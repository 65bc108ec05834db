#pragma once

// The benchmarks' circuit with no bits in its witness.

#include <cstddef>
#include <cstdint>
#include <grothkit/r1cs/r1cs.hpp>
#include <span>

namespace cli {

/// A circuit that fills a domain of n >= 4 rows with n wires, whose values are uniform, with every private wire in A
/// and B. Wire 2 is a free seed, each later wire is (previous + p)(previous + 3q) for earlier wires p and q that lie
/// far apart in memory, and the last such product is the public output, wire 1.
template <grothkit::Prime F>
class DenseCircuit {
 public:
  explicit DenseCircuit(std::size_t size) : size_(size) {}

  grothkit::R1cs<F> r1cs() const {
    grothkit::R1cs<F> r1cs{.wires = size_, .public_count = 1};
    const F three{3};
    for (std::uint32_t previous = 2; previous < size_; ++previous) {
      r1cs.a.add_term(previous, F::one());
      r1cs.a.add_term(earlier(previous, 1), F::one());
      r1cs.b.add_term(previous, F::one());
      r1cs.b.add_term(earlier(previous, 2), three);
      r1cs.c.add_term(next(previous), F::one());
      for (auto* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) matrix->end_row();
    }
    return r1cs;
  }

  void solve(const F& seed, std::span<F> witness) const {
    witness[0] = F::one();
    witness[2] = seed;
    for (std::uint32_t previous = 2; previous < size_; ++previous) {
      const F &p = witness[earlier(previous, 1)], &q = witness[earlier(previous, 2)];
      witness[next(previous)] = (witness[previous] + p) * (witness[previous] + q + q + q);
    }
  }

 private:
  std::uint32_t next(std::uint32_t wire) const { return wire + 1 == size_ ? 1 : wire + 1; }

  /// Any wire up to `wire` but the output, which is not known yet.
  static std::uint32_t earlier(std::uint32_t wire, std::uint64_t salt) {
    const auto pick = static_cast<std::uint32_t>(((2 * std::uint64_t{wire} + salt) * 0x9e3779b97f4a7c15) >> 32) % wire;
    return pick == 0 ? 0 : pick + 1;
  }

  std::size_t size_;
};

}  // namespace cli
