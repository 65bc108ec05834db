// The CUDA backend on a simulated runtime. Its results mean nothing there, so proofs are made with no check.

#include <boost/asio/use_future.hpp>
#include <grothkit/cluster/sharded.hpp>
#include <grothkit/cuda/cuda.hpp>
#include <grothkit/grothkit.hpp>
#include <grothkit/pipeline/engine.hpp>
#include <grothkit/poly/polynomials.hpp>

#include "../../examples/apps/drop_in/supraseal/device.hpp"
#include "simulated_runtime.hpp"
#include "support/plans.hpp"
#include "support/squares.hpp"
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
  step("MSMs with their own bases", [&] { CHECK(msm_each(backend, bases, values, {.batch = 4}).size() == 4); });
  step("polynomials", [&] {
    DeviceBuffer<Fr> resident = to_backend(backend, values);
    divide_by_linear(backend, Domain<Fr>{values.size()}, resident, resident, 1);
    prefix_product(backend, resident, resident);
  });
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

TEST_CASE("a backend starts no device but its own, from whichever thread it is used", "[guest]") {
  const Sample sample;
  test::on_machine({}, [&] {
    // Each step has a thread that has never used CUDA.
    const auto step = [&](const char* name, const std::function<void()>& work) {
      std::async(std::launch::async, work).get();
      CAPTURE(name);
      REQUIRE(simulated_runtime().started == std::array{false, true});
    };
    Timeline timeline;
    std::optional<Cuda> backend;
    step("starting", [&] { backend.emplace(CudaOptions{.device = 1, .threads = 3, .timeline = &timeline}); });
    use_in_every_way(backend.value(), sample, step);
    step("the caller's pinned memory", [] {
      const std::vector<Fr> own(8);
      const ScopedPin pin{own};
      const PinnedVector<Fr> pooled(8, PinnedPool{1_MiB});
    });
    step("stopping", [&] { backend.reset(); });
  });
}

TEST_CASE("a driver that is broken or too old is an error, and a missing one is no device", "[guest]") {
  const auto count_on = [](const test::SimulatedMachine& machine) {
    int count = -1;
    test::on_machine(machine, [&] { count = cuda_device_count(); });
    return count;
  };
  CHECK(count_on({}) == 2);
  CHECK(count_on({cudaErrorNoDevice}) == 0);
  CHECK(count_on({cudaErrorInsufficientDriver, 0}) == 0);
  CHECK_ERROR(DeviceError, "too old: it has CUDA 11.4", count_on({cudaErrorInsufficientDriver, 11040}));
  CHECK_ERROR(DeviceError, "(cudaErrorSystemDriverMismatch)", count_on({cudaErrorSystemDriverMismatch}));
  CHECK_ERROR(DeviceError, "or choose the CPU backend", count_on({cudaErrorUnknown}));
}

TEST_CASE("a card that the kernels cannot run on is refused before it is started", "[guest]") {
  const auto start_on = [](const test::SimulatedMachine& machine) {
    test::on_machine(machine, [] { const Cuda backend; });
  };
  CHECK_ERROR(DeviceError, "device 0 (Simulated) has compute capability 7.0, and 7.5", start_on({.capability = 70}));
  CHECK_ERROR(DeviceError, "has no memory pools", start_on({.has_pools = false}));
  CHECK(simulated_runtime().started == std::array{false, false});
  CHECK_NOTHROW(start_on({.capability = 120}));
}

TEST_CASE("an error that the caller has left with the runtime is neither reported nor cleared", "[guest]") {
  const Sample sample;
  REQUIRE(cudaSetDevice(7) == cudaErrorInvalidDevice);
  CHECK_NOTHROW(Prover{Cuda{}, sample.key}.prove(sample.packed.witness, unchecked));
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
}

// The driver keeps what each of a backend's two pools has ever held, so the sum of their peaks is what counts.
TEST_CASE("uploaded witnesses stay within a device's budget", "[guest]") {
  const test::Squares<Fr> circuit{3, 16000};
  const auto key = std::make_shared<const ProvingKey<C>>(setup<C>(Cpu{}, record<Fr>(circuit)));
  const std::vector<Fr> witness = circuit.witness();
  const std::size_t least = test::least_budget(key->header(), key->matrices());
  const Cuda sharded;
  Prover{Sharded{std::vector{sharded}}, *key, {.memory_budget = least}}.prove(witness, unchecked);
  CHECK(sharded.memory().peak <= least);
  for (const std::size_t budget : {least, 64_MiB}) {
    const Cuda backend;
    Engine engine{backend, {.device_budget = budget}};
    const auto handle = engine.add_key("squares", key);
    std::vector<std::future<ProvedStatement<C>>> jobs(4);
    for (auto& job : jobs) job = engine.async_prove(handle, witness, boost::asio::use_future);
    for (auto& job : jobs) CHECK_THROWS_AS(job.get(), UnsatisfiedError);
    CHECK(backend.memory().peak <= engine.status().devices[0].used_bytes);
    CHECK(engine.status().devices[0].used_bytes <= budget);
  }
}

TEST_CASE("backends on one card split it in an engine", "[guest]") {
  const Cuda first, other{{.device = 1}};
  const EngineStatus status = Engine{std::vector{first, other, Cuda{}}}.status();
  CHECK(status.devices[1].budget == other.available_memory());
  CHECK(status.devices[0].budget + status.devices[2].budget <= first.available_memory());
}

TEST_CASE("the supraseal library leaves a card to others unless it is given a budget", "[guest]") {
  using Bls = supraseal::Curve;
  const test::Squares<Bls::Fr> circuit{3, 8000};
  const test::ScratchFolder folder;
  OutputFile file{folder / "key"};
  write_bellman_parameters(file, setup<Bls>(Cpu{}, record<Bls::Fr>(circuit), Convention::bellman));
  file.commit();
  const supraseal::NamedFile key{ProvingKeyFile<Bls>{folder / "key"}, "key"};
  ProvingAssignment<Bls::Fr> cs;
  circuit(cs);
  const AssignmentView<Bls::Fr> assignment{cs.inputs,          cs.aux,          cs.a, cs.b, cs.c, cs.a_aux_density,
                                           cs.b_input_density, cs.b_aux_density};
  const std::size_t points = std::filesystem::file_size(folder / "key");
  const auto memory_after_call = [&](std::optional<std::size_t> budget) {
    DeviceMemory memory;
    test::on_machine({.device_bytes = 16_MiB}, [&] {  // of which half counts as free
      const Cuda backend;
      const auto host = std::make_shared<supraseal::Store>(1_GiB);
      supraseal::Device device{backend, 0, budget, host};
      device.load(key, [] {});
      CHECK((host->used_bytes() > points * 9 / 10) == !budget);
      device.begin_call();
      CHECK_ERROR(InputError, "the assignment satisfies", device.prove(key, assignment, {1, 2}));
      device.end_call();
      memory = backend.memory();
    });
    return memory;
  };
  const DeviceMemory shared = memory_after_call(std::nullopt);
  CHECK(shared.held < 1_KiB);
  CHECK(shared.peak <= 4_MiB);
  CHECK(memory_after_call(16_MiB).held > points * 9 / 10);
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
