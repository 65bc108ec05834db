// bench pipeline: from circuit inputs to checked proofs, through an engine.

#include <boost/asio/io_context.hpp>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/output_file.hpp>
#include <grothkit/pipeline/job_log.hpp>

#include "../../common/any_engine.hpp"
#include "compiled_porep.hpp"
#include "dense_circuit.hpp"
#include "harness.hpp"
#include "host_memory.hpp"

namespace cli {
namespace {

using namespace grothkit;

/// Adds up the spans that a device's events have measured around its kernels. Those of one stream never overlap.
struct KernelTime {
  std::atomic<std::chrono::nanoseconds::rep> nanoseconds{0};

  void record(const TimedSpan& span) {
    if (span.device >= 0 && span.leaf && !span.path.back().starts_with("upload")) nanoseconds += span.duration.count();
  }
};

/// How to make a circuit's matrices and its input for a seed, and whether public values are those of a seed.
template <class C>
struct Workload {
  using Fr = typename C::Fr;
  Convention convention = Convention::snarkjs;
  std::function<R1cs<Fr>()> r1cs;
  std::function<ProofInput<Fr>(std::uint64_t seed)> input;
  std::function<bool(std::uint64_t seed, std::span<const Fr> public_values)> belongs;
};

template <class C>
Workload<C> dense_workload(unsigned log_size) {
  using Fr = typename C::Fr;
  const DenseCircuit<Fr> circuit{std::size_t{1} << log_size};
  return {Convention::snarkjs, [=] { return circuit.r1cs(); },
          [=](std::uint64_t seed) { return ProofInput<Fr>{[=](std::span<Fr> wires) { circuit.solve(seed, wires); }}; },
          [=](std::uint64_t seed, std::span<const Fr> values) {
            std::vector<Fr> wires(std::size_t{1} << log_size);
            circuit.solve(seed, wires);
            return values[0] == wires[1];
          }};
}

Workload<Bls12_381> porep_workload(unsigned log_size, const Workers& workers) {
  using Fr = Bls12_381::Fr;
  return {Convention::bellman, [=] { return CompiledPorep{log_size, 0, workers}.r1cs(); },
          [=](std::uint64_t seed) { return ProofInput<Fr>{CompiledPorep{log_size, seed, workers}}; },
          [](std::uint64_t seed, std::span<const Fr> values) { return values[0] == Fr{seed}; }};
}

/// Submits the jobs all at once, or without overlap a batch of proofs at a time, and returns their proofs in order.
template <class C>
std::vector<ProvedStatement<C>> prove_all(AnyEngine& engine, const KeyHandle<C>& key, const Workload<C>& workload,
                                          const BenchArguments& arguments, std::uint64_t seed,
                                          boost::asio::io_context& context) {
  const std::size_t count = arguments.jobs * arguments.partitions;
  const std::size_t size = arguments.no_overlap ? arguments.engine.batch : arguments.partitions;
  std::vector<ProvedStatement<C>> all(count);
  std::exception_ptr failure;
  for (std::size_t first = 0; first < count; first += size) {
    std::vector<ProofInput<typename C::Fr>> group;
    for (std::size_t i = first; i < std::min(count, first + size); ++i) group.push_back(workload.input(seed + i));
    const auto keep = [&, first](const std::exception_ptr& error, std::vector<ProvedStatement<C>> proofs) {
      if (error && !failure) failure = error;
      std::ranges::move(proofs, all.data() + first);
    };
    engine.async_prove<C>(key, std::move(group), Priority::normal, {}, context, keep);
    if (!arguments.no_overlap && first + size < count) continue;
    context.run();
    context.restart();
  }
  if (failure) std::rethrow_exception(failure);
  return all;
}

template <class C>
void time_pipeline(const Bench& bench, const AnyBackend& backend, unsigned log_size, const Workload<C>& workload,
                   JobLog& log, KernelTime& kernels) {
  const BenchArguments& arguments = bench.arguments();
  (void)Qap<typename C::Fr>{std::size_t{1} << log_size, workload.convention};  // refuses a size too large, up front
  const Workers workers = workers_of(backend);
  Timeline* const timeline = timeline_of(backend);
  boost::asio::io_context context;  // before the engine, whose handlers it takes
  AnyEngine engine{backend, arguments.engine, arguments.jobs, std::ref(log)};
  const std::vector<AnyBackend>& backends = engine.backends();
  const KeyHandle<C> key = [&] {
    const ScopedTimer timer{timeline, "setup"};
    return engine.set_up_key<C>(arguments.circuit, workload.r1cs(), timed_convention(arguments, workload.convention),
                                {.copies = std::max(arguments.copies, 1U)});
  }();
  const Verifier<C> verifier{key.header().verifying_key, workers};
  const std::size_t count = arguments.jobs * arguments.partitions;
  const HostMemoryWatch host{timeline};
  std::vector<double> shares;
  const auto times = bench.measure([&] {
    const std::uint64_t seed = SecureRandom{}() / 2;
    std::vector<ProvedStatement<C>> proofs;
    for (const AnyBackend& each : backends) std::visit([](const auto& own) { own.synchronize(); }, each);
    log.clear();
    kernels.nanoseconds = 0;
    const double time = milliseconds_of([&] { proofs = prove_all(engine, key, workload, arguments, seed, context); });
    shares.push_back(static_cast<double>(kernels.nanoseconds) / 1e6 / time / static_cast<double>(backends.size()));
    const ScopedTimer timer{timeline, "check proofs"};
    std::vector<Claim<C>> claims;
    claims.reserve(proofs.size());
    for (const ProvedStatement<C>& proved : proofs) claims.push_back({proved.proof, proved.public_values});
    std::atomic<bool> in_order{true};
    workers.for_each(proofs.size(), [&](std::size_t i) {
      if (proofs[i].public_values.empty() || !workload.belongs(seed + i, proofs[i].public_values)) in_order = false;
    });
    return Sample{time, in_order && verifier.verify_batch(claims, workers)};
  });
  Fields subject{{"curve", arguments.curve},
                 {"circuit", arguments.circuit},
                 {"log_size", std::size_t{log_size}},
                 {"jobs", arguments.jobs},
                 {"partitions", arguments.partitions},
                 {"batch", arguments.engine.batch},
                 {"overlap", arguments.no_overlap ? "off" : "on"},
                 form_field(arguments)};
  if (backends.size() != 1) subject.emplace_back("devices", backends.size());
  if (arguments.engine.device_budget) subject.emplace_back("memory_budget", *arguments.engine.device_budget);
  if (arguments.engine.host_budget) subject.emplace_back("host_budget", *arguments.engine.host_budget);
  if (arguments.copies != 0) subject.emplace_back("precompute", std::size_t{arguments.copies});
  if (arguments.engine.batch_wait_ms > 0) subject.emplace_back("batch_wait_ms", arguments.engine.batch_wait_ms);
  Fields measured{{"ms_per_proof", median_of(times) / static_cast<double>(count)}, {"peak_host_bytes", host.peak()}};
  if (shares.back() > 0) measured.emplace_back("kernel_share", median_of({shares.begin() + 1, shares.end()}));
  const auto add_device_memory = [&](const auto& own) {
    if constexpr (requires { own.memory(); }) measured.emplace_back("peak_device_bytes", own.memory().peak);
  };
  std::visit(add_device_memory, backend);
  bench.report(subject, times, measured);
}

}  // namespace

void bench_pipeline(const BenchArguments& given) {
  BenchArguments arguments = with_circuit_curve(given);
  arguments.backend = first_backend(arguments.backend, arguments.engine);
  const bool porep = arguments.circuit == "porep";
  // Making one porep witness keeps all threads busy, so making several at once would gain nothing.
  if (porep && arguments.engine.synthesis_threads == 0) arguments.engine.synthesis_threads = 1;
  // The kernels' share is measured with CUDA events around every stage, which would slow small proofs down.
  arguments.timing.always = std::ranges::min(arguments.log_sizes) >= 20;
  require_distinct({}, {arguments.job_trace, arguments.timing.log, arguments.timing.trace});
  std::optional<OutputFile> trace;
  if (!arguments.job_trace.empty()) trace.emplace(arguments.job_trace, OutputKind::trace, replace_rule);
  JobLog log;
  KernelTime kernels;
  run_bench("pipeline", arguments, [&]<class C>(const Bench& bench, const auto& backend, C) {
    if (backend.timeline() != nullptr) backend.timeline()->attach(kernels);
    for (const unsigned log_size : arguments.log_sizes) {
      if (porep) time_pipeline(bench, backend, log_size, porep_workload(log_size, backend.workers()), log, kernels);
      if (!porep) time_pipeline(bench, backend, log_size, dense_workload<C>(log_size), log, kernels);
      if (arguments.summary) (void)std::fputs(log.summary().c_str(), stderr);
    }
  });
  if (!trace) return;
  trace->write(log.chrome_trace());
  trace->commit();
}

}  // namespace cli
