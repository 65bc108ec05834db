#include "support/backends.hpp"
#include "support/msm_cases.hpp"

using namespace grothkit;

KERNEL_TEST_CASE(every_length, "the MSM is exact for every length up to 600", "[msm]") {
  test::for_each_group([&]<class G>(G) {
    auto random = test::generator();
    const auto all = test::uniform_case<G>(600, random);
    for (std::size_t size = 0; size <= 600; ++size) {
      CAPTURE(size);
      REQUIRE(msm(backend, std::span{all.bases}.first(size), std::span{all.scalars}.first(size)) == all.expected(size));
    }
  });
}

KERNEL_TEST_CASE(every_window, "the MSM is exact for every window", "[msm]") {
  test::for_each_group([&]<class G>(G) {
    auto random = test::generator();
    auto one = test::uniform_case<G>(150, random);
    for (unsigned window = MsmOptions::min_window; window <= MsmOptions::max_window; ++window) {
      // The host takes seconds to clear and fold each of the widest windows, so there the scalars fill only the first.
      if (std::is_same_v<B, Cpu> && window > 17) {
        for (auto& scalar : one.scalars) scalar = static_cast<int>(random() >> (65 - window)) - (1 << (window - 2));
      }
      CAPTURE(window);
      REQUIRE(msm(backend, one.bases, one.scalars, {.window = window}) == one.expected(150));
    }
  });
}

KERNEL_TEST_CASE(edge_inputs, "the MSM is exact for special bases and scalars", "[msm]") {
  test::for_each_group([&]<class G>(G) {
    auto random = test::generator();
    for (const std::size_t size : {2U, 97U, std::is_same_v<B, Cpu> ? 400U : 70001U}) {
      for (const auto& one : test::edge_cases<G>(size, random)) {
        CAPTURE(one.name, size);
        REQUIRE(msm(backend, one.bases, one.scalars) == one.expected(size));
      }
    }
  });
}

TEST_CASE("the GPU's MSM is exact whether or not its scalars repeat as it is told", "[msm][gpu]") {
  test::on_gpu([](const auto& backend) {
    test::for_each_group([&]<class G>(G) {
      constexpr std::size_t size = 20011, first = 1000, period = 63;
      auto random = test::generator();
      for (auto& one : test::edge_cases<G>(size, random)) {
        for (std::size_t i = first + period; i < size; ++i) {
          if (i % 997 != 0) one.scalars[i] = one.scalars[first + (i - first) % period];
        }
        const PreparedBases prepared{backend, one.bases, {.copies = 3}};
        const Point<G> expected = one.expected(size);
        for (const Repeats repeats : {Repeats{first, period}, {first, 64}, {0, 1}, {first + 5, 4 * period}}) {
          CAPTURE(one.name, repeats.first, repeats.period);
          REQUIRE(msm(backend, one.bases, one.scalars, {.repeats = repeats}) == expected);
          REQUIRE(msm(backend, prepared, one.scalars, {.repeats = repeats}) == expected);
        }
      }
    });
  });
}

TEST_CASE("the GPU merges bases only where its scalars repeat several times", "[msm][gpu]") {
  test::on_gpu([]<class B>(const B& /*backend*/) {
    struct Merges {
      int count = 0;
      void record(const TimedSpan& span) { count += span.path.back() == "merge repeats" ? 1 : 0; }
    } merges;
    Timeline timeline;
    timeline.attach(merges);
    const B timed{{.timeline = &timeline}};
    auto random = test::generator();
    const auto one = test::uniform_case<G1Group<Bn254>>(1000, random);
    for (const std::size_t period : {400U, 20U}) {
      CHECK(msm(timed, one.bases, one.scalars, {.repeats = {100, period}}) == one.expected(1000));
      timed.synchronize();
      CHECK(merges.count == (period == 20 ? 1 : 0));
    }
  });
}

BACKEND_TEST_CASE(resident_inputs, "the MSM takes host and resident arrays and refuses bad ones", "[msm]") {
  using G = G1Group<Bn254>;
  auto random = test::generator();
  const auto one = test::uniform_case<G>(5000, random);
  const auto bases = to_backend(backend, one.bases);
  const auto scalars = to_backend(backend, one.scalars);
  CHECK(msm(backend, bases, scalars) == one.expected(5000));
  CHECK(msm(backend, bases, one.scalars) == one.expected(5000));
  CHECK(msm(backend, one.bases, scalars) == one.expected(5000));
  const auto [first, second] = start_msm(backend, scalars, {}, bases, bases.span());
  CHECK((first.get() == one.expected(5000) && second.get() == one.expected(5000)));
  CHECK(msm(backend, prefix(bases, 77), prefix(one.scalars, 77)) == one.expected(77));
  CHECK_ERROR(InputError, "no prefix of 5001", prefix(bases, 5001));
  CHECK_ERROR(InputError, "5000 bases and 7 scalars", msm(backend, bases, std::span{one.scalars}.first(7)));
  CHECK_ERROR(InputError, "2 to 22 bits, not 1", msm(backend, bases, scalars, {.window = 1}));
  CHECK_ERROR(InputError, "2 to 22 bits, not 23", msm(backend, bases, scalars, {.window = 23}));
}

BACKEND_TEST_CASE(fixed_base, "fixed-base products equal double-and-add", "[msm]") {
  test::for_each_group([&]<class G>(G) {
    using Fr = typename G::Scalar;
    auto random = test::generator();
    std::vector<Fr> scalars = test::random_elements<Fr>(67, random);
    scalars.insert(scalars.begin() + 1, {0, 1, -1, 0, 2, Fr{2}.inverse()});
    const Point<G> base = Point<G>::generator() * Fr{77};
    std::vector<Affine<G>> expected(scalars.size());
    for (std::size_t i = 0; i < scalars.size(); ++i) expected[i] = (base * scalars[i]).to_affine();
    for (const std::size_t uses : {0U, 3000U}) {
      const FixedBase<G, B> table{backend, base.to_affine(), uses};
      CHECK((to_host(backend, table.multiply(scalars)) == expected));
      CHECK(table.multiply(std::span<const Fr>{}).empty());
    }
  });
}
