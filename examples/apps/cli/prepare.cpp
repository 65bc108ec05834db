// grothkit prepare.

#include "prepare.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <grothkit/io/io.hpp>
#include <optional>
#include <system_error>
#include <variant>

#include "../common/curves.hpp"
#include "../common/run_backend.hpp"
#include "commands.hpp"

namespace cli {

using namespace grothkit;

template <PairingCurve C>
void prepare_key(Run& run, const AnyBackend& backend, const ProvingKeyFile<C>& key, const R1cs<typename C::Fr>& r1cs,
                 OutputFile& output, const std::string& checkpoint, StoreMatrices store) {
  const Workers workers = workers_of(backend);
  const PartialKeyFormat<C> format{key.header(), r1cs, workers};
  std::error_code ignored;
  PartialKey<C> from;
  if (std::filesystem::exists(checkpoint, ignored)) {
    from = run.timed("read checkpoint", [&] { return format.read(checkpoint); });
    run.note(fmt::format("going on from {}, after step {} of {}", printable(checkpoint), from.steps_done, from.steps));
  }
  std::optional<OutputFile> next{std::in_place, checkpoint, OutputKind::partial_key};  // so that a bad path fails now
  bool all_steps_done = from.steps_done == from.steps;
  const auto save = [&](const PartialKey<C>& so_far) {
    run.timed("write checkpoint", [&] {
      format.write(*next, so_far);
      next->commit();
      next.emplace(checkpoint, OutputKind::partial_key);
    });
    all_steps_done = so_far.steps_done == so_far.steps;
  };
  const MoveHooks<C> hooks{save, std::bind_front(&Run::advance, &run)};
  const auto move_on = [&](const auto& own) {
    try {
      return KeyOnDomain<ProvingKeyFile<C>>{own, key, r1cs, hooks, std::move(from)};
    } catch (const InputError& error) {
      if (!all_steps_done) throw;
      throw InputError(fmt::format("{}; remove {} first", error.what(), printable(checkpoint)));
    }
  };
  const auto moved = std::visit(move_on, backend);
  run.timed("write key", [&] {
    write_prepared_key(output, moved, workers, store);
    output.commit();
  });
  std::filesystem::remove(checkpoint, ignored);
}

template void prepare_key(Run&, const AnyBackend&, const ProvingKeyFile<Bls12_381>&, const R1cs<Bls12_381::Fr>&,
                          OutputFile&, const std::string&, StoreMatrices);

void prepare(const PrepareArguments& arguments) {
  const std::string checkpoint = arguments.checkpoint.empty() ? arguments.output + ".partial" : arguments.checkpoint;
  require_distinct({arguments.key, arguments.r1cs},
                   {arguments.output, checkpoint, arguments.timing.log, arguments.timing.trace});
  if (std::error_code ignored; arguments.checkpoint.empty() && (descriptor_of(arguments.output) ||
                                                                std::filesystem::is_other(arguments.output, ignored)))
    throw InputError(fmt::format("{} is no ordinary file, so name one with --checkpoint", printable(arguments.output)));
  Run run{arguments.timing};
  const auto with_key = [&]<class C>(const ProvingKeyFile<C>& key) {
    if (is_on_domain(key.header().convention))
      throw InputError(fmt::format("{} is prepared already", printable(arguments.key)));
    OutputFile output{arguments.output, OutputKind::proving_key, replace_rule};
    const auto r1cs = run.timed("read circuit", [&] {
      return read_circuit<typename C::Fr>(arguments.r1cs, Workers{arguments.backend.threads});
    });
    key.header().require_shape(r1cs.constraints(), r1cs.public_count, r1cs.wires);
    with_any_backend(run, arguments.backend, [&](const AnyBackend& backend) {
      prepare_key(run, backend, key, r1cs, output, checkpoint, StoreMatrices::yes);
    });
  };
  std::visit(with_key, open_proving_key(arguments.key, arguments.backend.threads));
  run.finish();
}

}  // namespace cli
