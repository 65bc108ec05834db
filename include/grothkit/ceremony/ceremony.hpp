#pragma once

// Keys that nobody can forge proofs for unless all who contributed kept their secrets [BGM17], in snarkjs's files. It
// needs OpenSSL's libcrypto, which the CMake target grothkit::ceremony links.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <grothkit/ceremony/detail/key_check.hpp>
#include <grothkit/ceremony/detail/sections.hpp>
#include <grothkit/ceremony/options.hpp>
#include <grothkit/ceremony/ptau.hpp>
#include <grothkit/ceremony/record.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit {

/// The hash that a contributor publishes, and later looks for in the final key.
template <PairingCurve C>
CeremonyHash hash_of(const Contribution<C>& contribution) {
  detail::Hasher hasher;
  hasher.add(contribution);
  return hasher.finish();
}

/// The steps of a circuit's ceremony, on any backend. The caller commits the files that they write.
template <PairingCurve C>
class Ceremony {
 public:
  using Fr = typename C::Fr;

  template <PolynomialBackend<Fr> B>
    requires MsmBackend<B, G1Group<C>> && MsmBackend<B, G2Group<C>>
  explicit Ceremony(const B& backend, CeremonyOptions options = {})
      : bench_{std::make_shared<detail::BackendPointWork<G1Group<C>, B>>(backend),
               std::make_shared<detail::BackendPointWork<G2Group<C>, B>>(backend), backend.workers(),
               backend.timeline(), std::move(options)} {
    if (const std::size_t points = bench_.options.points_in_memory; points < 2 || !std::has_single_bit(points))
      throw InputError(fmt::format("points_in_memory must be a power of two from 2 on, not {}", points));
  }

  /// Writes the powers of tau with their Lagrange bases.
  void prepare(OutputFile& file, const Ptau<C>& ptau) const;

  /// Writes a circuit's first key, and returns its circuit hash. Anyone can forge proofs for it until a contribution.
  CeremonyHash setup(OutputFile& file, const R1cs<Fr>& r1cs, const Ptau<C>& ptau) const;

  /// Writes `key` with a contribution whose secret comes from the operating system, and is erased. A name has up to 64
  /// characters.
  Contribution<C> contribute(OutputFile& file, const InputFile& key, std::string_view name = {}) const;

  /// Writes `key` with a contribution that anyone can repeat from the beacon.
  Contribution<C> apply_beacon(OutputFile& file, const InputFile& key, const Beacon& beacon,
                               std::string_view name = {}) const;

  /// Returns the key's record if the key comes from that circuit and ptau by the contributions in it. Otherwise throws
  /// `CeremonyError`, which names the part at fault, or `InputError` for a malformed file.
  CeremonyRecord<C> verify(const R1cs<Fr>& r1cs, const Ptau<C>& ptau, const InputFile& key) const;

 private:
  /// The factor of delta, and as many copies of its inverse as a chunk has points.
  struct Secret {
    Fr factor;
    std::vector<Fr> inverses;

    ~Secret() {
      detail::wipe(std::span{&factor, 1});
      detail::wipe(std::span{inverses});
    }
  };

  Contribution<C> extend(OutputFile& file, const InputFile& earlier, Contribution<C> entry) const;

  detail::Workbench<C> bench_;
};

template <PairingCurve C>
void Ceremony<C>::prepare(OutputFile& file, const Ptau<C>& ptau) const {
  if (ptau.power() == two_adicity<Fr>)
    ptau.file().fail(fmt::format("its power is {}, and at most {} can be prepared on {}; setup takes it as it is",
                                 ptau.power(), ptau.power() - 1, C::name));
  file.declare(OutputKind::powers_of_tau);
  detail::ContainerWriter out{file, "ptau", 1, 11};
  out.begin_section(1, 12 + sizeof(typename C::Fq));
  out.put_prime<typename C::Fq>();
  out.put(std::uint32_t{ptau.power()}, std::uint32_t{ptau.power()});  // the second stands for the ceremony's own
  {
    const ScopedTimer timer{bench_.timeline, "copy powers"};
    const detail::Container container{ptau.file(), FileKind::ptau};
    for (std::uint32_t id = 2; id <= 7; ++id) detail::copy_section(container, id, file, out);
  }
  for (const PtauList list : detail::ptau_lists) {
    if (list == PtauList::tau_g2) {
      detail::write_bases<G2Group<C>>(bench_, file, out, ptau, list);
    } else {
      detail::write_bases<G1Group<C>>(bench_, file, out, ptau, list);
    }
  }
}

// The sections go in snarkjs's order, so that the two write the same bytes.
template <PairingCurve C>
CeremonyHash Ceremony<C>::setup(OutputFile& file, const R1cs<Fr>& r1cs, const Ptau<C>& ptau) const {
  using Points = std::span<const G1Affine<C>>;
  const detail::FreshKey<C> fresh{bench_, r1cs, ptau};
  detail::ContainerWriter out = detail::begin_ceremony_key(file, fresh.header());
  {
    const ScopedTimer timer{bench_.timeline, "write constraints"};
    detail::write_zkey_terms(out, fresh.matrices());
  }
  const auto write = [&](KeyList list, auto points) {
    const ScopedTimer timer{bench_.timeline, "write points"};
    detail::write_section(detail::zkey_section(list), points, file, out);
  };
  detail::CircuitHasher hasher{bench_.workers, false};
  fresh.walk({.ic =
                  [&](Points points) {
                    detail::write_section(3, points, file, out);
                    write(KeyList::h, Points{fresh.h()});
                  },
              .vanishing = [](std::size_t /*first*/, Points /*points*/) {},
              .list = write,
              .b_g2 = [&](std::span<const G2Affine<C>> points) { write(KeyList::b_g2, points); }},
             hasher);
  const CeremonyRecord<C> record{.circuit_hash = hasher.finish().front()};
  detail::write_ceremony_record(file, out, record);
  return record.circuit_hash;
}

template <PairingCurve C>
Contribution<C> Ceremony<C>::contribute(OutputFile& file, const InputFile& key, std::string_view name) const {
  return extend(file, key, {.name = std::string{name}});
}

template <PairingCurve C>
Contribution<C> Ceremony<C>::apply_beacon(OutputFile& file, const InputFile& key, const Beacon& beacon,
                                          std::string_view name) const {
  if (beacon.value.empty() || beacon.value.size() > 255)
    throw InputError(fmt::format("a beacon's value has 1 to 255 bytes, not {}", beacon.value.size()));
  if (beacon.exponent < Beacon::min_exponent || beacon.exponent > Beacon::max_exponent)
    throw InputError(fmt::format("a beacon's exponent is {} to {}, not {}", Beacon::min_exponent, Beacon::max_exponent,
                                 beacon.exponent));
  return extend(file, key, {.name = std::string{name}, .beacon = beacon});
}

template <PairingCurve C>
Contribution<C> Ceremony<C>::extend(OutputFile& file, const InputFile& earlier, Contribution<C> entry) const {
  using G = G1Group<C>;
  // snarkjs cuts a name to 64 units of UTF-16 whenever it writes the record again.
  std::size_t units = 0;
  for (const char c : entry.name) units += (c & 0xc0) == 0x80 ? 0U : (c & 0xf8) == 0xf0 ? 2U : 1U;
  if (units > 64 || entry.name.size() > 255)
    throw InputError("a contribution's name may have 64 characters, of which an emoji takes two or more");
  const Zkey<C> key{earlier};
  std::optional<CeremonyRecord<C>> record = read_ceremony_record<C>(earlier);
  if (!record)
    earlier.fail(
        "it had no ceremony, and no contribution can take its secrets from whoever made it; set up from a ptau");
  KeyHeader<C> header = key.header();
  validate(header.delta_g1, earlier.name() + ": its delta in G1");
  validate(header.verifying_key.delta, earlier.name() + ": its delta in G2");
  if (header.delta_g1 != (record->contributions.empty() ? Affine<G>::generator() : record->contributions.back().delta))
    earlier.fail("its delta is not the one that its contributions lead to; the key is damaged");
  file.declare(OutputKind::proving_key);

  Secret secret;
  if (entry.beacon) {
    const ScopedTimer timer{bench_.timeline, "hash beacon"};
    std::tie(secret.factor, entry.base) = detail::beacon_draws<C>(*entry.beacon, bench_.options);
  } else {
    SecureRandom words;
    secret.factor = Fr::random_nonzero(words);
    entry.base = (Point<G>::generator() * Fr::random_nonzero(words)).to_affine();
  }
  const auto times_secret = [&]<Group H>(const Affine<H>& point) {
    return (Point<H>{point} * secret.factor).to_affine();
  };
  entry.base_d = times_secret(entry.base);
  entry.transcript = detail::transcript_of(*record, record->contributions.size(), entry);
  entry.challenge_d = times_secret(detail::challenge_of<C>(entry.transcript));
  entry.delta = header.delta_g1 = times_secret(header.delta_g1);
  header.verifying_key.delta = times_secret(header.verifying_key.delta);
  record->contributions.push_back(entry);

  detail::ContainerWriter out = detail::begin_ceremony_key(file, header);
  {
    const ScopedTimer timer{bench_.timeline, "copy key"};
    const detail::Container container{earlier, FileKind::zkey};
    for (std::uint32_t id = 3; id <= 7; ++id) detail::copy_section(container, id, file, out);
  }
  secret.inverses.assign(std::min(bench_.chunk(), std::max(header.wires, header.domain_size)), secret.factor.inverse());
  for (const KeyList list : {KeyList::l, KeyList::h}) {
    const ScopedTimer timer{bench_.timeline, fmt::format("divide {}", name_of(list))};
    out.begin_section(detail::zkey_section(list), header.size_of(list) * sizeof(Affine<G>));
    bench_.template in_chunks<G>(header.size_of(list), [&](std::size_t first, std::span<Affine<G>> points) {
      detail::read_subgroup_points(bench_.workers, earlier, key, list, first, points);
      bench_.g1->multiply(points, std::span{secret.inverses}.first(points.size()));
      file.write(std::as_bytes(points));
    });
  }
  detail::write_ceremony_record(file, out, *record);
  return entry;
}

template <PairingCurve C>
CeremonyRecord<C> Ceremony<C>::verify(const R1cs<Fr>& r1cs, const Ptau<C>& ptau, const InputFile& key) const {
  const detail::FreshKey<C> fresh{bench_, r1cs, ptau};
  return detail::KeyCheck<C>{bench_, fresh, key}.run();
}

}  // namespace grothkit

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are keywords and types
#define GROTHKIT_DETAIL_CEREMONY(how, C) how class grothkit::Ceremony<C>

// The CMake target grothkit::ceremony defines this, and has the instantiations.
#ifdef GROTHKIT_COMPILED_CEREMONY
GROTHKIT_DETAIL_CEREMONY(extern template, grothkit::Bn254);
GROTHKIT_DETAIL_CEREMONY(extern template, grothkit::Bls12_381);
#endif
