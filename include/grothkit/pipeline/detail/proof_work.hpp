#pragma once

// The scheduler's keys, jobs and tasks for a curve and a backend.

#include <boost/asio/associated_executor.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <cstddef>
#include <functional>
#include <grothkit/groth16/prover.hpp>
#include <grothkit/pipeline/proof_input.hpp>
#include <memory>
#include <utility>
#include <vector>

namespace grothkit::detail {

template <PairingCurve C>
struct CurveKey final : EngineKey {
  KeyHeader<C> header;
  KeyShape shape;
};

template <PairingCurve C>
struct ProofJob : Job {
  std::vector<ProvedStatement<C>> results;
};

/// Calls `handler(error, results)` on its own executor, or with the one result if the job is no `Group`.
template <PairingCurve C, bool Group, class Handler, class Fallback>
class HandledJob final : public ProofJob<C> {
 public:
  HandledJob(Handler handler, const Fallback& fallback)
      : work_(std::make_unique<Work>(boost::asio::get_associated_executor(handler, fallback))),
        handler_(std::move(handler)) {}

  // NOLINTNEXTLINE(bugprone-exception-escape): a handler that throws ends the process, as in Asio's pools
  void complete(std::exception_ptr failure) noexcept override {
    if (failure) this->results.assign(Group ? 0 : 1, {});
    boost::asio::dispatch(work_->get_executor(),
                          [handler = std::move(handler_), failure, results = std::move(this->results)]() mutable {
                            if constexpr (Group) {
                              std::move(handler)(failure, std::move(results));
                            } else {
                              std::move(handler)(failure, std::move(results[0]));
                            }
                          });
    work_.reset();
  }

 private:
  using Work = boost::asio::executor_work_guard<boost::asio::associated_executor_t<Handler, Fallback>>;

  std::unique_ptr<Work> work_;
  Handler handler_;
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
          } else {
            header.require_shape(held.size().constraints, held.size().inputs - 1, held.size().inputs + held.size().aux);
          }
        },
        static_cast<const Values<Fr>&>(*values).held);
  }

  std::function<void(Values<Fr>&, const KeyShape&)> make;
};

template <PairingCurve C, ProverBackend<C> B>
class LoadedProver final : public LoadedKey {
  using Fr = typename C::Fr;
  using Uploaded = typename Prover<C, B>::Uploaded;
  using Started = typename Prover<C, B>::Started;

 public:
  template <KeySource Source>
  LoadedProver(const B& backend, const Source& source, const KeyOptions& options, const EngineKey::OnPlan& on_plan)
      : backend_(backend), prover_(backend, source, options, {.on_plan = on_plan}) {
    batch = prover_.key().plan().batch;
  }

  std::shared_ptr<void> upload(const HostValues& values) const override {
    const auto& held = static_cast<const Values<Fr>&>(values).held;
    if (const auto* plain = std::get_if<std::vector<Fr>>(&held))
      return std::make_shared<Uploaded>(prover_.upload(*plain));
    if (const auto* packed = std::get_if<Witness<Fr>>(&held))
      return std::make_shared<Uploaded>(prover_.upload(*packed));
    const auto* system = std::get_if<WitnessOnly<Fr>>(&held);
    if (system == nullptr) return nullptr;
    prover_.key().require_size(system->size());
    return std::make_shared<Uploaded>(prover_.upload(system->witness));
  }

  std::shared_ptr<const void> run(const TaskList& tasks) const override {
    const auto start = [&] {
      if (const auto* assignment = assignment_of(*tasks[0])) return prover_.start(*assignment);
      std::vector<Uploaded> witnesses;
      witnesses.reserve(tasks.size());
      for (const auto& task : tasks) {
        const std::shared_ptr<void> uploaded = task->upload ? std::move(task->upload) : upload(*task->values);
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
      throw;
    }
  }

 private:
  /// Only a key with no matrices has these, and its batches have one proof.
  static const ProvingAssignment<Fr>* assignment_of(const Task& task) {
    return std::get_if<ProvingAssignment<Fr>>(&static_cast<const Values<Fr>&>(*task.values).held);
  }

  B backend_;
  Prover<C, B> prover_;
};

}  // namespace grothkit::detail
