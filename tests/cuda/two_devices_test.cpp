// The CUDA backend on a simulated runtime. Its results mean nothing there, so proofs are made with no check.

#include <grothkit/cluster/sharded.hpp>
#include <grothkit/cuda/cuda.hpp>
#include <grothkit/grothkit.hpp>

#include "simulated_runtime.hpp"
#include "support/plans.hpp"
#include "support/test.hpp"

using namespace grothkit;
using test::simulated_runtime;

namespace {

using C = Bn254;
using Fr = C::Fr;

constexpr ProveOptions<Fr> unchecked{.verify = false};

int current_device() {
  int device = -1;
  check_cuda(cudaGetDevice(&device), "asking for the device");
  return device;
}

struct Sample {
  R1cs<Fr> r1cs = record<Fr>(test::TwoSteps{});
  ProvingKey<C> key = setup<C>(Cpu{}, r1cs, Convention::bellman);
  WitnessOnly<Fr> packed;
  ProvingAssignment<Fr> assignment;

  Sample() {
    test::TwoSteps{}(packed);
    test::TwoSteps{}(assignment);
  }

  void prove_in_stages(const Prover<C, Cuda>& prover) const {
    std::vector<UploadedWitness<C, Cuda>> uploaded;
    uploaded.push_back(prover.upload(packed.witness));
    uploaded.push_back(prover.upload(packed.witness.unpack()));
    const auto started = prover.start(std::move(uploaded));
    for (std::size_t i = 0; i < started.size(); ++i) prover.finish(started, i, unchecked);
  }
};

/// Calls `step(name, work)` with each kind of work that a backend takes.
template <class Step>
void use_in_every_way(const Cuda& backend, const Sample& sample, Step step) {
  std::vector<Fr> values(512, Fr{3}), large(8_MiB / sizeof(Fr));
  const std::vector bases(values.size(), G1Affine<C>::generator());
  step("copies", [&] { CHECK(to_host(backend, to_backend(backend, values)) == values); });
  step("a staged upload", [&] { backend.upload_staged<Fr>(large, backend.allocate<Fr>(large.size()).span()); });
  step("an NTT", [&] { ntt(backend, Domain<Fr>{values.size()}.shifted_by(Fr{5}), values); });
  step("an MSM", [&] { msm(backend, PreparedBases{backend, bases, {.copies = 2}}, to_backend(backend, values)); });
  step("a setup", [&] { setup<C>(backend, sample.r1cs); });
  step("no memory", [&] { CHECK_ERROR(ResourceError, "out of memory", backend.allocate<char>(2048_GiB)); });
  for (const std::size_t budget : {1_GiB, test::least_budget(sample.key.header(), sample.key.matrices())}) {
    std::optional<Prover<C, Cuda>> prover;
    step("loading a key",
         [&] { prover.emplace(backend, sample.key, KeyOptions{.memory_budget = budget, .batch = 2}); });
    step("a proof", [&] { prover->prove(sample.packed.witness, unchecked); });
    step("an assignment", [&] { prover->prove(sample.assignment, unchecked); });
    step("stages", [&] { sample.prove_in_stages(*prover); });
    step("a failed proof", [&] { CHECK_THROWS_AS(prover->prove(sample.packed.witness), UnsatisfiedError); });
    step("freeing a key", [&] { prover.reset(); });
  }
  step("memory", [&] { CHECK(backend.available_memory() > 0U); });
}

}  // namespace

TEST_CASE("a backend keeps to its own device and streams, and leaves the caller's as they were", "[guest]") {
  const Sample sample;
  for (const int own : {0, 1}) {
    for (const bool lends_stream : {false, true}) {
      CAPTURE(own, lends_stream);
      const int callers = 1 - own;
      check_cuda(cudaSetDevice(own), "choosing a device");
      const detail::OwnedStream stream = detail::make_stream();
      check_cuda(cudaSetDevice(callers), "choosing a device");
      const test::SimulatedRuntime before = simulated_runtime();
      const auto step = [&](const char* name, auto work) {
        CAPTURE(name);
        work();
        CHECK(current_device() == callers);
        CHECK(simulated_runtime().calls.at(callers != 0) == before.calls.at(callers != 0));
        const std::vector<std::string> faults = simulated_runtime().faults;
        CAPTURE(faults);
        REQUIRE(faults.empty());
      };
      Timeline timeline;
      std::optional<Cuda> backend;
      step("starting", [&] {
        backend.emplace(CudaOptions{
            .device = own, .stream = lends_stream ? std::optional{stream.get()} : std::nullopt, .timeline = &timeline});
        use_in_every_way(*backend, sample, step);
      });
      step("stopping", [&] { backend.reset(); });
      CHECK(simulated_runtime().launches > before.launches + 100);
      CHECK(simulated_runtime().live == before.live);  // which counts the caller's stream
    }
  }
}

TEST_CASE("shards on two devices each keep to their own", "[guest]") {
  const Sample sample;
  const test::SimulatedRuntime before = simulated_runtime();
  const int callers = current_device();
  Prover{Sharded{std::vector{Cuda{{.device = 0}}, Cuda{{.device = 1}}}}, sample.key}.prove(sample.packed.witness,
                                                                                           unchecked);
  const test::SimulatedRuntime after = simulated_runtime();
  CAPTURE(after.faults);
  CHECK(after.faults.empty());
  CHECK((after.calls[0] > before.calls[0] + 100 && after.calls[1] > before.calls[1] + 100));
  CHECK((current_device() == callers && after.live == before.live));
}

// What a driver's pool keeps beyond that is for the tests on a card.
TEST_CASE("a proof returns all that it takes from the runtime, whole or in stages", "[guest]") {
  const Sample sample;
  const Prover prover{Cuda{}, sample.key};
  const auto live_after = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) {
      prover.prove(sample.packed.witness.unpack(), unchecked);
      sample.prove_in_stages(prover);
    }
    return simulated_runtime().live;
  };
  const test::SimulatedRuntime::Live warm = live_after(1);
  CHECK((warm.device_bytes > 0 && live_after(10) == warm));
}

// An engine retires a device for a `DeviceError`, so a lack of memory must never be one.
TEST_CASE("memory that cannot be pinned is no failure of the device", "[guest]") {
  const Sample sample;
  const Cuda backend;
  for (const cudaError_t status : {cudaErrorMemoryAllocation, cudaErrorOperatingSystem, cudaErrorInvalidValue}) {
    test::fail_next_pin(status);
    CHECK_ERROR(ResourceError, "while pinning", Prover{backend, sample.key});
  }
  const std::vector<Fr> own(8);
  test::fail_next_pin(cudaErrorOperatingSystem);
  CHECK_ERROR(ResourceError, "while pinning", ScopedPin{own});
  test::fail_next_pin(cudaErrorInvalidValue);  // in a caller's memory, this may be a bad range
  CHECK_ERROR(CudaError, "while pinning", ScopedPin{own});
  test::fail_next_pin(cudaErrorIllegalAddress);
  CHECK_ERROR(DeviceError, "while pinning", Prover{backend, sample.key});
  CHECK_NOTHROW(Prover{backend, sample.key}.prove(sample.packed.witness, unchecked));
  CHECK_ERROR(ResourceError, "while launching", check_cuda(cudaErrorMemoryAllocation, "launching a kernel"));
}
