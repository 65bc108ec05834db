#pragma once

// An engine keeps backends busy with a stream of proofs. docs/engine.md shows how to use it.

#include <algorithm>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/cancellation_type.hpp>
#include <cstddef>
#include <exception>
#include <functional>
#include <grothkit/groth16/with_circuit.hpp>
#include <grothkit/pipeline/detail/proof_work.hpp>
#include <grothkit/pipeline/detail/scheduler.hpp>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace grothkit {

template <Prime F>
struct EngineKeyOptions {
  /// The engine sets `batch`, and caps the memory budget by a device's.
  KeyOptions key{};
  /// Loads the key on every device at once and never evicts it. The engine then lets go of its source.
  bool keep = false;
  /// Gives the key's circuit, at each load. A key that has no matrices takes them from it. Unless the key is kept, it
  /// is also called for a proof that fails its check, to tell a wrong witness from a damaged key.
  std::function<R1cs<F>()> circuit{};
  /// Gives a key that has no matrices its circuit in this smaller form, at each load. `circuit` then only explains.
  std::function<std::shared_ptr<const RepeatedR1cs<F>>()> repeated_circuit{};
};

/// Names a key of the engine that made it.
template <PairingCurve C>
class KeyHandle {
 public:
  const std::string& name() const noexcept { return key_->name; }
  const KeyHeader<C>& header() const noexcept { return key_->header; }

 private:
  template <BasicBackend B>
  friend class Engine;

  KeyHandle(std::shared_ptr<detail::CurveKey<C>> key, std::weak_ptr<detail::Scheduler> owner)
      : key_(std::move(key)), owner_(std::move(owner)) {}

  std::shared_ptr<detail::CurveKey<C>> key_;
  std::weak_ptr<detail::Scheduler> owner_;
};

/// Proves jobs on one or more backends, with keys of any curves. Synthesis, uploads, the devices' work and the checks
/// of different proofs overlap. Safe to use from many threads. Destroying it cancels its jobs and waits for their
/// present stages, so neither that nor `drain` may happen in a completion handler that runs on its threads.
template <BasicBackend B>
class Engine {
 public:
  explicit Engine(B backend, const EngineOptions& options = {}) : Engine(std::vector<B>{std::move(backend)}, options) {}

  /// The engine waits for each backend after each batch, so other work on them delays its proofs. Throws
  /// `ShortageError` if its threads cannot start.
  explicit Engine(std::vector<B> backends, const EngineOptions& options = {}) : backends_(std::move(backends)) {
    std::vector<detail::BackendMemory> memories;
    for (const B& backend : backends_) {
      if constexpr (requires { backend.ranks(); }) {
        if (backend.ranks().size() > 1)
          throw InputError("an engine orders proofs as it likes, so it cannot shard over ranks");
      }
      memories.push_back({backend.available_memory()});
      if constexpr (requires { int{backend.device()}; }) memories.back().card = backend.device();
    }
    scheduler_ = std::make_shared<detail::Scheduler>(options, detail::Budgets{options, memories, usable_memory()});
  }

  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { scheduler_->stop(); }  // NOLINT(bugprone-exception-escape): it only locks and waits

  /// Adds a key, which is loaded when a job first needs it. Throws `InputError` if the name is taken.
  template <KeySource Source, class C = typename Source::CurveType>
    requires ProverBackend<B, C>
  KeyHandle<C> add_key(std::string name, std::shared_ptr<Source> source,
                       EngineKeyOptions<typename C::Fr> options = {}) {
    if (!source) throw InputError("a key's source must not be null");
    const auto key = std::make_shared<detail::CurveKey<C>>();
    const KeyHeader<C>& header = key->header = source->header();
    key->name = std::move(name);
    const bool own_matrices = has_matrices(*source);
    if (!options.keep) key->circuit = options.circuit;
    key->shape = {{header.domain_size, header.public_count() + 1, header.wires - header.public_count() - 1},
                  options.circuit || options.repeated_circuit || own_matrices};
    key->plain_bytes = detail::most_upload_bytes(header);
    // A first estimate of the key's device memory, until it has a plan: three lists in G1 and one in G2, and as much
    // again as H for the matrices and twiddles.
    key->bytes = 32_KiB + sizeof(G1Affine<C>) * (header.size_of(KeyList::a) + header.wires + 2 * header.domain_size +
                                                 2 * header.size_of(KeyList::b_g2));
    options.key.batch = key->shape.has_matrices ? scheduler_->options().batch_size : 1;
    key->upload_bytes = key->shape.has_matrices ? options.key.batch * detail::most_upload_bytes(header) : 0;
    key->copies = options.key.copies;
    key->load = [this, source = std::move(source), options, own_matrices](
                    std::size_t device, const detail::EngineKey::Share& share, const LoadHooks& hooks,
                    std::shared_ptr<const void>& held) {
      KeyOptions capped = options.key;
      const std::size_t budget = std::min(share.room, capped.memory_budget.value_or(share.room));
      capped.memory_budget = budget;
      capped.streamed |= share.streamed;
      const std::size_t spare = share.others + share.uploads;
      capped.spare_bytes = std::max(spare - std::min(spare, share.room - budget), capped.spare_bytes);
      // A number of copies that is out of range is passed on as it is, for the plan to refuse.
      if (capped.copies <= MsmOptions::max_copies) capped.copies = std::min(capped.copies, share.copies);
      const auto load = [&](const auto& from) {
        return std::make_shared<detail::LoadedProver<C, B>>(backends_[device], from, capped, hooks);
      };
      if (options.repeated_circuit && !own_matrices) {
        if (!held) held = options.repeated_circuit();
        return load(with_circuit(*source, *static_cast<const RepeatedR1cs<typename C::Fr>*>(held.get())));
      }
      if (options.circuit) {
        if (!held) held = std::make_shared<const R1cs<typename C::Fr>>(options.circuit());
        const R1cs<typename C::Fr>& r1cs = *static_cast<const R1cs<typename C::Fr>*>(held.get());
        const auto joined = with_circuit(*source, r1cs);  // which checks that the two have one shape
        if (!own_matrices) return load(joined);
      }
      return load(*source);
    };
    scheduler_->add(key);
    if (options.keep) scheduler_->keep(*key);
    return {key, scheduler_};
  }

  template <KeySource Source, class C = typename Source::CurveType>
    requires ProverBackend<B, C>
  KeyHandle<C> add_key(std::string name, Source source, EngineKeyOptions<typename C::Fr> options = {}) {
    return add_key(std::move(name), std::make_shared<Source>(std::move(source)), std::move(options));
  }

  /// Loads a key on every device and returns. It may be evicted later. `close` ends the load with `ClosedError`.
  template <PairingCurve C>
  void preload(const KeyHandle<C>& key) {
    scheduler_->preload(own_key(key), false);
  }

  /// Frees a key on every device and in host memory, and returns how many bytes that was. Throws `BusyError` while it
  /// is in use or on its way, and `InputError` if it is kept.
  template <PairingCurve C>
  std::size_t evict(const KeyHandle<C>& key) {
    const std::size_t bytes = scheduler_->evict(own_key(key));
    for (const B& backend : backends_) {
      if (bytes != 0) (void)detail::MemoryReturn<B>{backend};
    }
    return bytes;
  }

  /// Proves one witness or circuit, and completes with `(std::exception_ptr, ProvedStatement<C>)`, exactly once. A
  /// handler with no executor of its own runs on the engine's threads. Cancellation of any type ends the job with
  /// Asio's `operation_aborted` as soon as its present stage is over. If the call itself throws `std::bad_alloc`, there
  /// is no job and no completion.
  template <PairingCurve C, boost::asio::completion_token_for<void(std::exception_ptr, ProvedStatement<C>)> Token>
  auto async_prove(const KeyHandle<C>& key, ProofInput<typename C::Fr> input, const JobOptions& options,
                   Token&& token) {
    std::vector<ProofInput<typename C::Fr>> inputs;
    inputs.push_back(std::move(input));
    return boost::asio::async_initiate<Token, void(std::exception_ptr, ProvedStatement<C>)>(
        Initiation<false>{this}, token, key, std::move(inputs), options);
  }

  /// The same for a group of partitions, whose proofs come back in order. If one fails, the job fails.
  template <PairingCurve C,
            boost::asio::completion_token_for<void(std::exception_ptr, std::vector<ProvedStatement<C>>)> Token>
  auto async_prove(const KeyHandle<C>& key, std::vector<ProofInput<typename C::Fr>> partitions,
                   const JobOptions& options, Token&& token) {
    return boost::asio::async_initiate<Token, void(std::exception_ptr, std::vector<ProvedStatement<C>>)>(
        Initiation<true>{this}, token, key, std::move(partitions), options);
  }

  template <PairingCurve C, class Input, class Token>
  auto async_prove(const KeyHandle<C>& key, Input&& input, Token&& token) {
    return async_prove(key, std::forward<Input>(input), JobOptions{}, std::forward<Token>(token));
  }

  /// Refuses all further jobs with `ClosedError`, and so no longer waits for batches to fill. Accepted jobs go on.
  void close() { scheduler_->close(); }

  /// Waits until no job is pending.
  void drain() { scheduler_->drain(); }

  EngineStatus status() const { return scheduler_->status(); }

 private:
  template <bool Group>
  struct Initiation {
    Engine* engine;

    template <class Handler, PairingCurve C>
    void operator()(Handler&& handler, const KeyHandle<C>& key, std::vector<ProofInput<typename C::Fr>> inputs,
                    const JobOptions& options) const {
      const std::shared_ptr<detail::Scheduler>& scheduler = engine->scheduler_;
      auto slot = boost::asio::get_associated_cancellation_slot(handler);
      using Handled = detail::HandledJob<C, Group, std::decay_t<Handler>>;
      const auto job = std::make_shared<Handled>(std::forward<Handler>(handler));
      job->priority = options.priority;
      detail::TaskList tasks;
      job->error = detail::Outcome::of([&] {
                     job->key = &engine->own_key(key);
                     job->observer = options.observer;
                     job->results.resize(inputs.size());
                     for (auto& input : inputs)
                       tasks.push_back(std::make_shared<detail::ProofTask<C>>(job, tasks.size(), std::move(input)));
                   }).error;
      inputs.clear();
      // The slot is never cleared: the handler may run on another thread than the one that emits, even if it has an
      // executor, as a future's does. What stays in the slot does nothing once the job has ended.
      if (slot.is_connected()) {
        slot.assign([owner = std::weak_ptr{scheduler},
                     own = std::weak_ptr<detail::Job>{job}](boost::asio::cancellation_type type) {
          const auto alive = owner.lock();
          if (alive && type != boost::asio::cancellation_type::none) alive->cancel(own.lock());
        });
      }
      scheduler->submit(job, std::move(tasks));
    }
  };

  template <KeySource Source>
  static bool has_matrices(const Source& source) {
    if constexpr (requires { source.circuit(); }) {
      return true;
    } else if constexpr (requires { source.has_matrices(); }) {
      return source.has_matrices();
    } else {  // a snarkjs key's are slow to read, and always there
      return source.header().form().stores_matrices || source.matrices().a.rows() != 0;
    }
  }

  template <PairingCurve C>
  detail::CurveKey<C>& own_key(const KeyHandle<C>& key) const {
    if (key.owner_.lock() != scheduler_) throw InputError("the key belongs to another engine");
    return *key.key_;
  }

  std::vector<B> backends_;
  std::shared_ptr<detail::Scheduler> scheduler_;
};

}  // namespace grothkit
