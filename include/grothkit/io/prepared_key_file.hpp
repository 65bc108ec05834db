#pragma once

// The file of a key on the domain, with its points and matrices as a backend computes on them. The format is in
// docs/prepared-keys.md.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/io/detail/checked_parts.hpp>
#include <grothkit/io/detail/stored_points.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace grothkit {
namespace detail {

/// A list has a checksum for each block of so many points, so that a shard reads only its part.
inline constexpr std::size_t checked_points = 2048;

/// The parts are three for the header, three for each matrix, and the checksums of each list. The lists follow.
inline constexpr std::uint32_t first_matrix_part = 3, first_sums_part = 9, prepared_parts = 14;
constexpr std::uint32_t prepared_section(KeyList list) { return 3 + prepared_parts + static_cast<std::uint32_t>(list); }

/// A key's header as three arrays. It is the same before and after a key is prepared, and differs after every setup
/// and contribution, so it is the key's identity too.
template <PairingCurve C>
struct HeaderParts {
  std::vector<std::uint64_t> counts;
  std::vector<G1Affine<C>> g1;
  std::vector<G2Affine<C>> g2;

  static HeaderParts of(const KeyHeader<C>& header) {
    const VerifyingKey<C>& key = header.verifying_key;
    HeaderParts parts{{static_cast<std::uint64_t>(original_of(header.convention)), header.wires, header.domain_size,
                       header.size_of(KeyList::a), header.size_of(KeyList::b_g2)},
                      {key.alpha, header.beta_g1, header.delta_g1},
                      {key.beta, key.gamma, key.delta}};
    parts.g1.insert(parts.g1.end(), key.ic.begin(), key.ic.end());
    return parts;
  }

  static HeaderParts read(const PartReader& in) {
    in.require_field<typename C::Fr>();
    return {in.part<std::uint64_t>(0, "counts"), in.part<G1Affine<C>>(1, "header in G1"),
            in.part<G2Affine<C>>(2, "header in G2")};
  }

  void write(PartWriter& out) const {
    out.put(counts);
    out.put(g1);
    out.put(g2);
  }

  friend bool operator==(const HeaderParts&, const HeaderParts&) = default;
};

}  // namespace detail

/// An open prepared key, as a `KeySource`. Opening checks the header and all sizes; points are checked as they are
/// read, against their checksums and to be on the curve.
template <PairingCurve C>
class PreparedKeyFile {
 public:
  using CurveType = C;
  using Fr = typename C::Fr;

  /// `workers` read the matrices.
  explicit PreparedKeyFile(const InputFile& file, Workers workers = Workers{1});

  const KeyHeader<C>& header() const noexcept { return header_; }
  const VerifyingKey<C>& verifying_key() const noexcept { return header_.verifying_key; }

  /// A key with none proves only `with_circuit`.
  bool has_matrices() const { return parts_.bytes_of(detail::first_matrix_part + 1, "terms") != 0; }
  KeyMatrices<Fr> matrices() const;

  /// Throws `InputError` unless this key was prepared from the one with that header, which the message calls `name`.
  void require_origin(const KeyHeader<C>& original, std::string_view name) const {
    if (detail::HeaderParts<C>::of(original) != detail::HeaderParts<C>::of(header_))
      parts_.file().fail(fmt::format("it is stale: it was not prepared from {}, so prepare that again", name));
  }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const;

 private:
  detail::Section section(KeyList list) const {
    return parts_.container().section(detail::prepared_section(list), name_of(list));
  }

  detail::PartReader parts_;
  Workers workers_;
  KeyHeader<C> header_;
  std::array<std::vector<std::uint64_t>, 5> checksums_;
};

template <PairingCurve C>
PreparedKeyFile<C>::PreparedKeyFile(const InputFile& file, Workers workers)
    : parts_(file, FileKind::prepared_key, detail::prepared_parts, "prepare it again from the original key"),
      workers_(std::move(workers)) {
  const auto [counts, g1, g2] = detail::HeaderParts<C>::read(parts_);
  if (counts.size() != 5 || g1.size() < 4 || g2.size() != 3 || counts[0] > 1 || counts[1] >> 32 != 0 ||
      g1.size() - 3 > counts[1] || !std::has_single_bit(counts[2]) || std::max(counts[3], counts[4]) > counts[1])
    file.fail("its counts are damaged");
  const auto check = [&](const auto& points) {
    for (const auto& point : points) {
      if (const char* fault = detail::point_fault(point, PointCheck::curve))
        file.fail(fmt::format("a point of its header {}; the key is damaged", fault));
    }
  };
  check(g1);
  check(g2);
  header_ = {{g1[0], g2[0], g2[1], g2[2], {g1.begin() + 3, g1.end()}},
             g1[1],
             g1[2],
             counts[1],
             counts[2],
             on_domain(static_cast<Convention>(counts[0])),
             counts[3],
             counts[4]};
  for (const KeyList list : detail::all_lists) {
    const auto index = static_cast<std::uint32_t>(list);
    section(list).require_exactly(header_.size_of(list), detail::point_bytes<C>(list), "points");
    checksums_[index] = parts_.part<std::uint64_t>(detail::first_sums_part + index, "blocks' checksums");
    if (checksums_[index].size() != detail::ceil_div(header_.size_of(list), detail::checked_points))
      file.fail(fmt::format("the checksums do not cover its list {}; the key is damaged", name_of(list)));
  }
}

template <PairingCurve C>
KeyMatrices<typename C::Fr> PreparedKeyFile<C>::matrices() const {
  KeyMatrices<Fr> result;
  workers_.for_each(2, [&](std::size_t side) {
    SparseMatrix<Fr>& matrix = side == 0 ? result.a : result.b;
    matrix = parts_.matrix<Fr>(detail::first_matrix_part + (side == 0 ? 0 : 3), workers_);
    if (matrix.rows() > header_.domain_size || matrix.columns() > header_.wires)
      parts_.file().fail("its matrices do not fit its wires and its domain; the key is damaged");
  });
  return result;
}

template <PairingCurve C>
template <Group G>
void PreparedKeyFile<C>::read(const Workers& workers, KeyList list, std::size_t offset,
                              std::span<Affine<G>> out) const {
  detail::require_key_range(header_, list, offset, out);
  if (out.empty()) return;
  constexpr std::size_t block = detail::checked_points;
  const std::size_t start = section(list).offset(), last = offset + out.size();
  workers.for_each(detail::ceil_div(last, block) - offset / block, [&](std::size_t i) {
    const std::size_t index = offset / block + i, begin = index * block;
    const std::size_t end = std::min(begin + block, header_.size_of(list));
    // A block that reaches beyond `out` is read aside, since only the whole of it can be checked.
    std::vector<Affine<G>> aside(begin < offset || end > last ? end - begin : 0);
    const std::span<Affine<G>> points = aside.empty() ? out.subspan(begin - offset, end - begin) : aside;
    parts_.file().read(start + begin * sizeof(Affine<G>), std::as_writable_bytes(points));
    if (detail::crc64(std::as_bytes(points)) != checksums_[static_cast<std::size_t>(list)][index])
      parts_.refuse_checksum(fmt::format("points {} to {} in list {}", begin, end - 1, name_of(list)));
    parts_.naming_the_file([&] { detail::check_stored_points<G>(points, list, begin); });
    if (aside.empty()) return;
    const std::size_t from = std::max(begin, offset);
    std::ranges::copy(points.subspan(from - begin, std::min(end, last) - from), out.subspan(from - offset).begin());
  });
}

/// Whether a prepared key's file holds the A and B matrices. A program that makes its circuit's matrices itself, as a
/// Filecoin prover does, needs no copy there.
enum class StoreMatrices { yes, no };

/// Writes a key on the domain, a chunk at a time. The caller commits the file.
template <KeySource Source>
void write_prepared_key(OutputFile& file, const Source& source, const Workers& workers = Workers{1},
                        StoreMatrices store = StoreMatrices::yes) {
  using C = typename Source::CurveType;
  const KeyHeader<C>& header = source.header();
  if (!is_on_domain(header.convention))
    throw InputError("only a key on the domain can be written as a prepared key; make a KeyOnDomain of it first");
  file.declare(OutputKind::proving_key);
  detail::PartWriter out{file, "gkpk", detail::prepared_parts + 5, workers, typename C::Fr{}};
  detail::HeaderParts<C>::of(header).write(out);
  {
    const KeyMatrices<typename C::Fr> matrices =
        store == StoreMatrices::yes ? source.matrices() : KeyMatrices<typename C::Fr>{};
    out.put_matrix(matrices.a);
    out.put_matrix(matrices.b);
  }
  for (const KeyList list : detail::all_lists) {
    constexpr std::size_t block = detail::checked_points;
    std::vector<std::uint64_t> checksums(detail::ceil_div(header.size_of(list), block));
    out.container().begin_section(detail::prepared_section(list), header.size_of(list) * detail::point_bytes<C>(list));
    detail::for_key_chunks(source, workers, list, [&](std::size_t offset, auto points) {  // chunks are whole blocks
      workers.for_ranges(points.size(), block, [&](std::size_t begin, std::size_t end) {
        checksums[(offset + begin) / block] = detail::crc64(std::as_bytes(points.subspan(begin, end - begin)));
      });
      file.write(std::as_bytes(points));
    });
    out.put(checksums);
  }
  out.finish();
}

}  // namespace grothkit
