#pragma once

// The files of bellman and bellperson, which Zcash and Filecoin use. They have no magic word and name no curve.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/io/detail/container.hpp>
#include <grothkit/io/detail/landmark.hpp>
#include <grothkit/io/point_encoding.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace grothkit {

template <class C>
concept BellmanCurve = PairingCurve<C> && EncodableGroup<G1Group<C>>;

/// bellman's verifying key also carries two points of the proving key.
template <PairingCurve C>
struct BellmanVerifyingKey : VerifyingKey<C> {
  G1Affine<C> beta_g1{}, delta_g1{};

  static BellmanVerifyingKey of(const KeyHeader<C>& header) {
    return {header.verifying_key, header.beta_g1, header.delta_g1};
  }
};

namespace detail {

inline constexpr KeyList bellman_lists[] = {KeyList::h, KeyList::l, KeyList::a, KeyList::b_g1, KeyList::b_g2};

/// Reads from the front of a file.
class BellmanReader {
 public:
  /// Damage can make a file unrecognisable, so only one that is known to be something else is refused here.
  BellmanReader(const InputFile& file, FileKind kind, FileKind other_kind) : file_(file) {
    const FileKind found = file_kind(file);
    if (found == FileKind::unknown ? !impostor(file).empty() : found != kind && found != other_kind)
      file.fail(fmt::format("expected {} but found {}", name_of(kind), describe_content(file)));
  }

  std::size_t offset() const noexcept { return offset_; }
  void skip(std::size_t bytes) noexcept { offset_ += bytes; }

  /// Refuses the point at infinity, which bellman's files never hold.
  template <PointEncoding Encoding, class G>
  void point(Affine<G>& out, std::string_view name, PointCheck check = PointCheck::subgroup) {
    std::array<std::byte, encoded_size<G>(Encoding)> bytes{};
    read(bytes);
    if (const char* fault = finite_fault(bytes, check, out)) file_.fail(fmt::format("{} {}", name, fault));
  }

  /// The length of a list that fits the rest of the file.
  std::size_t count(std::size_t point_bytes, std::string_view list) {
    std::uint32_t big_endian = 0;
    read(std::as_writable_bytes(std::span{&big_endian, 1}));
    const std::size_t points = __builtin_bswap32(big_endian), left = file_.size() - offset_;
    if (points > left / point_bytes)
      file_.fail(fmt::format("the file is truncated: its list {} declares {} points but only {} bytes remain", list,
                             points, left));
    return points;
  }

  template <BellmanCurve C>
  BellmanVerifyingKey<C> verifying_key() {
    constexpr PointEncoding whole = PointEncoding::uncompressed;
    BellmanVerifyingKey<C> key;
    point<whole>(key.alpha, "the key's alpha");
    point<whole>(key.beta_g1, "the key's beta in G1");
    point<whole>(key.beta, "the key's beta");
    point<whole>(key.gamma, "the key's gamma");
    point<whole>(key.delta_g1, "the key's delta in G1");
    point<whole>(key.delta, "the key's delta");
    key.ic.resize(count(sizeof(G1Affine<C>), "IC"));
    if (key.ic.empty()) file_.fail("the key has no IC points; it needs at least the constant's");
    for (std::size_t i = 0; i < key.ic.size(); ++i)
      point<whole>(key.ic[i], fmt::format("the key's IC[{}]", i), PointCheck::curve);
    return key;
  }

  template <class G>
  static const char* finite_fault(std::span<const std::byte> bytes, PointCheck check, Affine<G>& point) {
    const char* fault = decoding_fault(bytes, check, point);
    return fault == nullptr && point.is_infinity() ? "is the point at infinity" : fault;
  }

 private:
  void read(std::span<std::byte> out) {
    file_.read(offset_, out);
    offset_ += out.size();
  }

  const InputFile& file_;
  std::size_t offset_ = 0;
};

template <PointEncoding Encoding, class G>
std::array<std::byte, encoded_size<G>(Encoding)> encode_finite(const Affine<G>& point) {
  if (point.is_infinity()) throw InputError("bellman's files cannot hold the point at infinity");
  return encode_point<Encoding>(point);
}

template <PointEncoding Encoding, class G>
void append_finite(std::vector<std::byte>& out, const Affine<G>& point) {
  const auto bytes = encode_finite<Encoding>(point);
  out.insert(out.end(), bytes.begin(), bytes.end());
}

inline void append_count(std::vector<std::byte>& out, std::size_t count) {
  const std::uint32_t value = ContainerWriter::count(count, "points");
  for (const int shift : {24, 16, 8, 0}) out.push_back(static_cast<std::byte>(value >> shift));
}

}  // namespace detail

/// A proof: three compressed points, 192 bytes on BLS12-381. They are checked to be in their subgroups.
template <BellmanCurve C>
Proof<C> read_bellman_proof(const InputFile& file) {
  detail::BellmanReader in{file, FileKind::bellman_proof, FileKind::bellman_proof};
  if (constexpr std::size_t size = sizeof(Proof<C>) / 2; file.size() != size)
    file.fail(fmt::format("expected a bellman proof of {} bytes but found {} bytes in {}", size, file.size(),
                          describe_content(file)));
  Proof<C> proof;
  in.point<PointEncoding::compressed>(proof.a, "point A of the proof");
  in.point<PointEncoding::compressed>(proof.b, "point B of the proof");
  in.point<PointEncoding::compressed>(proof.c, "point C of the proof");
  return proof;
}

/// From a verifying key, or from the front of a Parameters file. The points are checked to be on the curve, and the
/// fixed ones in their subgroups. The subgroup of the many IC points is left to `Verifier`.
template <BellmanCurve C>
BellmanVerifyingKey<C> read_bellman_verifying_key(const InputFile& file) {
  return detail::BellmanReader{file, FileKind::bellman_verifying_key, FileKind::bellman_parameters}.verifying_key<C>();
}

template <BellmanCurve C>
std::vector<std::byte> to_bellman(const Proof<C>& proof) {
  std::vector<std::byte> bytes;
  const auto put = [&](const auto&... points) {
    (detail::append_finite<PointEncoding::compressed>(bytes, points), ...);
  };
  put(proof.a, proof.b, proof.c);
  return bytes;
}

template <BellmanCurve C>
std::vector<std::byte> to_bellman(const BellmanVerifyingKey<C>& key) {
  std::vector<std::byte> bytes;
  const auto put = [&](const auto&... points) {
    (detail::append_finite<PointEncoding::uncompressed>(bytes, points), ...);
  };
  put(key.alpha, key.beta_g1, key.beta, key.gamma, key.delta_g1, key.delta);
  detail::append_count(bytes, key.ic.size());
  for (const G1Affine<C>& point : key.ic) put(point);
  return bytes;
}

/// An open Parameters file, as a `KeySource` with no matrices: see `with_circuit`. Opening checks the verifying key and
/// all sizes; other points are checked as they are read. A ceremony's record after the last list is ignored.
template <BellmanCurve C>
class BellmanParameters {
 public:
  using CurveType = C;

  explicit BellmanParameters(InputFile file) : file_(std::move(file)) {
    detail::BellmanReader in{file_, FileKind::bellman_parameters, FileKind::bellman_parameters};
    const BellmanVerifyingKey<C> key = in.verifying_key<C>();
    landmark_ = {file_, 0, 3 * (sizeof(G1Affine<C>) + sizeof(G2Affine<C>))};  // alpha to delta
    std::size_t sizes[5]{};
    const auto size = [&](KeyList list) -> std::size_t& { return sizes[static_cast<std::size_t>(list)]; };
    for (const KeyList list : detail::bellman_lists) {
      const std::size_t bytes = list == KeyList::b_g2 ? sizeof(G2Affine<C>) : sizeof(G1Affine<C>);
      size(list) = in.count(bytes, name_of(list));
      starts_[static_cast<std::size_t>(list)] = in.offset();
      in.skip(size(list) * bytes);
    }
    header_ = {key,
               key.beta_g1,
               key.delta_g1,
               key.ic.size() + size(KeyList::l),
               size(KeyList::h) + 1,
               Convention::bellman,
               size(KeyList::a),
               size(KeyList::b_g2)};
    if (!std::has_single_bit(header_.domain_size))
      file_.fail(fmt::format("its list H has {} points, which is not one less than a power of two", size(KeyList::h)));
    if (size(KeyList::b_g1) != header_.b_count || std::max(header_.a_count, header_.b_count) > header_.wires)
      file_.fail(
          fmt::format("its lists of {} A points, and {} and {} B points, do not fit {} wires; the key is damaged",
                      header_.a_count, size(KeyList::b_g1), header_.b_count, header_.wires));
  }

  const KeyHeader<C>& header() const noexcept { return header_; }
  const VerifyingKey<C>& verifying_key() const noexcept { return header_.verifying_key; }
  static KeyMatrices<typename C::Fr> matrices() { return {}; }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    detail::require_key_range(header_, list, offset, out);
    workers.for_ranges(out.size(), 2048, [&](std::size_t begin, std::size_t end) {
      // An encoded point is as long as a decoded one, so each is decoded where it was read.
      landmark_.guard(file_, [&] {
        file_.read(starts_[static_cast<std::size_t>(list)] + (offset + begin) * sizeof(Affine<G>),
                   std::as_writable_bytes(out.subspan(begin, end - begin)));
      });
      for (std::size_t i = begin; i < end; ++i) {
        const Affine<G> encoded = out[i];
        if (const char* fault =
                detail::BellmanReader::finite_fault(std::as_bytes(std::span{&encoded, 1}), PointCheck::curve, out[i]))
          file_.fail(detail::damaged_point(list, offset + i, fault));
      }
    });
  }

 private:
  InputFile file_;
  detail::Landmark landmark_;
  KeyHeader<C> header_;
  std::size_t starts_[5]{};
};

template <BellmanCurve C>
BellmanParameters<C> open_bellman_parameters(const InputFile& file) {
  return BellmanParameters<C>{file};
}

/// Writes a key of the bellman convention, a chunk at a time. The caller commits the file.
template <KeySource Source>
  requires BellmanCurve<typename Source::CurveType>
void write_bellman_parameters(OutputFile& file, const Source& source, const Workers& workers = Workers{1}) {
  using C = typename Source::CurveType;
  source.header().require_convention(Convention::bellman, "bellman parameters");
  file.declare(OutputKind::proving_key);
  file.write(to_bellman(BellmanVerifyingKey<C>::of(source.header())));
  for (const KeyList list : detail::bellman_lists) {
    std::vector<std::byte> bytes;
    detail::append_count(bytes, source.header().size_of(list));
    file.write(bytes);
    detail::for_key_chunks(source, workers, list, [&](std::size_t /*offset*/, auto points) {
      constexpr std::size_t each = sizeof(points[0]);
      bytes.resize(each * points.size());
      workers.for_ranges(points.size(), 2048, [&](std::size_t i, std::size_t end) {
        for (; i < end; ++i)
          std::ranges::copy(detail::encode_finite<PointEncoding::uncompressed>(points[i]), &bytes[each * i]);
      });
      file.write(bytes);
    });
  }
}

}  // namespace grothkit
