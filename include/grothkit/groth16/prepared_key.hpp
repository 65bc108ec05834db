#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/msm/msm.hpp>
#include <grothkit/r1cs/backend_matrix.hpp>
#include <span>

namespace grothkit {

/// Everything that the prover asks of a backend for the curve C.
template <class B, class C>
concept ProverBackend = PairingCurve<C> && PolynomialBackend<B, typename C::Fr> && MatrixBackend<B, typename C::Fr> &&
                        MsmBackend<B, G1Group<C>> && MsmBackend<B, G2Group<C>>;

struct KeyOptions {
  /// Keeps B in G1, which only `ClassicBlinding` needs.
  bool keep_b_g1 = false;
  /// Checks every point's subgroup too, at the cost of a scalar multiplication each on the host.
  bool check_subgroups = false;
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
      : header_(source.header()), qap_(header_.domain_size) {
    if (header_.public_count() >= header_.wires)
      throw InputError(fmt::format("the key has {} public values but {} wires", header_.public_count(), header_.wires));
    {
      const ScopedTimer timer{backend.timeline(), "load matrices"};
      const KeyMatrices<Fr>& matrices = source.matrices();
      a_matrix_ = {backend, matrices.a};
      b_matrix_ = {backend, matrices.b};
    }
    a_ = load<G1Group<C>>(backend, source, KeyList::a, options);
    b_g2_ = load<G2Group<C>>(backend, source, KeyList::b_g2, options);
    l_ = load<G1Group<C>>(backend, source, KeyList::l, options);
    h_ = load<G1Group<C>>(backend, source, KeyList::h, options);
    if (options.keep_b_g1) {
      b_g1_ = load<G1Group<C>>(backend, source, KeyList::b_g1, options);
    } else {
      const ScopedTimer timer{backend.timeline(), "check B in G1"};  // unused, but damage there is damage all the same
      detail::for_key_chunks<G1Group<C>>(
          source, backend.workers(), KeyList::b_g1,
          [&](std::size_t offset, auto points) { check_subgroups(backend, options, KeyList::b_g1, offset, points); });
    }
  }

  const KeyHeader<C>& header() const noexcept { return header_; }
  const Qap<Fr>& qap() const noexcept { return qap_; }

  /// These have a point for every wire, so they share the witness as scalars; L is infinity at the public wires.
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
    const ScopedTimer timer{backend, "evaluate constraints"};
    const auto vector = [&] { return backend.template allocate<Fr>(header_.domain_size); };
    Evaluations<Fr, B> values{vector(), vector(), vector()};
    backend.template evaluate<Fr>(a_matrix_.view(), witness, values.a);
    backend.template evaluate<Fr>(b_matrix_.view(), witness, values.b);
    backend.template multiply<Fr>(values.c, values.a, values.b);
    return values;
  }

 private:
  template <Group G, class Source>
  BufferOf<B, Affine<G>> load(const B& backend, const Source& source, KeyList list, const KeyOptions& options) const {
    const ScopedTimer timer{backend.timeline(), fmt::format("load {}", name_of(list))};
    const std::size_t padding = list == KeyList::l ? header_.public_count() + 1 : 0;
    auto points = backend.template allocate<Affine<G>>(padding + header_.size_of(list));
    backend.template fill<Affine<G>>(points, [&](std::size_t offset, std::span<Affine<G>> chunk) {
      const std::size_t blank = std::min(chunk.size(), padding - std::min(padding, offset));
      std::fill_n(chunk.begin(), blank, Affine<G>{});
      if (blank == chunk.size()) return;
      const std::size_t first = offset + blank - padding;
      source.read(backend.workers(), list, first, chunk.subspan(blank));
      check_subgroups(backend, options, list, first, std::span<const Affine<G>>{chunk.subspan(blank)});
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
  BackendMatrix<Fr, B> a_matrix_, b_matrix_;
  BufferOf<B, G1Affine<C>> a_, b_g1_, l_, h_;
  BufferOf<B, G2Affine<C>> b_g2_;
};

}  // namespace grothkit
