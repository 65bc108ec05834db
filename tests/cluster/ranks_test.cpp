// Runs under mpirun. Every rank makes the same checks.

#include <future>
#include <grothkit/cluster/mpi.hpp>
#include <grothkit/cluster/sharded.hpp>

#include "support/squares.hpp"
#include "support/test.hpp"

using namespace grothkit;

namespace {

using Fr = Bn254::Fr;

const Ranks& world() {
  struct Mpi {
    Mpi() {
      int threading = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    }
    Mpi(const Mpi&) = delete;
    Mpi& operator=(const Mpi&) = delete;
    ~Mpi() { MPI_Finalize(); }
  };
  static const Mpi mpi;
  static const Ranks ranks = mpi_ranks();
  return ranks;
}

/// Counts the points that are read, and fails to give them if it is `damaged`.
struct WatchedKey : ProvingKey<Bn254> {
  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    if (damaged) throw InputError("the disk has gone");
    points += out.size();
    ProvingKey::read(workers, list, offset, out);
  }

  bool damaged = false;
  mutable std::size_t points = 0;
};

struct Failing : Cpu {
  template <Prime F>
  void multiply(std::span<F> out, std::span<const F> a, std::span<const F> b) const {
    if (*broken) throw DeviceError("the card has fallen off the bus");
    Cpu::multiply(out, a, b);
  }

  std::shared_ptr<bool> broken = std::make_shared<bool>(false);
};

const test::Squares<Fr> circuit{3, 1000};

WatchedKey make_key(Convention convention, int tau = 7) {
  return {setup<Bn254>(Cpu{}, record<Fr>(circuit), convention, {tau, 13, 17, 19, 23})};
}

std::optional<int> pretended_level;

}  // namespace

// MPI's profiling interface lets a program stand in for any of its calls.
extern "C" int MPI_Query_thread(int* level) {  // NOLINT(readability-identifier-naming)
  const int status = PMPI_Query_thread(level);
  *level = pretended_level.value_or(*level);
  return status;
}

TEST_CASE("ranks refuse a thread level that does not allow their threads", "[ranks]") {
  const Ranks& ranks = world();
  pretended_level = MPI_THREAD_SINGLE;
  CHECK_ERROR(InputError, "MPI_THREAD_FUNNELED or more", mpi_ranks());
  pretended_level = MPI_THREAD_FUNNELED;
  CHECK_ERROR(InputError, "MPI_THREAD_SERIALIZED",
              std::async(std::launch::async, [&] { ranks.together([] {}); }).get());
  CHECK(ranks.gather([] { return std::vector{1}; }).size() == ranks.size());
  pretended_level.reset();
}

TEST_CASE("a proof sharded over ranks equals the unsharded one, and each rank loads its share", "[ranks]") {
  for (const Convention convention : {Convention::snarkjs, Convention::bellman}) {
    const WatchedKey key = make_key(convention);
    const Prover whole{Failing{}, key, {.keep_b_g1 = true}};
    const std::size_t all = std::exchange(key.points, 0);
    const Prover prover{Sharded{Failing{}, world()}, key, {.keep_b_g1 = true}};
    CHECK((key.points + 10 >= all / world().size() && key.points <= all / world().size() + 10));
    for (const Blinding<Fr>& blinding :
         {Blinding<Fr>{ClassicBlinding<Fr>{3, 4}}, Blinding<Fr>{Rerandomization<Fr>{5, 6}}})
      CHECK(prover.prove(circuit.witness(), {blinding}) == whole.prove(circuit.witness(), {blinding}));
    const Proof<Bn254> fresh = prover.prove(circuit.witness());
    for (const auto& other : world().gather([&] { return std::vector{fresh}; })) CHECK(other[0] == fresh);
  }
}

TEST_CASE("an error on one rank ends the job on all, and the next job works", "[ranks]") {
  const bool last = world().index() + 1 == world().size();
  const std::string from = last ? "" : fmt::format("rank {}: ", world().size() - 1);
  const Failing device;
  const Sharded backend{device, world()};
  WatchedKey key = make_key(Convention::snarkjs);
  const Prover prover{backend, key};
  CHECK_ERROR(InputError, from + "the witness has 1 values",
              prover.prove(last ? std::vector<Fr>{1} : circuit.witness()));
  CHECK_ERROR(Error, from + "the circuit threw: no data", prover.prove_circuit([&](auto& cs) {
    if (last) throw std::runtime_error("no data");
    circuit(cs);
  }));
  CHECK_ERROR(UnsatisfiedError, "does not satisfy", prover.prove(last ? circuit.wrong_witness() : circuit.witness()));
  *device.broken = last;
  CHECK_ERROR(DeviceError, from + "the card has fallen", prover.prove(circuit.witness()));
  *device.broken = false;
  CHECK(prover.prove_circuit(circuit).public_values[0] == Fr{3});

  key.damaged = last;
  CHECK_ERROR(InputError, from + "the disk has gone", Prover{backend, key});
  if (world().size() > 1)
    CHECK_ERROR(InputError, "the same key", Prover{backend, make_key(Convention::snarkjs, last ? 8 : 7)});
}
