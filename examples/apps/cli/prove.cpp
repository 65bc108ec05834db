// grothkit prove.

#include <fmt/format.h>

#include <functional>
#include <grothkit/circom/symbols.hpp>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/io.hpp>
#include <optional>
#include <variant>
#include <vector>

#include "../common/any_prover.hpp"
#include "../common/brief_proofs.hpp"
#include "../common/curves.hpp"
#include "../common/generator.hpp"
#include "../common/run_backend.hpp"
#include "commands.hpp"

namespace cli {
namespace {

using namespace grothkit;

template <KeySource Source>
void prove_with(Run& run, const ProveArguments& arguments, const Source& key) {
  using C = typename Source::CurveType;
  using Fr = typename C::Fr;
  // Whatever can be refused cheaply comes before the backend starts.
  if (!key.has_matrices() && arguments.r1cs.empty())
    throw InputError(fmt::format("{} {}", arguments.key, needs_circuit));
  std::optional<ProofFiles> files;
  run.timed("open outputs", [&] { files.emplace(arguments.proof, arguments.public_values, key.header().wires); });
  if (const auto weakness = run.timed("check verifying key", [&] { return key.verifying_key().weakness(); }))
    run.note(fmt::format("{}: it has {}", forgeable_warning, *weakness));
  std::variant<std::vector<Fr>, Witness<Fr>> witness;
  run.timed("read witness", [&] {
    const Workers workers{arguments.backend.threads};  // here, so that starting and joining them is timed
    const WitnessFile source{run, arguments.generator, arguments.witness};
    const InputFile& file = source.file();
    if (const std::size_t size = wtns_size<Fr>(file); size != key.header().wires)
      throw InputError(fmt::format("{} has {} values but {} has {} wires; generate the witness from the key's circuit",
                                   file.name(), size, arguments.key, key.header().wires));
    if (is_mostly_bits_wtns<Fr>(file)) {
      witness = read_packed_wtns<Fr>(file, key.header().public_count(), workers);
    } else {
      witness = read_wtns<Fr>(file, workers);
    }
  });
  R1cs<Fr> r1cs;
  if (!arguments.r1cs.empty()) {
    run.timed("check witness", [&] {
      const Workers workers{arguments.backend.threads};
      r1cs = read_circuit<Fr>(arguments.r1cs, workers);
      key.header().require_shape(r1cs.constraints(), r1cs.public_count, r1cs.wires);
      const std::string& symbols = arguments.generator.symbols;
      const auto names = symbols.empty() ? std::nullopt : std::optional<InputFile>{symbols};
      std::visit([&](const auto& values) { check_witness(r1cs, values, names, workers); }, witness);
      if (key.has_matrices()) r1cs = {};
    });
  }

  Proof<C> proof;
  const auto prove_on = [&](const AnyBackend& backend) {
    std::optional<AnyProver<C>> prover;
    run.timed("prepare key", [&] {
      const KeyOptions options{.check_subgroups = arguments.check_subgroups, .memory_budget = arguments.memory_budget};
      const LoadHooks hooks{.on_progress = std::bind_front(&Run::advance, &run)};
      if (!key.has_matrices()) {
        prover.emplace(backend, with_circuit(key, r1cs), options, hooks);
      } else {
        prover.emplace(backend, key, options, hooks);
      }
    });
    if (!key.has_matrices()) run.timed("free circuit", [&] { r1cs = {}; });
    try {
      proof = std::visit([&](const auto& values) { return prover->prove(values, {.verify = !arguments.no_verify}); },
                         witness);
    } catch (const UnsatisfiedError& error) {
      if (arguments.r1cs.empty())
        throw UnsatisfiedError(fmt::format("{}; pass --r1cs to tell which, and which constraint fails", error.what()));
      throw InputError(fmt::format("the witness satisfies {}, so the key {} is damaged or was made for another circuit",
                                   printable(arguments.r1cs), printable(arguments.key)));
    }
    run.timed("free key", [&] { prover.reset(); });
  };
  const bool mostly_bits = std::holds_alternative<Witness<Fr>>(witness);
  with_any_backend(run, arguments.backend, prove_on,
                   is_brief(arguments.backend, arguments.memory_budget, key.header(), mostly_bits));

  run.timed("write files", [&] {
    write_as_asked(files->proof, arguments.proof, key.header(), proof);
    const auto* packed = std::get_if<Witness<Fr>>(&witness);
    files->public_values.write(
        to_json(packed != nullptr ? packed->public_values()
                                  : std::span<const Fr>{std::get<0>(witness)}.subspan(1, key.header().public_count())));
    files->commit();
  });
  run.timed("free witness", [&] { witness = std::vector<Fr>{}; });
}

}  // namespace

void prove(const ProveArguments& arguments) {
  require_distinct(
      {arguments.key, arguments.witness, arguments.r1cs, arguments.generator.wasm, symbols_path(arguments.generator)},
      {arguments.proof, arguments.public_values, arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  const InputFile key_file = run.timed("open key file", [&] { return InputFile{arguments.key}; });
  const AnyKeyFile key =
      run.timed("read key header", [&] { return open_proving_key(key_file, arguments.backend.threads); });
  std::visit([&](const auto& source) { prove_with(run, arguments, source); }, key);
  run.finish();
}

}  // namespace cli
