#pragma once

// Checks that a key is the fresh key of its circuit, with delta multiplied as its record says [BGM17].

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/ceremony/detail/fresh_key.hpp>
#include <grothkit/ceremony/detail/transcript.hpp>
#include <grothkit/curve/pairing.hpp>
#include <grothkit/groth16/detail/subgroup_batch.hpp>
#include <grothkit/io/zkey.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace grothkit::detail {

/// Reads points that a secret or a random weight will multiply. A part outside the subgroup could betray the one, and
/// vanish under the other.
template <PairingCurve C>
void read_subgroup_points(const Workers& workers, const InputFile& file, const Zkey<C>& key, KeyList list,
                          std::size_t first, std::span<G1Affine<C>> out) {
  key.read(workers, list, first, out);
  if constexpr (!BnCurve<C>) {
    if (out.size() >= least_subgroup_batch && all_in_subgroup<G1Group<C>>(out, workers)) return;
    workers.for_each(out.size(), [&](std::size_t i) {
      if (const char* fault = point_fault(out[i], PointCheck::subgroup))
        file.fail(damaged_point(list, first + i, fault));
    });
  }
}

/// It borrows its arguments.
template <PairingCurve C>
class KeyCheck {
  using Fr = typename C::Fr;
  using G1 = G1Group<C>;
  using Points = std::span<const G1Affine<C>>;

 public:
  KeyCheck(const Workbench<C>& bench, const FreshKey<C>& fresh, const InputFile& file)
      : bench_(bench), fresh_(fresh), file_(file), key_(file), stream_(secret_seed()) {}

  /// The quick checks come first.
  CeremonyRecord<C> run() {
    std::optional<CeremonyRecord<C>> record = read_ceremony_record<C>(file_);
    if (!record) refuse("it had no ceremony");
    check_header();
    check_contributions(*record);
    check_matrices();

    // H evaluates any p(x) (x^n - 1) from its values at the odd roots, where x^n - 1 is -2. Like snarkjs, this leaves
    // out p's top coefficient: no proof has one, and keys differ in it by the way that they came.
    const std::size_t n = fresh_.header().domain_size;
    std::vector<Fr> polynomial = weights(n);
    polynomial.back() = {};
    Point<G1> expected;
    CircuitHasher hasher{bench_.workers, true};
    fresh_.walk({.ic = [&](Points points) { require_same<G1>("IC", 0, points, key_.verifying_key().ic); },
                 .vanishing =
                     [&](std::size_t first, Points points) {
                       expected += bench_.g1->sum(points, std::span{polynomial}.subspan(first, points.size()));
                     },
                 .list =
                     [&](KeyList list, Points points) {
                       list == KeyList::l ? require_divided(list, points) : require_list(list, points);
                     },
                 .b_g2 = [&](std::span<const G2Affine<C>> points) { require_list(KeyList::b_g2, points); }},
                hasher);
    const ScopedTimer timer{bench_.timeline, "check H"};
    bench_.g1->evaluate(bench_.domain(n).shifted_by(bench_.domain(2 * n).root()), polynomial);
    if (!is_divided(expected, -weighted_sum(KeyList::h, 0, polynomial).doubled())) {
      require_divided(KeyList::h, fresh_.h());
      refuse("its list H comes from the ptau's prepared points, but those do not agree with the ptau's powers");
    }
    if (std::ranges::count(hasher.finish(), record->circuit_hash) == 0)
      refuse("its circuit hash is not that of this circuit and this ptau");
    return *std::move(record);
  }

 private:
  static CeremonyHash secret_seed() {
    CeremonyHash seed{};
    for (std::uint8_t& byte : seed) byte = static_cast<std::uint8_t>(SecureRandom{}());
    return seed;
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw CeremonyError(fmt::format("{}: {}", file_.name(), why));
  }

  /// Whether one factor takes p to `p_times` and q to `q_times`.
  static bool same_factor(const G1Affine<C>& p, const G1Affine<C>& p_times, const G2Affine<C>& q,
                          const G2Affine<C>& q_times) {
    return pairing<C>(p, q_times) == pairing<C>(p_times, q);
  }

  bool is_divided(const Point<G1>& whole, const Point<G1>& part) const {
    return same_factor(part.to_affine(), whole.to_affine(), G2Affine<C>::generator(), key_.verifying_key().delta);
  }

  void check_header() const {
    const KeyHeader<C>&found = key_.header(), &expected = fresh_.header();
    const auto shape = [](const KeyHeader<C>& header) {
      return fmt::format("{} wires, {} public values and a domain of {}", header.wires, header.public_count(),
                         header.domain_size);
    };
    if (shape(found) != shape(expected))
      refuse(fmt::format("it has {}, but the circuit has {}", shape(found), shape(expected)));
    const VerifyingKey<C>&key = found.verifying_key, &other = expected.verifying_key;
    if (key.alpha != other.alpha) refuse("its alpha is not the ptau's");
    if (found.beta_g1 != expected.beta_g1 || key.beta != other.beta) refuse("its beta is not the ptau's");
    if (key.gamma != other.gamma) refuse("its gamma is not the generator");
  }

  void check_contributions(const CeremonyRecord<C>& record) const {
    const ScopedTimer timer{bench_.timeline, "check contributions"};
    const auto sound = [](const auto& point) { return !point.is_infinity() && in_subgroup(point); };
    G1Affine<C> delta = G1Affine<C>::generator();
    for (std::size_t i = 0; i < record.contributions.size(); ++i) {
      const Contribution<C>& entry = record.contributions[i];
      const auto require = [&](bool holds, const char* fault) {
        if (!holds) refuse(fmt::format("contribution {} {}", i + 1, fault));
      };
      require(sound(entry.delta) && sound(entry.base) && sound(entry.base_d) && sound(entry.challenge_d),
              "has a point at infinity or outside its subgroup");
      require(
          entry.transcript == transcript_of(record, i, entry),
          "has a transcript that does not follow from the circuit hash, the earlier contributions and its own points");
      const G2Affine<C> challenge = challenge_of<C>(entry.transcript);
      require(same_factor(entry.base, entry.base_d, challenge, entry.challenge_d),
              "does not prove that its secret was known");
      require(same_factor(delta, entry.delta, challenge, entry.challenge_d), "does not multiply delta by its secret");
      if (entry.beacon) {
        const auto [factor, base] = beacon_draws<C>(*entry.beacon, bench_.options);
        require(entry.base == base && Point<G1>{base} * factor == entry.base_d, "does not follow from its beacon");
      }
      delta = entry.delta;
    }
    if (key_.header().delta_g1 != delta) refuse("its delta in G1 is not the one that its contributions lead to");
    if (!sound(key_.verifying_key().delta) || !is_divided(delta, Point<G1>::generator()))
      refuse("its delta in G2 is not the one that its contributions lead to");
  }

  void check_matrices() const {
    const ScopedTimer timer{bench_.timeline, "check constraints"};
    const KeyMatrices<Fr> found = key_.matrices();
    const auto row_of = [](const SparseMatrix<Fr>& matrix, std::size_t row) {
      return row < matrix.rows() ? matrix.row(row) : std::span<const MatrixTerm>{};
    };
    for (std::size_t row = 0; row < fresh_.header().domain_size; ++row) {
      for (const auto side : {&KeyMatrices<Fr>::a, &KeyMatrices<Fr>::b}) {
        const SparseMatrix<Fr>&theirs = found.*side, &ours = fresh_.matrices().*side;
        const auto same = [&](const MatrixTerm& x, const MatrixTerm& y) {
          return x.wire == y.wire && theirs.coefficient(x) == ours.coefficient(y);
        };
        if (!std::ranges::equal(row_of(theirs, row), row_of(ours, row), same))
          refuse(
              fmt::format("its constraint {} differs from the circuit's in {}", row, &theirs == &found.a ? 'A' : 'B'));
      }
    }
  }

  [[noreturn]] void refuse_point(std::string_view list, std::size_t index) const {
    refuse(fmt::format("point {} of its list {} is not the one that this circuit, this ptau and its delta give", index,
                       list));
  }

  template <Group G>
  void require_same(std::string_view list, std::size_t first, std::span<const Affine<G>> expected,
                    std::span<const Affine<G>> found) const {
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i] != expected[first + i]) refuse_point(list, first + i);
    }
  }

  template <Group G>
  void require_list(KeyList list, std::span<const Affine<G>> expected) const {
    const ScopedTimer timer{bench_.timeline, "compare"};
    bench_.template in_chunks<G>(expected.size(), [&](std::size_t first, std::span<Affine<G>> found) {
      key_.read(bench_.workers, list, first, found);
      require_same<G>(name_of(list), first, expected, found);
    });
  }

  /// Of 128 bits, so that a wrong point passes with probability 2^-128.
  std::vector<Fr> weights(std::size_t count) {
    std::vector<Fr> values(count);
    for (Fr& value : values) value = Fr::from_int_unchecked({{stream_.limb(), stream_.limb()}});
    return values;
  }

  Point<G1> weighted_sum(KeyList list, std::size_t first, std::span<const Fr> scalars) const {
    Point<G1> total;
    bench_.template in_chunks<G1>(scalars.size(), [&](std::size_t at, std::span<G1Affine<C>> points) {
      read_subgroup_points(bench_.workers, file_, key_, list, first + at, points);
      total += bench_.g1->sum(points, scalars.subspan(at, points.size()));
    });
    return total;
  }

  /// The key's list must be `whole` divided by delta. If it is not, halving finds the first point at fault.
  void require_divided(KeyList list, Points whole) {
    const ScopedTimer timer{bench_.timeline, fmt::format("check {}", name_of(list))};
    const auto holds = [&](std::size_t first, std::size_t last) {
      const std::vector<Fr> scalars = weights(last - first);
      return is_divided(bench_.g1->sum(whole.subspan(first, last - first), scalars),
                        weighted_sum(list, first, scalars));
    };
    std::size_t first = 0, last = whole.size();
    if (whole.empty() || holds(first, last)) return;
    while (last - first > 1) {
      const std::size_t middle = first + (last - first) / 2;
      (holds(first, middle) ? first : last) = middle;
    }
    refuse_point(name_of(list), first);
  }

  const Workbench<C>& bench_;
  const FreshKey<C>& fresh_;
  const InputFile& file_;
  Zkey<C> key_;
  WordStream stream_;
};

}  // namespace grothkit::detail
