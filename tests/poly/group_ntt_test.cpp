#include <grothkit/poly/group_ntt.hpp>

#include "support/backends.hpp"
#include "support/other_curves.hpp"

using namespace grothkit;

namespace {

/// By the plain windows of `Point`, which share nothing with the batches.
template <class G>
std::vector<Affine<G>> generator_times(const std::vector<typename G::Scalar>& logs) {
  std::vector<Affine<G>> points;
  points.reserve(logs.size());
  for (const auto& log : logs) points.push_back((Point<G>::generator() * log).to_affine());
  return points;
}

/// Scalars at the edges of digits, of the split and of the field, and some at random.
template <class F>
std::vector<F> awkward_scalars(std::mt19937_64& random) {
  std::vector<F> scalars = test::random_elements<F>(9, random);
  for (const int small : {0, 1, -1, 2, -2, 7, 8, 9, 15, 16, 17, -31, 0x888, 0x7fffffff}) scalars.emplace_back(small);
  for (const unsigned bit : {63U, 64U, 127U, 128U, F::bits - 2}) {
    scalars.push_back(pow(F{2}, bit));
    scalars.push_back(F{1} - pow(F{2}, bit));
  }
  for (const F& special : {F{2}.inverse(), detail::cube_root_of_unity<F>().value_or(F{3})})
    scalars.insert(scalars.end(), {special, -special, special + F{1}, special + special});
  return scalars;
}

template <class G>
void check_products() {
  using F = typename G::Scalar;
  auto random = test::generator();
  const std::vector<F> scalars = awkward_scalars<F>(random);
  std::vector<F> logs = test::random_elements<F>(scalars.size(), random), products = logs;
  logs[3] = {};
  for (std::size_t i = 0; i < logs.size(); ++i) products[i] = logs[i] * scalars[i];
  const auto bases = generator_times<G>(logs), expected = generator_times<G>(products);
  auto points = bases;
  multiply_each(Cpu{}, points, scalars);
  CHECK(points == expected);

  points = bases;
  const GroupJob<G> as_on_a_device{.points = points.data(),
                                   .count = points.size(),
                                   .scalars = scalars.data(),
                                   .shape = {detail::device_batch, true},
                                   .map = detail::scalar_split<G>()};
  Cpu{}.run_each(detail::ceil_div(points.size(), detail::device_batch), as_on_a_device);
  CHECK(points == expected);
}

template <class G, class B>
void check_transforms(const B& backend, std::size_t size) {
  using F = typename G::Scalar;
  auto random = test::generator();
  const Domain<F> plain{size};
  // Equal, opposite and missing points meet in the butterflies of the second array.
  std::vector<F> few_values(size);
  for (F& value : few_values) value = F{random() % 3} - F{1};
  for (const auto& logs : {test::random_elements<F>(size, random), few_values}) {
    const auto coefficients = generator_times<G>(logs);
    for (const Domain<F>& domain : {plain, plain.shifted_by(F::random(random))}) {
      std::vector<F> values(size);
      for (std::size_t i = 0; i < size; ++i) {
        const F x = domain.shift() * pow(domain.root(), i);
        for (std::size_t j = size; j-- > 0;) values[i] = values[i] * x + logs[j];
      }
      auto points = to_backend(backend, coefficients);
      group_ntt(backend, domain, points);
      CHECK(to_host(backend, points) == generator_times<G>(values));
      inverse_group_ntt(backend, domain, points);
      CHECK(to_host(backend, points) == coefficients);
    }
  }
}

}  // namespace

TEST_CASE("multiply_each gives each point's multiple, in the host's batches and in a device's", "[poly]") {
  test::for_each_group([]<class G>(G) { check_products<G>(); });
  check_products<G1Group<test::Secp256k1>>();
  check_products<G1Group<test::P256>>();
}

TEST_CASE("the endomorphism halves a scalar's length", "[poly]") {
  test::for_each_group([]<class G>(G) {
    auto random = test::generator();
    for (const auto& scalar : test::random_elements<typename G::Scalar>(200, random)) {
      detail::SignedInt<4> parts[2];
      detail::scalar_split<G>().split(scalar, parts);
      REQUIRE(std::max(parts[0].magnitude.bit_width(), parts[1].magnitude.bit_width()) <= 128);
    }
  });
}

BACKEND_TEST_CASE(group_transforms, "a group NTT evaluates a polynomial of points, and its inverse undoes it",
                  "[poly]") {
  test::for_each_group([&]<class G>(G) {
    for (const std::size_t size : {1U, 2U, 8U}) check_transforms<G>(backend, size);
  });
  check_transforms<G1Group<Bn254>>(backend, 128);
}

TEST_CASE("group transforms count their stages and check their sizes", "[poly]") {
  using F = Bn254::Fr;
  auto points = generator_times<G1Group<Bn254>>({1, 2, 3, 4});
  multiply_each(Cpu{}, points, F{5});
  multiply_each(Cpu{}, points, F{1}, F{-2});
  CHECK(points == generator_times<G1Group<Bn254>>({5, -20, 60, -160}));
  std::string stages;
  group_ntt(Cpu{}, Domain<F>{4}, points,
            [&](unsigned done, unsigned all) { stages += fmt::format("{}/{} ", done, all); });
  CHECK(stages == "1/2 2/2 ");
  CHECK_ERROR(InputError, "8 points", group_ntt(Cpu{}, Domain<F>{8}, points));
  CHECK_ERROR(InputError, "4 and 3", multiply_each(Cpu{}, points, std::vector<F>(3)));
}
