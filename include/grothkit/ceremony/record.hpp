#pragma once

// The record of its ceremony that a .zkey carries: the hash of the key as it was set up, and each contribution since.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/curve/validate.hpp>
#include <grothkit/io/detail/container.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace grothkit {

/// A BLAKE2b hash of 512 bits.
using CeremonyHash = std::array<std::uint8_t, 64>;

/// A public random value, from which a contribution's secret follows by 2^exponent rounds of SHA-256.
struct Beacon {
  static constexpr unsigned min_exponent = 10, max_exponent = 63;

  std::vector<std::uint8_t> value{};  ///< 1 to 255 bytes
  unsigned exponent = min_exponent;
};

/// One multiplication of delta by a secret d, with the proof that its maker knew d [BGM17].
template <PairingCurve C>
struct Contribution {
  G1Affine<C> delta{};             ///< after it
  G1Affine<C> base{}, base_d{};    ///< a random point, and d times it
  G2Affine<C> challenge_d{};       ///< d times the point that `transcript` gives
  CeremonyHash transcript{};       ///< covers the circuit, the earlier contributions, `base` and `base_d`
  std::string name{};              ///< no hash covers it, so anyone could have changed it
  std::optional<Beacon> beacon{};  ///< empty for a secret contribution
};

template <PairingCurve C>
struct CeremonyRecord {
  CeremonyHash circuit_hash{};
  std::vector<Contribution<C>> contributions{};
};

namespace detail {

inline constexpr std::uint32_t record_section = 10;

/// A contribution's optional fields, in the order in which they are stored.
enum class RecordTag : std::uint8_t { none, name, exponent, beacon };

template <PairingCurve C>
Contribution<C> read_contribution(const InputFile& file, Section& in, std::size_t number) {
  const auto damaged = [&](std::string_view what) {
    file.fail(fmt::format("contribution {} has {}; the key is damaged", number, what));
  };
  const auto read_point = [&]<Group G>(Affine<G>& point) {
    point = in.read<Affine<G>>();
    if (const char* fault = point_fault(point, PointCheck::curve)) damaged(fmt::format("a point that {}", fault));
  };
  Contribution<C> entry;
  for (G1Affine<C>* point : {&entry.delta, &entry.base, &entry.base_d}) read_point(*point);
  read_point(entry.challenge_d);
  entry.transcript = in.read<CeremonyHash>();
  const auto type = in.read<std::uint32_t>();
  if (type > 1) damaged(fmt::format("the unknown type {}", type));

  Beacon beacon{.exponent = 0};
  const std::size_t length = in.read<std::uint32_t>(), end = in.offset() + length;
  const auto read_bytes = [&](auto& bytes) {
    bytes.resize(in.read<std::uint8_t>());
    in.read(std::as_writable_bytes(std::span{bytes}));
  };
  for (RecordTag last = RecordTag::none; in.offset() < end;) {
    const auto tag = in.read<RecordTag>();
    if (tag <= last || tag > RecordTag::beacon) damaged("a field that is unknown or out of order");
    if (tag == RecordTag::name) read_bytes(entry.name);
    if (tag == RecordTag::exponent) beacon.exponent = in.read<std::uint8_t>();
    if (tag == RecordTag::beacon) read_bytes(beacon.value);
    last = tag;
  }
  if (in.offset() != end) damaged("fields that overrun their length");
  if (type == 0) return entry;
  if (beacon.value.empty() || beacon.exponent < Beacon::min_exponent || beacon.exponent > Beacon::max_exponent)
    damaged("a beacon with no value or an exponent out of range");
  entry.beacon = std::move(beacon);
  return entry;
}

template <PairingCurve C>
void write_ceremony_record(OutputFile& file, ContainerWriter& out, const CeremonyRecord<C>& record) {
  std::string bytes;
  const auto put = [&](const auto&... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  };
  put(record.circuit_hash, ContainerWriter::count(record.contributions.size(), "contributions"));
  for (const Contribution<C>& entry : record.contributions) {
    std::string fields;
    const auto tag = [&](RecordTag which, std::size_t byte) {
      fields += {static_cast<char>(which), static_cast<char>(byte)};
    };
    if (!entry.name.empty()) tag(RecordTag::name, entry.name.size());
    fields += entry.name;
    if (entry.beacon) {
      tag(RecordTag::exponent, entry.beacon->exponent);
      tag(RecordTag::beacon, entry.beacon->value.size());
      fields.append(entry.beacon->value.begin(), entry.beacon->value.end());
    }
    put(entry.delta, entry.base, entry.base_d, entry.challenge_d, entry.transcript,
        std::uint32_t{entry.beacon ? 1U : 0U}, static_cast<std::uint32_t>(fields.size()));
    bytes += fields;
  }
  out.begin_section(record_section, bytes.size());
  file.write(bytes);
}

}  // namespace detail

/// What a .zkey says of its ceremony, unverified. Empty for a key that had none, such as a single-party one.
template <PairingCurve C>
std::optional<CeremonyRecord<C>> read_ceremony_record(const InputFile& file) {
  const detail::Container container{file, FileKind::zkey};
  if (container.section(2, "header").read_prime() != detail::prime_of<typename C::Fq>())
    file.fail(fmt::format("it is not a key for {}", C::name));
  if (!container.has(detail::record_section)) return std::nullopt;
  detail::Section in = container.section(detail::record_section, "ceremony");
  CeremonyRecord<C> record{.circuit_hash = in.read<CeremonyHash>()};
  const std::size_t count = in.read<std::uint32_t>();
  in.require_at_least(count, 3 * sizeof(G1Affine<C>) + sizeof(G2Affine<C>), "contributions");
  for (std::size_t number = 1; number <= count; ++number)
    record.contributions.push_back(detail::read_contribution<C>(file, in, number));
  in.require_exactly(0, 1, "more contributions");
  if (count == 0 && record.circuit_hash == CeremonyHash{}) return std::nullopt;
  return record;
}

}  // namespace grothkit
