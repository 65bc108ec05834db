#include "support/backends.hpp"
#include "support/msm_cases.hpp"
#include "support/remote.hpp"

using namespace grothkit;

KERNEL_TEST_CASE(prepared_bases, "prepared bases give the same sums for any number of copies", "[msm]") {
  test::for_each_group([&]<class G>(G) {
    auto random = test::generator();
    for (const auto& one : test::edge_cases<G>(std::is_same_v<B, Cpu> ? 12 : 300, random)) {
      CAPTURE(one.name);
      const PreparedBases prepared{backend, one.bases};
      REQUIRE(prepared.copies() > 1);
      REQUIRE(msm(backend, prepared, one.scalars) == one.expected(one.bases.size()));
    }
    const auto one = test::uniform_case<G>(40, random);
    for (const unsigned copies : {1U, 2U, 3U, 7U, 32U}) {
      const PreparedBases prepared{backend, one.bases, {.copies = copies}};
      for (const unsigned window : {0U, 2U, 5U, 11U}) {
        CAPTURE(copies, window);
        REQUIRE(msm(backend, prepared, one.scalars, {.window = window}) == one.expected(40));
      }
      for (std::size_t size = 0; size < 40; size += 13)
        REQUIRE(msm(backend, prefix(prepared, size), prefix(one.scalars, size)) == one.expected(size));
    }
  });
}

KERNEL_TEST_CASE(prepared_budget, "prepared bases keep to their budget", "[msm]") {
  using G = G1Group<Bn254>;
  auto random = test::generator();
  const auto one = test::uniform_case<G>(128, random);
  const PreparedBases prepared{backend, to_backend(backend, one.bases), {.memory_budget = 20_KiB}};
  CHECK((prepared.copies() == 2 && prepared.points().size() == 256));
  const auto [sum] = start_msm(backend, to_backend(backend, one.scalars), prepared.options(), prepared.points());
  CHECK(sum.get() == one.expected(128));
  CHECK_ERROR(ResourceError, "need 8.0 KiB but the budget is 7.0 KiB",
              PreparedBases{backend, one.bases, {.memory_budget = 7_KiB}});
  CHECK_ERROR(InputError, "1 to 32 copies, not 0", PreparedBases{backend, one.bases, {.copies = 0}});
  CHECK_ERROR(InputError, "128 bases and 7 scalars", msm(backend, prepared, prefix(one.scalars, 7)));
}

KERNEL_TEST_CASE(msm_batches, "a batch of MSMs equals its sums one by one", "[msm]") {
  test::for_each_group([&]<class G>(G) {
    auto random = test::generator();
    for (const std::size_t size : {0U, 1U, std::is_same_v<B, Cpu> ? 30U : 2500U}) {
      const auto cases = test::edge_cases<G>(size, random);
      std::vector<typename G::Scalar> scalars;
      std::vector<Point<G>> expected;
      for (std::size_t i = 1; i < cases.size(); i += 5) {  // the cases that share their bases
        scalars.insert(scalars.end(), cases[i].scalars.begin(), cases[i].scalars.end());
        expected.push_back(cases[i].expected(size));
      }
      const MsmOptions options{.batch = expected.size()};
      CHECK((msm_batch(backend, cases[1].bases, scalars, options) == expected));
      CHECK((msm_batch(backend, PreparedBases{backend, cases[1].bases}, scalars, options) == expected));
      if (size != 0)
        CHECK_ERROR(InputError, "scalars for 3 sums", msm_batch(backend, cases[1].bases, scalars, {.batch = 3}));
    }
  });
}

template <class G, class B>
static void check_msm_each(const B& backend, std::size_t size, const MsmOptions& options) {
  CAPTURE(size);
  auto random = test::generator();
  const auto cases = test::edge_cases<G>(size, random);
  test::MsmCase<G> all;
  std::vector<Point<G>> expected;
  for (std::size_t i = 0; i < options.batch; ++i) {
    const auto one = i % 2 == 0 ? test::uniform_case<G>(size, random) : cases[4 * i % cases.size()];
    all.bases.insert(all.bases.end(), one.bases.begin(), one.bases.end());
    all.scalars.insert(all.scalars.end(), one.scalars.begin(), one.scalars.end());
    expected.push_back(one.expected(size));
  }
  CHECK((msm_each(backend, all.bases, all.scalars, options) == expected));
  CHECK((msm_each(backend, PreparedBases{backend, all.bases}, all.scalars, options) == expected));
}

BACKEND_TEST_CASE(separate_bases, "a batch over different bases equals its sums one by one", "[msm]") {
  for (const std::size_t size : {0U, 1U, std::is_same_v<B, Cpu> ? 30U : 2500U}) {
    check_msm_each<G1Group<Bls12_381>>(backend, size, {.batch = 9});
    check_msm_each<G2Group<Bn254>>(backend, size, {.batch = 2, .workspace = 0});  // a device takes them in turns
  }
  const std::vector<G1Affine<Bls12_381>> bases(6);
  const std::vector<Bls12_381::Fr> scalars(6);
  CHECK_ERROR(InputError, "6 bases cannot be split into 4 sums", msm_each(backend, bases, scalars, {.batch = 4}));
  CHECK_ERROR(InputError, "into 0 sums", msm_each(backend, bases, scalars, {.batch = 0}));
  CHECK_ERROR(InputError, "3 bases and 6 scalars", msm_each(backend, prefix(bases, 3), scalars, {.batch = 2}));
}

KERNEL_TEST_CASE(wrong_hints, "a wrong count of wide scalars changes no sum", "[msm]") {
  auto random = test::generator();
  const auto one = test::uniform_case<G1Group<Bls12_381>>(700, random);
  for (const std::size_t hint : {std::size_t{0}, ~std::size_t{0}})
    CHECK(msm(backend, one.bases, one.scalars, {.wide_scalars = hint}) == one.expected(700));
}

TEST_CASE("a backend with no optional members prepares bases and multiplies a fixed one", "[msm]") {
  using G = G1Group<Bn254>;
  auto random = test::generator();
  const auto one = test::uniform_case<G>(150, random);
  const test::Remote backend;
  for (const auto& prepared :
       {PreparedBases{backend, one.bases}, PreparedBases{backend, to_backend(backend, one.bases)}}) {
    CHECK(prepared.copies() == 1);
    CHECK(msm(backend, prepared, one.scalars) == one.expected(150));
  }
  std::vector<Affine<G>> multiples(one.scalars.size());
  for (std::size_t i = 0; i < multiples.size(); ++i)
    multiples[i] = (Point<G>::generator() * one.scalars[i]).to_affine();
  const FixedBase generator{backend, Affine<G>::generator(), multiples.size()};
  CHECK((to_host(backend, generator.multiply(one.scalars)) == multiples));
  CHECK((to_host(backend, generator.multiply(to_backend(backend, one.scalars))) == multiples));
}

#if GROTHKIT_TEST_CUDA
TEST_CASE("each way of filling and sorting buckets is exact", "[msm][gpu]") {
  test::on_gpu([](const Cuda&) {
    // XYZZ alone; affine batches on slices of 8; on long slices; on short pieces of those; and one window at a time.
    const CudaTuning tunings[] = {{.affine_slice = ~0U},
                                  {.affine_slice = 0},
                                  {.short_slice = 1000, .affine_slice = 0, .affine_batch = 1},
                                  {.short_slice = 100, .affine_slice = 0, .affine_piece = 14, .affine_batch = 1},
                                  {.msm_workspace = 0, .short_slice = 33, .affine_slice = 0}};
    test::for_each_group([&]<class G>(G) {
      auto random = test::generator();
      const auto all = test::uniform_case<G>(600, random);
      const auto cases = test::edge_cases<G>(3001, random);
      for (const CudaTuning& tuning : tunings) {
        const Cuda backend{{.tuning = tuning}};
        CAPTURE(&tuning - tunings);
        for (std::size_t size = 0; size <= 600; size += tuning.short_slice == 8 ? 1 : 61)
          REQUIRE(msm(backend, prefix(all.bases, size), prefix(all.scalars, size)) == all.expected(size));
        for (const auto& one : cases) {
          CAPTURE(one.name);
          const Point<G> expected = one.expected(3001);
          REQUIRE(msm(backend, one.bases, one.scalars, {.window = 13}) == expected);  // two levels of sorting
          REQUIRE(msm(backend, one.bases, one.scalars, {.window = 5}) == expected);   // full buckets, so several rounds
        }
        std::vector twice = all.scalars;
        twice.insert(twice.end(), all.scalars.begin(), all.scalars.end());
        REQUIRE(msm_batch(backend, PreparedBases{backend, all.bases}, twice, {.window = 5, .batch = 2})[1] ==
                all.expected(600));
      }
    });
  });
}
#endif
