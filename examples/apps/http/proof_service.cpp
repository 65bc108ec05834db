#include "proof_service.hpp"

#include <fmt/format.h>

#include <variant>
#include <vector>

#include "../common/any_engine.hpp"
#include "../common/curves.hpp"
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

/// The witness is decoded on the engine's workers, once it has memory for that.
template <PairingCurve C>
ProofInput<typename C::Fr> decoding(const KeyHeader<C>& key, std::shared_ptr<const std::string> bytes) {
  using Fr = typename C::Fr;
  const InputFile file = InputFile::from_memory(*bytes, "the body");
  if (const std::size_t size = wtns_size<Fr>(file); size != key.wires)
    throw UnsatisfiedError(fmt::format("the witness has {} values but the key has {} wires", size, key.wires));
  const auto blaming_the_witness = [](auto read) {
    try {
      return read();
    } catch (const InputError& error) {
      throw UnsatisfiedError(error.what());
    }
  };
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
ProofService::Key serving(AnyEngine& engine, const KeyHandle<C>& key, boost::asio::io_context& context) {
  const auto submit = [&engine, &context, key](ProofService::Request request) {
    auto handler = [done = std::move(request.done)](const std::exception_ptr& error,
                                                    const std::vector<ProvedStatement<C>>& proofs) {
      const auto write = [&] { return result_text(proofs[0]); };
      done(error, std::cref(write));
    };
    std::vector<ProofInput<typename C::Fr>> inputs;
    inputs.push_back(decoding(key.header(), std::move(request.witness)));
    engine.async_prove<C>(key, std::move(inputs), request.priority, request.cancellation, context, std::move(handler));
  };
  const KeyHeader<C>& header = key.header();
  return {std::string{C::name}, header.wires, header.public_count(), header.wires * sizeof(typename C::Fr), submit};
}

}  // namespace

void with_proof_service(Run& run, Log& log, const ServeArguments& arguments, boost::asio::io_context& context,
                        const std::function<void(const ProofService&)>& work) {
  const auto keys = paths_by_name(arguments.keys, "--key"), circuits = paths_by_name(arguments.circuits, "--r1cs");
  for (const auto& circuit : circuits) {
    if (!keys.contains(circuit.first))
      throw InputError(fmt::format("--r1cs names \"{}\", but no --key does", printable(circuit.first)));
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
      service.keys.emplace(name, serving(engine, key, context));
    };
    for (const auto& named : keys)
      std::visit([&](const auto& source) { add(named.first, source); },
                 open_proving_key(named.second, arguments.backend.threads));
    for (const auto& preload : preloads) preload();
    work(service);
  });
}

}  // namespace apps
