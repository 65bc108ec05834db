// Faults that users of other GPU provers have reported: sums and proofs that go wrong only when they are repeated or
// run side by side, and transforms that go wrong only at sizes where the passes split in another way. The same bodies
// run on the CPU, which shows that their answers are right.

#include <future>
#include <latch>

#include "support/backends.hpp"
#include "support/msm_cases.hpp"
#include "support/squares.hpp"

using namespace grothkit;

namespace {

/// Runs `work(0)` and `work(1)` at once, and adds up their results. Catch2's checks belong to one thread.
std::size_t on_two_threads(const std::function<std::size_t(std::size_t)>& work) {
  std::latch both{2};
  const auto run = [&](std::size_t which) {
    both.arrive_and_wait();
    return work(which);
  };
  auto first = std::async(std::launch::async, run, 0), second = std::async(std::launch::async, run, 1);
  return first.get() + second.get();
}

/// The values of a polynomial at x, xw, xw^2 and so on, from those of its even and odd parts at the squares.
template <Prime F>
std::vector<F> values_by_halving(const std::vector<F>& coefficients, F x, const F& w) {
  const std::size_t half = coefficients.size() / 2;
  if (half == 0) return coefficients;
  std::vector<F> parts[2], values(2 * half);
  for (std::size_t i = 0; i < 2 * half; ++i) parts[i % 2].push_back(coefficients[i]);
  for (std::vector<F>& part : parts) part = values_by_halving(part, x * x, w * w);
  for (std::size_t i = 0; i < 2 * half; ++i, x *= w) values[i] = parts[0][i % half] + x * parts[1][i % half];
  return values;
}

template <Prime F>
std::vector<F> in_reversed_order(const std::vector<F>& values) {
  std::vector<F> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t place = 0;
    for (std::size_t bit = 1; bit < values.size(); bit *= 2) place = 2 * place + i / bit % 2;
    result[place] = values[i];
  }
  return result;
}

}  // namespace

BACKEND_TEST_CASE(repeated_sums, "sums in G1 and G2 stay right when two backends repeat them at once", "[cuda]") {
  constexpr std::size_t size = std::is_same_v<B, Cpu> ? 200 : 20000, rounds = std::is_same_v<B, Cpu> ? 2 : 25;
  test::for_each_curve([&]<class C>(C) {
    auto random = test::generator();
    const auto g1 = test::uniform_case<G1Group<C>>(size, random);
    const auto g2 = test::uniform_case<G2Group<C>>(size, random);
    const B backends[] = {backend, B{}};
    const std::size_t right = on_two_threads([&](std::size_t which) {
      // No two sums have the same length, so one that took another's result or leftovers would show.
      const auto is_right = [&](const auto& one, std::size_t count) {
        return msm(backends[which], prefix(one.bases, count), prefix(one.scalars, count)) == one.expected(count);
      };
      std::size_t found = 0;
      for (std::size_t step = 0; step < 2 * rounds; ++step) {
        const std::size_t count = size - 2 * step - which;
        found += ((step + which) % 2 == 0 ? is_right(g1, count) : is_right(g2, count)) ? 1U : 0U;
      }
      return found;
    });
    CHECK(right == 4 * rounds);
  });
}

BACKEND_TEST_CASE(two_keys, "two keys load and prove in two threads", "[cuda]") {
  using C = Bn254;
  using Fr = C::Fr;
  constexpr std::size_t size = std::is_same_v<B, Cpu> ? 50 : 5000, rounds = std::is_same_v<B, Cpu> ? 2 : 8;
  const std::size_t squarings[] = {size, 3 * size};
  const ProveOptions<Fr> fixed{.blinding = Rerandomization<Fr>{5, 6}, .verify = false};
  std::vector<ProvingKey<C>> keys;
  std::vector<std::vector<Fr>> witnesses[2];
  std::vector<Proof<C>> expected[2];
  for (std::size_t which = 0; which < 2; ++which) {
    keys.push_back(setup<C>(Cpu{}, record<Fr>(test::Squares<Fr>{1, squarings[which]}),
                            which == 0 ? Convention::snarkjs : Convention::bellman));
    const Prover prover{Cpu{}, keys[which]};
    for (std::size_t round = 0; round < rounds; ++round) {
      const auto& witness = witnesses[which].emplace_back(test::Squares<Fr>{round + 2, squarings[which]}.witness());
      expected[which].push_back(prover.prove(witness, fixed));
      REQUIRE(prover.verifier().verify(expected[which].back(), prover.public_values(witness)));
    }
  }
  for (const bool shared : {true, false}) {
    CAPTURE(shared);
    const std::size_t right = on_two_threads([&](std::size_t which) {
      const Prover prover{shared ? backend : B{}, keys[which], {.memory_budget = 1_GiB}};
      std::size_t found = 0;
      for (std::size_t round = 0; round < rounds; ++round)
        found += prover.prove(witnesses[which][round], fixed) == expected[which][round] ? 1U : 0U;
      return found;
    });
    CHECK(right == 2 * rounds);
  }
}

BACKEND_TEST_CASE(middle_sizes, "transforms of 2^14 and 2^16 equal a recursive one", "[cuda]") {
  test::for_each_curve([&]<class C>(C) {
    using F = typename C::Fr;
    auto random = test::generator();
    for (const std::size_t size : {1U << 14, 1U << 16}) {
      for (const Domain<F>& domain : {Domain<F>{size}, Domain<F>{size}.shifted_by(F::random(random))}) {
        const auto coefficients = test::random_elements<F>(size, random);
        const auto values = values_by_halving(coefficients, domain.shift(), domain.root());
        for (const NttOrder order : {NttOrder::natural, NttOrder::natural_to_reversed, NttOrder::reversed_to_natural}) {
          CAPTURE(size, order);
          const auto given = [&](const std::vector<F>& all) {
            return order == NttOrder::reversed_to_natural ? in_reversed_order(all) : all;
          };
          const auto wanted = [&](const std::vector<F>& all) {
            return order == NttOrder::natural_to_reversed ? in_reversed_order(all) : all;
          };
          std::vector<F> forward = given(coefficients), back = given(values);
          ntt(backend, domain, forward, order);
          inverse_ntt(backend, domain, back, order);
          CHECK((forward == wanted(values)));
          CHECK((back == wanted(coefficients)));
        }
      }
    }
  });
}

// The sort's running totals then span one block, several, and several tiles in each.
BACKEND_TEST_CASE(any_bucket_count, "a sum is right with few buckets and with millions", "[cuda]") {
  auto random = test::generator();
  const auto one = test::uniform_case<G1Group<Bn254>>(3000, random);
  for (const unsigned window : {4U, 10U, std::is_same_v<B, Cpu> ? 12U : 19U}) {
    CAPTURE(window);
    CHECK(msm(backend, one.bases, one.scalars, {.window = window}) == one.expected(3000));
  }
}
