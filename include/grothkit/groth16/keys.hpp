#pragma once

// Proofs, verifying keys and proving keys, and the concept through which any key is read.

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/curve/validate.hpp>
#include <grothkit/groth16/detail/key_weakness.hpp>
#include <grothkit/groth16/detail/subgroup_batch.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace grothkit {

template <PairingCurve C>
struct Proof {
  G1Affine<C> a{};
  G2Affine<C> b{};
  G1Affine<C> c{};

  friend bool operator==(const Proof&, const Proof&) = default;
};

/// All that a verifier is sent.
template <PairingCurve C>
struct ProvedStatement {
  Proof<C> proof{};
  std::vector<typename C::Fr> public_values{};
};

/// A verifier was given a key for which proofs can be made without a witness.
class ForgeableKeyError : public InputError {
 public:
  explicit ForgeableKeyError(std::string_view weakness)
      : InputError(fmt::format("the verifying key has {}, so anyone can forge proofs for it; use the key of a finished "
                               "ceremony",
                               weakness)) {}
};

template <PairingCurve C>
struct VerifyingKey {
  G1Affine<C> alpha{};
  G2Affine<C> beta{}, gamma{}, delta{};
  std::vector<G1Affine<C>> ic{};  ///< one point for the constant, then one for each public value

  std::size_t public_count() const noexcept { return ic.empty() ? 0 : ic.size() - 1; }

  /// A relation among the key's points that lets anyone forge proofs, such as "gamma = delta", which every snarkjs key
  /// has until its first contribution. It costs up to four pairings.
  std::optional<std::string> weakness() const {
    std::optional<std::string> found = detail::fixed_point_weakness<C>(alpha, beta, gamma, delta);
    return found ? found : detail::input_point_weakness<C>(alpha, ic);
  }

  bool is_forgeable() const { return weakness().has_value(); }

  /// Throws `ForgeableKeyError` if the key has a weakness.
  void refuse_if_forgeable() const {
    if (const std::optional<std::string> found = weakness()) throw ForgeableKeyError(*found);
  }

  /// Throws `InputError` unless every point is in its subgroup, and the four fixed ones are finite.
  void validate(const Workers& workers = Workers{1}) const {
    if (ic.empty()) throw InputError("the verifying key has no IC points; it needs at least the constant's");
    const auto check = [](const auto& point, const char* name) {
      if (point.is_infinity()) throw InputError(fmt::format("the verifying key's {} is the point at infinity", name));
      grothkit::validate(point, fmt::format("the verifying key's {}", name));
    };
    check(alpha, "alpha");
    check(beta, "beta");
    check(gamma, "gamma");
    check(delta, "delta");
    const auto check_each = [&](PointCheck how) {
      workers.for_each(ic.size(), [&](std::size_t i) {
        if (const char* fault = detail::point_fault(ic[i], how))
          throw InputError(fmt::format("the verifying key's IC[{}] {}", i, fault));
      });
    };
    // Every point of a BN curve is in G1. Elsewhere a long list is checked as a whole, and singly only to name a fault.
    if (!BnCurve<C> && ic.size() >= detail::least_subgroup_batch) {
      check_each(PointCheck::curve);
      if (detail::all_in_subgroup<G1Group<C>>(ic, workers)) return;
    }
    check_each(PointCheck::subgroup);
  }

  friend bool operator==(const VerifyingKey&, const VerifyingKey&) = default;
};

/// The long lists of a proving key. All but `b_g2` are in G1.
enum class KeyList { a, b_g1, b_g2, l, h };

constexpr std::string_view name_of(KeyList list) {
  constexpr std::string_view names[] = {"A", "B in G1", "B in G2", "L", "H"};
  return names[static_cast<std::size_t>(list)];
}

/// The part of a proving key that does not grow with the circuit.
template <PairingCurve C>
struct KeyHeader {
  VerifyingKey<C> verifying_key{};
  G1Affine<C> beta_g1{}, delta_g1{};
  std::size_t wires = 0, domain_size = 0;
  Convention convention = Convention::snarkjs;
  std::size_t a_count = 0, b_count = 0;  ///< the wires in the A and B lists, if the form filters them

  std::size_t public_count() const noexcept { return verifying_key.public_count(); }

  KeyForm form() const noexcept { return form_of(convention); }

  /// The wire that the first point of L is for.
  std::size_t first_l_wire() const noexcept { return form().has_public_l_points ? 0 : public_count() + 1; }

  /// The points that the key stores of a list.
  std::size_t size_of(KeyList list) const noexcept {
    if (list == KeyList::l) return wires - first_l_wire();
    if (list == KeyList::h) return domain_size - form().missing_h_points;
    if (!form().filters_wires) return wires;
    return list == KeyList::a ? a_count : b_count;
  }

  /// The points that a prover keeps: it puts infinity before L and after H, so that each is as long as its scalars.
  std::size_t padded_size_of(KeyList list) const noexcept {
    return list == KeyList::l ? wires : list == KeyList::h ? domain_size : size_of(list);
  }

  /// For the writer of a file format, which holds keys of one convention. Throws `InputError` for any other key.
  void require_convention(Convention needed, std::string_view format) const {
    if (convention != needed)
      throw InputError(fmt::format("only a key of the {} convention can be written as {}{}", form_of(needed).name,
                                   format, is_on_domain(convention) ? ", and not once it is prepared" : ""));
  }

  /// These throw `InputError` unless a circuit of that size can be the key's.
  void require_wires(std::size_t public_values, std::size_t all_wires) const {
    if (public_values != public_count() || all_wires != wires)
      throw InputError(fmt::format("the circuit has {} wires and {} public values but the key was made for {} and {}",
                                   all_wires, public_values, wires, public_count()));
  }

  void require_used_wires(std::size_t in_a, std::size_t in_b) const {
    if (in_a == a_count && in_b == b_count) return;
    const bool unfiltered = a_count == wires && b_count == wires;
    throw InputError(fmt::format("the circuit uses {} wires in A and {} in B but the key was made for {} and {}{}",
                                 in_a, in_b, a_count, b_count,
                                 unfiltered ? "; if it is snarkjs's .mpcparams export, prove with the .zkey" : ""));
  }

  void require_shape(std::size_t constraints, std::size_t public_values, std::size_t all_wires) const {
    require_wires(public_values, all_wires);
    if (const std::size_t size = Qap<typename C::Fr>::domain_size_for(constraints, public_values, convention);
        size != domain_size)
      throw InputError(fmt::format("the circuit's {} constraints take a domain of {} rows but the key was made for {}",
                                   constraints, size, domain_size));
  }
};

/// The A and B matrices of a key: the constraints, then a row for the constant and for each public wire. They have no
/// rows if the key came without them.
template <Prime F>
struct KeyMatrices {
  SparseMatrix<F> a{}, b{};

  static KeyMatrices of(const R1cs<F>& r1cs) {
    KeyMatrices matrices;
    const std::size_t inputs = r1cs.public_count + 1;
    for (const auto& [to, from] : {std::pair{&matrices.a, &r1cs.a}, {&matrices.b, &r1cs.b}}) {
      to->reserve(from->rows() + inputs, from->terms().size() + inputs);
      to->append_rows(*from, [](std::uint32_t wire) { return wire; });
    }
    for (std::size_t wire = 0; wire <= r1cs.public_count; ++wire) {
      matrices.a.add_term(static_cast<std::uint32_t>(wire), F::one());
      matrices.a.end_row();
      matrices.b.end_row();
    }
    return matrices;
  }
};

/// Where a proving key comes from: a file, memory, or `KeyGenerator`. `read` fills `out` from `offset` in a list, with
/// points that are on the curve, so a key never has to be whole in host memory. A source may also have
/// `circuit()`, an `R1cs` that is then used in place of `matrices()`, which spares a copy.
template <class S>
concept KeySource =
    PairingCurve<typename S::CurveType> &&
    requires(const S& source, const Workers& workers, std::size_t offset, std::span<G1Affine<typename S::CurveType>> g1,
             std::span<G2Affine<typename S::CurveType>> g2) {
      { source.header() } -> std::convertible_to<const KeyHeader<typename S::CurveType>&>;
      { source.matrices() } -> std::convertible_to<const KeyMatrices<typename S::CurveType::Fr>&>;
      source.read(workers, KeyList::a, offset, g1);
      source.read(workers, KeyList::b_g2, offset, g2);
    };

namespace detail {

inline constexpr KeyList all_lists[] = {KeyList::a, KeyList::b_g1, KeyList::b_g2, KeyList::l, KeyList::h};

/// Files store points as they lie in memory, so those must have no padding.
template <PairingCurve C>
constexpr std::size_t point_bytes(KeyList list) {
  static_assert(std::has_unique_object_representations_v<G1Affine<C>> &&
                std::has_unique_object_representations_v<G2Affine<C>>);
  return list == KeyList::b_g2 ? sizeof(G2Affine<C>) : sizeof(G1Affine<C>);
}

template <class C, Group G>
void require_key_range(const KeyHeader<C>& header, KeyList list, std::size_t offset, std::span<Affine<G>> out) {
  const std::size_t size = header.size_of(list);
  if ((list == KeyList::b_g2) != (G::index == 2) || offset > size || out.size() > size - offset)
    throw InputError(fmt::format("cannot read {} {} points at {} from the key's list {} of {}", out.size(), G::name,
                                 offset, name_of(list), size));
}

inline std::string damaged_point(KeyList list, std::size_t index, const char* fault) {
  return fmt::format("point {} of the key's list {} {}; the key is damaged", index, name_of(list), fault);
}

template <Group G>
void check_key_points(std::span<const Affine<G>> points, PointCheck check, KeyList list, std::size_t offset) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (const char* fault = point_fault(points[i], check)) throw InputError(damaged_point(list, offset + i, fault));
  }
}

/// Passes a whole list to `consume(offset, points)`, a few megabytes at a time.
template <KeySource Source, class Consume>
void for_key_chunks(const Source& source, const Workers& workers, KeyList list, Consume consume) {
  const std::size_t size = source.header().size_of(list);
  const auto in_chunks = [&]<class P>(P /*point*/) {
    HostBuffer<P> buffer{std::min(size, std::size_t{1} << 18)};
    for (std::size_t offset = 0; offset < size; offset += buffer.size()) {
      const std::span<P> chunk{buffer.data(), std::min(buffer.size(), size - offset)};
      source.read(workers, list, offset, chunk);
      consume(offset, std::span<const P>{chunk});
    }
  };
  if (list == KeyList::b_g2) return in_chunks(G2Affine<typename Source::CurveType>{});
  in_chunks(G1Affine<typename Source::CurveType>{});
}

}  // namespace detail

/// A whole proving key in host memory.
template <PairingCurve C>
class ProvingKey {
 public:
  using CurveType = C;

  template <KeySource Source>
  ProvingKey(const Source& source, const Workers& workers) : header_(source.header()), matrices_(source.matrices()) {
    for (const KeyList list : {KeyList::a, KeyList::b_g1, KeyList::l, KeyList::h}) {
      auto& points = g1_[static_cast<std::size_t>(list)];
      points.resize(header_.size_of(list));
      source.read(workers, list, 0, std::span{points});
    }
    g2_.resize(header_.size_of(KeyList::b_g2));
    source.read(workers, KeyList::b_g2, 0, std::span{g2_});
  }

  const KeyHeader<C>& header() const noexcept { return header_; }
  const VerifyingKey<C>& verifying_key() const noexcept { return header_.verifying_key; }
  const KeyMatrices<typename C::Fr>& matrices() const noexcept { return matrices_; }

  template <Group G>
  void read(const Workers& /*workers*/, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    detail::require_key_range(header_, list, offset, out);
    if constexpr (G::index == 2) {
      std::copy_n(g2_.data() + offset, out.size(), out.begin());
    } else {
      std::copy_n(g1_[static_cast<std::size_t>(list)].data() + offset, out.size(), out.begin());
    }
  }

 private:
  KeyHeader<C> header_;
  KeyMatrices<typename C::Fr> matrices_;
  std::vector<G1Affine<C>> g1_[5];
  std::vector<G2Affine<C>> g2_;
};

}  // namespace grothkit
