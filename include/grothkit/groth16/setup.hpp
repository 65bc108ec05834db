#pragma once

// Groth16's setup [Gro16] by a single party, for any form of key.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/random.hpp>
#include <grothkit/groth16/detail/rebase.hpp>
#include <grothkit/groth16/detail/secrets.hpp>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/msm/fixed_base.hpp>
#include <grothkit/poly/detail/lagrange.hpp>
#include <grothkit/r1cs/density.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <span>
#include <vector>

namespace grothkit {

/// The secrets of a setup. Whoever knows them can forge proofs.
template <Prime F>
struct Trapdoor {
  F tau{}, alpha{}, beta{}, gamma{}, delta{};

  /// From the operating system's generator.
  static Trapdoor random() {
    SecureRandom words;
    return random(words);
  }

  template <RandomWords Random>
  static Trapdoor random(Random& words) {
    const auto next = [&] { return F::random_nonzero(words); };
    return {next(), next(), next(), next(), next()};
  }
};

/// A setup asks a backend only for memory. It is faster on a `FixedBaseBackend`, and a key on the domain needs a
/// `PolynomialBackend`.
template <class B, class C>
concept SetupBackend = PairingCurve<C> && BasicBackend<B>;

/// A single-party setup as a `KeySource`: points are computed on the backend as they are read, so a key can go straight
/// to a file or a `Prover`. It borrows the circuit, and holds the trapdoor until it is destroyed.
template <PairingCurve C, SetupBackend<C> B>
class KeyGenerator {
 public:
  using CurveType = C;
  using Fr = typename C::Fr;

  KeyGenerator(const B& backend, const R1cs<Fr>& r1cs, const Trapdoor<Fr>& trapdoor = Trapdoor<Fr>::random())
      : KeyGenerator(backend, r1cs, Convention::snarkjs, trapdoor) {}

  KeyGenerator(const B& backend, const R1cs<Fr>& r1cs, Convention convention,
               const Trapdoor<Fr>& trapdoor = Trapdoor<Fr>::random())
      : backend_(backend),
        r1cs_(r1cs),
        roots_(detail::qap_roots<Fr>(domain_size(r1cs, convention), convention)),
        g1_(table<G1Group<C>>(3 * r1cs.wires + roots_.domain.size())),
        g2_(table<G2Group<C>>(r1cs.wires)),
        a_(backend.workers(), r1cs.wires),
        b_(backend.workers(), r1cs.wires),
        k_(backend.workers(), r1cs.wires),
        h_(backend.workers(), is_on_domain(convention) ? roots_.domain.size() : 0) {
    const ScopedTimer timer{backend.timeline(), "evaluate at the trapdoor"};
    const std::size_t n = roots_.domain.size();
    const Fr tau_n = pow(trapdoor.tau, n);
    if ((trapdoor.tau * trapdoor.alpha * trapdoor.beta * trapdoor.gamma * trapdoor.delta).is_zero() ||
        tau_n.square() == Fr::one())
      throw InputError("a trapdoor needs five values that are not zero, and a tau that is not a root of unity");
    h_constants_[0] = trapdoor.tau;
    h_constants_[1] = (tau_n - Fr::one()) / trapdoor.delta;
    evaluate_wires(trapdoor, (tau_n - Fr::one()) * roots_.domain.inverse_size());

    const auto g1 = [](const Fr& k) { return (G1<C>::generator() * k).to_affine(); };
    const auto g2 = [](const Fr& k) { return (G2<C>::generator() * k).to_affine(); };
    header_ = {{g1(trapdoor.alpha), g2(trapdoor.beta), g2(trapdoor.gamma), g2(trapdoor.delta),
                to_host(backend, multiply(g1_, k_.span().first(r1cs.public_count + 1)))},
               g1(trapdoor.beta),
               g1(trapdoor.delta),
               r1cs.wires,
               n,
               convention};
    if (header_.form().filters_wires) drop_unused_wires();
    if (is_on_domain(convention)) rebase();
  }

  KeyGenerator(const B& backend, const R1cs<Fr>&& r1cs, const Trapdoor<Fr>& trapdoor = {}) = delete;
  KeyGenerator(const B& backend, const R1cs<Fr>&& r1cs, Convention convention,
               const Trapdoor<Fr>& trapdoor = {}) = delete;

  const KeyHeader<C>& header() const noexcept { return header_; }

  const R1cs<Fr>& circuit() const noexcept { return r1cs_; }
  KeyMatrices<Fr> matrices() const { return KeyMatrices<Fr>::of(r1cs_); }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    detail::require_key_range(header_, list, offset, out);
    const bool stored = !h_.span().empty();
    detail::Secrets<Fr> h{workers, list == KeyList::h && !stored ? out.size() : 0};
    std::span<const Fr> scalars = h.span();
    if (list == KeyList::h && stored) {
      scalars = h_.span().subspan(offset, out.size());
    } else if (list == KeyList::h) {
      original_h(workers, offset, h.span());
    } else if (list == KeyList::l) {
      scalars = k_.span().subspan(header_.first_l_wire() + offset, out.size());
    } else {
      scalars = (list == KeyList::a ? a_ : b_).span().subspan(offset, out.size());
    }
    if constexpr (G::index == 2) {
      backend_.template download<Affine<G>>(multiply(g2_, scalars), out);
    } else {
      backend_.template download<Affine<G>>(multiply(g1_, scalars), out);
    }
  }

 private:
  static std::size_t domain_size(const R1cs<Fr>& r1cs, Convention convention) {
    r1cs.validate();
    return Qap<Fr>::domain_size_for(r1cs.constraints(), r1cs.public_count, convention);
  }

  template <Group G>
  FixedBase<G, B> table(std::size_t uses) const {
    const ScopedTimer timer{backend_.timeline(), "tabulate generator"};
    return {backend_, Affine<G>::generator(), uses};
  }

  template <Group G>
  BufferOf<B, Affine<G>> multiply(const FixedBase<G, B>& generator, std::span<const Fr> secrets) const {
    if constexpr (!FixedBaseBackend<B, G> || ResidentArray<std::span<const Fr>, B>) {
      return generator.multiply(secrets);
    } else {
      detail::UploadedSecrets<B, Fr> copy{backend_, secrets.size()};
      backend_.template upload_async<Fr>(secrets, copy.span());
      return generator.multiply(SpanOf<B, const Fr>{copy.span()});
    }
  }

  /// Sets a and b to each wire's polynomials at tau, and k to (beta a + alpha b + c) / gamma, or / delta if private.
  void evaluate_wires(const Trapdoor<Fr>& trapdoor, const Fr& lagrange_scale) {
    const Workers& workers = backend_.workers();
    const std::size_t constraints = r1cs_.constraints(), inputs = r1cs_.public_count + 1;
    detail::Secrets<Fr> rows{workers, constraints + inputs};
    detail::lagrange_values(workers, trapdoor.tau, lagrange_scale, Fr::one(), roots_.domain.root(), rows.span());
    const std::size_t shares = detail::column_shares(workers.threads() / 2, constraints);
    workers.for_each(3 * shares, [&](std::size_t task) {
      const std::size_t which = task / shares;
      const SparseMatrix<Fr>& matrix = which == 0 ? r1cs_.a : which == 1 ? r1cs_.b : r1cs_.c;
      detail::Secrets<Fr>& sums = which == 0 ? a_ : which == 1 ? b_ : k_;
      detail::add_column_share<Fr>(sums.span(), matrix, rows.span(), task, shares);
    });
    for (std::size_t wire = 0; wire < inputs; ++wire) a_[wire] += rows[constraints + wire];
    const Fr over_gamma = trapdoor.gamma.inverse(), over_delta = trapdoor.delta.inverse();
    workers.for_ranges(r1cs_.wires, 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        k_[i] = (Fr::dot(trapdoor.beta, a_[i], trapdoor.alpha, b_[i]) + k_[i]) * (i < inputs ? over_gamma : over_delta);
    });
  }

  void drop_unused_wires() {
    Bitmap in_a = used_wires(r1cs_.a, r1cs_.wires, backend_.workers());
    const Bitmap in_b = used_wires(r1cs_.b, r1cs_.wires, backend_.workers());
    for (std::size_t wire = 0; wire <= r1cs_.public_count; ++wire) in_a.set(wire);
    for (std::size_t wire = 0; wire < r1cs_.wires; ++wire) {
      if (k_[wire].is_zero())
        throw InputError(
            fmt::format("no constraint uses wire {}, and a {} key cannot have such a wire", wire, header_.form().name));
      if (in_a[wire]) a_[header_.a_count++] = a_[wire];
      if (in_b[wire]) b_[header_.b_count++] = b_[wire];
    }
  }

  void original_h(const Workers& workers, std::size_t first, std::span<Fr> out) const {
    detail::with_form(header_.convention, [&](auto form) {
      form.h_logarithms(workers, roots_, h_constants_[0], h_constants_[1], first, out);
    });
  }

  /// Takes the logarithms of H and L to those of a key on the domain.
  void rebase();

  B backend_;
  const R1cs<Fr>& r1cs_;
  detail::QapRoots<Fr> roots_;
  FixedBase<G1Group<C>, B> g1_;
  FixedBase<G2Group<C>, B> g2_;
  detail::Secrets<Fr> a_, b_, k_;
  detail::Secrets<Fr> h_;                                   // only on the domain: other forms compute H as it is read
  detail::Secrets<Fr> h_constants_{backend_.workers(), 2};  // tau and (tau^n - 1) / delta
  KeyHeader<C> header_;
};

template <PairingCurve C, SetupBackend<C> B>
void KeyGenerator<C, B>::rebase() {
  if constexpr (PolynomialBackend<B, Fr>) {
    const Convention original = original_of(header_.convention);
    original_h(backend_.workers(), 0, h_.span().first(header_.domain_size - form_of(original).missing_h_points));
    std::ranges::fill(k_.span().first(r1cs_.public_count + 1), Fr{});  // those were the IC points
    detail::Secrets<Fr> work{backend_.workers(), header_.domain_size};
    using Lists = detail::SecretLists<Fr, B>;
    const Lists lists{backend_};
    const detail::Rebase<Fr, B, Lists> steps{backend_, lists, r1cs_, original, h_.span(), k_.span(), work.span()};
    for (unsigned step = 0; step < detail::rebase_steps; ++step) steps.run(step);
  } else {
    throw InputError("a key on the domain needs a backend with an NTT");
  }
}

/// A single-party setup, with the key in host memory. Whoever runs it could keep the trapdoor and forge proofs, so it
/// is for tests, benchmarks, and verifiers who trust that party.
template <PairingCurve C, SetupBackend<C> B>
ProvingKey<C> setup(const B& backend, const R1cs<typename C::Fr>& r1cs, Convention convention,
                    const Trapdoor<typename C::Fr>& trapdoor = Trapdoor<typename C::Fr>::random()) {
  const KeyGenerator<C, B> generator{backend, r1cs, convention, trapdoor};
  const ScopedTimer timer{backend.timeline(), "compute key points"};
  return {generator, backend.workers()};
}

/// The same setup, in the snarkjs convention.
template <PairingCurve C, SetupBackend<C> B>
ProvingKey<C> setup(const B& backend, const R1cs<typename C::Fr>& r1cs,
                    const Trapdoor<typename C::Fr>& trapdoor = Trapdoor<typename C::Fr>::random()) {
  return setup<C>(backend, r1cs, Convention::snarkjs, trapdoor);
}

}  // namespace grothkit
