// `filecoin prove`.

#include <future>
#include <grothkit/filecoin/prover.hpp>
#include <optional>

#include "../../common/run_backend.hpp"
#include "files.hpp"

namespace cli {

void filecoin_prove(const FilecoinArguments& arguments) {
  using namespace grothkit;
  // Whatever can be refused comes before the key is loaded, which takes the longest. The job says which key that is,
  // but the log is opened before the job is read, so no output may be any of the folder's keys.
  const fc::ParameterFolder folder = folder_of(arguments);
  std::vector<std::string> inputs = all_key_paths(folder);
  inputs.push_back(arguments.job);
  require_distinct(inputs, {arguments.proof, arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  const Workers workers{arguments.backend.threads};
  fc::Job job = run.timed("read job", [&] { return job_of(arguments, workers); });
  const fc::Circuit circuit = fc::circuit_of(job);
  OutputFile file{arguments.proof, OutputKind::proof, replace_rule};
  [[maybe_unused]] const std::future<void> starting = start_cuda_early(arguments.backend, false);
  run.timed("check job", [&] { fc::check(job, workers); });
  const auto key =
      run.timed("read key header", [&] { return naming_the_flag([&] { return folder.proving_key(circuit); }); });

  with_backend(run, arguments.backend, [&]<class B>(const B& backend) {
    std::optional<fc::Prover<B>> prover;
    run.timed("prepare key", [&] {
      prover.emplace(backend, circuit, key, fc::ProverOptions{.engine = {.device_budget = arguments.memory_budget}});
    });
    file.write(run.timed("prove partitions", [&] { return prover->prove(std::move(job)); }));
    run.timed("write proof", [&] { file.commit(); });
    run.timed("free key", [&] { prover.reset(); });
  });
  run.finish();
}

}  // namespace cli
