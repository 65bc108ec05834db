#include "provers.hpp"

#include <atomic>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <filesystem>
#include <grothkit/filecoin/prover.hpp>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "../common/backend.hpp"

namespace cuzk {
namespace {

using namespace grothkit;

template <ProverBackend<fc::Curve> B>
class ProversOn final : public Provers {
  using Key = KeyHandle<fc::Curve>;
  using Matrices = RepeatedR1cs<fc::Fr>;

 public:
  ProversOn(const std::vector<B>& backends, const Settings& settings, const EngineOptions& options)
      : folder_(settings.param_cache,
                settings.test_parameters ? fc::Accept::test_parameters_too : fc::Accept::network_keys),
        backend_(backends[0]),
        engine_(backends, options) {
    for (const fc::Circuit circuit : fc::Circuit::all()) circuits_.try_emplace(id_of(circuit));
    for (const B& backend : backends) {
      if constexpr (std::same_as<B, Cpu>) {
        cards_.push_back({0, fmt::format("CPU, {} threads", backend_.workers().threads())});
      } else {
        cards_.push_back({backend.device(), std::string{backend.device_name()}});
      }
    }
  }

  void open(fc::Circuit circuit) override try {
    PerCircuit& own = circuits_.at(id_of(circuit));
    const std::lock_guard turn{own.opening};
    if (own.key) return;
    own.key = engine_.add_key(
        id_of(circuit), folder_.proving_key(circuit),
        {.keep = circuit.kind == fc::Kind::winning, .repeated_circuit = [this, circuit] { return matrices(circuit); }});
    own.is_open = true;
  } catch (const fc::TestParametersError& error) {
    throw InputError(fmt::format("{}; for a test, start the daemon with --test-parameters", error.what()));
  }

  bool has_file(fc::Circuit circuit) const override {
    std::error_code ignored;
    return std::filesystem::exists(folder_.proving_key_path(circuit), ignored) ||
           std::filesystem::exists(folder_.prepared_key_path(circuit), ignored);
  }

  void prove(const std::shared_ptr<const fc::Job>& job, const JobOptions& options,
             boost::asio::cancellation_slot cancellation, Handler handler) override {
    auto join = [statement = fc::statement_of(*job), handler = std::move(handler)](
                    std::exception_ptr error, const std::vector<ProvedStatement<fc::Curve>>& proofs) {
      std::string proof;
      try {
        const std::vector<std::byte> bytes = error ? std::vector<std::byte>{} : fc::join_proofs(statement, proofs);
        proof.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
      } catch (...) {
        error = std::current_exception();
      }
      handler(error, std::move(proof));
    };
    engine_.async_prove(key_of(fc::circuit_of(*job)), fc::inputs_of(backend_, job), options,
                        boost::asio::bind_cancellation_slot(cancellation, std::move(join)));
  }

  void preload(fc::Circuit circuit) override {
    open(circuit);
    engine_.preload(key_of(circuit));
  }

  std::size_t evict(fc::Circuit circuit) override {
    return circuits_.at(id_of(circuit)).is_open ? engine_.evict(key_of(circuit)) : 0;
  }

  void close() override { engine_.close(); }
  EngineStatus status() const override { return engine_.status(); }
  const std::vector<Card>& cards() const override { return cards_; }
  const Workers& workers() const override { return backend_.workers(); }

 private:
  struct PerCircuit {
    std::mutex opening, recording;
    std::optional<Key> key;
    std::atomic<bool> is_open{false};  // from then on `key` does not change
    std::weak_ptr<const Matrices> matrices;
  };

  const Key& key_of(fc::Circuit circuit) const {
    const PerCircuit& own = circuits_.at(id_of(circuit));
    if (!own.is_open || !own.key) throw Error(fmt::format("the key {} is not open", id_of(circuit)));
    return *own.key;
  }

  /// Cards that load a key at the same time share its matrices, which are freed after the last of those loads.
  std::shared_ptr<const Matrices> matrices(fc::Circuit circuit) {
    PerCircuit& own = circuits_.at(id_of(circuit));
    const std::lock_guard turn{own.recording};
    std::shared_ptr<const Matrices> shared = own.matrices.lock();
    if (!shared) own.matrices = shared = std::make_shared<const Matrices>(fc::matrices_of(circuit, backend_.workers()));
    return shared;
  }

  fc::ParameterFolder folder_;
  B backend_;
  std::vector<Card> cards_;
  std::map<std::string, PerCircuit> circuits_;
  Engine<B> engine_;  // last, since its threads use the others
};

template class ProversOn<Cpu>;
#if GROTHKIT_EXAMPLE_CUDA
template class ProversOn<Cuda>;
#endif

std::vector<apps::AnyBackend> start_backends(const Settings& settings) {
  const bool named = !settings.devices.empty();
  if (!apps::uses_cuda({.kind = settings.backend == "auto" && named ? "cuda" : settings.backend})) {
    if (settings.backend == "auto")
      log(Level::warn, "{}, so proofs are made on the CPU",
          apps::built_with_cuda ? "no CUDA device was found" : "this build has no CUDA");
    return {apps::make_backend({.kind = "cpu", .threads = settings.threads})};
  }
  std::vector<int> devices = named ? settings.devices : std::vector{0};
#if GROTHKIT_EXAMPLE_CUDA
  for (int device = 1; !named && device < cuda_device_count(); ++device) devices.push_back(device);
#endif
  // After a restart, one card that has failed must not keep the others idle.
  std::vector<apps::AnyBackend> backends;
  for (const int device : devices) {
    try {
      backends.push_back(apps::make_backend({.kind = "cuda", .device = device, .threads = settings.threads}));
    } catch (const DeviceError& error) {
      if (backends.empty() && device == devices.back()) throw;
      log(Level::error, "card {} is left out: {}", device, error.what());
    }
  }
  return backends;
}

}  // namespace

std::unique_ptr<Provers> start_provers(const Settings& settings, const Budget& budget,
                                       std::function<void(const StageRecord&)> on_key) {
  const std::vector<apps::AnyBackend> backends = start_backends(settings);
  // One witness at a time takes all threads. The desk limits the queue.
  EngineOptions options{.synthesis_threads = 1,
                        .host_budget = budget.engine,
                        .device_budget = settings.memory_budget,
                        .queue_limit = 4 * settings.max_queue,
                        .observer =
                            [on_key = std::move(on_key)](const StageRecord& record) {
                              if (record.job == 0) on_key(record);
                            },
                        .host_keys = true,
                        .eviction_min_idle = settings.eviction_min_idle};
  if (std::holds_alternative<Cpu>(backends[0])) {  // whose memory is the host's too
    const std::size_t own = settings.memory_budget.value_or(budget.engine / 2);
    if (own >= budget.engine)
      throw InputError(
          fmt::format("on the CPU, gpus.memory_budget is part of memory.total_budget, and must be below {}",
                      format_bytes(budget.engine)));
    options.device_budget = own;
    options.host_budget = budget.engine - own;
  }
  return apps::with_own_type(backends, [&]<class B>(const std::vector<B>& all) -> std::unique_ptr<Provers> {
    return std::make_unique<ProversOn<B>>(all, settings, options);
  });
}

}  // namespace cuzk
