#include "parsers.hpp"

#include <algorithm>
#include <cstring>
#include <grothkit/ceremony/ptau.hpp>
#include <grothkit/ceremony/record.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/io/io.hpp>
#include <stdexcept>

#include "../../examples/apps/common/parse_size.hpp"

namespace fuzz {
namespace {

using namespace grothkit;

class Meaning {
 public:
  std::string text;

  void add(std::size_t count) { text += fmt::format("{};", count); }

  template <Prime F>
  void add(const F& value) {
    expect(value.is_canonical());
    text.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  template <Group G>
  void add(const Affine<G>& point) {
    expect(point.x.is_canonical() && point.y.is_canonical() && point.on_curve());
    text.append(reinterpret_cast<const char*>(&point), sizeof point);
  }

  template <class T>
  void add(const std::vector<T>& values) {
    add(values.size());
    for (const T& value : values) add(value);
  }

  template <Prime F>
  void add(const SparseMatrix<F>& matrix, std::size_t wires) {
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      add(matrix.row(row).size());
      for (const MatrixTerm& term : matrix.row(row)) {
        expect(term.wire < wires);
        add_all(std::size_t{term.wire}, matrix.coefficient(term));
      }
    }
  }

  template <Prime F>
  void add(const R1cs<F>& r1cs) {
    expect(r1cs.public_count < r1cs.wires && r1cs.a.rows() == r1cs.b.rows() && r1cs.a.rows() == r1cs.c.rows());
    add_all(r1cs.wires, r1cs.public_count);
    for (const auto* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) add(*matrix, r1cs.wires);
  }

  template <class C>
  void add(const Proof<C>& proof) {
    add_all(proof.a, proof.b, proof.c);
  }

  template <class C>
  void add(const VerifyingKey<C>& key) {
    add_all(key.alpha, key.beta, key.gamma, key.delta, key.ic);
  }

  template <KeySource Source>
  void add_key(const Source& key) {
    using C = typename Source::CurveType;
    const KeyHeader<C>& header = key.header();
    add_all(header.verifying_key, header.beta_g1, header.delta_g1, header.wires, header.domain_size);
    const auto matrices = key.matrices();
    for (const auto* matrix : {&matrices.a, &matrices.b}) {
      expect(matrix->rows() <= header.domain_size);
      add(*matrix, header.wires);
    }
    for (const KeyList list : {KeyList::a, KeyList::b_g1, KeyList::b_g2, KeyList::l, KeyList::h}) {
      detail::for_key_chunks(key, Workers{1}, list, [&](std::size_t /*offset*/, auto points) {
        for (const auto& point : points) add(point);
      });
    }
  }

  template <Group G>
  void add_list(const Ptau<Bn254>& ptau, PtauList list) {
    std::vector<Affine<G>> points(ptau.size_of(list));
    ptau.read_powers<G>(Workers{1}, list, 0, points);
    add(points);
    for (std::size_t size = 1; ptau.is_prepared() && size <= ptau.largest_basis(list); size *= 2) {
      points.resize(size);
      ptau.read_basis<G>(Workers{1}, list, size, 0, points);
      add(points);
    }
  }

  void add(const Contribution<Bn254>& entry) {
    add_all(entry.delta, entry.base, entry.base_d, entry.challenge_d);
    text += entry.name;
    if (entry.beacon) expect(!entry.beacon->value.empty() && entry.beacon->exponent <= Beacon::max_exponent);
  }

  static void expect(bool holds) {
    if (!holds) throw std::logic_error("a reader let a bad value through");
  }

 private:
  template <class... T>
  void add_all(const T&... values) {
    (add(values), ...);
  }
};

}  // namespace

std::string meaning(std::string_view parser, std::string_view bytes) {
  if (parser == "circom") return circom_meaning(bytes);
  if (parser == "filecoin") return filecoin_meaning(bytes);
  using Fr = Bn254::Fr;
  const InputFile file = InputFile::from_memory(bytes, "sample");
  Meaning out;
  if (parser == "size") {
    const std::optional<std::size_t> size = apps::parse_bytes(bytes);
    if (!size) file.fail("it is no size");
    Meaning::expect(*size < 1'000'000'000'000'000'000 && apps::parse_bytes(std::to_string(*size)) == size);
    return std::to_string(*size);
  }
  if (parser == "r1cs") {
    out.add(read_r1cs<Fr>(file));
  } else if (parser == "wtns") {
    const std::vector<Fr> values = read_wtns<Fr>(file);
    out.add(values);
    if (!values.empty() && values[0] == Fr::one()) Meaning::expect(read_packed_wtns<Fr>(file, 0).unpack() == values);
  } else if (parser == "zkey") {
    out.add_key(open_zkey<Bn254>(file));
  } else if (parser == "prepared" && file_kind(file) == FileKind::partial_key) {
    const detail::PartReader in{file, FileKind::partial_key, detail::partial_parts, ""};
    out.add(detail::HeaderParts<Bn254>::read(in).counts);
    const PartialKey<Bn254> partial = detail::read_partial_state<Bn254>(in, Workers{1});
    out.add(std::size_t{partial.steps_done});
    for (const auto* list : {&partial.h, &partial.l, &partial.work}) out.add(*list);
  } else if (parser == "prepared") {
    out.add_key(PreparedKeyFile<Bn254>{file});
  } else if (parser == "ptau") {
    const Ptau<Bn254> ptau{file};
    out.add(ptau.beta_g2());
    out.add_list<G2Group<Bn254>>(ptau, PtauList::tau_g2);
    for (const PtauList list : {PtauList::tau_g1, PtauList::alpha_tau, PtauList::beta_tau})
      out.add_list<G1Group<Bn254>>(ptau, list);
  } else if (parser == "record") {
    if (const auto record = read_ceremony_record<Bn254>(file)) out.add(record->contributions);
  } else if (parser == "compiled") {
    visit_curve_of<Bn254, Bls12_381>(
        file, [&]<class C>(C) { out.add(CompiledCircuit{file}.r1cs<typename C::Fr>(Workers{1})); });
  } else if (parser == "bellman") {
    const FileKind kind = file_kind(file);
    if (kind == FileKind::bellman_proof) {
      out.add(read_bellman_proof<Bls12_381>(file));
    } else if (kind == FileKind::bellman_verifying_key) {
      out.add(read_bellman_verifying_key<Bls12_381>(file));
    } else {
      out.add_key(open_bellman_parameters<Bls12_381>(file));
    }
  } else if (const JsonKind kind = json_kind(file); kind == JsonKind::public_values) {
    out.add(read_public_json<Fr>(file));
  } else {
    visit_curve_of<Bn254, Bls12_381>(file, [&]<class C>(C) {
      if (holds(kind, JsonKind::public_values)) out.add(read_public_json<typename C::Fr>(file));
      holds(kind, JsonKind::proof) ? out.add(read_proof_json<C>(file)) : out.add(read_verifying_key_json<C>(file));
    });
  }
  return out.text;
}

std::string with_right_checksums(std::string_view bytes) {
  std::string sealed{bytes};
  std::uint64_t sums[14]{};  // of the sections from 3 on
  std::span<char> stored;
  for (std::size_t at = 12; at + 12 <= bytes.size();) {
    std::uint32_t id = 0;
    std::uint64_t size = 0;
    std::memcpy(&id, &bytes[at], sizeof id);
    std::memcpy(&size, &bytes[at + 4], sizeof size);
    at += 12;
    if (size > bytes.size() - at) break;
    if (id == 2 && size <= sizeof sums) stored = {&sealed[at], size};
    if (id >= 3 && id - 3 < std::size(sums))
      sums[id - 3] = detail::checksum(std::as_bytes(std::span{bytes.substr(at, size)}), Workers{1});
    at += size;
  }
  if (!stored.empty()) std::memcpy(stored.data(), sums, stored.size());
  return sealed;
}

}  // namespace fuzz
