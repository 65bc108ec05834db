#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/msm/msm.hpp>
#include <grothkit/r1cs/backend_matrix.hpp>
#include <grothkit/r1cs/density.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <optional>
#include <span>

namespace grothkit {

/// Everything that the prover asks of a backend for the curve C.
template <class B, class C>
concept ProverBackend = PairingCurve<C> && PolynomialBackend<B, typename C::Fr> && MatrixBackend<B, typename C::Fr> &&
                        DensityBackend<B, typename C::Fr> && MsmBackend<B, G1Group<C>> && MsmBackend<B, G2Group<C>>;

struct KeyOptions {
  /// Keeps B in G1, which only `ClassicBlinding` needs.
  bool keep_b_g1 = false;
  /// Checks every point's subgroup too, at the cost of a scalar multiplication each on the host.
  bool check_subgroups = false;
};

/// The wires that the A and B lists of a bellman key have points for.
template <BasicBackend B>
struct Densities {
  Density<B> a, b;
};

/// The part of a `ProvingAssignment` that the A, B and L sums need, in a backend's memory.
template <Prime F, BasicBackend B>
struct UploadedAssignment {
  BufferOf<B, F> witness;
  std::optional<Densities<B>> densities;
};

/// A proving key in a backend's memory. It never changes, so any number of proofs may share it.
template <PairingCurve C, ProverBackend<C> B>
class PreparedKey {
 public:
  using Fr = typename C::Fr;
  template <class G>
  using Bases = SpanOf<B, const Affine<G>>;

  template <KeySource Source>
    requires std::same_as<typename Source::CurveType, C>
  PreparedKey(const B& backend, const Source& source, const KeyOptions& options = {})
      : header_(source.header()), qap_(header_.domain_size, header_.convention), has_b_g1_(options.keep_b_g1) {
    if (header_.public_count() >= header_.wires)
      throw InputError(fmt::format("the key has {} public values but {} wires", header_.public_count(), header_.wires));
    {
      const ScopedTimer timer{backend.timeline(), "load matrices"};
      const KeyMatrices<Fr>& matrices = source.matrices();
      a_matrix_ = {backend, matrices.a};
      b_matrix_ = {backend, matrices.b};
      if (has_matrices() && header_.convention == Convention::bellman)
        densities_ =
            checked_densities(backend, used_wires(matrices.a, header_.wires), used_wires(matrices.b, header_.wires));
    }
    a_ = load<G1Group<C>>(backend, source, KeyList::a, options);
    b_g2_ = load<G2Group<C>>(backend, source, KeyList::b_g2, options);
    l_ = load<G1Group<C>>(backend, source, KeyList::l, options);
    h_ = load<G1Group<C>>(backend, source, KeyList::h, options);
    if (options.keep_b_g1) {
      b_g1_ = load<G1Group<C>>(backend, source, KeyList::b_g1, options);
    } else {
      const ScopedTimer timer{backend.timeline(), "check B in G1"};  // unused, but damage there is damage all the same
      detail::for_key_chunks(source, backend.workers(), KeyList::b_g1, [&](std::size_t offset, auto points) {
        check_subgroups(backend, options, KeyList::b_g1, offset, points);
      });
    }
  }

  const KeyHeader<C>& header() const noexcept { return header_; }
  const Qap<Fr>& qap() const noexcept { return qap_; }

  bool has_matrices() const { return a_matrix_.view().rows != 0; }
  bool has_b_g1() const noexcept { return has_b_g1_; }

  /// Which wires `a` and the B lists are for. Empty in the snarkjs convention, where they have a point for every wire.
  const std::optional<Densities<B>>& densities() const {
    require_matrices();
    return densities_;
  }

  /// L has a point for every wire, infinity at the public ones, so the witness is its scalars.
  Bases<G1Group<C>> a() const { return a_; }
  Bases<G1Group<C>> l() const { return l_; }
  Bases<G2Group<C>> b_g2() const { return b_g2_; }
  /// Empty unless it was kept.
  Bases<G1Group<C>> b_g1() const { return b_g1_; }

  /// Pairs with the scalars that `qap().quotient` leaves.
  Bases<G1Group<C>> h() const { return h_; }

  /// The first stage of a proof. A key has no C matrix, so C w is taken to be (A w)(B w); if the witness is wrong, the
  /// proof does not verify.
  Evaluations<Fr, B> evaluate(const B& backend, SpanOf<B, const Fr> witness) const {
    require_matrices();
    const ScopedTimer timer{backend, "evaluate constraints"};
    const auto vector = [&] { return backend.template allocate<Fr>(header_.domain_size); };
    Evaluations<Fr, B> values{vector(), vector(), vector()};
    backend.template evaluate<Fr>(a_matrix_.view(), witness, values.a);
    backend.template evaluate<Fr>(b_matrix_.view(), witness, values.b);
    backend.template multiply<Fr>(values.c, values.a, values.b);
    return values;
  }

  /// Checks an assignment's shape and queues the upload of its variables. Like `evaluations`, it may go on reading a
  /// pinned assignment until the backend has been waited for.
  template <class Allocator, class Storage>
  UploadedAssignment<Fr, B> upload(const B& backend,
                                   const ProvingAssignment<Fr, Allocator, Storage>& assignment) const {
    require_fitting(assignment);
    const ScopedTimer timer{backend, "upload variables"};
    UploadedAssignment<Fr, B> uploaded;
    if (header_.convention == Convention::bellman) {
      Bitmap in_a, in_b = assignment.b_input_density;
      for (std::size_t i = 0; i < assignment.inputs.size(); ++i) in_a.push_back(true);
      in_a.append(assignment.a_aux_density);
      in_b.append(assignment.b_aux_density);
      uploaded.densities = checked_densities(backend, in_a, in_b);
    }
    uploaded.witness = joined(backend, header_.wires, assignment.inputs, assignment.aux);
    return uploaded;
  }

  /// What `evaluate` would compute, uploaded from an assignment.
  template <class Allocator, class Storage>
  Evaluations<Fr, B> evaluations(const B& backend, const ProvingAssignment<Fr, Allocator, Storage>& assignment) const {
    require_fitting(assignment);
    const ScopedTimer timer{backend, "upload constraints"};
    const std::size_t size = header_.domain_size;
    return {joined(backend, size, assignment.a, assignment.inputs), joined(backend, size, assignment.b, {}),
            joined(backend, size, assignment.c, {})};
  }

 private:
  void require_matrices() const {
    if (!has_matrices())
      throw InputError("this key has no matrices: prove a ProvingAssignment, or prepare the key with_circuit");
  }

  template <class Assignment>
  void require_fitting(const Assignment& assignment) const {
    assignment.validate();
    const CircuitSize size = assignment.size();
    header_.require_shape(size.constraints, size.inputs - 1, size.inputs + size.aux);
  }

  Densities<B> checked_densities(const B& backend, const Bitmap& in_a, const Bitmap& in_b) const {
    const bool unfiltered = header_.a_count == header_.wires && header_.b_count == header_.wires;
    if (in_a.count() != header_.a_count || in_b.count() != header_.b_count)
      throw InputError(fmt::format("the circuit uses {} wires in A and {} in B but the key was made for {} and {}{}",
                                   in_a.count(), in_b.count(), header_.a_count, header_.b_count,
                                   unfiltered ? "; if it is snarkjs's .mpcparams export, prove with the .zkey" : ""));
    return {{backend, in_a}, {backend, in_b}};
  }

  /// Two arrays, one after the other, and then zeros.
  static BufferOf<B, Fr> joined(const B& backend, std::size_t size, std::span<const Fr> first,
                                std::span<const Fr> second) {
    auto buffer = backend.template allocate<Fr>(size);
    const SpanOf<B, Fr> all = buffer;
    const std::size_t used = first.size() + second.size();
    backend.template upload_async<Fr>(first, all.first(first.size()));
    backend.template upload_async<Fr>(second, all.subspan(first.size(), second.size()));
    backend.template zero<Fr>(all.subspan(used, size - used));
    return buffer;
  }

  // Infinity pads L in front, and bellman's H at the end, to the length of their scalars.
  template <Group G, class Source>
  BufferOf<B, Affine<G>> load(const B& backend, const Source& source, KeyList list, const KeyOptions& options) const {
    const ScopedTimer timer{backend.timeline(), fmt::format("load {}", name_of(list))};
    const std::size_t start = list == KeyList::l ? header_.public_count() + 1 : 0, end = start + header_.size_of(list);
    auto points = backend.template allocate<Affine<G>>(list == KeyList::h ? header_.domain_size : end);
    backend.template fill<Affine<G>>(points, [&](std::size_t offset, std::span<Affine<G>> chunk) {
      const auto place = [&](std::size_t index) { return std::clamp(index, offset, offset + chunk.size()) - offset; };
      const std::span<Affine<G>> part = chunk.subspan(place(start), place(end) - place(start));
      std::ranges::fill(chunk.first(place(start)), Affine<G>{});
      std::ranges::fill(chunk.subspan(place(end)), Affine<G>{});
      if (part.empty()) return;
      const std::size_t first = offset + place(start) - start;
      source.read(backend.workers(), list, first, part);
      check_subgroups(backend, options, list, first, std::span<const Affine<G>>{part});
    });
    return points;
  }

  template <Group G>
  static void check_subgroups(const B& backend, const KeyOptions& options, KeyList list, std::size_t offset,
                              std::span<const Affine<G>> points) {
    if (!options.check_subgroups) return;
    backend.workers().for_ranges(points.size(), 16, [&](std::size_t begin, std::size_t end) {
      detail::check_key_points(points.subspan(begin, end - begin), PointCheck::subgroup, list, offset + begin);
    });
  }

  KeyHeader<C> header_;
  Qap<Fr> qap_;
  bool has_b_g1_;
  std::optional<Densities<B>> densities_;
  BackendMatrix<Fr, B> a_matrix_, b_matrix_;
  BufferOf<B, G1Affine<C>> a_, b_g1_, l_, h_;
  BufferOf<B, G2Affine<C>> b_g2_;
};

}  // namespace grothkit
