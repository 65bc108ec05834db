#pragma once

// Ethereum's precompiles, written over the library, to run their published vectors.

#include <grothkit/grothkit.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "test.hpp"

namespace test {

/// Reads and writes hexadecimal text. BN254 has 32-byte coordinates with c1 first; the BLS curves 64 bytes with c0
/// first.
template <class C>
class Precompile {
 public:
  explicit Precompile(std::string input) : input_(std::move(input)) {}

  template <class G>
  std::string add() {
    const auto p = point<G>(false), q = point<G>(false);
    return finish(grothkit::Point<G>{p} + q);
  }

  template <class G>
  std::string multiply() {
    const auto p = point<G>(true);
    return finish(grothkit::Point<G>{p} * number(64));
  }

  template <class G, class B>
  std::string msm(const B& backend, bool drop_top_bit = false) {
    std::vector<grothkit::Affine<G>> bases;
    std::vector<typename C::Fr> scalars;
    const auto r = C::Fr::modulus.template resized<8>();
    do {
      bases.push_back(point<G>(true));
      auto scalar = number(64);
      if (drop_top_bit) scalar.limbs[3] &= ~std::uint64_t{0} >> 1;
      while (scalar >= r) scalar = scalar - r;
      scalars.emplace_back(scalar);
    } while (at_ < input_.size());
    return finish(grothkit::msm(backend, bases, scalars));
  }

  std::string pairing() {
    if (!bn && input_.empty()) throw grothkit::InputError("empty input");
    auto product = grothkit::Fq12<C>::one();
    while (at_ < input_.size()) {
      const auto p = point<grothkit::G1Group<C>>(true);
      product *= grothkit::pairing<C>(p, point<grothkit::G2Group<C>>(true));
    }
    return std::string(63, '0') + (product == grothkit::Fq12<C>::one() ? '1' : '0');
  }

 private:
  static constexpr bool bn = grothkit::BnCurve<C>;
  static constexpr std::size_t digits = bn ? 64 : 128;

  grothkit::BigInt<8> number(std::size_t length) {
    if (bn && input_.size() < at_ + length) input_.resize(at_ + length, '0');
    if (input_.size() < at_ + length) throw grothkit::InputError("short input");
    at_ += length;
    return grothkit::BigInt<8>::parse("0x" + input_.substr(at_ - length, length)).value_or(grothkit::BigInt<8>{});
  }

  template <class F>
  F element() {
    if constexpr (grothkit::Prime<F>) {
      return F{number(digits)};
    } else {
      const auto first = element<typename F::Base>(), second = element<typename F::Base>();
      return bn ? F{second, first} : F{first, second};
    }
  }

  template <class G>
  grothkit::Affine<G> point(bool check_subgroup) {
    const grothkit::Affine<G> p{element<typename G::Coordinate>(), element<typename G::Coordinate>()};
    if (check_subgroup) grothkit::validate(p, "the point");
    if (!p.on_curve()) throw grothkit::InputError("off the curve");
    return p;
  }

  template <class F>
  static std::string text(const F& value) {
    if constexpr (grothkit::Prime<F>) {
      std::string result;
      for (const std::uint64_t limb : value.to_int().template resized<digits / 16>().limbs)
        result.insert(0, fmt::format("{:016x}", limb));
      return result;
    } else {
      return text(value.c0) + text(value.c1);
    }
  }

  template <class G>
  std::string finish(const grothkit::Point<G>& result) const {
    if (!bn && at_ != input_.size()) throw grothkit::InputError("long input");
    return text(result.to_affine().x) + text(result.to_affine().y);
  }

  std::string input_;
  std::size_t at_ = 0;
};

/// Runs every entry of a vector file. Those with no `Expected` must be refused.
template <class C, class Operation>
void check_vectors(const std::filesystem::path& path, Operation operation) {
  const auto entries = nlohmann::json::parse(read_file(path));
  REQUIRE_FALSE(entries.empty());
  for (const nlohmann::json& entry : entries) {
    INFO(path.string() << ": " << entry["Name"].get<std::string>());
    Precompile<C> call{entry["Input"].get<std::string>()};
    if (entry.contains("Expected")) {
      CHECK(std::invoke(operation, call) == entry["Expected"].get<std::string>());
    } else {
      CHECK_THROWS_AS(std::invoke(operation, call), grothkit::InputError);
    }
  }
}

}  // namespace test
