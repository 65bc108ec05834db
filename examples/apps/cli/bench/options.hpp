#pragma once

// The arguments of the `bench` subcommands.

#include <string>
#include <vector>

#include "../ceremony/options.hpp"
#include "../filecoin/options.hpp"

namespace cli {

inline void add_bench(CLI::App& app, BenchArguments& arguments, FilecoinArguments& filecoin, std::string& old_path,
                      std::string& new_path) {
  CLI::App& bench =
      *app.add_subcommand("bench", "Time a part of the prover, checking every result")->require_subcommand(1);
  const auto add_plain = [&](const char* name, const char* description,
                             void (*run)(const BenchArguments&)) -> CLI::App& {
    CLI::App& command = *bench.add_subcommand(name, description)->callback([&, run] { run(arguments); });
    command.add_option("--runs", arguments.runs, "Timed runs, after one to warm up")
        ->check(CLI::Range(1, 100000))
        ->capture_default_str();
    command.add_flag("--json", arguments.json, "Print one JSON object per line");
    return command;
  };
  const auto add = [&](const char* name, const char* description, void (*run)(const BenchArguments&)) -> CLI::App& {
    CLI::App& command = add_plain(name, description, run);
    add_backend_options(command, arguments.backend);
    return command;
  };
  const auto add_sizes = [&](CLI::App& command, unsigned least) {
    command.add_option("--log-size", arguments.log_sizes, "One or more sizes, as powers of two (default: 16)")
        ->check(CLI::Range(least, 30U))
        ->delimiter(',');
  };
  const auto choice = [](CLI::App& command, const char* name, std::string& value, const char* description,
                         const std::vector<std::string>& values) {
    command.add_option(name, value, description)->check(CLI::IsMember(values))->capture_default_str();
  };
  const auto with_curve = [&](CLI::App& command) -> CLI::App& {
    choice(command, "--curve", arguments.curve, "Which curve", {"bn254", "bls12-381"});
    return command;
  };
  const auto with_size = [&](CLI::App& command, unsigned least) -> CLI::App& {
    add_sizes(command, least);
    add_timing_options(command, arguments.timing);
    return with_curve(command);
  };

  with_curve(add("field", "Multiplications in both prime fields", bench_field));
  add("transfer", "Uploads from pageable, registered and pooled memory", bench_transfer)
      .add_option("--size", arguments.bytes, "Bytes to upload (default: 1GiB)")
      ->transform(CLI::AsSizeValue(false))
      ->check(CLI::PositiveNumber);
  CLI::App& msm = with_size(add("msm", "A multi-scalar multiplication over resident bases and scalars", bench_msm), 0);
  choice(msm, "--group", arguments.group, "Which group", {"g1", "g2"});
  choice(msm, "--scalars", arguments.scalars, "bits is 99% zeros and ones, small has 16 bits",
         {"uniform", "bits", "small", "equal"});
  msm.add_option("--window", arguments.window, "Window bits (default: chosen by size)")->check(CLI::Range(2, 22));
  msm.add_option("--extra", arguments.extra, "Points beyond the power of two")->check(CLI::Range(0, 1 << 30));
  msm.add_flag("--xyzz", arguments.backend.xyzz_only, "On a GPU, do not add in affine batches");
  CLI::App& ntt = with_size(add("ntt", "A forward NTT of resident values", bench_ntt), 0);
  choice(ntt, "--order", arguments.order, "Of the output", {"reversed", "natural"});
  for (CLI::App* command : {&msm, &ntt})
    command->add_option("--batch", arguments.batch, "How many to do in one call")->check(CLI::Range(1, 1 << 20));
  with_size(add("poly", "Operations on resident vectors and polynomials, beside an NTT", bench_poly), 2)
      .add_option("--operation", arguments.operations, "One or more of them (default: all)")
      ->check(CLI::IsMember(poly_operations()))
      ->delimiter(',');
  CLI::App& prove = with_size(add("prove", "A checked proof, with the key loaded", bench_prove), 2);
  CLI::App& pipeline = with_size(
      add_plain("pipeline", "Jobs through an engine, from circuit inputs to checked proofs", bench_pipeline), 2);
  add_engine_options(pipeline, arguments.backend, arguments.engine);
  add_number(pipeline, "--jobs", arguments.jobs, 1, 1e5, "How many jobs to submit in each run");
  add_number(pipeline, "--partitions", arguments.partitions, 1, 1e4, "How many proofs each job has");
  pipeline.add_flag("--no-overlap", arguments.no_overlap, "Submit one batch of proofs at a time, and wait for it");
  pipeline.add_flag("--summary", arguments.summary,
                    "Print the last run's waits, busy share and gaps, on standard error");
  pipeline.add_option("--job-trace", arguments.job_trace, "Write the last run's jobs as a Chrome trace")
      ->type_name("FILE");
  for (CLI::App* command : {&prove, &pipeline}) {
    command->get_option("--curve")->each([&](const std::string&) { arguments.curve_given = true; });
    choice(*command, "--circuit", arguments.circuit, "porep has Filecoin's shape, on bls12-381", {"dense", "porep"});
  }
  prove.add_flag("--assignment", arguments.assignment, "For porep: also prove from a ready ProvingAssignment");
  add_budget(prove, arguments.memory_budget, "The most device memory to use (default: what is free)");
  CLI::App& sector = add("filecoin", "A Filecoin job's bytes to its verified proof, with the key loaded", nullptr);
  sector.callback([&] { bench_filecoin(arguments, filecoin); });
  add_circuit_name(sector, filecoin);
  add_sectors(sector, filecoin, "One or more sizes of WindowPoSt partition")->delimiter(',');
  add_owner(sector, filecoin);
  sector.add_option("--job", filecoin.jobs, "A job to time in place of a sample; it may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  sector.add_option("--save", arguments.folder, "Write the verifying key and each job's last proof there")
      ->type_name("DIR");
  add_budget(sector, arguments.memory_budget, "The most device memory to use (default: what is free)");
  add_timing_options(sector, arguments.timing);
  for (CLI::App* command : {&msm, &prove, &pipeline, &sector}) add_precompute(*command, arguments.copies);
  for (CLI::App* command : {&prove, &pipeline, &sector})
    command->add_flag("--original-key", arguments.original_key, "Time a key as it comes, and not a prepared one");
  CLI::App& ceremony =
      with_curve(add_plain("ceremony", "Setup from a ptau, a contribution and its check", bench_ceremony));
  add_sizes(ceremony, 2);
  add_ceremony_options(ceremony, arguments.backend, arguments.timing);
  ceremony.add_option("--save", arguments.folder, "Keep the circuit, the ptau and the keys there")->type_name("DIR");
  with_curve(add_plain("pairing", "A pairing, on one thread", bench_pairing));
  CLI::App& verify = with_curve(add_plain("verify", "Proofs one by one and as a batch, on one thread", bench_verify));
  add_number(verify, "--proofs", arguments.proofs, 1, 1e6, "How many different proofs");
  CLI::App& files = with_curve(*bench.add_subcommand("files", "Write a circuit and a witness to compare provers with"));
  choice(files, "--circuit", arguments.circuit, "sha256 is nearly all bits", {"dense", "sha256"});
  add_sizes(files, 2);
  files.add_option("FOLDER", arguments.folder, "Where to write CIRCUIT-N.r1cs and CIRCUIT-N.wtns")->required();
  files.callback([&] { bench_files(arguments); });
  add_sizes(add_plain("synth", "A SHA-256 chain under each constraint system, on one thread", bench_synth), 15);

  CLI::App& compare =
      *bench.add_subcommand("compare", "Set two runs side by side, and mark changes beyond their spread");
  add_file(compare, "OLD", old_path, "The output of benchmarks with --json");
  add_file(compare, "NEW", new_path, "The same, after a change");
  compare.callback([&] { bench_compare(old_path, new_path); });
}

}  // namespace cli
