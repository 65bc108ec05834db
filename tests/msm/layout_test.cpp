// Arrays of other libraries' types, built here byte by byte from big integers.

#include "../../examples/counting.hpp"
#include "support/backends.hpp"
#include "support/big_integers.hpp"
#include "support/msm_cases.hpp"
#include "support/remote.hpp"

using namespace grothkit;

namespace {

/// `Size` bytes with no alignment, filled with a pattern wherever the format puts nothing.
template <class V, std::size_t Size, ElementFormat Format>
struct Record {
  unsigned char bytes[Size];

  /// `excess` multiples of the modulus are added to each number.
  explicit Record(const V& value = {}, unsigned excess = 0) {
    std::ranges::fill(bytes, 0x40);
    if constexpr (Prime<V>) {
      put(Format.offset, value, excess);
    } else {
      const bool marked = value.is_infinity() && Format.infinity != InfinityMark::zeros;
      const bool flagged = Format.infinity == InfinityMark::flag;
      put(Format.offset, marked && flagged ? V::generator().x : value.x, excess);
      put(Format.y_offset == ElementFormat::after_x ? Format.offset + sizeof value.x : Format.y_offset,
          marked ? V::Coordinate::one() : value.y, excess);
      if (marked && flagged) bytes[Format.flag_offset] |= Format.flag_mask;
    }
  }

  bool operator==(const Record&) const = default;

  template <class F>
  void put(std::size_t at, const F& value, unsigned excess) {
    if constexpr (Prime<F>) {
      const test::Big p = test::to_big(F::modulus);
      test::Big number =
          (test::to_big(value.to_int()) << (Format.form == NumberForm::plain ? 0 : 8 * sizeof(F))) % p + excess * p;
      for (std::size_t i = 0; i < sizeof(F); ++i, number >>= 8)
        bytes[at + (Format.byte_order == std::endian::big ? sizeof(F) - 1 - i : i)] =
            static_cast<unsigned char>(number & 0xff);
    } else {
      put(at, value.c0, excess);
      put(at + sizeof(F) / 2, value.c1, excess);
    }
  }
};

template <class R, class Values>
std::vector<R> records(const Values& values, unsigned excess = 0) {
  std::vector<R> result;
  result.reserve(values.size());
  for (const auto& value : values) result.emplace_back(value, excess);
  return result;
}

using PlainScalar = Record<Bn254::Fr, 32, ElementFormat{.form = NumberForm::plain}>;
using OddScalar = Record<Bn254::Fr, 37, ElementFormat{.byte_order = std::endian::big, .offset = 3}>;
using PlainPoint = Record<G1Affine<Bn254>, 64, ElementFormat{.form = NumberForm::plain}>;

/// Replaces two members by ones that take only the library's own types.
struct OwnTypesOnly : Cpu {
  template <Prime F, Group... G>
  auto start_msm(Span<const F> scalars, const MsmOptions& options, Span<const Affine<G>>... bases) const {
    ++*calls;
    return Cpu::start_msm(scalars, options, bases...);
  }

  template <Prime F>
  void transform(const Domain<F>& domain, Span<F> values, NttDirection direction, NttOrder order) const {
    ++*calls;
    Cpu::transform<F>(domain, values, direction, order);
  }

  std::shared_ptr<std::size_t> calls = std::make_shared<std::size_t>();
};

}  // namespace

template <class V, std::size_t Size, ElementFormat Format>
struct grothkit::Layout<Record<V, Size, Format>> {
  using Value = V;
  static constexpr ElementFormat format = Format;
};

KERNEL_TEST_CASE(foreign_msm, "the MSM reads other libraries' arrays", "[msm]") {
  auto random = test::generator();
  const auto check =
      [&]<class G, std::size_t Size, ElementFormat Format>(const Record<Affine<G>, Size, Format>& sample) {
        using Base = std::remove_cvref_t<decltype(sample)>;
        const test::MsmCase<G> one = test::edge_cases<G>(90, random)[1];  // some bases are infinite
        const auto bases = records<Base>(one.bases);
        const auto scalars = records<OddScalar>(one.scalars);
        CHECK(msm(backend, bases, records<PlainScalar>(one.scalars)) == one.expected(90));
        CHECK(msm(backend, records<Base>(one.bases, 1), records<PlainScalar>(one.scalars, 4)) == one.expected(90));
        CHECK(msm(backend, to_backend(backend, bases), to_backend(backend, scalars)) == one.expected(90));
        CHECK(msm(backend, to_backend(backend, one.bases), scalars) == one.expected(90));
        CHECK(msm(backend, prefix(bases, 11), prefix(one.scalars, 11)) == one.expected(11));
        CHECK(msm(backend, prefix(bases, 0), prefix(scalars, 0)).is_infinity());
        CHECK_ERROR(InputError, "90 bases and 11 scalars", msm(backend, bases, prefix(scalars, 11)));
      };
  using P1 = G1Affine<Bn254>;
  check(Record<P1, 72, ElementFormat{.infinity = InfinityMark::flag, .flag_offset = 64, .flag_mask = 1}>{});
  check(Record<P1, 67,
               ElementFormat{
                   .form = NumberForm::plain, .offset = 35, .y_offset = 1, .infinity = InfinityMark::zero_x}>{});
  check(Record<G2Affine<Bn254>, 128, ElementFormat{.form = NumberForm::plain, .byte_order = std::endian::big}>{});
}

/// A transform of an array on the host, and its inverse on one in the backend's memory.
template <class B>
static void check_foreign_round_trip(const B& backend, const Domain<Bn254::Fr>& domain) {
  auto random = test::generator();
  const auto input = test::random_elements<Bn254::Fr>(domain.size(), random);
  auto expected = input;
  ntt(Cpu{}, domain, expected);
  auto odd = records<OddScalar>(input);
  ntt(backend, domain, odd);
  CHECK((odd == records<OddScalar>(expected)));
  auto plain = to_backend(backend, records<PlainScalar>(expected));
  inverse_ntt(backend, domain, plain);
  CHECK((to_host(backend, plain) == records<PlainScalar>(input)));
}

KERNEL_TEST_CASE(foreign_ntt, "the NTT transforms other libraries' arrays in place", "[msm]") {
  using Fr = Bn254::Fr;
  const std::size_t large = std::is_same_v<B, Cpu> ? 1 << 12 : 1 << 20;  // several passes, or several chunks
  for (const std::size_t size : {std::size_t{1}, large})
    check_foreign_round_trip(backend, Domain<Fr>::from_generator(size, 7).shifted_by(3));
  CHECK_ERROR(InputError, "has 2 points", ntt(backend, Domain<Fr>{2}, std::vector<OddScalar>(4)));
}

/// Two sums of 90 points and two transforms: of arrays on the host, and of arrays in the backend's memory.
template <class B>
static void check_foreign_arrays(const B& backend) {
  using Fr = Bn254::Fr;
  auto random = test::generator();
  const auto one = test::uniform_case<G1Group<Bn254>>(90, random);
  const auto bases = records<PlainPoint>(one.bases);
  CHECK(msm(backend, bases, one.scalars) == one.expected(90));
  CHECK(msm(backend, to_backend(backend, bases), to_backend(backend, records<OddScalar>(one.scalars))) ==
        one.expected(90));
  check_foreign_round_trip(backend, Domain<Fr>{128});
}

/// The calls that keep an array, or return before they have read it.
template <class B>
static void check_kept_foreign_arrays(const B& backend) {
  using G = G1Group<Bn254>;
  using Fr = Bn254::Fr;
  auto random = test::generator();
  const auto one = test::edge_cases<G>(90, random)[1];  // some bases are infinite
  const Point<G> expected = one.expected(90);
  const auto bases = records<PlainPoint>(one.bases);
  const auto scalars = records<OddScalar>(one.scalars);
  const auto resident_bases = to_backend(backend, bases);
  const auto resident_scalars = to_backend(backend, scalars);

  CHECK((to_host(backend, to_backend<Affine<G>>(backend, bases)) == one.bases));
  const auto converted = to_backend<Fr>(backend, resident_scalars);
  CHECK((to_host(backend, converted) == one.scalars));
  std::vector<OddScalar> back(90);
  to_host(backend, converted, back);
  CHECK((back == scalars));
  CHECK_ERROR(InputError, "90 and 11", to_host(backend, converted, prefix(back, 11)));

  const PreparedBases prepared{backend, bases};
  CHECK((prepared.copies() > 1) == CopyingBackend<B, G>);
  CHECK(msm(backend, prepared, scalars) == expected);
  CHECK(msm(backend, PreparedBases{backend, resident_bases, {.copies = 1}}, scalars) == expected);

  CHECK(std::get<0>(start_msm(backend, scalars, {}, bases)).get() == expected);
  CHECK(std::get<0>(start_msm(backend, resident_scalars, prepared.options(), prepared.points())).get() == expected);
  const auto [theirs, ours] = start_msm(backend, resident_scalars, {}, resident_bases, one.bases);
  CHECK((theirs.get() == expected && ours.get() == expected));
  CHECK(msm_each(backend, bases, scalars, {.batch = 3})[0] == one.expected(30));
}

BACKEND_TEST_CASE(kept_foreign, "other libraries' arrays are converted, prepared and queued", "[msm]") {
  check_kept_foreign_arrays(backend);
}

BACKEND_TEST_CASE(derived_foreign, "a derived backend sees the sums over other libraries' arrays", "[msm]") {
  const Counting<B> derived{backend};
  check_foreign_arrays(derived);
  CHECK((derived.counts->sums == 2 && derived.counts->points == 180));
}

TEST_CASE("the host converts other libraries' arrays for a backend that cannot read them", "[msm]") {
  check_foreign_arrays(test::Remote{});
  check_kept_foreign_arrays(test::Remote{});
  const OwnTypesOnly derived;
  check_foreign_arrays(derived);
  CHECK(*derived.calls == 4);
}
