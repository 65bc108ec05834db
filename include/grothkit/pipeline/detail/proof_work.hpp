#pragma once

// The keys, jobs and tasks of work.hpp for a given curve and backend. This is where an engine calls a `Prover`.

#include <any>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <grothkit/groth16/prover.hpp>
#include <grothkit/pipeline/proof_input.hpp>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <utility>
#include <vector>

namespace grothkit::detail {

template <PairingCurve C>
struct CurveKey final : EngineKey {
  KeyHeader<C> header;
  KeyShape shape;
  /// May be empty. The circuit tells whether a proof that fails its check is the witness's fault or the key's.
  std::function<R1cs<typename C::Fr>()> circuit;
  mutable std::mutex explaining;  ///< a circuit is large, and in no budget, so one is read at a time
};

/// The most that any witness of the key takes on a device.
template <PairingCurve C>
std::size_t most_upload_bytes(const KeyHeader<C>& key) {
  return witness_bytes<typename C::Fr>(key.wires);
}

template <PairingCurve C>
struct ProofJob : Job {
  std::vector<ProvedStatement<C>> results;
};

/// Calls `handler(error, results)` on its own executor, or with the one result if the job is no `Group`. A handler with
/// no executor gets the system's, which calls it in place.
template <PairingCurve C, bool Group, class Handler>
class HandledJob final : public ProofJob<C>, public std::enable_shared_from_this<HandledJob<C, Group, Handler>> {
 public:
  explicit HandledJob(Handler handler)
      : work_(std::make_unique<Work>(boost::asio::get_associated_executor(handler))), handler_(std::move(handler)) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): a handler that throws ends the process, as in Asio's pools
  void complete() noexcept override {
    const std::unique_ptr<Work> work = std::move(work_);
    // An executor may need a little memory to queue a call. The handler stays in this job until it is called, so the
    // attempt can be repeated until there is memory, and the completion is never lost.
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
      try {
        return boost::asio::dispatch(work->get_executor(), [self = this->shared_from_this()] { self->call(); });
      } catch (const std::bad_alloc&) {
        if (called_) std::terminate();
      }
    }
  }

 private:
  using Work = boost::asio::executor_work_guard<boost::asio::associated_executor_t<Handler>>;

  void call() {
    called_ = true;
    Handler handler = std::move(handler_);
    std::exception_ptr failure = this->error;
    if (failure) this->results.clear();
    if constexpr (Group) {
      std::move(handler)(failure, std::move(this->results));
    } else {
      std::move(handler)(failure, failure ? ProvedStatement<C>{} : std::move(this->results[0]));
    }
  }

  std::unique_ptr<Work> work_;
  Handler handler_;
  bool called_ = false;
};

template <PairingCurve C>
struct ProofTask final : Task {
  using Fr = typename C::Fr;

  ProofTask(std::shared_ptr<Job> owner, std::size_t index, ProofInput<Fr> input) : make(std::move(input.make_)) {
    job = std::move(owner);
    partition = index;
    is_circuit = input.is_circuit_;
    came_ready = input.values_ != nullptr;
    values = std::move(input.values_);
    if (!came_ready && !make) throw InputError("the input of a proof has been moved from");
    if (came_ready) require_fitting();
    const KeyHeader<C>& header = key().header;
    most_upload_bytes = detail::most_upload_bytes(header);
    host_bytes = came_ready ? values->bytes()
                            : (header.wires + (key().shape.has_matrices ? 0 : 3 * header.domain_size)) * sizeof(Fr);
  }

  void synthesize() override {
    if (!values) values = std::make_unique<Values<Fr>>();
    make(static_cast<Values<Fr>&>(*values), key().shape);
    require_fitting();
  }

  void forget_input() noexcept override { make = nullptr; }

  const CurveKey<C>& key() const { return static_cast<const CurveKey<C>&>(*job->key); }

  void require_fitting() const {
    const KeyHeader<C>& header = key().header;
    std::visit(
        [&]<class T>(const T& held) {
          if constexpr (std::same_as<T, std::vector<Fr>>) {
            require_witness_shape<Fr>(held, header.wires, "the proving key");
          } else if constexpr (std::same_as<T, Witness<Fr>>) {
            header.require_wires(held.public_values().size(), held.size());
          } else if constexpr (!std::same_as<T, AnyFill>) {
            header.require_shape(held.size().constraints, held.size().inputs - 1, held.size().inputs + held.size().aux);
          }
        },
        static_cast<const Values<Fr>&>(*values).held);
  }

  /// Throws the reason why this witness's proof has failed its check. It returns if the key has no circuit to ask, or
  /// the witness was never on the host.
  void blame(const Workers& workers) const {
    const auto& held = static_cast<const Values<Fr>&>(*values).held;
    if (!key().circuit || std::holds_alternative<AnyFill>(held)) return;
    const std::lock_guard turn{key().explaining};
    const R1cs<Fr> r1cs = key().circuit();
    if (const auto* plain = std::get_if<std::vector<Fr>>(&held)) explain_failed_proof(r1cs, *plain, workers);
    const auto* system = std::get_if<WitnessOnly<Fr>>(&held);
    explain_failed_proof(r1cs, system != nullptr ? system->witness : std::get<Witness<Fr>>(held), workers);
  }

  std::function<void(Values<Fr>&, const KeyShape&)> make;
};

/// Whether an engine on B takes a `BackendFill`. A sharded key has no one place for a witness.
template <class B, class C>
concept TakesFills = std::same_as<typename PlacedKey<C, B>::Uploaded, UploadedWitness<C, B>>;

template <PairingCurve C, ProverBackend<C> B>
class LoadedProver final : public LoadedKey {
  using Fr = typename C::Fr;
  using Uploaded = typename Prover<C, B>::Uploaded;
  using Started = typename Prover<C, B>::Started;

 public:
  template <KeySource Source>
  LoadedProver(const B& backend, const Source& source, const KeyOptions& options, const LoadHooks& hooks)
      : backend_(backend), prover_(backend, source, options, hooks) {
    host_bytes = prover_.key().plan().host_bytes;
    batch = prover_.key().plan().batch;
  }

  std::shared_ptr<void> upload(const HostValues& values) const override { return copy(values, Upload::ahead); }

  std::shared_ptr<const void> run(const TaskList& tasks) const override {
    const auto start = [&] {
      if (const auto* assignment = assignment_of(*tasks[0])) return prover_.start(*assignment);
      std::vector<Uploaded> witnesses;
      witnesses.reserve(tasks.size());
      for (const auto& task : tasks) {
        const std::shared_ptr<void> uploaded =
            task->upload ? std::move(task->upload) : copy(*task->values, Upload::in_turn);
        witnesses.push_back(std::move(*static_cast<Uploaded*>(uploaded.get())));
      }
      return prover_.start(std::move(witnesses));
    };
    auto started = std::make_shared<const Started>(start());
    backend_.synchronize();
    return started;
  }

  void finish(const void* started, std::size_t member, Task& task) const override {
    const auto& proofs = *static_cast<const Started*>(started);
    const std::span<const Fr> inputs = proofs.public_values(member);
    try {
      static_cast<ProofJob<C>&>(*task.job).results[task.partition] = {prover_.finish(proofs, member),
                                                                      {inputs.begin(), inputs.end()}};
    } catch (const UnsatisfiedError&) {
      if (const auto* assignment = assignment_of(task)) explain_failure(*assignment, backend_.workers());
      static_cast<const ProofTask<C>&>(task).blame(backend_.workers());
      throw;
    }
  }

 private:
  std::shared_ptr<void> copy(const HostValues& values, Upload when) const {
    const auto& held = static_cast<const Values<Fr>&>(values).held;
    if (const auto* plain = std::get_if<std::vector<Fr>>(&held))
      return std::make_shared<Uploaded>(prover_.upload(*plain, when));
    if (const auto* packed = std::get_if<Witness<Fr>>(&held))
      return std::make_shared<Uploaded>(prover_.upload(*packed, when));
    if (const auto* fill = std::get_if<AnyFill>(&held)) return when == Upload::in_turn ? make(*fill) : nullptr;
    const auto* system = std::get_if<WitnessOnly<Fr>>(&held);
    if (system == nullptr) return nullptr;
    prover_.key().require_size(system->size());
    return std::make_shared<Uploaded>(prover_.upload(system->witness, when));
  }

  std::shared_ptr<void> make([[maybe_unused]] const AnyFill& any) const {
    if constexpr (TakesFills<B, C>) {
      if (const auto* fill = std::any_cast<BackendFill<Fr, B>>(&any.fill))
        return std::make_shared<Uploaded>(prover_.key().upload(backend_, *fill));
    }
    throw InputError("this engine's backend cannot run that BackendFill");
  }

  /// Null for a witness. Only a key with no matrices takes assignments, and its batches have one proof.
  static const ProvingAssignment<Fr>* assignment_of(const Task& task) {
    return std::get_if<ProvingAssignment<Fr>>(&static_cast<const Values<Fr>&>(*task.values).held);
  }

  B backend_;
  Prover<C, B> prover_;
};

}  // namespace grothkit::detail
