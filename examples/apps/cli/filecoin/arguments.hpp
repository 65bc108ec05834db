#pragma once

// The `filecoin` subcommands, and what they are told.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "../commands.hpp"

namespace cli {

struct FilecoinArguments {
  std::string circuit, job, proof, params, r1cs, witness;
  std::optional<std::uint64_t> miner, sector;
  std::vector<std::string> circuits;
  bool test_parameters = false, prepared = false;
  std::uint64_t seed = 0;
  std::size_t partition = 0;
  std::vector<std::size_t> sectors;
  std::vector<std::string> jobs;  ///< for the benchmark
  std::optional<std::size_t> memory_budget;
  BackendArguments backend;
  TimingArguments timing;
};

void filecoin_prove(const FilecoinArguments& arguments);
[[nodiscard]] bool filecoin_verify(const FilecoinArguments& arguments);
void filecoin_setup(const FilecoinArguments& arguments);
void filecoin_prepare(const FilecoinArguments& arguments);
void filecoin_sample(const FilecoinArguments& arguments);
void filecoin_export(const FilecoinArguments& arguments);
void bench_filecoin(const BenchArguments& bench, const FilecoinArguments& arguments);

}  // namespace cli
