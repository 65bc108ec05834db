#pragma once

// What the tests of vectors and polynomials share: their fields, their backends, and integers to compare with.

#include <grothkit/poly/polynomials.hpp>
#include <vector>

#include "../../examples/own_backend/textbook.hpp"
#include "backends.hpp"
#include "big_integers.hpp"
#include "remote.hpp"

namespace test {

using namespace grothkit::literals;

struct SmallFieldSpec {  // BabyBear
  static constexpr auto modulus = 2013265921_big;
  static constexpr unsigned generator = 31;
};
using SmallField = grothkit::PrimeField<SmallFieldSpec>;

struct WideFieldSpec {  // the base field of BLS12-377, which has large domains
  static constexpr auto modulus =
      0x1ae3a4617c510eac63b05c06ca1493b1a22d9f300f5138f1ef3622fba094800170b5d44300000008508c00000000001_big;
  static constexpr unsigned generator = 15;
};
using WideField = grothkit::PrimeField<WideFieldSpec>;

/// Has the jobs cut as for a device, and runs their items from the last to the first.
struct RemoteWithJobs : Remote {
  template <grothkit::ItemJob Job>
  static void run_each(std::size_t count, const Job& job) {
    while (count != 0) job.run(--count);
  }
};

using Integers = std::vector<Big>;

template <class F>
Big integer(const F& value) {
  return to_big(value.to_int());
}

template <class F>
Integers integers(const std::vector<F>& values) {
  Integers result;
  result.reserve(values.size());
  for (const F& value : values) result.push_back(integer(value));
  return result;
}

template <class B, class Array>
Integers integers(const B& backend, const Array& values) {
  return integers(grothkit::to_host(backend, values));
}

/// Random elements, with zeros and minus ones among them unless `dense`.
template <class F>
std::vector<F> sample_vector(std::size_t size, std::mt19937_64& random, bool dense = false) {
  std::vector<F> values(size);
  for (F& value : values)
    value = dense || random() % 4 != 0 ? F::random_nonzero(random) : F{random() % 2 == 0 ? 0 : -1};
  return values;
}

}  // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses): `body` names a template
/// One body, over a field `F` and a `backend`, on each path that the operations take and on fields of three widths.
#define VECTOR_TEST_CASE(body, name)                                           \
  template <class F, class B>                                                  \
  static void body(const B& backend);                                          \
  TEST_CASE(name " on the CPU", "[poly]") {                                    \
    for (const unsigned threads : {1U, 3U}) {                                  \
      CAPTURE(threads);                                                        \
      body<test::SmallField>(grothkit::Cpu{{.threads = threads}});             \
    }                                                                          \
    body<grothkit::Bls12_381::Fr>(grothkit::Cpu{{.threads = 2}});              \
  }                                                                            \
  TEST_CASE(name " in a device's shares", "[poly]") {                          \
    body<test::SmallField>(test::RemoteWithJobs{});                            \
    body<test::WideField>(test::RemoteWithJobs{});                             \
  }                                                                            \
  TEST_CASE(name " on backends that run no jobs", "[poly]") {                  \
    body<test::SmallField>(Textbook{});                                        \
    body<test::SmallField>(test::Remote{});                                    \
  }                                                                            \
  TEST_CASE(name " on the GPU", "[poly][gpu]") {                               \
    test::on_gpu([](const auto& gpu) { body<grothkit::Bls12_381::Fr>(gpu); }); \
  }                                                                            \
  template <class F, class B>                                                  \
  static void body(const B& backend)
// NOLINTEND(bugprone-macro-parentheses)
