#pragma once

// The subcommands and their arguments. main.cpp fills these in from the command line.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "../common/arguments.hpp"
#include "../common/generator_arguments.hpp"
#include "../http/serve.hpp"

namespace cli {

using namespace apps;

struct WitnessArguments {
  GeneratorArguments generator;
  std::string input, witness;
  TimingArguments timing;
};

struct ProveArguments {
  GeneratorArguments generator;  ///< if it has a module, `witness` names the inputs
  std::string key, witness, proof, public_values, r1cs;
  bool no_verify = false, check_subgroups = false;
  std::optional<std::size_t> memory_budget;
  BackendArguments backend;
  TimingArguments timing;
};

struct SetupArguments {
  std::string r1cs, ptau, key, format = "zkey";
  bool prepared = false;
  BackendArguments backend;
  TimingArguments timing;
};

struct PrepareArguments {
  std::string key, output, r1cs, checkpoint;
  BackendArguments backend;
  TimingArguments timing;
};

struct ClaimArguments {
  std::string public_values, proof;  ///< with no `proof`, the first file holds both
};

struct VerifyArguments {
  std::string key;
  ClaimArguments claim;
  std::vector<std::string> more;
  bool development_key = false, batch = false;
};

struct InfoArguments {
  std::string path, r1cs;
  unsigned copies = 1;
  std::optional<std::size_t> memory_budget;
};

struct BenchArguments {
  std::string curve = "bn254", group = "g1", scalars = "uniform", order = "reversed", circuit = "dense";
  std::vector<unsigned> log_sizes{16};
  std::vector<std::string> operations;
  unsigned runs = 5, window = 0, copies = 0;
  std::size_t extra = 0, batch = 1;
  std::size_t bytes = std::size_t{1} << 30;
  std::optional<std::size_t> memory_budget;
  bool json = false, assignment = false, curve_given = false, original_key = false;
  std::size_t jobs = 1, partitions = 10;
  bool no_overlap = false, summary = false;
  std::size_t proofs = 1000;
  std::string job_trace, folder;
  EngineArguments engine;
  BackendArguments backend;
  TimingArguments timing;
};

void witness(const WitnessArguments& arguments);
void prove(const ProveArguments& arguments);
void setup(const SetupArguments& arguments);
void prepare(const PrepareArguments& arguments);
[[nodiscard]] ExitStatus verify(const VerifyArguments& arguments);
void export_verifying_key(const std::string& key, const std::string& output);
void export_solidity(const std::string& key, const std::string& output);
void export_calldata(const ClaimArguments& claim);
void check(const std::string& r1cs, const std::string& witness, const std::string& symbols);
void info(const InfoArguments& arguments);

void bench_field(const BenchArguments& arguments);
void bench_transfer(const BenchArguments& arguments);
void bench_msm(const BenchArguments& arguments);
void bench_ntt(const BenchArguments& arguments);
void bench_poly(const BenchArguments& arguments);
std::vector<std::string> poly_operations();
void bench_prove(const BenchArguments& arguments);
void bench_pipeline(const BenchArguments& arguments);
void bench_pairing(const BenchArguments& arguments);
void bench_verify(const BenchArguments& arguments);
void bench_files(const BenchArguments& arguments);
void bench_synth(const BenchArguments& arguments);
void bench_compare(const std::string& old_path, const std::string& new_path);

}  // namespace cli
