// bench files: the benchmarks' circuits in circom's formats, so that other provers can run them too.

#include <filesystem>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/r1cs.hpp>
#include <grothkit/io/wtns.hpp>

#include "dense_circuit.hpp"
#include "harness.hpp"
#include "sha256_chain.hpp"

namespace cli {

void bench_files(const BenchArguments& arguments) {
  using namespace grothkit;
  run_host_bench("files", arguments, [&]<class C>(const Bench& /*bench*/, const Cpu& /*backend*/, C) {
    using Fr = typename C::Fr;
    for (const unsigned log_size : arguments.log_sizes) {
      const std::size_t rows = std::size_t{1} << log_size;
      const auto path = [&](const char* kind) {
        return std::filesystem::path{arguments.folder} / fmt::format("{}-{}.{}", arguments.circuit, log_size, kind);
      };
      const auto write = [&](const R1cs<Fr>& r1cs, const std::vector<Fr>& witness) {
        std::error_code ignored;  // a folder that cannot be made shows when its file is opened
        std::filesystem::create_directories(arguments.folder, ignored);
        OutputFile circuit_file{path("r1cs"), replace_rule}, witness_file{path("wtns"), replace_rule};
        write_r1cs(circuit_file, r1cs);
        write_wtns(witness_file, witness);
        OutputFile::commit_together({circuit_file, witness_file});
      };
      if (arguments.circuit == "dense") {
        std::vector<Fr> witness(rows);
        const DenseCircuit<Fr> circuit{rows};
        circuit.solve(Fr::random(), witness);
        write(circuit.r1cs(), witness);
        continue;
      }
      if (log_size < 15) throw InputError("one SHA-256 compression needs a --log-size of 15");
      Recorder<Fr> recorder;
      constexpr std::size_t other_rows = 259;  // for the seed and the public word
      synthesize(recorder, Sha256Chain{(rows - other_rows) / Sha256Chain::constraints_per_block, SecureRandom{}()});
      write(recorder.r1cs(), recorder.witness().unpack());
    }
  });
}

}  // namespace cli
