#pragma once

// Sums whose answers are known without an MSM.

#include <grothkit/curve/point.hpp>
#include <random>
#include <string>
#include <vector>

namespace test {

/// Bases that are known multiples of the generator, so the sum is one more multiple.
template <class G>
struct MsmCase {
  using Fr = typename G::Scalar;

  std::string name{};
  std::vector<grothkit::Affine<G>> bases{};
  std::vector<Fr> logs{}, scalars{};

  /// For the first `count` terms, by double-and-add.
  grothkit::Point<G> expected(std::size_t count) const {
    Fr log;
    for (std::size_t i = 0; i < count; ++i) log += logs[i] * scalars[i];
    return grothkit::Point<G>::generator() * log;
  }
};

template <class G>
MsmCase<G> uniform_case(std::size_t size, std::mt19937_64& random) {
  using Fr = typename G::Scalar;
  MsmCase<G> result{"uniform"};
  const Fr step = Fr::random(random);
  const auto stride = grothkit::Point<G>::generator() * step;
  std::vector<grothkit::Point<G>> points;
  for (std::size_t i = 0; i < size; ++i) {
    points.push_back(i == 0 ? stride : points.back() + stride);
    result.logs.push_back(step * (i + 1));
    result.scalars.push_back(Fr::random(random));
  }
  result.bases.resize(size);
  grothkit::batch_to_affine(points.data(), result.bases.data(), size);
  return result;
}

/// Every pairing of a kind of bases with a kind of scalars.
template <class G>
std::vector<MsmCase<G>> edge_cases(std::size_t size, std::mt19937_64& random) {
  using Fr = typename G::Scalar;
  const MsmCase<G> plain = uniform_case<G>(size, random);
  std::vector<MsmCase<G>> kinds;
  // Base i becomes sign(i) times base source(i).
  const auto with_bases = [&](const char* name, auto source, auto sign) {
    MsmCase<G>& kind = kinds.emplace_back(plain);
    kind.name = name;
    for (std::size_t i = 0; i < size; ++i) {
      const auto& base = plain.bases[source(i)];
      kind.bases[i] = sign(i) == 0 ? grothkit::Affine<G>{} : sign(i) > 0 ? base : -base;
      kind.logs[i] = plain.logs[source(i)] * sign(i);
    }
  };
  const auto same = [](std::size_t i) { return i; };
  const auto first = [](std::size_t) { return std::size_t{0}; };
  with_bases("distinct", same, [](std::size_t) { return 1; });
  with_bases("some infinite", same, [](std::size_t i) { return i % 3 == 1 ? 1 : 0; });
  with_bases("all infinite", same, [](std::size_t) { return 0; });
  with_bases("all equal", first, [](std::size_t) { return 1; });
  with_bases("opposite", first, [](std::size_t i) { return i % 2 == 0 ? 1 : -1; });

  std::vector<MsmCase<G>> cases;
  const auto with_scalars = [&](const char* name, auto scalar) {
    for (const MsmCase<G>& kind : kinds) {
      MsmCase<G>& one = cases.emplace_back(kind);
      one.name += std::string{" bases, scalars "} + name;
      for (std::size_t i = 0; i < size; ++i) one.scalars[i] = scalar(i);
    }
  };
  const Fr half = Fr{2}.inverse();  // (r + 1) / 2, where the sign of a scalar turns
  const Fr special[] = {0, 1, -1, 2, half, half - Fr::one(), pow(Fr{2}, Fr::bits - 2), pow(Fr{2}, 128) - Fr::one()};
  with_scalars("uniform", [&](std::size_t i) { return plain.scalars[i]; });
  with_scalars("all equal", [&](std::size_t) { return plain.scalars[0]; });
  with_scalars("all 0", [](std::size_t) { return Fr{0}; });
  with_scalars("all 1", [](std::size_t) { return Fr{1}; });
  with_scalars("all r - 1", [](std::size_t) { return Fr{-1}; });
  with_scalars("special", [&](std::size_t i) { return special[i % std::size(special)]; });
  with_scalars("mostly bits", [&](std::size_t i) { return i % 50 == 7 ? plain.scalars[i] : Fr{random() % 2}; });
  return cases;
}

}  // namespace test
