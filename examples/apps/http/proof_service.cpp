#include "proof_service.hpp"

#include <fmt/format.h>

#include <variant>
#include <vector>

#include "../common/any_engine.hpp"
#include "../common/curves.hpp"
#include "../common/generator.hpp"
#include "../common/run_backend.hpp"
#include "reply.hpp"

namespace apps {
namespace {

using namespace grothkit;

std::map<std::string, std::string> paths_by_name(const std::vector<std::string>& pairs, const char* option) {
  std::map<std::string, std::string> paths;
  for (const std::string& pair : pairs) {
    const std::size_t sign = pair.find('=');
    if (sign == 0 || sign == std::string::npos || sign + 1 == pair.size())
      throw InputError(fmt::format("{} takes NAME=PATH, not \"{}\"", option, printable(pair)));
    const Json name = pair.substr(0, sign);
    using Handler = Json::error_handler_t;
    if (name.dump(-1, ' ', false, Handler::ignore) != name.dump(-1, ' ', false, Handler::replace))
      throw InputError(fmt::format("a name given to {} is not UTF-8", option));
    if (!paths.emplace(pair.substr(0, sign), pair.substr(sign + 1)).second)
      throw InputError(fmt::format("{} names \"{}\" twice", option, printable(pair.substr(0, sign))));
  }
  return paths;
}

template <std::invocable Read>
auto blaming_the_witness(Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw UnsatisfiedError(error.what());
  }
}

/// The generator runs on the engine's workers. Its log is dropped, since that may hold private values.
template <Prime F>
ProofInput<F> generating(const Generator& generator, std::shared_ptr<const std::string> bytes) {
  return [&generator, bytes = std::move(bytes)](std::span<F> wires) mutable {
    const auto last_use = std::move(bytes);
    const std::string wtns =
        blaming_the_witness([&] { return generator.wtns(InputFile::from_memory(*last_use, "the body"), {}); });
    read_wtns_into<F>(InputFile::from_memory(wtns, "the generated witness"), wires);
  };
}

/// The witness is decoded on the engine's workers, once it has memory for that.
template <PairingCurve C>
ProofInput<typename C::Fr> decoding(const KeyHeader<C>& key, std::shared_ptr<const std::string> bytes) {
  using Fr = typename C::Fr;
  const InputFile file = InputFile::from_memory(*bytes, "the body");
  if (const std::size_t size = wtns_size<Fr>(file); size != key.wires)
    throw UnsatisfiedError(fmt::format("the witness has {} values but the key has {} wires", size, key.wires));
  if (blaming_the_witness([&] { return is_mostly_bits_wtns<Fr>(file); })) {
    return [=, bytes = std::move(bytes), count = key.public_count()]() mutable {
      const auto last_use = std::move(bytes);
      return blaming_the_witness([&] { return read_packed_wtns<Fr>(file, count); });
    };
  }
  return [=, bytes = std::move(bytes)](std::span<Fr> wires) mutable {
    const auto last_use = std::move(bytes);
    blaming_the_witness([&] { read_wtns_into<Fr>(file, wires); });
    if (wires[0] != Fr::one()) throw UnsatisfiedError("the first value of a witness must be the constant 1");
  };
}

/// A JSON object on one line. No string in a proof or a list of public values has white space in it.
template <PairingCurve C>
std::string result_text(const ProvedStatement<C>& proved) {
  std::string text = fmt::format(R"({{"proof":{},"public":{}}})", to_json(proved.proof), to_json(proved.public_values));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text + '\n';
}

template <PairingCurve C>
ProofService::Key serving(AnyEngine& engine, const KeyHandle<C>& key, const Generator* generator,
                          boost::asio::io_context& context) {
  if (generator != nullptr && (generator->prime != C::Fr::modulus || generator->wires != key.header().wires))
    throw InputError(
        fmt::format("the generator of \"{}\" is for another circuit: it gives {} values{}, and the key has {} wires",
                    printable(key.name()), generator->wires,
                    generator->prime != C::Fr::modulus ? " of another field" : "", key.header().wires));
  const auto submit = [&engine, &context, key, generator](ProofService::Request request) {
    auto handler = [done = std::move(request.done)](const std::exception_ptr& error,
                                                    const std::vector<ProvedStatement<C>>& proofs) {
      const auto write = [&] { return result_text(proofs[0]); };
      done(error, std::cref(write));
    };
    std::vector<ProofInput<typename C::Fr>> inputs;
    const bool is_json = file_kind(InputFile::from_memory(*request.witness, "the body")) == FileKind::json;
    if (is_json && generator == nullptr)
      throw InputError(
          "the body is JSON, but this key has no generator: send a .wtns, or start the service with --wasm");
    inputs.push_back(is_json ? generating<typename C::Fr>(*generator, std::move(request.witness))
                             : decoding(key.header(), std::move(request.witness)));
    engine.async_prove<C>(key, std::move(inputs), request.priority, request.cancellation, context, std::move(handler));
  };
  const KeyHeader<C>& header = key.header();
  // The verifier is prepared at its first use, which most keys never have.
  auto verify = [key, verifier = std::shared_ptr<const Verifier<C>>{}](std::string_view body) mutable {
    if (!verifier) verifier = std::make_shared<const Verifier<C>>(key.header().verifying_key);
    const InputFile file = InputFile::from_memory(body, "the body");
    if (const JsonKind kind = json_kind(file); kind != JsonKind::proof_and_public_values)
      file.fail(fmt::format("expected {} but found {}", name_of(JsonKind::proof_and_public_values), name_of(kind)));
    const Proof<C> proof = read_proof_json<C>(file);
    return verifier->verify(proof, read_public_json<typename C::Fr>(file));
  };
  return {.curve = std::string{C::name},
          .wires = header.wires,
          .public_values = header.public_count(),
          .witness_bytes = header.wires * sizeof(typename C::Fr),
          .submit = submit,
          .verifying_key = [key] { return to_json(key.header().verifying_key); },
          .verify = std::move(verify)};
}

}  // namespace

void with_proof_service(Run& run, Log& log, const ServeArguments& arguments, boost::asio::io_context& context,
                        const std::function<void(const ProofService&)>& work) {
  const auto keys = paths_by_name(arguments.keys, "--key");
  const auto paths_by_key = [&](const std::vector<std::string>& pairs, const char* option) {
    auto paths = paths_by_name(pairs, option);
    for (const auto& named : paths) {
      if (!keys.contains(named.first))
        throw InputError(fmt::format("{} names \"{}\", but no --key does", option, printable(named.first)));
    }
    return paths;
  };
  const auto circuits = paths_by_key(arguments.circuits, "--r1cs");
  std::map<std::string, Generator> generators;
  for (const auto& named : paths_by_key(arguments.generators, "--wasm")) {
    GeneratorArguments own = arguments.generator;
    own.wasm = named.second;
    if (!generators.try_emplace(named.first, own).first->second.has_native_field)
      log.note("{}: {}", printable(named.first), slow_generator_note);
  }
  JobLog stages;
  with_any_backend(run, first_backend(arguments.backend, arguments.engine), [&](const AnyBackend& backend) {
    AnyEngine engine{backend, arguments.engine, arguments.limits.jobs, std::ref(stages)};
    ProofService service{
        .keys = {}, .status = [&] { return engine.status(); }, .close = [&] { engine.close(); }, .log = &stages};
    // Keys are loaded only once all are added, so that each leaves room for the others.
    std::vector<std::function<void()>> preloads;
    const auto add = [&]<class Source>(const std::string& name, const Source& source) {
      using C = typename Source::CurveType;
      using Fr = typename C::Fr;
      if (!source.has_matrices() && !circuits.contains(name))
        throw InputError(fmt::format("\"{}\" {}", printable(name), needs_circuit));
      EngineKeyOptions<Fr> options{.key = {.copies = arguments.copies}};
      if (circuits.contains(name))
        options.circuit = [file = InputFile{circuits.at(name)}, workers = workers_of(backend)] {
          return read_circuit<Fr>(file, workers);
        };
      if (source.verifying_key().is_forgeable()) log.note("{}: {}", printable(name), forgeable_warning);
      const KeyHandle<C> key = engine.add_key<C>(name, source, options);
      if (!arguments.on_demand) preloads.emplace_back([&engine, key] { engine.preload(key); });
      service.keys.emplace(name,
                           serving(engine, key, generators.contains(name) ? &generators.at(name) : nullptr, context));
    };
    for (const auto& named : keys)
      std::visit([&](const auto& source) { add(named.first, source); },
                 open_proving_key(named.second, arguments.backend.threads));
    for (const auto& preload : preloads) preload();
    work(service);
  });
}

}  // namespace apps
