// bench filecoin: from the bytes of a job's file to its verified proof, with the key loaded.

#include <grothkit/filecoin/prover.hpp>
#include <map>
#include <memory>
#include <optional>

#include "../filecoin/files.hpp"
#include "harness.hpp"
#include "host_memory.hpp"

namespace cli {
namespace {

using namespace grothkit;

/// A job to time: the text of its file, and its name in the results and in the folder of saved files.
struct TimedJob {
  std::string name, text;
  fc::SectorOwner owner{};
};

std::vector<TimedJob> jobs_to_time(fc::Circuit circuit, const FilecoinArguments& arguments, const Workers& workers) {
  std::vector<TimedJob> jobs;
  const auto add_sample = [&](std::optional<std::size_t> sectors) {
    jobs.push_back({sectors ? fmt::format("sample-{}", *sectors) : "sample",
                    fc::sample_job_file(circuit, {SecureRandom{}(), sectors}, workers)});
  };
  for (const std::size_t sectors : arguments.sectors) add_sample(sectors);
  for (const std::string& path : arguments.jobs) {
    const InputFile file{path};
    const fc::Job job = fc::read_job(file, {arguments.miner, arguments.sector}, workers);
    if (fc::circuit_of(job) != circuit) file.fail(fmt::format("it is a job for {}", fc::circuit_of(job).name()));
    fc::check(job, workers);
    jobs.push_back({std::filesystem::path{path}.stem(), file.head(file.size()), {arguments.miner, arguments.sector}});
  }
  if (jobs.empty()) add_sample(std::nullopt);
  return jobs;
}

void save(const std::filesystem::path& path, OutputKind kind, std::span<const std::byte> bytes) {
  OutputFile file{path, kind, replace_rule};
  file.write(bytes);
  file.commit();
}

template <class B>
void time_filecoin(const Bench& bench, const B& backend, fc::Circuit circuit, const FilecoinArguments& arguments) {
  const Workers& workers = backend.workers();
  const BenchArguments& settings = bench.arguments();
  const std::vector<TimedJob> jobs = jobs_to_time(circuit, arguments, workers);
  std::map<Stage, std::vector<double>> stages;
  const auto note_stage = [&](const StageRecord& record) {
    stages[record.stage].push_back(std::chrono::duration<double, std::milli>(record.end - record.start).count());
  };
  std::unique_ptr<fc::Prover<B>> prover;
  const double setup_ms = milliseconds_of([&] {
    const ScopedTimer timer{backend.timeline(), "setup"};
    const RepeatedR1cs<fc::Fr> matrices = fc::matrices_of(circuit, workers);
    const R1cs<fc::Fr> whole = matrices.expanded(workers);
    prover = std::make_unique<fc::Prover<B>>(
        std::vector{backend}, circuit,
        KeyGenerator<fc::Curve, B>{backend, whole, timed_convention(settings, Convention::bellman)}, matrices,
        fc::ProverOptions{{.copies = std::max(settings.copies, 1U)},
                          {.device_budget = settings.memory_budget, .observer = note_stage}});
  });
  const Verifier<fc::Curve> verifier{prover->header().verifying_key, workers};
  if (!settings.folder.empty()) {
    save(fc::ParameterFolder{settings.folder}.verifying_key_path(circuit), OutputKind::verifying_key,
         to_bellman(BellmanVerifyingKey<fc::Curve>::of(prover->header())));
  }

  for (const TimedJob& job : jobs) {
    const HostMemoryWatch host{backend.timeline()};
    std::vector<double> reading;
    std::vector<std::byte> proof;
    stages.clear();
    const auto times = bench.measure([&] {
      fc::Job read;
      reading.push_back(milliseconds_of([&] {
        const ScopedTimer timer{backend.timeline(), "read job"};
        read = fc::read_job(InputFile::from_memory(job.text, job.name), job.owner, workers);
      }));
      const fc::Statement statement = fc::statement_of(read);
      const double time = reading.back() + milliseconds_of([&] { proof = prover->prove(std::move(read)); });
      const ScopedTimer timer{backend.timeline(), "check proof"};
      return Sample{time, fc::verify(verifier, statement, proof, workers)};
    });
    Fields subject{
        {"circuit", circuit.name()}, {"job", job.name}, {"partitions", circuit.partitions()}, form_field(settings)};
    if (settings.memory_budget) subject.emplace_back("memory_budget", *settings.memory_budget);
    if (settings.copies != 0) subject.emplace_back("precompute", std::size_t{settings.copies});
    Fields measured{{"setup_ms", setup_ms},
                    {"job_bytes", job.text.size()},
                    {"read_ms", median_of(reading)},
                    {"witness_ms", median_of(stages.at(Stage::synthesis))},
                    {"device_ms", median_of(stages.at(Stage::device))},
                    {"peak_host_bytes", host.peak()}};
    if constexpr (requires { backend.memory(); }) measured.emplace_back("peak_device_bytes", backend.memory().peak);
    bench.report(subject, times, measured);
    if (!settings.folder.empty())
      save(std::filesystem::path{settings.folder} / (job.name + ".proof"), OutputKind::proof, proof);
  }
}

}  // namespace

void bench_filecoin(const BenchArguments& settings, const FilecoinArguments& arguments) {
  const fc::Circuit circuit = fc::Circuit::named(arguments.circuit);
  require_distinct(arguments.jobs, {settings.timing.log, settings.timing.trace});
  if (!settings.folder.empty()) {
    require_no_keys(fc::ParameterFolder{settings.folder}, circuit);
    make_folder(settings.folder);
  }
  Run run{settings.timing};
  with_backend(run, settings.backend, [&](const auto& backend) {
    time_filecoin(Bench{run, settings, "filecoin", backend}, backend, circuit, arguments);
  });
  run.finish();
}

}  // namespace cli
