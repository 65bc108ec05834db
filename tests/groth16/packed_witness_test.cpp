#include <grothkit/cuda/detail/wire_split.hpp>
#include <grothkit/io/wtns.hpp>
#include <map>

#include "../../examples/counting.hpp"
#include "support/backends.hpp"
#include "support/plans.hpp"

using namespace grothkit;

namespace {

/// Splits sums with a device's own code, on the host, and records the room that each split asks for.
struct SplittingCpu : Cpu {
  static constexpr bool takes_packed_scalars = true;
  using Cpu::start_msm;

  template <Prime F, Group... G>
  std::tuple<PendingSum<G>...> start_msm(const PackedScalars<F>& scalars, const MsmOptions& options,
                                         std::span<const Affine<G>>... bases) const {
    using Kind = typename detail::WireSplit<F>::Kind;
    ((*rooms)[G::index].push_back(scalars.most_wide), ...);
    F value;
    std::uint32_t base = 0, entry = 0;
    GatherJob<F> wires = scalars.wires;
    wires.out = &value;
    const detail::WireSplit<F> split{wires, scalars.skipped, scalars.size(), options.copies, &base, &entry};
    std::vector<F> values(scalars.size());
    std::size_t found = 0;
    for (std::size_t i = 0; i < wires.count; ++i) {
      const Kind kind = split.kind(i);
      split.write(i, kind, 0);
      if (kind == Kind::one) values.at(entry / 2 / options.copies) += F::one();
      if (kind == Kind::wide) values.at(base) += value;
      found += kind == Kind::wide ? 1U : 0U;
    }
    CHECK(found <= scalars.most_wide);
    return Cpu::start_msm(std::span<const F>{values}, options, bases...);
  }

  using Rooms = std::map<unsigned, std::vector<std::size_t>>;  // by group
  std::shared_ptr<Rooms> rooms = std::make_shared<Rooms>();
};

struct SplitCounter {
  std::size_t count = 0;
  void record(const TimedSpan& span) { count += span.path.back() == "split wires" ? 1U : 0U; }
};

std::size_t points_of_a_proof(const KeyHeader<Bn254>& key) {
  return key.a_count + key.b_count + key.wires + key.domain_size;
}

}  // namespace

TEST_CASE("the count of wide values in a range of wires is a bound, and a close one", "[plan]") {
  using Fr = Bn254::Fr;
  auto random = test::generator();
  for (const std::size_t size : {0U, 1U, 64U, 1000U, 200'000U}) {
    Witness<Fr> pushed;
    for (std::size_t i = 0; i < size % 67; ++i) pushed.push_input(Fr{5});
    for (std::size_t i = 0; i < size; ++i) pushed.push(Fr{i < size - size / 4 && random() % 8 == 0 ? 5U : 1U});
    for (const Witness<Fr>& witness : {pushed, Witness<Fr>::pack(pushed.unpack(), size % 67)}) {
      const detail::WideCounts counts{witness.view(), witness.wide_count()};
      std::vector<std::size_t> before{0};
      for (std::size_t wire = 0; wire < witness.size(); ++wire)
        before.push_back(before.back() + (witness.view().is_bit(wire) ? 0U : 1U));
      CHECK(counts.most_in(0, witness.size()) == before.back());
      for (int i = 0; i < 1000; ++i) {
        const std::size_t first = random() % witness.size(), end = first + 1 + random() % (witness.size() - first);
        const std::size_t exact = before[end] - before[first], bound = counts.most_in(first, end);
        REQUIRE((exact <= bound && bound <= exact + 128));
      }
    }
  }
}

TEST_CASE("a tight plan splits every step of a packed witness's sums, on a derived backend too", "[plan]") {
  using C = Bn254;
  const test::SparseInB circuit{4000};
  WitnessOnly<C::Fr> cs;
  circuit(cs);
  const Counting<SplittingCpu> backend{SplittingCpu{}};
  const ProvingKey<C> key = setup<C>(Cpu{}, record<C::Fr>(circuit), Convention::bellman);
  const Prover prover{backend, key, {.memory_budget = test::least_budget(key.header(), key.matrices())}};
  const std::size_t step = prover.key().plan().wire_chunk, steps = detail::ceil_div(key.header().wires, step);
  REQUIRE(cs.witness.wide_count() > step / 4 / 3);  // more than a step of B could take
  const ProveOptions<C::Fr> fixed{.blinding = Rerandomization<C::Fr>{3, 4}};
  CHECK(prover.prove(cs.witness, fixed) == prover.prove(cs.witness.unpack(), fixed));
  CHECK(((*backend.rooms)[2].size() == steps && (*backend.rooms)[1].size() == 2 * steps));
  CHECK(std::ranges::max((*backend.rooms)[1]) <= step / 100 + 5);
  CHECK(backend.counts->points == 2 * points_of_a_proof(key.header()));
}

#if GROTHKIT_TEST_CUDA
TEST_CASE("a backend derived from Cuda keeps every fast path, and sees every MSM", "[plan][gpu]") {
  using C = Bn254;
  using Derived = Counting<Cuda>;
  STATIC_REQUIRE((PackedMsmBackend<Derived, G1Group<C>> && PackedMsmBackend<Derived, G2Group<C>> &&
                  CopyingBackend<Derived, G1Group<C>> && FixedBaseBackend<Derived, G2Group<C>> &&
                  ImportingBackend<Derived, C::Fr> && SamplingBackend<Derived, C::Fr> &&
                  StagingBackend<Derived, C::Fr> && AsideBackend<Derived, C::Fr> && DeviceTimed<Derived>));
  test::on_gpu([](const Cuda&) {
    const test::SparseInB circuit{4000};
    WitnessOnly<C::Fr> cs;
    circuit(cs);
    const ProvingKey<C> key = setup<C>(Cpu{}, record<C::Fr>(circuit), Convention::bellman);
    const ProveOptions<C::Fr> fixed{.blinding = Rerandomization<C::Fr>{3, 4}};
    SplitCounter splits;
    Timeline timeline;
    timeline.attach(splits);
    const Derived backend{Cuda{{.timeline = &timeline}}};
    CHECK(Prover{backend, key}.prove(cs.witness, fixed) == Prover{Cpu{}, key}.prove(cs.witness, fixed));
    backend.synchronize();
    CHECK(splits.count == 3);  // B, A and L
    CHECK(backend.counts->sums == 4);
    CHECK(backend.counts->points == points_of_a_proof(key.header()));
  });
}
#endif

TEST_CASE("a witness of mostly -1 is not packed", "[plan]") {
  using Fr = Bn254::Fr;
  const test::ScratchFolder folder;
  for (const Fr& value : {Fr::one(), -Fr::one()}) {
    std::vector<Fr> values(5000, value);
    values[0] = Fr::one();
    OutputFile file{folder / "wtns"};
    write_wtns(file, values);
    file.commit();
    CHECK(is_mostly_bits_wtns<Fr>(folder / "wtns") == (value == Fr::one()));
    CHECK(detail::estimate_wide_scalars(Cpu{}, values) < 50);
  }
}

BACKEND_TEST_CASE(packing_on_the_way, "a plain witness of bits proves as its packed form does", "[plan]") {
  using Fr = Bn254::Fr;
  WitnessOnly<Fr> cs;
  test::BitsAndHashes{130}(cs);
  const std::vector<Fr> plain = cs.witness.unpack();
  const Witness<Fr> packed = Witness<Fr>::pack(plain, 1, Workers{3});
  CHECK((packed.unpack() == plain && packed.wide_count() == cs.witness.wide_count() &&
         packed.bytes() < plain.size() * 2));
  const Prover prover{backend, setup<Bn254>(backend, record<Fr>(test::BitsAndHashes{130}))};
  const ProveOptions<Fr> fixed{.blinding = Rerandomization<Fr>{3, 4}};
  CHECK(prover.prove(plain, fixed) == prover.prove(packed, fixed));
  CHECK_ERROR(InputError, "constant 1", Witness<Fr>::pack(std::vector<Fr>{2, 1}, 0));
  CHECK_ERROR(InputError, "cannot hold the constant and 2", Witness<Fr>::pack(std::vector<Fr>{1, 1}, 2));
}
