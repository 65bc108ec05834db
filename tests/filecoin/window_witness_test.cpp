// The witness that a device makes of a WindowPoSt, against the one that the circuit's gadgets make.

#include <grothkit/filecoin/circuits/post.hpp>
#include <grothkit/filecoin/window_witness.hpp>

#include "support/backends.hpp"
#include "support/filecoin.hpp"

using namespace grothkit;
namespace fc = grothkit::filecoin;

namespace {

/// Makes only the first two blocks, so that the rest of a large witness takes no time and no memory.
struct TwoBlocks : Cpu {
  static void run_each(std::size_t count, const fc::WindowWires& job) {
    for (std::size_t item = 0; item < count; ++item) {
      if (item % job.blocks < 2) job.run(item);
    }
  }
};

template <class B>
std::vector<fc::Fr> made_on(const B& backend, const fc::Job& job, std::size_t wires) {
  auto values = to_backend(backend, std::vector<fc::Fr>(wires, fc::Fr{77}));
  fc::window_witness<B>(std::make_shared<const fc::Job>(job), backend.workers()).fill(backend, values);
  return to_host(backend, values);
}

}  // namespace

BACKEND_TEST_CASE(window_witnesses, "a backend makes the gadgets' witness of a WindowPoSt", "[filecoin]") {
  for (const fc::Job& job : {test::reference_job("window-2KiB"), test::reference_job("window-2KiB-short"),
                             fc::sample_job(fc::Circuit::named("window-512MiB"), {.seed = 5})}) {
    const std::vector<fc::Fr> expected = fc::witness_of(job).unpack();
    CHECK((made_on(backend, job, expected.size()) == expected));
    CHECK_ERROR(InputError, "the circuit", made_on(backend, job, expected.size() + 1));
  }
}

BACKEND_TEST_CASE(wrong_windows, "a backend names what is wrong with a WindowPoSt", "[filecoin]") {
  const fc::PostJob sound = std::get<fc::PostJob>(test::reference_job("window-2KiB"));
  const std::size_t wires = fc::witness_of(sound).size();
  fc::PostJob job = sound;
  job.sectors[1].paths[3].siblings[9] += 1;
  CHECK_ERROR(UnsatisfiedError, "the path of challenge 3 is wrong", made_on(backend, job, wires));
  job = sound;
  job.sectors[0].comm_c += 1;
  CHECK_ERROR(UnsatisfiedError, "comm_r is not the hash", made_on(backend, job, wires));
  job = sound;
  job.statement.randomness += 1;
  CHECK_ERROR(UnsatisfiedError, "not made for this randomness", made_on(backend, job, wires));
  job.sectors[0].paths[0].siblings.pop_back();
  CHECK_ERROR(InputError, "lengths", made_on(backend, job, wires));
  CHECK_ERROR(InputError, "is no WindowPoSt", made_on(backend, test::reference_job("winning-2KiB"), wires));
}

TEST_CASE("the blocks of a large, short WindowPoSt are the gadgets', and repeat as is said", "[filecoin]") {
  for (const char* name : {"window-32GiB", "window-64GiB"}) {
    CAPTURE(name);
    const auto job = std::make_shared<const fc::Job>(fc::sample_job(fc::Circuit::named(name), {.sectors = 1}));
    const fc::circuits::Post circuit{std::get<fc::PostJob>(*job)};
    WitnessOnly<fc::Fr> cs;
    circuit.block(cs, circuit.head(cs), 0);
    const std::vector<fc::Fr> block = cs.witness.unpack();
    const std::size_t inputs = cs.witness.public_values().size(), aux = cs.witness.aux_count();

    const auto maker = fc::window_witness<TwoBlocks>(job);
    CHECK((maker.repeats.first == 1 + circuit.blocks() * inputs && maker.repeats.period == aux));
    HostBuffer<fc::Fr> wires{1 + circuit.blocks() * (inputs + aux)};
    maker.fill(TwoBlocks{}, wires);
    for (std::size_t i = 0; i < 2; ++i) {
      CHECK(std::ranges::equal(wires.span().subspan(1 + i * inputs, inputs), cs.witness.public_values()));
      CHECK(std::ranges::equal(wires.span().subspan(maker.repeats.first + i * aux, aux), std::span{block}.last(aux)));
    }
  }
}
