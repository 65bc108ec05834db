#pragma once

// A proving key on a backend, and the stages of a proof that upload its input and evaluate its rows.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <grothkit/groth16/detail/list_loader.hpp>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/groth16/uploaded_witness.hpp>
#include <grothkit/msm/msm.hpp>
#include <grothkit/r1cs/backend_matrix.hpp>
#include <grothkit/r1cs/density.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace grothkit {

/// Everything that the prover asks of a backend for the curve C.
template <class B, class C>
concept ProverBackend = PairingCurve<C> && PolynomialBackend<B, typename C::Fr> && MatrixBackend<B, typename C::Fr> &&
                        GatherBackend<B, typename C::Fr> && MsmBackend<B, G1Group<C>> && MsmBackend<B, G2Group<C>>;

/// Calls on the thread that prepares a key. Either may throw, to give up.
struct LoadHooks {
  /// Before anything is allocated on the backend, so it may also wait until there is room.
  std::function<void(const MemoryPlan& plan)> on_plan{};
  /// After each chunk of points.
  std::function<void(std::size_t points_read, std::size_t all_points)> on_progress{};
};

/// A proving key, placed by a `MemoryPlan`. It never changes, so any number of proofs may share it.
template <PairingCurve C, ProverBackend<C> B>
class PreparedKey {
 public:
  using Fr = typename C::Fr;
  using Uploaded = UploadedWitness<C, B>;
  template <class G>
  using Bases = SpanOf<B, const Affine<G>>;

  template <KeySource Source>
    requires std::same_as<typename Source::CurveType, C>
  PreparedKey(const B& backend, const Source& source, const KeyOptions& options = {}, const LoadHooks& hooks = {})
      : PreparedKey(backend, detail::SourceView<C>::of(source, source.header()), options, hooks) {}

  PreparedKey(PreparedKey&& other) noexcept;
  PreparedKey& operator=(PreparedKey&& other) noexcept;
  ~PreparedKey();

  const KeyHeader<C>& header() const noexcept { return header_; }
  const Qap<Fr>& qap() const noexcept { return qap_; }

  const Shard& shard() const noexcept { return shard_; }
  const MemoryPlan& plan() const noexcept { return plan_; }
  bool has_matrices() const noexcept { return plan_.matrices != Placement::absent; }

  /// Throws `InputError` unless a circuit of that size can be the key's. With matrices, the key knows its exact rows.
  void require_size(const CircuitSize& size) const {
    header_.require_shape(size.constraints, size.inputs - 1, size.inputs + size.aux);
    const std::size_t rows = a_matrix_.rows() + input_rows_;
    if (has_matrices() && size.constraints + size.inputs != rows)
      throw InputError(fmt::format("the circuit has {} constraints but the key was made for {}", size.constraints,
                                   rows - size.inputs));
  }

  /// Throws `InputError` unless the plan has room for so many proofs together.
  void require_batch(std::size_t proofs) const {
    if (proofs == 0 || proofs > plan_.batch)
      throw InputError(fmt::format("this key's plan takes batches of 1 to {} proofs, not {}", plan_.batch, proofs));
  }

  /// The part of a witness that the verifier is given. Throws `InputError` for a witness that is not this key's.
  std::span<const Fr> public_values(std::span<const Fr> witness) const {
    detail::require_witness_shape(witness, header_.wires, "the proving key");
    return witness.subspan(1, header_.public_count());
  }

  // The stages that need the key's matrices or its sizes. They work under any plan; see also proof_stages.hpp.

  /// Checks a witness's shape and queues its upload. With `Upload::in_turn`, the copy may go on reading the witness
  /// until the backend has been waited for.
  Uploaded upload(const B& backend, std::span<const Fr> witness, Upload when = Upload::in_turn) const;

  template <std::same_as<Witness<Fr>> Packed>
  Uploaded upload(const B& backend, const Packed& witness, Upload when = Upload::in_turn) const {
    return upload_packed(backend, witness, when);
  }

  /// Has the backend make the witness, in turn, and waits for its public values.
  template <std::same_as<BackendFill<Fr, B>> Fill>
  Uploaded upload(const B& backend, const Fill& maker) const {
    Uploaded uploaded;
    uploaded.witness = backend.template allocate<Fr>(header_.wires);
    {
      const ScopedTimer timer{backend, "make witness"};
      maker.fill(backend, uploaded.witness);
    }
    std::vector<Fr> inputs(header_.public_count() + 1);
    backend.template download<Fr>(SpanOf<B, const Fr>{uploaded.witness.data(), inputs.size()}, inputs);
    detail::require_witness_shape<Fr>(inputs, inputs.size(), "the proving key");
    uploaded.public_values.assign(inputs.begin() + 1, inputs.end());
    uploaded.wires = {uploaded.witness, std::nullopt};
    uploaded.repeats = maker.repeats;
    return uploaded;
  }

  /// Uploads an assignment, which needs no matrices in the key. `evaluate` reads it again, unless the key's form
  /// skips the constant: it then takes the variables, like any witness.
  template <AssignmentOf<Fr> Assignment>
  Uploaded upload(const B& backend, const Assignment& assignment) const {
    assignment.validate();
    require_size(assignment.size());
    const ScopedTimer timer{backend, "upload variables"};
    Uploaded uploaded;
    if (header_.form().filters_wires) {
      Bitmap in_a, in_b = assignment.b_input_density;
      for (std::size_t i = 0; i < assignment.inputs.size(); ++i) in_a.push_back(true);
      in_a.append(assignment.a_aux_density);
      in_b.append(assignment.b_aux_density);
      uploaded.densities = checked_densities(backend, in_a, in_b);
    }
    uploaded.witness = joined(backend, header_.wires, assignment.inputs, assignment.aux);
    uploaded.wires = {uploaded.witness, detail::estimate_wide_scalars(backend, assignment.aux)};
    uploaded.public_values.assign(assignment.public_values().begin(), assignment.public_values().end());
    if (!header_.form().skips_constant) uploaded.rows = detail::AssignmentRows<Fr>::of(assignment);
    return uploaded;
  }

  /// The rows' values A w, B w and C w. A key has no C matrix, so for a witness C w is taken to be (A w)(B w); if the
  /// witness is wrong, the proof does not verify. For a batch, each vector has one proof's values after another's. The
  /// witnesses are freed before the third vector is allocated, since the plan has no room for both. A key on the domain
  /// gives only the first two, without the constant wire's terms.
  Evaluations<Fr, B> evaluate(const B& backend, std::vector<Uploaded> batch) const;

  Evaluations<Fr, B> evaluate(const B& backend, Uploaded witness) const {
    std::vector<Uploaded> one;
    one.push_back(std::move(witness));
    return evaluate(backend, std::move(one));
  }

  /// From a value for every wire, in the backend's memory.
  Evaluations<Fr, B> evaluate(const B& backend, SpanOf<B, const Fr> witness) const {
    return multiply_matrices(backend, {WitnessView<Fr>{witness.data(), witness.size()}}, {});
  }

  /// From an assignment, without uploading its variables if the form allows.
  template <AssignmentOf<Fr> Assignment>
  Evaluations<Fr, B> evaluations(const B& backend, const Assignment& assignment) const {
    if (header_.form().skips_constant) return evaluate(backend, upload(backend, assignment));
    assignment.validate();
    return upload_rows(backend, detail::AssignmentRows<Fr>::of(assignment));
  }

  /// The wires of a batch. Throws `InputError` unless they are this key's, and the plan has room for them together.
  std::vector<WitnessView<Fr>> wires_of(std::span<const Uploaded> batch) const;

  /// A list where the plan has put it, for `start_sums`.
  template <KeyList List>
  const auto& list() const noexcept {
    if constexpr (List == KeyList::b_g2) {
      return b_g2_;
    } else {
      return List == KeyList::a ? a_ : List == KeyList::b_g1 ? b_g1_ : List == KeyList::l ? l_ : h_;
    }
  }

  // The lists as arrays, for an MSM of the caller's own. These throw `InputError` for a list that is streamed or
  // precomputed. A shard has only its part.

  Bases<G1Group<C>> a() const { return a_.resident(); }
  Bases<G2Group<C>> b_g2() const { return b_g2_.resident(); }
  /// Empty unless it was kept.
  Bases<G1Group<C>> b_g1() const { return b_g1_.resident(); }
  /// It has a point for every wire, infinity where the key stores none, so the witness is its scalars.
  Bases<G1Group<C>> l() const { return l_.resident(); }
  /// It pairs with the scalars that `qap().quotient` leaves.
  Bases<G1Group<C>> h() const { return h_.resident(); }

  /// Which wires `a` and the B lists are for; empty if they have a point for every wire. The matrices say that, so for
  /// a key with none it throws `InputError`, and an uploaded assignment has the densities.
  const std::optional<Densities<B>>& densities() const {
    require_matrices();
    return densities_;
  }

 private:
  PreparedKey(const B& backend, const detail::SourceView<C>& source, const KeyOptions& options, const LoadHooks& hooks);

  Uploaded upload_packed(const B& backend, const Witness<Fr>& witness, Upload when) const;
  Evaluations<Fr, B> upload_rows(const B& backend, const detail::AssignmentRows<Fr>& rows) const;

  /// `owners` hold the memory that the witnesses point into.
  Evaluations<Fr, B> multiply_matrices(const B& backend, const std::vector<WitnessView<Fr>>& witnesses,
                                       std::vector<Uploaded> owners) const;

  template <class Matrices>
  void load_matrices(const B& backend, const Matrices& matrices, const std::optional<Repetition>& repetition,
                     KeyOptions options, const LoadHooks& hooks);

  void require_matrices() const {
    if (!has_matrices())
      throw InputError("this key has no matrices: prove a ProvingAssignment, or prepare the key with_circuit");
  }

  Densities<B> checked_densities(const B& backend, const Bitmap& in_a, const Bitmap& in_b) const {
    header_.require_used_wires(in_a.count(), in_b.count());
    return {{backend, in_a}, {backend, in_b}};
  }

  /// Two arrays, one after the other, and then zeros.
  static BufferOf<B, Fr> joined(const B& backend, std::size_t size, std::span<const Fr> first,
                                std::span<const Fr> second) {
    auto buffer = backend.template allocate<Fr>(size);
    const SpanOf<B, Fr> all = buffer;
    const std::size_t used = first.size() + second.size();
    detail::upload_large<Fr>(backend, first, all.first(first.size()));
    detail::upload_large<Fr>(backend, second, all.subspan(first.size(), second.size()));
    backend.template zero<Fr>(all.subspan(used, size - used));
    return buffer;
  }

  KeyHeader<C> header_;
  Shard shard_;
  Qap<Fr> qap_;
  MemoryPlan plan_;
  std::size_t input_rows_ = 0;  // the rows of the inputs, if the A matrix lacks them
  std::optional<Densities<B>> densities_;
  BackendMatrix<Fr, B> a_matrix_, b_matrix_;
  detail::BaseList<G1Group<C>, B> a_, b_g1_, l_, h_;
  detail::BaseList<G2Group<C>, B> b_g2_;
};

template <PairingCurve C, ProverBackend<C> B>
template <class Matrices>
void PreparedKey<C, B>::load_matrices(const B& backend, const Matrices& matrices,
                                      const std::optional<Repetition>& repetition, KeyOptions options,
                                      const LoadHooks& hooks) {
  if (!options.memory_budget) options.memory_budget = backend.available_memory();
  if constexpr (CopyingBackend<B, G1Group<C>>) {
    plan_ = plan_memory(header_, matrices, options, backend.msm_costs());
  } else {
    options.copies = std::min(options.copies, 1U);
    plan_ = plan_memory(header_, matrices, options);
  }
  if (hooks.on_plan) hooks.on_plan(plan_);
  if (header_.form().skips_constant && !has_matrices())
    throw InputError("a key on the domain cannot prove without matrices; join it to its circuit with with_circuit");
  a_matrix_ = {backend, matrices.a, plan_.matrix_chunk, repetition, header_.form().skips_constant};
  b_matrix_ = {backend, matrices.b, plan_.matrix_chunk, repetition, header_.form().skips_constant};
  if (!has_matrices() || !header_.form().filters_wires) return;
  const auto used_in = [&](const SparseMatrix<Fr>& matrix) {
    return used_wires(matrix, repetition.value_or(Repetition{}), header_.wires, backend.workers());
  };
  Bitmap in_a = used_in(matrices.a);
  for (std::size_t wire = 0; wire < input_rows_; ++wire) in_a.set(wire);
  densities_ = checked_densities(backend, in_a, used_in(matrices.b));
}

template <PairingCurve C, ProverBackend<C> B>
PreparedKey<C, B>::PreparedKey(const B& backend, const detail::SourceView<C>& source, const KeyOptions& options,
                               const LoadHooks& hooks)
    : header_(source.header), shard_(options.shard), qap_(header_.domain_size, header_.convention) {
  if (header_.public_count() >= header_.wires)
    throw InputError(fmt::format("the key has {} public values but {} wires", header_.public_count(), header_.wires));
  {
    const ScopedTimer timer{backend.timeline(), "load matrices"};
    source.with_rows([&](const KeyMatrices<Fr>& matrices) { load_matrices(backend, matrices, {}, options, hooks); },
                     [&](const R1cs<Fr>& circuit, const std::optional<Repetition>& repetition) {
                       input_rows_ = header_.public_count() + 1;
                       load_matrices(backend, circuit, repetition, options, hooks);
                     });
  }
  detail::ListLoader<C, B> reader{backend, source, options, plan_, hooks.on_progress};
  a_ = reader.template load<G1Group<C>>(KeyList::a);
  b_g2_ = reader.template load<G2Group<C>>(KeyList::b_g2);
  l_ = reader.template load<G1Group<C>>(KeyList::l);
  h_ = reader.template load<G1Group<C>>(KeyList::h);
  if (options.keep_b_g1) {
    b_g1_ = reader.template load<G1Group<C>>(KeyList::b_g1);
  } else if (options.check_b_g1) {
    reader.check_b_g1();
  }
}

template <PairingCurve C, ProverBackend<C> B>
UploadedWitness<C, B> PreparedKey<C, B>::upload(const B& backend, std::span<const Fr> witness, Upload when) const {
  const std::span<const Fr> inputs = public_values(witness);
  const WitnessView<Fr> host{witness.data(), witness.size()};
  return {.public_values = std::vector<Fr>(inputs.begin(), inputs.end()),
          .wires = {backend, host, detail::estimate_wide_scalars(backend, witness), when == Upload::ahead}};
}

template <PairingCurve C, ProverBackend<C> B>
UploadedWitness<C, B> PreparedKey<C, B>::upload_packed(const B& backend, const Witness<Fr>& witness,
                                                       Upload when) const {
  const std::span<const Fr> inputs = witness.public_values();
  header_.require_wires(inputs.size(), witness.size());
  return {.public_values = std::vector<Fr>(inputs.begin(), inputs.end()),
          .wires = {backend, witness.view(), witness.wide_count(), when == Upload::ahead}};
}

template <PairingCurve C, ProverBackend<C> B>
std::vector<WitnessView<typename C::Fr>> PreparedKey<C, B>::wires_of(std::span<const Uploaded> batch) const {
  require_batch(batch.size());
  std::vector<WitnessView<Fr>> views;
  for (const Uploaded& witness : batch) {
    header_.require_wires(witness.public_values.size(), witness.wires.view().size);
    if (witness.rows && batch.size() != 1) throw InputError("an assignment is proved alone, and not in a batch");
    views.push_back(witness.wires.view());
  }
  return views;
}

template <PairingCurve C, ProverBackend<C> B>
Evaluations<typename C::Fr, B> PreparedKey<C, B>::evaluate(const B& backend, std::vector<Uploaded> batch) const {
  const std::vector<WitnessView<Fr>> witnesses = wires_of(batch);
  const std::optional<detail::AssignmentRows<Fr>> rows = batch[0].rows;
  if (!rows) return multiply_matrices(backend, witnesses, std::move(batch));
  batch.clear();
  return upload_rows(backend, *rows);
}

template <PairingCurve C, ProverBackend<C> B>
Evaluations<typename C::Fr, B> PreparedKey<C, B>::upload_rows(const B& backend,
                                                              const detail::AssignmentRows<Fr>& rows) const {
  require_size(rows.size);
  const ScopedTimer timer{backend, "upload constraints"};
  const std::size_t size = header_.domain_size;
  return {joined(backend, size, rows.a, rows.inputs), joined(backend, size, rows.b, {}),
          joined(backend, size, rows.c, {})};
}

template <PairingCurve C, ProverBackend<C> B>
Evaluations<typename C::Fr, B> PreparedKey<C, B>::multiply_matrices(const B& backend,
                                                                    const std::vector<WitnessView<Fr>>& witnesses,
                                                                    std::vector<Uploaded> owners) const {
  require_matrices();
  const ScopedTimer timer{backend, "evaluate constraints"};
  const std::size_t size = header_.domain_size;
  const auto vector = [&, all = witnesses.size() * size] { return backend.template allocate<Fr>(all); };
  Evaluations<Fr, B> values{vector(), vector(), {}};
  const SpanOf<B, Fr> a = values.a, b = values.b;
  const std::size_t skipped = header_.form().skips_constant && input_rows_ != 0 ? 1 : 0;  // the constant's own row
  for (std::size_t i = 0; i < witnesses.size(); ++i) {
    detail::require_witness_size(witnesses[i].size, header_.wires, "the proving key");
    a_matrix_.multiply(backend, witnesses[i], a.subspan(i * size, size));
    b_matrix_.multiply(backend, witnesses[i], b.subspan(i * size, size));
    backend.gather(GatherJob<Fr>{witnesses[i], nullptr, skipped, input_rows_ - skipped,
                                 a.data() + i * size + a_matrix_.rows() + skipped});
  }
  owners.clear();
  if (!header_.form().reads_c) return values;
  values.c = vector();
  backend.template multiply<Fr>(values.c, values.a, values.b);
  return values;
}

template <PairingCurve C, ProverBackend<C> B>
PreparedKey<C, B>::PreparedKey(PreparedKey&& other) noexcept = default;
template <PairingCurve C, ProverBackend<C> B>
PreparedKey<C, B>& PreparedKey<C, B>::operator=(PreparedKey&& other) noexcept = default;
template <PairingCurve C, ProverBackend<C> B>
PreparedKey<C, B>::~PreparedKey() = default;

}  // namespace grothkit
