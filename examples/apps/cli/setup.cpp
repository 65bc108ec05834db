// grothkit setup.

#include <grothkit/groth16/setup.hpp>
#include <grothkit/io/io.hpp>
#include <optional>

#include "../common/curves.hpp"
#include "../common/run_backend.hpp"
#include "ceremony/arguments.hpp"
#include "commands.hpp"

namespace cli {
namespace {

using namespace grothkit;

template <class C>
void set_up_on_curve(Run& run, const SetupArguments& arguments, const InputFile& circuit) {
  const bool bellman = arguments.format == "bellman";
  const Convention convention = bellman ? Convention::bellman : Convention::snarkjs;
  if (bellman && !BellmanCurve<C>)
    circuit.fail(fmt::format("it is for {}, and bellman's format is for bls12-381 only", C::name));
  std::optional<OutputFile> file;
  auto r1cs = run.timed("read circuit", [&] {
    file.emplace(arguments.key, OutputKind::proving_key, replace_rule);
    return read_circuit<typename C::Fr>(circuit, Workers{arguments.backend.threads});
  });
  with_backend(run, arguments.backend, [&]<class B>(const B& backend) {
    std::optional<KeyGenerator<C, B>> generator;
    run.timed("prepare setup",
              [&] { generator.emplace(backend, r1cs, arguments.prepared ? on_domain(convention) : convention); });
    run.timed("compute and write points", [&] {
      if (arguments.prepared) return write_prepared_key(*file, *generator, backend.workers());
      if constexpr (BellmanCurve<C>) {
        if (bellman) return write_bellman_parameters(*file, *generator, backend.workers());
      }
      write_zkey(*file, *generator, backend.workers());
    });
    run.timed("erase trapdoor", [&] { generator.reset(); });
  });
  run.timed("commit key", [&] { file->commit(); });
  run.timed("free circuit", [&] { r1cs = {}; });
}

/// A ptau in place of the key means that the key's path was left out, so not even `--force` replaces it.
void refuse_ptau_as_key(const std::string& key) {
  std::error_code ignored;
  if (descriptor_of(key) || !std::filesystem::is_regular_file(key, ignored) || ::access(key.c_str(), R_OK) != 0) return;
  if (const InputFile file{key}; file_kind(file) == FileKind::ptau)
    file.fail("it holds powers of tau, which would be lost; to make a key from them, run setup R1CS PTAU KEY");
}

}  // namespace

void setup(const SetupArguments& arguments) {
  if (!arguments.ptau.empty()) {
    if (arguments.format != "zkey") throw InputError("a ptau gives only a .zkey; leave out --format");
    if (arguments.prepared) throw InputError("a ceremony's key is prepared after its last contribution, by `prepare`");
    return setup_from_ptau({.r1cs = arguments.r1cs,
                            .ptau = arguments.ptau,
                            .output = arguments.key,
                            .backend = arguments.backend,
                            .timing = arguments.timing});
  }
  refuse_ptau_as_key(arguments.key);
  require_distinct({arguments.r1cs}, {arguments.key, arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  // This span lasts until the circuit's curve is known.
  std::optional<ScopedTimer> opening{std::in_place, run.timeline(), "open circuit"};
  const InputFile circuit{arguments.r1cs};
  with_curve_of(circuit, {FileKind::r1cs, FileKind::compiled_circuit}, [&]<class C>(C) {
    opening.reset();
    set_up_on_curve<C>(run, arguments, circuit);
  });
  run.finish();
  run.note(
      "note: this is a single-party key. Whoever ran this setup could forge proofs for it; use a ceremony's key "
      "where verifiers do not trust them.");
}

}  // namespace cli
