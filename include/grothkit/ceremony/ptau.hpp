#pragma once

// snarkjs's .ptau files, which hold the powers of tau: the part of a ceremony that serves every circuit up to a size.

#include <fmt/format.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/workers.hpp>
#include <grothkit/curve/validate.hpp>
#include <grothkit/field/square_root.hpp>
#include <grothkit/io/detail/container.hpp>
#include <span>
#include <string_view>

namespace grothkit {

/// The powers of tau times 1, in both groups, and times alpha and beta, in G1.
enum class PtauList { tau_g1, tau_g2, alpha_tau, beta_tau };

constexpr std::string_view name_of(PtauList list) {
  constexpr std::string_view names[] = {"tau in G1", "tau in G2", "alpha tau", "beta tau"};
  return names[static_cast<std::size_t>(list)];
}

namespace detail {

inline constexpr PtauList ptau_lists[] = {PtauList::tau_g1, PtauList::tau_g2, PtauList::alpha_tau, PtauList::beta_tau};
constexpr std::uint32_t powers_section(PtauList list) { return 2 + static_cast<std::uint32_t>(list); }
constexpr std::uint32_t bases_section(PtauList list) { return 12 + static_cast<std::uint32_t>(list); }

}  // namespace detail

/// An open .ptau file. Opening checks the header and all sizes, and points are checked to be on the curve as they are
/// read. Nothing checks that they are powers of one number, or the ceremony that made them.
template <PairingCurve C>
class Ptau {
 public:
  explicit Ptau(const InputFile& file) : container_(file, FileKind::ptau) {
    detail::Section header = container_.section(1, "header");
    if (header.read_prime() != detail::prime_of<typename C::Fq>())
      file.fail(fmt::format("it is not for {}; the files come from different curves", C::name));
    power_ = header.read<std::uint32_t>();
    if (power_ == 0 || power_ > two_adicity<typename C::Fr>)
      file.fail(fmt::format("its power is {}, and {} allows 1 to {}", power_, C::name, two_adicity<typename C::Fr>));
    for (const PtauList list : detail::ptau_lists) prepared_ = prepared_ || container_.has(detail::bases_section(list));
    for (const PtauList list : detail::ptau_lists) {
      const std::size_t bytes = list == PtauList::tau_g2 ? sizeof(G2Affine<C>) : sizeof(G1Affine<C>);
      section(list, false).require_exactly(size_of(list), bytes, "points");
      if (prepared_) section(list, true).require_exactly(2 * largest_basis(list) - 1, bytes, "points");
    }
    detail::Section beta = container_.section(6, "beta in G2");
    beta.require_exactly(1, sizeof beta_g2_, "points");
    beta_g2_ = beta.read<G2Affine<C>>();
    if (const char* fault = detail::point_fault(beta_g2_, PointCheck::subgroup))
      file.fail(fmt::format("its point beta in G2 {}; the file is damaged", fault));
    contributions_ = container_.section(7, "contributions").template read<std::uint32_t>();
  }

  const InputFile& file() const noexcept { return container_.file(); }

  /// It serves circuits whose domain has up to 2^power rows.
  unsigned power() const noexcept { return power_; }
  std::size_t contributions() const noexcept { return contributions_; }

  /// Whether it has the Lagrange bases too, which spare each setup their transforms.
  bool is_prepared() const noexcept { return prepared_; }

  const G2Affine<C>& beta_g2() const noexcept { return beta_g2_; }

  /// The number of powers in a list.
  std::size_t size_of(PtauList list) const noexcept { return largest_basis(list) - (list == PtauList::tau_g1 ? 1 : 0); }

  /// A prepared file has a basis for each power of two up to this.
  std::size_t largest_basis(PtauList list) const noexcept {
    return std::size_t{list == PtauList::tau_g1 ? 2U : 1U} << power_;
  }

  /// Fills `out` with a list's powers from `first` on.
  template <Group G>
  void read_powers(const Workers& workers, PtauList list, std::size_t first, std::span<Affine<G>> out) const {
    read(workers, list, false, first, out);
  }

  /// Fills `out` with the points of the Lagrange basis for a domain of `size` rows, from `first` on.
  template <Group G>
  void read_basis(const Workers& workers, PtauList list, std::size_t size, std::size_t first,
                  std::span<Affine<G>> out) const {
    if (!std::has_single_bit(size) || first > size || out.size() > size - first)
      file().fail(fmt::format("it has no basis of {} points with {} from {} on", size, out.size(), first));
    read(workers, list, true, size - 1 + first, out);
  }

 private:
  detail::Section section(PtauList list, bool bases) const {
    return container_.section(bases ? detail::bases_section(list) : detail::powers_section(list),
                              fmt::format("{}{}", bases ? "prepared " : "", name_of(list)));
  }

  template <Group G>
  void read(const Workers& workers, PtauList list, bool bases, std::size_t first, std::span<Affine<G>> out) const {
    const detail::Section in = section(list, bases);
    const std::size_t size = in.remaining() / sizeof(Affine<G>);
    if ((list == PtauList::tau_g2) != (G::index == 2) || first > size || out.size() > size - first)
      file().fail(fmt::format("its list {} has no {} {} points at {}", name_of(list), out.size(), G::name, first));
    workers.for_ranges(out.size(), 2048, [&](std::size_t i, std::size_t end) {
      file().read(in.offset() + (first + i) * sizeof(Affine<G>), std::as_writable_bytes(out.subspan(i, end - i)));
      for (; i < end; ++i) {
        if (const char* fault = detail::point_fault(out[i], PointCheck::curve))
          file().fail(fmt::format("point {} of its {}list {} {}; the file is damaged", first + i,
                                  bases ? "prepared " : "", name_of(list), fault));
      }
    });
  }

  detail::Container container_;
  G2Affine<C> beta_g2_;
  unsigned power_ = 0;
  std::size_t contributions_ = 0;
  bool prepared_ = false;
};

}  // namespace grothkit
