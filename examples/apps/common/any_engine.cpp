#include "any_engine.hpp"

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <chrono>
#include <grothkit/groth16/setup.hpp>
#include <grothkit/io/io.hpp>
#include <utility>

namespace apps {

using namespace grothkit;

AnyEngine::AnyEngine(const AnyBackend& first, const EngineArguments& arguments, std::size_t queue_limit,
                     std::function<void(const StageRecord&)> observer)
    : backends_{first} {
  for (std::size_t i = 1; i < arguments.devices.size(); ++i) {
    if (std::holds_alternative<Cpu>(first)) throw InputError("several devices need the CUDA backend");
    backends_.push_back(make_backend(
        {.kind = "cuda", .device = arguments.devices[i], .threads = workers_of(first).threads()}, timeline_of(first)));
  }
  // A backend starts its threads at their first use. If they cannot start, that should show now and not in a job.
  for (const AnyBackend& backend : backends_) {
    const Workers workers = workers_of(backend);
    workers.for_each(workers.threads(), [](std::size_t) {});
  }
  const std::chrono::duration<double, std::milli> wait{arguments.batch_wait_ms};
  const EngineOptions options{.synthesis_threads = arguments.synthesis_threads,
                              .batch_size = arguments.batch,
                              .batch_wait = std::chrono::duration_cast<std::chrono::microseconds>(wait),
                              .host_budget = arguments.host_budget,
                              .device_budget = arguments.device_budget,
                              .queue_limit = queue_limit,
                              .observer = std::move(observer)};
  with_own_type(backends_,
                [&]<class B>(std::vector<B> all) { engine_ = std::make_unique<Engine<B>>(std::move(all), options); });
}

AnyEngine::~AnyEngine() = default;

template <PairingCurve C, KeySource Source>
KeyHandle<C> AnyEngine::add_key(const std::string& name, const Source& source,
                                const EngineKeyOptions<typename C::Fr>& options) {
  return std::visit([&](const auto& engine) { return engine->add_key(name, source, options); }, engine_);
}

template <PairingCurve C>
KeyHandle<C> AnyEngine::set_up_key(const std::string& name, const R1cs<typename C::Fr>& r1cs, Convention convention,
                                   const KeyOptions& options) {
  const auto add = [&]<class B>(const B& backend) {
    return std::get<Held<B>>(engine_)->add_key(name, std::make_shared<KeyGenerator<C, B>>(backend, r1cs, convention),
                                               {.key = options, .keep = true});
  };
  return std::visit(add, backends_[0]);
}

template <PairingCurve C>
void AnyEngine::preload(const KeyHandle<C>& key) {
  std::visit([&](const auto& engine) { engine->preload(key); }, engine_);
}

template <PairingCurve C>
void AnyEngine::async_prove(const KeyHandle<C>& key, std::vector<ProofInput<typename C::Fr>> partitions,
                            Priority priority, boost::asio::cancellation_slot cancellation,
                            boost::asio::io_context& context, Handler<C> handler) {
  auto bound =
      boost::asio::bind_cancellation_slot(cancellation, boost::asio::bind_executor(context, std::move(handler)));
  std::visit([&](const auto& engine) { engine->async_prove(key, std::move(partitions), {priority}, std::move(bound)); },
             engine_);
}

void AnyEngine::close() {
  std::visit([](const auto& engine) { engine->close(); }, engine_);
}

EngineStatus AnyEngine::status() const {
  return std::visit([](const auto& engine) { return engine->status(); }, engine_);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define GROTHKIT_ANY_ENGINE_FOR(C)                                                                       \
  template KeyHandle<C> AnyEngine::add_key<C>(const std::string&, const ProvingKeyFile<C>&,              \
                                              const EngineKeyOptions<C::Fr>&);                           \
  template KeyHandle<C> AnyEngine::set_up_key<C>(const std::string&, const R1cs<C::Fr>&, Convention,     \
                                                 const KeyOptions&);                                     \
  template void AnyEngine::preload<C>(const KeyHandle<C>&);                                              \
  template void AnyEngine::async_prove<C>(const KeyHandle<C>&, std::vector<ProofInput<C::Fr>>, Priority, \
                                          boost::asio::cancellation_slot, boost::asio::io_context&, Handler<C>)
// NOLINTEND(bugprone-macro-parentheses)

GROTHKIT_ANY_ENGINE_FOR(Bn254);
GROTHKIT_ANY_ENGINE_FOR(Bls12_381);

}  // namespace apps
