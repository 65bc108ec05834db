#pragma once

// snarkjs's .zkey files, which hold a proving key.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/io/detail/container.hpp>
#include <grothkit/io/detail/landmark.hpp>
#include <grothkit/io/detail/stored_points.hpp>
#include <span>
#include <vector>

namespace grothkit {
namespace detail {

/// The lists' sections are in the order of `KeyList`. They hold points exactly as `Affine` does.
constexpr std::uint32_t zkey_section(KeyList list) { return 5 + static_cast<std::uint32_t>(list); }

/// The header's section. The protocol is checked first, because the other sections' layouts depend on it.
inline Section groth16_header(const Container& container) {
  const auto protocol = container.section(1, "protocol").read<std::uint32_t>();
  if (protocol != 1) {
    const std::string name = protocol == 2 ? "PLONK" : protocol == 10 ? "fflonk" : fmt::format("protocol {}", protocol);
    container.file().fail(fmt::format("it is a {} key, and only Groth16 keys are supported", name));
  }
  return container.section(2, "header");
}

template <PairingCurve C>
constexpr bool fits_zkey() {
  static_assert(sizeof(G2Affine<C>) == 4 * sizeof(typename C::Fq) && sizeof(typename C::Fr) % 8 == 0,
                "a zkey holds only curves with G2 over Fq2 and fields of more than 32 bits: use bellman's format");
  return true;
}

}  // namespace detail

/// An open snarkjs proving key, as a `KeySource`. Opening checks the header and all sizes; points are checked as they
/// are read.
template <PairingCurve C>
class Zkey {
 public:
  using CurveType = C;
  static_assert(detail::fits_zkey<C>());
  using Fr = typename C::Fr;

  explicit Zkey(const InputFile& file);

  const KeyHeader<C>& header() const noexcept { return header_; }
  const VerifyingKey<C>& verifying_key() const noexcept { return header_.verifying_key; }

  /// The number of terms in the A and B matrices together.
  std::size_t term_count() const { return terms().remaining() / term_bytes; }

  KeyMatrices<Fr> matrices() const {
    KeyMatrices<Fr> result;
    landmark_.guard(file(), [&] { result = read_matrices(); });
    return result;
  }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const;

 private:
  struct Term {
    std::uint32_t matrix, row, wire;
    Fr coefficient;
  };
  static constexpr std::size_t term_bytes = 12 + sizeof(Fr);

  const InputFile& file() const noexcept { return container_.file(); }
  detail::Section section(KeyList list) const { return container_.section(detail::zkey_section(list), name_of(list)); }

  detail::Section terms() const {
    detail::Section in = container_.section(4, "coefficients");
    in.require_exactly(in.read<std::uint32_t>(), term_bytes, "coefficients");
    return in;
  }

  KeyMatrices<Fr> read_matrices() const;

  Term read_term(detail::Section& in) const {
    const auto bytes = in.read<std::array<std::byte, term_bytes>>();
    Term term;
    std::memcpy(&term.matrix, bytes.data(), 4);
    std::memcpy(&term.row, bytes.data() + 4, 4);
    std::memcpy(&term.wire, bytes.data() + 8, 4);
    std::memcpy(static_cast<void*>(&term.coefficient), bytes.data() + 12, sizeof(Fr));
    if (term.matrix > 1 || term.row >= header_.domain_size || term.wire >= header_.wires)
      file().fail(fmt::format("a coefficient is out of range: matrix {} of 2, row {} of {}, wire {} of {}", term.matrix,
                              term.row, header_.domain_size, term.wire, header_.wires));
    if (!term.coefficient.is_canonical())
      file().fail(fmt::format("a coefficient of row {} is not below the field's prime", term.row));
    // The file holds coefficient * R^2: one factor R more than Montgomery form.
    const bool is_one = term.coefficient.montgomery() == detail::Modulus<typename Fr::Spec>::r_squared;
    term.coefficient = is_one ? Fr::one() : Fr::from_montgomery_unchecked(term.coefficient.to_int());
    return term;
  }

  template <Group G>
  void read_point(detail::Section& in, Affine<G>& point, std::string_view name) const {
    point = in.read<Affine<G>>();
    if (const char* fault = detail::point_fault(point, PointCheck::curve))
      file().fail(fmt::format("the key's point {} {}; the key is damaged", name, fault));
  }

  detail::Container container_;
  detail::Landmark landmark_;
  KeyHeader<C> header_;
};

template <PairingCurve C>
Zkey<C>::Zkey(const InputFile& file) : container_(file, FileKind::zkey) {
  detail::Section in = detail::groth16_header(container_);
  const detail::FilePrime base_prime = in.read_prime();
  container_.require_scalar_field<Fr>(in.read_prime());
  if (base_prime != detail::prime_of<typename C::Fq>()) file.fail(fmt::format("its base field is not {}'s", C::name));
  header_.wires = in.read<std::uint32_t>();
  const std::size_t public_count = in.read<std::uint32_t>();
  header_.domain_size = in.read<std::uint32_t>();
  if (public_count >= header_.wires)
    file.fail(fmt::format("{} wires cannot hold the constant and {} public values", header_.wires, public_count));
  if (!std::has_single_bit(header_.domain_size))
    file.fail(fmt::format("its domain size {} is not a power of two", header_.domain_size));

  VerifyingKey<C>& key = header_.verifying_key;
  const std::size_t first_point = in.offset();
  read_point(in, key.alpha, "alpha");
  read_point(in, header_.beta_g1, "beta in G1");
  read_point(in, key.beta, "beta");
  read_point(in, key.gamma, "gamma");
  read_point(in, header_.delta_g1, "delta in G1");
  read_point(in, key.delta, "delta");
  landmark_ = {file, first_point, in.offset()};
  detail::Section ic = container_.section(3, "IC");
  ic.require_exactly(public_count + 1, sizeof(G1Affine<C>), "IC points");
  key.ic.resize(public_count + 1);
  for (std::size_t i = 0; i < key.ic.size(); ++i) read_point(ic, key.ic[i], fmt::format("IC[{}]", i));
  for (const KeyList list : detail::all_lists)
    section(list).require_exactly(header_.size_of(list), detail::point_bytes<C>(list), "points");
  terms();
}

template <PairingCurve C>
KeyMatrices<typename C::Fr> Zkey<C>::read_matrices() const {
  KeyMatrices<Fr> result;
  const std::size_t count = term_count();  // reserving too much is free, since unused pages are never touched
  for (SparseMatrix<Fr>* matrix : {&result.a, &result.b}) matrix->reserve(std::min(header_.domain_size, count), count);
  const auto append = [&](const Term& term) {
    SparseMatrix<Fr>& matrix = term.matrix == 0 ? result.a : result.b;
    if (term.row < matrix.rows()) return false;
    while (matrix.rows() < term.row) matrix.end_row();
    matrix.add_term(term.wire, term.coefficient);
    return true;
  };
  bool in_order = true;
  for (detail::Section in = terms(); in_order && in.remaining() != 0;) in_order = append(read_term(in));
  if (!in_order) {  // snarkjs writes rows in order, but the format does not promise it
    std::vector<Term> all;
    for (detail::Section in = terms(); in.remaining() != 0;) all.push_back(read_term(in));
    std::sort(all.begin(), all.end(), [](const Term& x, const Term& y) { return x.row < y.row; });
    result = {};
    for (const Term& term : all) append(term);
  }
  result.a.end_row();
  result.b.end_row();
  return result;
}

template <PairingCurve C>
template <Group G>
void Zkey<C>::read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
  detail::require_key_range(header_, list, offset, out);
  const std::size_t start = section(list).offset();
  workers.for_ranges(out.size(), 2048, [&](std::size_t begin, std::size_t end) {
    const std::span<Affine<G>> part = out.subspan(begin, end - begin);
    landmark_.guard(file(),
                    [&] { file().read(start + (offset + begin) * sizeof(Affine<G>), std::as_writable_bytes(part)); });
    try {
      detail::check_stored_points<G>(part, list, offset + begin);
    } catch (const InputError& error) {
      file().fail(error.what());
    }
  });
}

template <PairingCurve C>
Zkey<C> open_zkey(const InputFile& file) {
  return Zkey<C>{file};
}

namespace detail {

template <Prime F>
void write_zkey_terms(ContainerWriter& out, const KeyMatrices<F>& matrices) {
  const std::uint32_t count = out.count(matrices.a.terms().size() + matrices.b.terms().size(), "coefficients");
  out.begin_section(4, 4 + count * (12 + sizeof(F)));
  out.put(count);
  for (std::uint32_t row = 0; row < std::max(matrices.a.rows(), matrices.b.rows()); ++row) {
    for (const std::uint32_t which : {0U, 1U}) {
      const SparseMatrix<F>& matrix = which == 0 ? matrices.a : matrices.b;
      if (row >= matrix.rows()) continue;
      for (const MatrixTerm& term : matrix.row(row))
        out.put(which, row, term.wire, F::from_int_unchecked(matrix.coefficient(term).montgomery()));
    }
  }
}

}  // namespace detail

/// Writes a key that snarkjs and rapidsnark can prove with, a chunk at a time. It has no ceremony record, so
/// `snarkjs zkey verify` refuses it. The caller commits the file.
template <KeySource Source>
void write_zkey(OutputFile& file, const Source& source, const Workers& workers = Workers{1}) {
  using C = typename Source::CurveType;
  static_assert(detail::fits_zkey<C>());
  const KeyHeader<C>& header = source.header();
  const VerifyingKey<C>& key = header.verifying_key;
  header.require_convention(Convention::snarkjs, "a .zkey");
  file.declare(OutputKind::proving_key);
  detail::ContainerWriter out{file, "zkey", 1, 10};
  out.begin_section(1, 4);
  out.put(std::uint32_t{1});
  out.begin_section(2, 20 + 19 * sizeof(typename C::Fq) + sizeof(typename C::Fr));
  out.put_prime<typename C::Fq>();
  out.put_prime<typename C::Fr>();
  out.put(out.count(header.wires, "wires"), out.count(header.public_count(), "public values"),
          out.count(header.domain_size, "rows"));
  out.put(key.alpha, header.beta_g1, key.beta, key.gamma, header.delta_g1, key.delta);
  out.begin_section(3, key.ic.size() * sizeof(G1Affine<C>));
  file.write(std::as_bytes(std::span{key.ic}));
  detail::write_zkey_terms(out, source.matrices());
  for (const KeyList list : detail::all_lists) {
    out.begin_section(detail::zkey_section(list), header.size_of(list) * detail::point_bytes<C>(list));
    detail::for_key_chunks(source, workers, list,
                           [&](std::size_t /*offset*/, auto points) { file.write(std::as_bytes(points)); });
  }
  constexpr std::byte no_ceremony[68]{};  // a circuit hash and a count of contributions
  out.begin_section(10, sizeof no_ceremony);
  file.write(no_ceremony);
}

}  // namespace grothkit
