// bench prove: the time of one proof, with its key loaded.

#include <grothkit/grothkit.hpp>
#include <optional>

#include "compiled_porep.hpp"
#include "dense_circuit.hpp"
#include "harness.hpp"
#include "host_memory.hpp"

namespace cli {
namespace {

using namespace grothkit;

template <class F>
std::allocator<F> upload_allocator(const Cpu& /*backend*/) {
  return {};
}

#if GROTHKIT_EXAMPLE_CUDA
template <class F>
PinnedAllocator<F> upload_allocator(const Cuda& /*backend*/) {
  return PinnedPool{std::numeric_limits<std::size_t>::max()};
}
#endif

/// A key for the circuit that `make_r1cs()` gives, and the measuring of proofs with it.
template <class C, class B>
class ProofBench {
  using Fr = typename C::Fr;

 public:
  template <class MakeR1cs>
  ProofBench(const Bench& bench, const B& backend, unsigned log_size, Convention convention, MakeR1cs make_r1cs)
      : bench_(bench), backend_(backend), log_size_(log_size) {
    (void)Qap<Fr>{std::size_t{1} << log_size, convention};  // refuses a size too large, up front
    const ScopedTimer timer{backend.timeline(), "setup"};
    setup_ms_ = milliseconds_of([&] {
      R1cs<Fr> r1cs = [&] {
        const ScopedTimer stage{backend.timeline(), "build circuit"};
        return make_r1cs();
      }();
      size_ = {r1cs.constraints(), r1cs.public_count + 1, r1cs.wires - r1cs.public_count - 1};
      const KeyOptions options{.memory_budget = bench.arguments().memory_budget,
                               .copies = std::max(bench.arguments().copies, 1U)};
      auto generator =
          std::make_unique<KeyGenerator<C, B>>(backend, r1cs, timed_convention(bench.arguments(), convention));
      prover_ = std::make_unique<Prover<C, B>>(backend, *generator, options);
      const ScopedTimer stage{backend.timeline(), "erase trapdoor and circuit"};
      generator.reset();
      r1cs = {};
    });
  }

  ProofBench(const ProofBench&) = delete;
  ProofBench& operator=(const ProofBench&) = delete;

  ~ProofBench() {
    const ScopedTimer timer{backend_.timeline(), "free key"};
    prover_.reset();
  }

  const CircuitSize& size() const { return size_; }

  /// `fill()` writes new values to `input` and returns the public ones, and `bytes()` is the size of `input`.
  template <class Input, class Fill, class Bytes>
  void time(const char* from, const Input& input, Fill fill, Bytes bytes) const {
    std::vector<double> filling;
    const HostMemoryWatch host{backend_.timeline()};
    const auto times = bench_.measure([&] {
      std::span<const Fr> inputs;
      filling.push_back(milliseconds_of([&] {
        const ScopedTimer timer{backend_.timeline(), "make witness"};
        inputs = fill();
      }));
      Proof<C> proof;
      const double time = milliseconds_of([&] { proof = prover_->prove(input); });  // its own check is part of the time
      const ScopedTimer timer{backend_.timeline(), "check proof"};
      return Sample{time, prover_->verifier().verify(proof, inputs)};
    });
    const BenchArguments& arguments = bench_.arguments();
    const MemoryPlan& plan = prover_->key().plan();
    Fields subject{{"curve", arguments.curve},
                   {"circuit", arguments.circuit},
                   {"from", from},
                   {"log_size", std::size_t{log_size_}},
                   form_field(arguments)};
    if (arguments.memory_budget) subject.emplace_back("memory_budget", *arguments.memory_budget);
    if (arguments.copies != 0) subject.emplace_back("precompute", std::size_t{arguments.copies});
    Fields measured{{"constraints", size_.constraints},
                    {"setup_ms", setup_ms_},
                    {"witness_ms", median_of(filling)},
                    {"witness_bytes", bytes()},
                    {"planned_bytes", plan.backend_bytes},
                    {"streamed_bytes", plan.host_bytes},
                    {"added_host_bytes", host.peak() - host.start()}};
    if constexpr (requires { backend_.memory(); }) measured.emplace_back("peak_device_bytes", backend_.memory().peak);
    bench_.report(subject, times, measured);
  }

 private:
  const Bench& bench_;
  const B& backend_;
  unsigned log_size_;
  double setup_ms_ = 0;
  CircuitSize size_;
  std::unique_ptr<Prover<C, B>> prover_;
};

template <class C, class B>
void time_dense(const Bench& bench, const B& backend, unsigned log_size) {
  using Fr = typename C::Fr;
  const DenseCircuit<Fr> circuit{std::size_t{1} << log_size};
  const ProofBench<C, B> proofs{bench, backend, log_size, Convention::snarkjs, [&] { return circuit.r1cs(); }};
  std::vector witness(std::size_t{1} << log_size, Fr{}, upload_allocator<Fr>(backend));
  const auto fill = [&] {
    circuit.solve(Fr::random(), witness);
    return std::span{witness}.subspan(1, 1);
  };
  proofs.time("witness", witness, fill, [&] { return witness.size() * sizeof(Fr); });
}

template <class B>
void time_porep(const Bench& bench, const B& backend, unsigned log_size) {
  using Fr = Bls12_381::Fr;
  const auto circuit = [&] { return CompiledPorep{log_size, SecureRandom{}(), backend.workers()}; };
  const ProofBench<Bls12_381, B> proofs{bench, backend, log_size, Convention::bellman,
                                        [&] { return circuit().r1cs(); }};
  const auto refill = [&](auto& cs, const auto& values) {
    return [&] {
      cs.clear();
      cs.reserve(proofs.size());
      circuit()(cs);
      return values.public_values();
    };
  };
  WitnessOnly<Fr> packed;
  proofs.time("witness", packed.witness, refill(packed, packed.witness), [&] { return packed.witness.bytes(); });
  if (!bench.arguments().assignment) return;
  ProvingAssignment<Fr> plain;  // its parts are many and short-lived, so only the whole is pinned
  ProvingAssignment<Fr, decltype(upload_allocator<Fr>(backend))> full{upload_allocator<Fr>(backend)};
  const auto fill = [&] {
    refill(plain, plain)();
    full.clear();
    full.absorb(plain);
    return full.public_values();
  };
  const auto bytes = [&] { return (3 * plain.a.size() + plain.aux.size()) * sizeof(Fr); };
  proofs.time("assignment", full, fill, bytes);
  if constexpr (!std::is_same_v<B, Cpu>) proofs.time("pageable assignment", plain, refill(plain, plain), bytes);
}

}  // namespace

void bench_prove(const BenchArguments& arguments) {
  const bool porep = arguments.circuit == "porep";
  if (!porep && arguments.assignment) throw InputError("--assignment is for the porep circuit");
  run_bench("prove", with_circuit_curve(arguments), [&]<class C>(const Bench& bench, const auto& backend, C) {
    for (const unsigned log_size : arguments.log_sizes)
      porep ? time_porep(bench, backend, log_size) : time_dense<C>(bench, backend, log_size);
  });
}

}  // namespace cli
