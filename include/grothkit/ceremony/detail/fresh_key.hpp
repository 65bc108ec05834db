#pragma once

// The key that a circuit and powers of tau give before any contribution, with gamma = delta = 1, and its hash. Setup
// writes it, and the check of a key compares with it.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <grothkit/ceremony/detail/bases.hpp>
#include <grothkit/ceremony/detail/hashes.hpp>
#include <grothkit/ceremony/detail/overrun_point.hpp>
#include <grothkit/ceremony/detail/wire_sums.hpp>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// The hash of a fresh key. Keys from 2021 and before were hashed with a flag on each point at infinity.
class CircuitHasher {
 public:
  CircuitHasher(Workers workers, bool also_flagged) : workers_(std::move(workers)), hashers_(also_flagged ? 2 : 1) {}

  void add_count(std::size_t count) {
    const std::uint32_t big_endian = __builtin_bswap32(ContainerWriter::count(count, "points"));
    for (Hasher& hasher : hashers_) hasher.add(std::as_bytes(std::span{&big_endian, 1}));
  }

  template <Group G>
  void add(std::span<const Affine<G>> points) {
    constexpr std::size_t size = sizeof(Affine<G>), chunk = std::size_t{1} << 16;
    for (std::size_t first = 0; first < points.size(); first += chunk) {
      const auto part = points.subspan(first, std::min(chunk, points.size() - first));
      bytes_.resize(part.size() * size);
      workers_.for_ranges(part.size(), 2048, [&](std::size_t i, std::size_t end) {
        for (; i < end; ++i) put_hashed_form(part[i], &bytes_[i * size]);
      });
      hashers_[0].add(bytes_);
      if (hashers_.size() == 1) continue;
      for (std::size_t i = 0; i < part.size(); ++i) {
        if (part[i].is_infinity()) bytes_[i * size] = infinity_flag;
      }
      hashers_[1].add(bytes_);
    }
  }

  /// Today's hash, and then the older one if it was asked for.
  std::vector<CeremonyHash> finish() {
    std::vector<CeremonyHash> hashes(hashers_.size());
    std::ranges::transform(hashers_, hashes.begin(), &Hasher::finish);
    return hashes;
  }

 private:
  Workers workers_;
  std::vector<Hasher> hashers_;
  std::vector<std::byte> bytes_;
};

/// It borrows its arguments. One list and two bases are in memory at a time.
template <PairingCurve C>
class FreshKey {
  using Fr = typename C::Fr;
  using G1 = G1Group<C>;
  using G2 = G2Group<C>;

 public:
  /// Is given the key's parts in the order of its members, with the lists as L, A and B in G1.
  struct Visitor {
    std::function<void(std::span<const G1Affine<C>>)> ic;
    /// tau^i (tau^n - 1) from i = `first` on, for the i below n - 1. The hash covers these in place of H.
    std::function<void(std::size_t first, std::span<const G1Affine<C>>)> vanishing;
    std::function<void(KeyList, std::span<const G1Affine<C>>)> list;
    std::function<void(std::span<const G2Affine<C>>)> b_g2;
  };

  FreshKey(const Workbench<C>& bench, const R1cs<Fr>& r1cs, const Ptau<C>& ptau)
      : bench_(bench), r1cs_(r1cs), ptau_(ptau) {
    r1cs.validate();
    const std::size_t size = Qap<Fr>::domain_size_for(r1cs.constraints(), r1cs.public_count);
    if (size > std::size_t{1} << ptau.power())
      ptau.file().fail(
          fmt::format("its power is {}, and a circuit with {} constraints and {} public values needs {} or more",
                      ptau.power(), r1cs.constraints(), r1cs.public_count, std::countr_zero(size)));
    (void)Qap<Fr>{size};  // refuses a domain that no prover could use
    header_.wires = r1cs.wires;
    header_.domain_size = size;
    VerifyingKey<C>& key = header_.verifying_key;
    ptau.template read_powers<G1>(bench.workers, PtauList::alpha_tau, 0, {&key.alpha, 1});
    ptau.template read_powers<G1>(bench.workers, PtauList::beta_tau, 0, {&header_.beta_g1, 1});
    key.beta = ptau.beta_g2();
    key.gamma = key.delta = G2Affine<C>::generator();
    key.ic.resize(r1cs.public_count + 1);
    header_.delta_g1 = G1Affine<C>::generator();
    matrices_ = KeyMatrices<Fr>::of(r1cs);
  }

  /// Its IC points are all infinity: `walk` gives them.
  const KeyHeader<C>& header() const noexcept { return header_; }
  const KeyMatrices<Fr>& matrices() const noexcept { return matrices_; }
  std::vector<G1Affine<C>> h() const { return odd_basis(bench_, ptau_, header_.domain_size); }

  void walk(const Visitor& visit, CircuitHasher& hasher) const {
    const VerifyingKey<C>& key = header_.verifying_key;
    hasher.add<G1>(std::array{key.alpha, header_.beta_g1});
    hasher.add<G2>(std::array{key.beta, key.gamma});
    hasher.add<G1>({&header_.delta_g1, 1});
    hasher.add<G2>({&key.delta, 1});
    const auto hashed = [&]<Group G>(std::span<Affine<G>> points) {
      const ScopedTimer timer{bench_.timeline, "hash"};
      hasher.add_count(points.size());
      hasher.add<G>(points);
      return points;
    };

    const auto [a, b, c] = columns();
    std::vector<G1Affine<C>> sums(header_.wires), tau = basis<G1>(PtauList::tau_g1);
    add<G1>("A times beta", a, basis<G1>(PtauList::beta_tau), sums);
    add<G1>("B times alpha", b, basis<G1>(PtauList::alpha_tau), sums);
    add<G1>("C", c, tau, sums);
    visit.ic(hashed(std::span{sums}.first(key.ic.size())));
    walk_vanishing(visit, hasher);
    visit.list(KeyList::l, hashed(std::span{sums}.subspan(key.ic.size())));
    for (const KeyList list : {KeyList::a, KeyList::b_g1}) {
      std::ranges::fill(sums, G1Affine<C>{});
      add<G1>(name_of(list), list == KeyList::a ? a : b, tau, sums);
      visit.list(list, hashed(std::span{sums}));
    }
    sums = std::vector<G1Affine<C>>{};
    tau = std::vector<G1Affine<C>>{};
    std::vector<G2Affine<C>> wide_sums(header_.wires);
    add<G2>(name_of(KeyList::b_g2), b, basis<G2>(PtauList::tau_g2), wide_sums);
    visit.b_g2(hashed(std::span{wide_sums}));
  }

 private:
  std::array<WireColumns<Fr>, 3> columns() const {
    const ScopedTimer timer{bench_.timeline, "sort terms"};
    const SparseMatrix<Fr>* const all[] = {&matrices_.a, &matrices_.b, &r1cs_.c};
    std::array<WireColumns<Fr>, 3> result;
    bench_.workers.for_each(6, [&](std::size_t task) {
      const bool units = task % 2 == 0;
      WireColumns<Fr>& own = result[task / 2];
      (units ? own.units : own.others) = WireTerms::of(*all[task / 2], header_.wires, units);
      if (units) own.dictionary = all[task / 2]->dictionary();
    });
    return result;
  }

  template <Group G>
  std::vector<Affine<G>> basis(PtauList list) const {
    return basis_of<G>(bench_, ptau_, list, header_.domain_size);
  }

  template <Group G>
  void add(std::string_view stage, const WireColumns<Fr>& matrix, std::span<const Affine<G>> points,
           std::span<Affine<G>> sums) const {
    const ScopedTimer timer{bench_.timeline, stage};
    add_wire_sums<G>(bench_, matrix, points, sums);
  }

  void walk_vanishing(const Visitor& visit, CircuitHasher& hasher) const {
    const ScopedTimer timer{bench_.timeline, "hash powers"};
    const std::size_t n = header_.domain_size;
    const bool overruns = n >= least_overrun_domain, fills = 2 * n > ptau_.size_of(PtauList::tau_g1);
    const auto read = [&](std::size_t first, std::span<G1Affine<C>> out) {
      ptau_.read_powers(bench_.workers, PtauList::tau_g1, first, out);
    };
    hasher.add_count(n - 1);
    bench_.template in_chunks<G1>(overruns && !fills ? n : n - 1, [&](std::size_t first, std::span<G1Affine<C>> upper) {
      std::vector<G1Affine<C>> lower(upper.size());
      read(first, lower);
      read(n + first, upper);
      bench_.template add<G1>(upper, lower, true);
      hasher.add<G1>(upper);
      visit.vanishing(first, upper.first(std::min(upper.size(), n - 1 - first)));
    });
    if (!overruns || !fills) return;
    G1Affine<C> last, beyond;
    read(n - 1, {&last, 1});
    const Section powers = Container{ptau_.file(), FileKind::ptau}.section(powers_section(PtauList::tau_g1), "powers");
    ptau_.file().read(powers.offset() + powers.remaining(), std::as_writable_bytes(std::span{&beyond, 1}));
    hasher.add<G1>(std::array{overrun_difference(beyond, last)});
  }

  const Workbench<C>& bench_;
  const R1cs<Fr>& r1cs_;
  const Ptau<C>& ptau_;
  KeyHeader<C> header_;
  KeyMatrices<Fr> matrices_;
};

}  // namespace grothkit::detail
