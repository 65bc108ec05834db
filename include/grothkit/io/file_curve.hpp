#pragma once

// Finds which curve a file is for, so that a program can choose its types at run time.

#include <fmt/format.h>

#include <grothkit/io/detail/container.hpp>
#include <grothkit/io/json.hpp>
#include <grothkit/io/zkey.hpp>
#include <optional>
#include <string>

namespace grothkit {
namespace detail {

/// What a file says about its curve. Binary files give a prime. JSON gives a name or, as rapidsnark's proofs have none,
/// a point that lies on only one of the curves.
template <std::same_as<JsonReader> Reader>
class CurveEvidence {
 public:
  explicit CurveEvidence(const InputFile& file) {
    const FileKind kind = file_kind(file);
    if (kind == FileKind::unknown)
      file.fail("expected a circom, snarkjs, bellman or JSON file but found " + describe_content(file));
    if (kind == FileKind::json) {
      json_.emplace(file, JsonKind::unknown);
      if (!holds(json_->kind(), JsonKind::proof) && json_->kind() != JsonKind::verifying_key)
        file.fail(fmt::format("expected a proof or a verifying key but found {}", name_of(json_->kind())));
      return;
    }
    if (is_bellman(kind)) {
      prime_ = prime_of<Bls12_381::Fr>();
      return;
    }
    const Container container{file, kind};
    Section header = kind == FileKind::zkey ? groth16_header(container) : container.section(1, "header");
    if (kind == FileKind::zkey) header.read_prime();
    prime_ = header.read_prime();
    is_base_prime_ = kind == FileKind::ptau;
  }

  template <PairingCurve C>
  bool fits() const {
    if (!json_) return prime_ == (is_base_prime_ ? prime_of<typename C::Fq>() : prime_of<typename C::Fr>());
    if (const std::string name = json_->text("curve"); !name.empty())
      return snarkjs_curve_name(name) == snarkjs_curve_name(C::name);
    try {
      return !json_->template point<G2Group<C>>(holds(json_->kind(), JsonKind::proof) ? "pi_b" : "vk_beta_2")
                  .is_infinity();
    } catch (const InputError&) {
      return false;
    }
  }

  std::string describe() const {
    if (!json_) return "it is for the field of " + describe_scalar_field(prime_);
    const std::string name = json_->text("curve");
    return name.empty() ? "it names no curve and its points fit none" : "it is for the curve " + quoted_if_known(name);
  }

 private:
  FilePrime prime_;
  bool is_base_prime_ = false;
  std::optional<Reader> json_;
};

}  // namespace detail

/// Calls `visit(C{})` for the one of `Curves` that a circuit, a witness, a key or a proof is for.
/// bellman's files name no curve, and are taken to be for BLS12-381.
template <PairingCurve... Curves, class Visit>
void visit_curve_of(const InputFile& file, Visit&& visit) {
  const detail::CurveEvidence<detail::JsonReader> evidence{file};
  if (((evidence.fits<Curves>() && (visit(Curves{}), true)) || ...)) return;
  std::string names;
  ((names += (names.empty() ? "" : ", ") + std::string{Curves::name}), ...);
  file.fail(fmt::format("{}; the supported curves are {}", evidence.describe(), names));
}

}  // namespace grothkit
