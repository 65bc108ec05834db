// Each operation on vectors against big integers.

#include "support/vectors.hpp"

using namespace grothkit;

namespace {

using test::Big, test::integer, test::Integers, test::integers;

/// Around the lengths of a share on a device and on the host, and long enough for four levels of the first.
constexpr std::size_t vector_sizes[] = {0, 1, 2, 15, 16, 17, 257, 2048, 4099};

Integers each_of(std::size_t size, const Big& p, const std::function<Big(std::size_t)>& value) {
  Integers result(size);
  for (std::size_t i = 0; i < size; ++i) result[i] = value(i) % p;
  return result;
}

/// The running sums or products, from the empty one on.
Integers running(const Integers& values, const Big& p, bool products) {
  Integers result{products ? 1 : 0};
  for (const Big& value : values) result.push_back((products ? result.back() * value : result.back() + value) % p);
  return result;
}

template <class B, class Out, class In>
concept Adds = requires(const B& backend, Out& out, const In& in) { grothkit::add(backend, out, in, in); };

using Vector = std::vector<Bn254::Fr>;
static_assert(Adds<Cpu, Vector, Vector> && Adds<Cpu, std::span<Bn254::Fr>, std::span<const Bn254::Fr>>);
static_assert(!Adds<Cpu, const Vector, Vector> && !Adds<Cpu, Vector, std::vector<Bn254::Fq>>);
static_assert(!Adds<test::Remote, Vector, Vector> && !Adds<int, Vector, Vector> && !Adds<Cpu, int, int>);

/// A caller's own functions, beside ours.
namespace caller {

template <class A, class B>
int sum(const A& /*a*/, const B& /*b*/) {
  return 1;
}

template <class... Arguments>
int add(const Arguments&... /*arguments*/) {
  return 2;
}

}  // namespace caller
}  // namespace

VECTOR_TEST_CASE(element_wise, "vectors are added, multiplied and copied") {
  auto random = test::generator();
  const Big p = test::to_big(F::modulus);
  for (const std::size_t size : {0U, 1U, 17U, 2051U}) {
    CAPTURE(size);
    const auto a = to_backend(backend, test::sample_vector<F>(size, random));
    const auto b = to_backend(backend, test::sample_vector<F>(size, random));
    const F factor = F::random(random);
    const Integers x = integers(backend, a), y = integers(backend, b);
    const Big k = integer(factor);
    auto out = to_backend(backend, test::sample_vector<F>(size, random));
    const auto is = [&](const std::function<Big(std::size_t)>& value) {
      return integers(backend, out) == each_of(size, p, value);
    };
    add(backend, out, a, b);
    CHECK(is([&](std::size_t i) { return x[i] + y[i]; }));
    subtract(backend, out, b, out);
    CHECK(is([&](std::size_t i) { return p - x[i]; }));
    multiply(backend, out, out, b);
    CHECK(is([&](std::size_t i) { return (p - x[i]) * y[i]; }));
    scale(backend, out, a, factor);
    CHECK(is([&](std::size_t i) { return x[i] * k; }));
    add_constant(backend, out, a, factor);
    CHECK(is([&](std::size_t i) { return x[i] + k; }));
    scale_and_add(backend, out, a, factor, b);
    CHECK(is([&](std::size_t i) { return x[i] * k + y[i]; }));
    copy_rotated(backend, out, a, 20);
    CHECK(is([&](std::size_t i) { return x[(i + 20) % size]; }));
    copy_padded(backend, out, prefix(b, size / 2));
    CHECK(is([&](std::size_t i) { return i < size / 2 ? y[i] : 0; }));
    copy_padded(backend, out, prefix(out, size / 3));
    CHECK(is([&](std::size_t i) { return i < size / 3 ? y[i] : 0; }));
  }
}

VECTOR_TEST_CASE(chains, "sums, products, their prefixes, powers and inverses are exact") {
  auto random = test::generator();
  const Big p = test::to_big(F::modulus);
  for (const std::size_t size : vector_sizes) {
    CAPTURE(size);
    const auto sparse = to_backend(backend, test::sample_vector<F>(size, random));
    const auto dense = to_backend(backend, test::sample_vector<F>(size, random, true));
    const Integers x = integers(backend, sparse), y = integers(backend, dense);
    const Integers sums = running(x, p, false), products = running(y, p, true);
    CHECK(integer(sum(backend, sparse)) == sums.back());
    CHECK(integer(product(backend, dense)) == products.back());
    CHECK(integer(product(backend, sparse)) == running(x, p, true).back());
    CHECK(integer(inner_product(backend, sparse, dense)) ==
          running(each_of(size, p, [&](std::size_t i) { return x[i] * y[i]; }), p, false).back());

    auto out = backend.template allocate<F>(size);
    for (const Prefixes kind : {Prefixes::inclusive, Prefixes::exclusive}) {
      const std::size_t own = kind == Prefixes::inclusive ? 1 : 0;
      prefix_sum(backend, out, sparse, kind);
      CHECK((integers(backend, out) == each_of(size, p, [&](std::size_t i) { return sums[i + own]; })));
      copy_padded(backend, out, dense);
      prefix_product(backend, out, out, kind);
      CHECK((integers(backend, out) == each_of(size, p, [&](std::size_t i) { return products[i + own]; })));
    }

    for (const F& base : {F::random(random), F{}}) {
      const Integers expected = running(Integers(size, integer(base)), p, true);
      powers(backend, out, base, 3);
      CHECK((integers(backend, out) == each_of(size, p, [&](std::size_t i) { return 3 * expected[i]; })));
    }

    batch_invert(backend, out, sparse);
    const Integers inverses = integers(backend, out);
    CHECK((each_of(size, p, [&](std::size_t i) { return x[i] == 0 ? inverses[i] + 1 : x[i] * inverses[i]; }) ==
           Integers(size, 1)));
    batch_invert(backend, out, out);
    CHECK((integers(backend, out) == x));
    backend.template zero<F>(out);
    batch_invert(backend, out, out);
    CHECK((integers(backend, out) == Integers(size, 0)));
  }
}

VECTOR_TEST_CASE(reversal, "bit reversal moves each element to its mirrored index") {
  for (unsigned bits = 0; bits <= 12; ++bits) {
    CAPTURE(bits);
    std::vector<F> counting(std::size_t{1} << bits), expected(counting.size());
    for (std::size_t i = 0; i < counting.size(); ++i) {
      std::size_t mirrored = 0;
      for (unsigned bit = 0; bit < bits; ++bit) mirrored = 2 * mirrored + (i >> bit & 1);
      expected[mirrored] = counting[i] = i;
    }
    auto values = to_backend(backend, counting);
    bit_reverse(backend, values);
    CHECK((to_host(backend, values) == expected));
  }
}

// From here on a device's shares grow, to 64 elements at the second size.
template <class F, class B>
static void check_long_vectors(const B& backend) {
  const Big p = test::to_big(F::modulus);
  for (const std::size_t size : {(17U << 16) + 5, (1U << 22) + 1}) {
    CAPTURE(size);
    auto values = backend.template allocate<F>(size), inverses = backend.template allocate<F>(size);
    powers(backend, values, 3);
    CHECK(integer(sum(backend, values) * 2 + 1) == Big{powm(Big{3}, Big{size}, p)});
    batch_invert(backend, inverses, values);
    CHECK(integer(inner_product(backend, values, inverses)) == size);
    CHECK(integer(evaluate_at(backend, inverses, 6) + 1) == Big{powm(Big{2}, Big{size}, p)});
  }
}

TEST_CASE("long vectors are dealt out whole in a device's shares", "[poly]") {
  check_long_vectors<test::SmallField>(test::RemoteWithJobs{});
}

TEST_CASE("long vectors are dealt out whole on the GPU", "[poly][gpu]") {
  test::on_gpu([](const auto& backend) { check_long_vectors<Bn254::Fr>(backend); });
}

TEST_CASE("a caller's function is mapped over arrays of any types", "[poly]") {
  using F = test::SmallField;
  const auto check = [](const auto& backend) {
    const auto values = to_backend(backend, std::vector<F>{1, 2, 3});
    const auto marks = to_backend(backend, std::vector<std::uint8_t>{1, 0, 1});
    auto out = backend.template allocate<F>(3);
    const F offset = 10;
    map_each(
        backend, out, [offset](const F& x, std::uint8_t mark) { return mark != 0 ? x * x : x + offset; }, values,
        marks);
    CHECK((integers(backend, out) == Integers{1, 12, 9}));
  };
  check(Cpu{});
  check(Textbook{});
  check(test::Remote{});
  check(test::RemoteWithJobs{});
}

TEST_CASE("vectors may be over an extension field", "[poly]") {
  using Fq2 = Bn254::Fq2;  // u^2 = -1
  std::vector<Fq2> values(5);
  powers(Cpu{}, values, Fq2{1, 1});
  CHECK((values[4] == Fq2{-4, 0} && sum(Cpu{}, values) == Fq2{-4, 5}));
}

TEST_CASE("vectors of other lengths, or shifted against each other, are refused before any is written", "[poly]") {
  using F = test::SmallField;
  const Cpu backend;
  const std::vector<F> original{1, 2, 3, 4, 5, 6};
  std::vector<F> values = original;
  const std::span<F> low = prefix(values, 4), high = std::span{values}.last(4);
  CHECK_ERROR(InputError, "add needs arrays of one length but got 6 and 4", add(backend, values, original, low));
  CHECK_ERROR(InputError, "got 6 and 4", inner_product(backend, values, low));
  CHECK_ERROR(InputError, "the output of scale overlaps", scale(backend, low, high, 2));
  CHECK_ERROR(InputError, "the output of prefix_sum overlaps", prefix_sum(backend, high, low));
  CHECK_ERROR(InputError, "the output of batch_invert overlaps", batch_invert(backend, high, low));
  CHECK_ERROR(InputError, "the output of copy_padded overlaps", copy_padded(backend, values, high.last(2)));
  CHECK_ERROR(InputError, "cannot fit 6 elements into 4", copy_padded(backend, low, original));
  CHECK_ERROR(InputError, "must not overlap", copy_rotated(backend, values, values, 1));
  CHECK_ERROR(InputError, "power of two", bit_reverse(backend, values));
  CHECK((values == original));
}

TEST_CASE("the operations' names leave a caller's functions alone", "[poly]") {
  using caller::add;
  using caller::sum;
  const Vector values(2);
  CHECK(sum(values, values) == 1);
  CHECK(add(values, values, values, values) == 2);
  CHECK(add(Cpu{}, 1, 2, 3) == 2);
}
