#include <grothkit/cuda/detail/ntt_tile.hpp>

#include "support/backends.hpp"
#include "support/other_curves.hpp"

using namespace grothkit;

namespace {

template <class F>
F value_at(const std::vector<F>& coefficients, const Domain<F>& domain, std::size_t index) {
  const F x = domain.shift() * pow(domain.root(), index);
  F value;
  for (std::size_t i = coefficients.size(); i-- > 0;) value = value * x + coefficients[i];
  return value;
}

template <class F>
std::vector<F> direct_dft(const std::vector<F>& coefficients, const Domain<F>& domain) {
  std::vector<F> values(coefficients.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = value_at(coefficients, domain, i);
  return values;
}

/// Even places first, then odd ones, recursively.
template <class F>
std::vector<F> bit_reversed(const std::vector<F>& values) {
  std::vector<std::size_t> order{0};
  while (order.size() < values.size()) {
    for (std::size_t& index : order) index *= 2;
    for (std::size_t i = 0, half = order.size(); i < half; ++i) order.push_back(order[i] + 1);
  }
  std::vector<F> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = values[order[i]];
  return result;
}

/// Runs both directions in all three orders.
template <class F, class Transform>
void check_every_form(const std::vector<F>& coefficients, const std::vector<F>& values, Transform transform) {
  for (const NttDirection direction : {NttDirection::forward, NttDirection::inverse}) {
    const std::vector<F>& from = direction == NttDirection::forward ? coefficients : values;
    const std::vector<F>& to = direction == NttDirection::forward ? values : coefficients;
    for (const NttOrder order : {NttOrder::natural, NttOrder::natural_to_reversed, NttOrder::reversed_to_natural}) {
      CAPTURE(from.size(), direction, order);
      std::vector<F> work = order == NttOrder::reversed_to_natural ? bit_reversed(from) : from;
      transform(work, direction, order);
      CHECK((work == (order == NttOrder::natural_to_reversed ? bit_reversed(to) : to)));
    }
  }
}

template <class B, class F>
auto transform_on(const B& backend, const Domain<F>& domain) {
  return [&](std::vector<F>& work, NttDirection direction, NttOrder order) {
    if (direction == NttDirection::forward) return ntt(backend, domain, work, order);
    inverse_ntt(backend, domain, work, order);
  };
}

/// A pass as the device's kernel runs it.
template <bool Upward, class F>
void run_device_pass(const detail::NttPass<F>& pass, F* values) {
  using Tile = detail::NttTile<F, Upward>;
  std::vector<typename Tile::Words> memory(pass.tile_size());
  const detail::Contiguous<typename Tile::Words> slots{memory.data()};
  for (Tile tile{pass, 0}; tile.tile < pass.tiles(); ++tile.tile) {
    for (unsigned slot = 0; slot < memory.size(); ++slot) memory[slot] = tile.load(detail::Contiguous<F>{values}, slot);
    for (unsigned step = 0; step + 1 < pass.stages; step += 2) {
      for (unsigned group = 0; group < memory.size() / 4; ++group) tile.template butterflies<2>(slots, step, group);
    }
    for (unsigned group = 0; pass.stages % 2 != 0 && group < memory.size() / 2; ++group)
      tile.template butterflies<1>(slots, pass.stages - 1, group);
    for (unsigned slot = 0; slot < memory.size(); ++slot) tile.store(detail::Contiguous<F>{values}, slot, memory[slot]);
  }
}

}  // namespace

KERNEL_TEST_CASE(equals_dft, "the NTT equals a direct DFT", "[poly]") {
  test::for_each_curve([&]<class C>(C) {
    using F = typename C::Fr;
    auto random = test::generator();
    for (std::size_t size = 1; size <= 2048; size *= 2) {
      for (const Domain<F>& domain :
           {Domain<F>{size}, Domain<F>::from_generator(size, 5).shifted_by(F::random(random))}) {
        const auto coefficients = test::random_elements<F>(size, random);
        check_every_form(coefficients, direct_dft(coefficients, domain), transform_on(backend, domain));
      }
    }
  });
}

// The polynomial with coefficients z^i has the value ((zx)^n - 1) / (zx - 1) at x.
KERNEL_TEST_CASE(geometric_series, "a large NTT of a geometric series has its closed form", "[poly]") {
  using F = Bls12_381::Fr;
  auto random = test::generator();
  for (const unsigned log_size : {13U, std::is_same_v<B, Cpu> ? 16U : 21U}) {
    const auto domain = Domain<F>{std::size_t{1} << log_size}.shifted_by(7);
    const F z = F::random(random), numerator = pow(z * domain.shift(), domain.size()) - F::one();
    std::vector<F> coefficients, values;
    for (F power = 1, zx = z * domain.shift(); values.size() < domain.size(); power *= z, zx *= domain.root()) {
      coefficients.push_back(power);
      values.push_back(zx - F::one());
    }
    batch_invert(std::span{values});
    for (F& value : values) value *= numerator;
    check_every_form(coefficients, values, transform_on(backend, domain));
  }
}

CPU_TEST_CASE(every_split, "every split into passes gives the same transform", "[poly]") {
  using F = Bn254::Fr;
  auto random = test::generator();
  const Workers& workers = backend.workers();
  const auto domain = Domain<F>{512}.shifted_by(3);
  const auto coefficients = test::random_elements<F>(domain.size(), random), values = direct_dft(coefficients, domain);
  const auto twiddles = detail::host_twiddles(workers, backend.instructions(), domain);
  for (unsigned tile_bits = 1; tile_bits <= 9; ++tile_bits) {
    CAPTURE(tile_bits);
    check_every_form(coefficients, values, [&](std::vector<F>& work, NttDirection direction, NttOrder order) {
      detail::host_ntt<F>(workers, backend.instructions(), domain, twiddles.data(),
                          detail::strided(work.data(), work.size()), direction, order, tile_bits);
    });
  }
}

CPU_TEST_CASE(extreme_values, "the NTT is exact for values at the edges of the limbs", "[poly]") {
  const auto check = [&]<class F>(F) {
    auto random = test::generator();
    const auto domain = Domain<F>::from_generator(256, detail::least_non_square<F>()).shifted_by(-1);
    std::vector<F> edges = test::edge_elements<F>(random);
    edges.resize(domain.size(), -1);
    const std::vector<F> largest(domain.size(), F::from_montgomery_unchecked(F::modulus - typename F::Int{{1}}));
    for (const std::vector<F>& coefficients : {edges, largest, std::vector<F>(domain.size())})
      check_every_form(coefficients, direct_dft(coefficients, domain), transform_on(backend, domain));
  };
  check(Bn254::Fr{});
  check(Bls12_381::Fr{});
  check(test::Bw6::Fr{});  // six limbs
}

// The fields have 2, 1, 3, 31 and no spare bits in their limbs, and 16, 1 and none in a single word.
TEMPLATE_TEST_CASE("the device's butterflies, whose values are only bounded, equal a direct DFT", "[poly]",
                   Bn254::ScalarSpec, Bls12_381::ScalarSpec, test::Bls377Scalar, test::OverAWord, test::Goldilocks,
                   test::Tiny, test::BabyBear, test::FullWord) {
  using F = PrimeField<TestType>;
  auto random = test::generator();
  const auto domain = Domain<F>::from_generator(256, detail::least_non_square<F>());
  const auto twiddles = detail::host_twiddles(Workers{1}, Instructions::portable, domain);
  const auto transform = [&](std::vector<F>& work, NttDirection direction, NttOrder order) {
    for (const auto& pass :
         plan_ntt(twiddles.data(), detail::coefficient_scale(domain, direction), direction, order, 5, 1))
      (pass.upward ? run_device_pass<true, F> : run_device_pass<false, F>)(pass, work.data());
    if (order == NttOrder::natural) work = bit_reversed(work);
  };
  std::vector<F> edges = test::edge_elements<F>(random);
  edges.resize(domain.size(), -1);
  const std::vector<F> largest(domain.size(), F::from_montgomery_unchecked(F::modulus - typename F::Int{{1}}));
  for (const std::vector<F>& coefficients : {edges, largest, test::random_elements<F>(domain.size(), random)})
    check_every_form(coefficients, direct_dft(coefficients, domain), transform);
}

BACKEND_TEST_CASE(resident_values, "an NTT works in place on the backend's memory", "[poly]") {
  using F = Bn254::Fr;
  auto random = test::generator();
  const Domain<F> domain{64};
  const auto coefficients = test::random_elements<F>(64, random);
  auto buffer = to_backend(backend, coefficients);
  ntt(backend, domain, buffer);
  CHECK((to_host(backend, buffer) == direct_dft(coefficients, domain)));
  CHECK_ERROR(InputError, "32 points but the array has 64", ntt(backend, Domain<F>{32}, buffer));
}

BACKEND_TEST_CASE(ntt_batches, "a batch of NTTs equals its transforms one by one", "[poly]") {
  using F = Bn254::Fr;
  auto random = test::generator();
  for (const auto& [size, count] :
       {std::pair{1U, 3U}, {2U, 70000U}, {512U, 3U}, {8U, 0U}}) {  // more than a grid has rows
    const auto domain = Domain<F>{size}.shifted_by(5);
    const auto coefficients = test::random_elements<F>(size * count, random);
    std::vector<F> values = coefficients, expected;
    for (auto first = coefficients.begin(); first != coefficients.end(); first += size) {
      for (const F& value : direct_dft(std::vector<F>(first, first + size), domain)) expected.push_back(value);
    }
    ntt_batch(backend, domain, values);
    CHECK((values == expected));
    ntt_batch(backend, domain, values, NttDirection::inverse);
    CHECK((values == coefficients));
  }
  CHECK_ERROR(InputError, "no multiple", ntt_batch(backend, Domain<F>{4}, std::vector<F>(6)));
}

TEST_CASE("domains have the published roots and refuse bad ones", "[poly]") {
  using F = Bn254::Fr;
  CHECK(Domain<F>{1U << 28}.root().to_string() ==
        "19103219067921713944291392827692070036145651957329286315305642004821462161904");
  CHECK(Domain<Bls12_381::Fr>{std::size_t{1} << 32}.root().to_string() ==
        "10238227357739495823651030575849232062558860180284477541189508159991286009131");
  CHECK_ERROR(InputError, "power of two, not 0", Domain<F>{0});
  CHECK_ERROR(InputError, "power of two, not 12", Domain<F>{12});
  CHECK_ERROR(InputError, "its largest has 2^28", Domain<F>{1U << 29});
  CHECK_ERROR(InputError, "must have order 8", Domain<F>::from_generator(8, 4));
  CHECK_ERROR(InputError, "zero", Domain<F>{8}.shifted_by(0));
}
