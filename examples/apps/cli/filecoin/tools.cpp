// The `filecoin` subcommands that need no engine: verify, setup, prepare, sample and export.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <grothkit/groth16/setup.hpp>
#include <grothkit/io/r1cs.hpp>
#include <grothkit/io/wtns.hpp>
#include <optional>
#include <ranges>

#include "../../common/run_backend.hpp"
#include "../prepare.hpp"
#include "files.hpp"

namespace cli {

using namespace grothkit;

bool filecoin_verify(const FilecoinArguments& arguments) {
  const Workers workers;
  const fc::Statement statement = fc::statement_of(job_of(arguments, workers));
  const fc::Circuit circuit = fc::circuit_of(statement);
  const InputFile file{arguments.proof};
  if (const std::size_t size = circuit.partitions() * fc::proof_bytes; file.size() != size)
    file.fail(fmt::format("it has {} bytes, but a proof of {} has {}", file.size(), circuit.name(), size));
  const auto verifier =
      naming_the_flag([&] { return Verifier<fc::Curve>{folder_of(arguments).verifying_key(circuit), workers}; });
  const std::string proof = file.head(file.size());
  const bool valid = fc::verify(verifier, statement, std::as_bytes(std::span{proof}), workers);
  fmt::print("{}\n", valid ? "valid" : "invalid");
  return valid;
}

void filecoin_setup(const FilecoinArguments& arguments) {
  const fc::Circuit circuit = fc::Circuit::named(arguments.circuit);
  const fc::ParameterFolder folder{arguments.params};
  const std::string paths[] = {
      arguments.prepared ? folder.prepared_key_path(circuit) : folder.proving_key_path(circuit),
      folder.verifying_key_path(circuit)};
  require_distinct({}, {paths[0], paths[1], arguments.timing.log, arguments.timing.trace});
  require_no_keys(folder, circuit);
  Run run{arguments.timing};
  make_folder(arguments.params);
  OutputFile key{paths[0], OutputKind::proving_key}, verifying_key{paths[1], OutputKind::verifying_key};
  with_backend(run, arguments.backend, [&]<class B>(const B& backend) {
    const Workers& workers = backend.workers();
    const R1cs<fc::Fr> r1cs =
        run.timed("record circuit", [&] { return fc::matrices_of(circuit, workers).expanded(workers); });
    const KeyGenerator<fc::Curve, B> generator{
        backend, r1cs, arguments.prepared ? Convention::bellman_on_domain : Convention::bellman};
    verifying_key.write(to_bellman(BellmanVerifyingKey<fc::Curve>::of(generator.header())));
    run.timed("compute and write points", [&] {
      arguments.prepared ? write_prepared_key(key, generator, workers, StoreMatrices::no)
                         : write_bellman_parameters(key, generator, workers);
    });
  });
  run.timed("commit key", [&] { OutputFile::commit_together({key, verifying_key}); });
  run.finish();
  run.note("note: these are test parameters. The chain rejects their proofs, so they need --test-parameters.");
}

/// Reading them checks them.
static void read_all_points(const ProvingKeyFile<fc::Curve>& key, const Workers& workers) {
  for (const KeyList list : detail::all_lists) detail::for_key_chunks(key, workers, list, [](std::size_t, auto) {});
}

void filecoin_prepare(const FilecoinArguments& arguments) {
  const fc::ParameterFolder folder = folder_of(arguments);
  require_distinct(all_key_paths(folder), {arguments.timing.log, arguments.timing.trace});
  std::error_code ignored;
  std::vector<fc::Circuit> circuits;
  circuits.reserve(arguments.circuits.size());
  for (const std::string& name : arguments.circuits) circuits.push_back(fc::Circuit::named(name));
  for (const fc::Circuit circuit : fc::Circuit::all()) {
    if (arguments.circuits.empty() && std::filesystem::exists(folder.proving_key_path(circuit), ignored))
      circuits.push_back(circuit);
  }
  if (circuits.empty()) throw InputError("the parameter folder has no .params file under a network name");
  const auto is_done = [&](fc::Circuit circuit) {
    return replace_rule != Replace::anything && std::filesystem::exists(folder.prepared_key_path(circuit), ignored);
  };
  // The work takes long, so a key that will be refused, or a prepared one that is stale or damaged, is named first.
  for (const fc::Circuit circuit : circuits) {
    if (!is_done(circuit) || std::filesystem::exists(folder.proving_key_path(circuit), ignored))
      naming_the_flag([&] { return folder.original_key(circuit); });
    try {
      if (is_done(circuit))
        read_all_points(naming_the_flag([&] { return folder.proving_key(circuit); }),
                        Workers{arguments.backend.threads});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: `filecoin prepare {} --force` replaces it", error.what(), circuit.name()));
    }
  }

  Run run{arguments.timing};
  with_any_backend(run, arguments.backend, [&](const AnyBackend& backend) {
    const Workers workers = workers_of(backend);
    for (const fc::Circuit circuit : circuits) {
      if (is_done(circuit)) {
        run.result(fmt::format("{}: it was prepared already", circuit.name()));
        continue;
      }
      const std::string path = folder.prepared_key_path(circuit);
      require_distinct({folder.proving_key_path(circuit), folder.verifying_key_path(circuit)}, {path});
      OutputFile output{path, OutputKind::proving_key, replace_rule};
      const R1cs<fc::Fr> r1cs =
          run.timed("record circuit", [&] { return fc::matrices_of(circuit, workers).expanded(workers); });
      prepare_key(run, backend, folder.original_key(circuit), r1cs, output, path + ".partial", StoreMatrices::no);
      run.result(fmt::format("{}: prepared", circuit.name()));
    }
  });
  run.finish();
}

void filecoin_sample(const FilecoinArguments& arguments) {
  const fc::Circuit circuit = fc::Circuit::named(arguments.circuit);
  require_distinct({}, {arguments.job});
  OutputFile file{arguments.job, OutputKind::sample_job, replace_rule};
  fc::SampleOptions options{.seed = arguments.seed};
  if (!arguments.sectors.empty()) options.sectors = arguments.sectors.back();
  file.write(fc::sample_job_file(circuit, options, Workers{}));
  file.commit();
}

void filecoin_export(const FilecoinArguments& arguments) {
  const Workers workers;
  const auto names = fc::Circuit::all();
  const bool is_name = std::ranges::count(names, arguments.job, &fc::Circuit::name) != 0;
  if (std::error_code ignored; !is_name && !std::filesystem::exists(arguments.job, ignored))
    throw InputError(
        fmt::format("{} is neither a file nor a circuit's name, such as porep-2KiB", printable(arguments.job)));
  if (is_name && !arguments.witness.empty()) throw InputError("a witness needs a job, not only a circuit's name");
  require_distinct({is_name ? "" : arguments.job}, {arguments.r1cs, arguments.witness});
  std::optional<fc::Job> job;
  if (!is_name) job = job_of(arguments, workers);
  const fc::Circuit circuit = job ? fc::circuit_of(*job) : fc::Circuit::named(arguments.job);
  fc::detail::require_partition(circuit, arguments.partition);

  OutputFile circuit_file{arguments.r1cs, OutputKind::circuit, replace_rule};
  std::optional<OutputFile> witness_file;
  if (job && !arguments.witness.empty()) {
    witness_file.emplace(arguments.witness, OutputKind::witness, replace_rule);
    const Witness<fc::Fr> witness = fc::witness_of(*job, arguments.partition, workers);
    const auto value = [all = witness.view()](std::size_t wire) { return all[wire]; };
    write_wtns(*witness_file, std::views::iota(std::size_t{0}, witness.size()) | std::views::transform(value));
  }
  write_r1cs(circuit_file, fc::matrices_of(circuit, workers).expanded(workers));
  witness_file ? OutputFile::commit_together({circuit_file, *witness_file}) : circuit_file.commit();
}

}  // namespace cli
