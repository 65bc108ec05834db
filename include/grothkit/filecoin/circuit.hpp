#pragma once

// Filecoin's twenty circuits, by kind and sector size, and the numbers that shape each of them.

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/error.hpp>
#include <grothkit/core/text.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <string>
#include <string_view>

// The CMake target grothkit::filecoin compiles the functions that have this mark once, and defines the first macro.
#ifdef GROTHKIT_COMPILED_FILECOIN
#define GROTHKIT_FILECOIN_FUNCTION
#else
#define GROTHKIT_FILECOIN_FUNCTION inline
#endif

namespace grothkit::filecoin {

using Curve = Bls12_381;
using Fr = Curve::Fr;
using Bytes32 = std::array<std::uint8_t, 32>;

/// Proof of replication (sealing), WinningPoSt, WindowPoSt, and SnapDeals (the update of an empty sector).
enum class Kind { porep, winning, window, update };

/// In the order of the network's numbers for types of proof, which come in runs of five.
enum class SectorSize { kib2, mib8, mib512, gib32, gib64 };

constexpr std::string_view name_of(Kind kind) {
  constexpr std::string_view names[] = {"porep", "winning", "window", "update"};
  return names[static_cast<std::size_t>(kind)];
}

constexpr std::string_view name_of(SectorSize size) {
  constexpr std::string_view names[] = {"2KiB", "8MiB", "512MiB", "32GiB", "64GiB"};
  return names[static_cast<std::size_t>(size)];
}

struct Circuit {
  Kind kind = Kind::porep;
  SectorSize size = SectorSize::kib2;

  static constexpr std::array<Circuit, 20> all() {
    std::array<Circuit, 20> circuits;
    for (std::size_t i = 0; i < circuits.size(); ++i)
      circuits[i] = {static_cast<Kind>(i / 5), static_cast<SectorSize>(i % 5)};
    return circuits;
  }

  /// From a name such as "porep-32GiB". Throws `InputError` for any other text.
  static Circuit named(std::string_view text) {
    for (const Circuit circuit : all()) {
      if (circuit.name() == text) return circuit;
    }
    throw InputError(
        fmt::format("{} is no Filecoin circuit; a name joins porep, winning, window or update with 2KiB, 8MiB, 512MiB, "
                    "32GiB or 64GiB, as in porep-32GiB",
                    printable(text.substr(0, 40))));
  }

  std::string name() const { return fmt::format("{}-{}", name_of(kind), name_of(size)); }

  /// A sector is 2^node_bits() nodes of 32 bytes.
  constexpr unsigned node_bits() const { return by_size<unsigned>({6, 18, 24, 30, 31}); }
  constexpr std::uint64_t nodes() const { return std::uint64_t{1} << node_bits(); }
  constexpr std::uint64_t sector_bytes() const { return 32 * nodes(); }

  /// The proofs of one job. A job of either PoSt is one partition.
  constexpr std::size_t partitions() const {
    if (kind == Kind::porep) return by_size<std::size_t>({1, 1, 1, 10, 10});
    return kind == Kind::update ? by_size<std::size_t>({1, 4, 16, 16, 16}) : 1;
  }

  /// Of one partition, or for a PoSt of one sector.
  constexpr std::size_t challenges() const {
    if (kind == Kind::porep) return by_size<std::size_t>({2, 2, 2, 18, 18});
    if (kind == Kind::update) return by_size<std::size_t>({10, 10, 86, 86, 86});
    return kind == Kind::winning ? 66 : 10;
  }

  /// The most sectors in a job.
  constexpr std::size_t sectors() const {
    return kind == Kind::window ? by_size<std::size_t>({2, 2, 2, 2349, 2300}) : 1;
  }

  /// The layers of labels in a sealed sector.
  constexpr std::size_t layers() const { return by_size<std::size_t>({2, 2, 2, 11, 11}); }

  friend constexpr bool operator==(const Circuit&, const Circuit&) = default;

 private:
  template <class T>
  constexpr T by_size(const std::array<T, 5>& values) const {
    return values[static_cast<std::size_t>(size)];
  }
};

}  // namespace grothkit::filecoin
