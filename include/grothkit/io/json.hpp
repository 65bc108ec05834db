#pragma once

// snarkjs's proof.json, public.json and verification_key.json.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/curve/pairing.hpp>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/io/detail/json_document.hpp>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grothkit {

/// `proof_and_public_values` is one object with `proof` and `publicSignals`, as snarkjs's `fullProve` returns it, or
/// with `proof` and `public`, as the service does. It can be read as either of its parts.
enum class JsonKind { unknown, proof, public_values, verifying_key, proof_and_public_values };

/// Whether a file of that kind can be read as `part`.
constexpr bool holds(JsonKind kind, JsonKind part) {
  return kind == part ||
         (kind == JsonKind::proof_and_public_values && (part == JsonKind::proof || part == JsonKind::public_values));
}

constexpr std::string_view name_of(JsonKind kind) {
  constexpr std::string_view names[] = {"some other JSON object", "a JSON proof", "a JSON list of public values",
                                        "a JSON verifying key", "a JSON proof with its public values"};
  return names[static_cast<std::size_t>(kind)];
}

namespace detail {

/// snarkjs's spelling of a curve's name: lower case, no punctuation, and "bn128" for BN254.
inline std::string snarkjs_curve_name(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') plain += static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) plain += c;
  }
  return plain == "bn254" || plain == "bn256" || plain == "altbn128" || plain == "altbn254" ? "bn128" : plain;
}

/// A file's name for a curve or a protocol, in quotes, if it is a known one. Any other text may be private.
inline std::string quoted_if_known(std::string_view name) {
  for (const std::string_view known :
       {"bn128", "bls12381", "bls12377", "bw6761", "plonk", "fflonk", "original", "kimleeoh"}) {
    if (snarkjs_curve_name(name) == known) return excerpt(name);
  }
  return "of an unknown name";
}

/// A parsed file, with readers that name the place of what is wrong but never quote a value.
template <std::same_as<nlohmann::json> Json>
class BasicJsonReader {
 public:
  /// `JsonKind::unknown` takes any kind. Of a proof with its public values, the root is the proof unless the values are
  /// expected.
  BasicJsonReader(const InputFile& file, JsonKind expected)
      : file_(file), root_(parse_json<Json>(file, name_of(expected))), kind_(kind_of(root_)) {
    if (kind_ == JsonKind::proof_and_public_values) choose_part(expected);
    const std::string protocol = text("protocol"), plain = snarkjs_curve_name(protocol);
    if (!protocol.empty() && plain != "groth16" && plain != "groth")  // the second is its name in older tools
      file.fail(fmt::format("it is for the protocol {}, and only Groth16 is supported", quoted_if_known(protocol)));
    if (expected != JsonKind::unknown && !holds(kind_, expected))
      file.fail(fmt::format("expected {} but found {}", name_of(expected), name_of(kind_)));
  }

  const Json& root() const noexcept { return root_; }
  JsonKind kind() const noexcept { return kind_; }

  /// The name of a verifying key's alpha, which older tools spell with an f.
  const char* alpha_name() const {
    if (!root_.contains("vk_alfa_1")) return "vk_alpha_1";
    if (root_.contains("vk_alpha_1") && root_["vk_alpha_1"] != root_["vk_alfa_1"])
      file_.fail("vk_alpha_1 and vk_alfa_1 differ, though they name one point");
    return "vk_alfa_1";
  }

  /// A string at the top level, or "" if it is absent.
  std::string text(const char* key) const {
    if (!root_.contains(key) || root_[key].is_null()) return "";
    if (!root_[key].is_string()) file_.fail(fmt::format("{} must be a string", key));
    return root_[key].template get<std::string>();
  }

  const Json& member(const char* key) const {
    if (!root_.contains(key)) file_.fail(fmt::format("{} is missing", key));
    return root_[key];
  }

  template <PairingCurve C>
  void require_curve() const {
    std::string name = text("curve");
    if (name.empty() && !starts_on<C>())
      name = starts_on<Bn254>() ? Bn254::name : starts_on<Bls12_381>() ? Bls12_381::name : "";
    if (!name.empty() && snarkjs_curve_name(name) != snarkjs_curve_name(C::name))
      file_.fail(fmt::format("it is for the curve {} but {} is needed here", quoted_if_known(name), C::name));
  }

  template <Field F>
  F element(const Json& value, const std::string& place) const {
    if constexpr (Quadratic<F>) {
      if (!value.is_array() || value.size() != 2) file_.fail(place + " must be a list of two numbers");
      return {element<typename F::Base>(value[0], place + "[0]"), element<typename F::Base>(value[1], place + "[1]")};
    } else {
      if (!value.is_string()) file_.fail(fmt::format("{} must be a number but is {}", place, value.type_name()));
      const auto& digits = value.template get_ref<const std::string&>();
      if (const std::optional<F> parsed = F::parse(digits)) return *parsed;
      if (is_whole_number(digits))
        file_.fail(fmt::format("{} is not below the prime {}", place, F::modulus.to_string()));
      file_.fail(place + " must be a whole number from 0 up, in decimal or 0x digits");
    }
  }

  /// [x, y] or Jacobian [x, y, z].
  template <Group G>
  Affine<G> point(const Json& value, const std::string& place, PointCheck check) const {
    using F = typename G::Coordinate;
    if (!value.is_array() || value.size() < 2 || value.size() > 3) file_.fail(place + " must be a list [x, y, z]");
    Affine<G> result{element<F>(value[0], place + "[0]"), element<F>(value[1], place + "[1]")};
    const F z = value.size() == 3 ? element<F>(value[2], place + "[2]") : F::one();
    if (z.is_zero()) return {};
    if (result.is_infinity()) file_.fail(place + " is not on the curve");  // (0, 0) is infinity only in memory
    if (z != F::one()) {
      const F scale = z.inverse();
      result = {result.x * scale.square(), result.y * scale.square() * scale};
    }
    if (const char* fault = point_fault(result, check)) file_.fail(fmt::format("{} {}", place, fault));
    return result;
  }

  template <Group G>
  Affine<G> point(const char* key) const {
    return point<G>(member(key), key, PointCheck::subgroup);
  }

 private:
  static JsonKind kind_of(const Json& root) {
    if (!root.is_object()) return JsonKind::public_values;
    if (root.contains("pi_a")) return JsonKind::proof;
    if (root.contains("vk_alpha_1") || root.contains("vk_alfa_1")) return JsonKind::verifying_key;
    const bool both = root.contains("proof") && (root.contains("publicSignals") || root.contains("public"));
    return both ? JsonKind::proof_and_public_values : JsonKind::unknown;
  }

  void choose_part(JsonKind expected) {
    const char* const values = root_.contains("public") ? "public" : "publicSignals";
    if (root_.contains("publicSignals") && root_["publicSignals"] != root_[values])
      file_.fail("public and publicSignals differ, though they name one list");
    if (!root_["proof"].is_object()) file_.fail("proof must be an object with pi_a, pi_b and pi_c");
    if (!root_[values].is_array() && !root_[values].is_null()) file_.fail(fmt::format("{} must be a list", values));
    Json part = std::move(root_[expected == JsonKind::public_values ? values : "proof"]);
    root_ = std::move(part);
  }

  /// Whether the first point is an affine point of C, which tells the curve of a file that names none.
  template <PairingCurve C>
  bool starts_on() const {
    using F = typename C::Fq;
    const Json& first = member(holds(kind_, JsonKind::proof) ? "pi_a" : alpha_name());
    if (!first.is_array() || first.size() < 2) return false;
    const auto parsed = [&](std::size_t i) {
      return first[i].is_string() ? F::parse(first[i].template get_ref<const std::string&>()) : std::nullopt;
    };
    const std::optional<F> x = parsed(0), y = parsed(1);
    return x && y && (first.size() == 2 || parsed(2) == F::one()) && G1Affine<C>{*x, *y}.on_curve();
  }

  static bool is_whole_number(std::string_view digits) {
    if (digits.size() > 2 && (digits.starts_with("0x") || digits.starts_with("0X")))
      return digits.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos;
    return !digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos;
  }

  InputFile file_;
  Json root_;
  JsonKind kind_;
};

using JsonReader = BasicJsonReader<nlohmann::json>;
using OrderedJson = nlohmann::ordered_json;

template <Field F>
OrderedJson json_of(const F& value) {
  if constexpr (Prime<F>) {
    return value.to_string();
  } else if constexpr (requires { value.c2; }) {
    return OrderedJson::array({json_of(value.c0), json_of(value.c1), json_of(value.c2)});
  } else {
    return OrderedJson::array({json_of(value.c0), json_of(value.c1)});
  }
}

template <Group G>
OrderedJson json_of(const Affine<G>& point) {
  using F = typename G::Coordinate;
  const bool finite = !point.is_infinity();
  return OrderedJson::array({json_of(point.x), json_of(finite ? point.y : F::one()), json_of(finite ? F::one() : F{})});
}

template <std::ranges::range Range>
OrderedJson json_of(const Range& values) {
  OrderedJson list = OrderedJson::array();
  for (const auto& value : values) list.push_back(json_of(value));
  return list;
}

}  // namespace detail

/// Which of snarkjs's files this is. Throws `InputError` if it is not JSON, or names another protocol.
template <class Reader = detail::JsonReader>
JsonKind json_kind(const InputFile& file) {
  return Reader{file, JsonKind::unknown}.kind();
}

/// The points are checked to be in their subgroups.
template <PairingCurve C>
Proof<C> read_proof_json(const InputFile& file) {
  const detail::JsonReader in{file, JsonKind::proof};
  in.require_curve<C>();
  return {in.point<G1Group<C>>("pi_a"), in.point<G2Group<C>>("pi_b"), in.point<G1Group<C>>("pi_c")};
}

/// Values must be below the prime. `null`, which rapidsnark writes for none, is an empty list.
template <Prime F>
std::vector<F> read_public_json(const InputFile& file) {
  const detail::JsonReader in{file, JsonKind::public_values};
  std::vector<F> values;
  for (const auto& value : in.root())
    values.push_back(in.element<F>(value, fmt::format("public value {}", values.size())));
  return values;
}

/// The points are checked to be on the curve, and the fixed ones in their subgroups. The subgroup of the many IC points
/// is left to `Verifier`. `vk_alphabeta_12` is neither needed nor trusted.
template <PairingCurve C>
VerifyingKey<C> read_verifying_key_json(const InputFile& file) {
  const detail::JsonReader in{file, JsonKind::verifying_key};
  in.require_curve<C>();
  VerifyingKey<C> key{in.point<G1Group<C>>(in.alpha_name()), in.point<G2Group<C>>("vk_beta_2"),
                      in.point<G2Group<C>>("vk_gamma_2"), in.point<G2Group<C>>("vk_delta_2")};
  const auto& ic = in.member("IC");
  if (!ic.is_array() || ic.empty()) file.fail("IC must be a list of at least one point");
  for (const auto& point : ic)
    key.ic.push_back(in.point<G1Group<C>>(point, fmt::format("IC[{}]", key.ic.size()), PointCheck::curve));
  if (const std::string text = in.text("nPublic"); !text.empty()) {
    const auto count = BigInt<1>::parse(text);
    if (!count) file.fail("nPublic must be a whole number from 0 up");
    if (count != BigInt<1>{{key.public_count()}})
      file.fail(
          fmt::format("nPublic does not agree with IC, which has points for {} public values", key.public_count()));
  }
  return key;
}

/// The text of proof.json, laid out as snarkjs does.
template <PairingCurve C>
std::string to_json(const Proof<C>& proof) {
  using detail::json_of;
  return detail::OrderedJson{{"pi_a", json_of(proof.a)},
                             {"pi_b", json_of(proof.b)},
                             {"pi_c", json_of(proof.c)},
                             {"protocol", "groth16"},
                             {"curve", detail::snarkjs_curve_name(C::name)}}
      .dump(1);
}

/// The text of public.json.
template <std::ranges::range Values>
  requires Prime<std::ranges::range_value_t<Values>>
std::string to_json(const Values& public_values) {
  return detail::json_of(public_values).dump(1);
}

/// The text of verification_key.json.
template <PairingCurve C>
std::string to_json(const VerifyingKey<C>& key) {
  using detail::json_of;
  return detail::OrderedJson{{"protocol", "groth16"},
                             {"curve", detail::snarkjs_curve_name(C::name)},
                             {"nPublic", key.public_count()},
                             {"vk_alpha_1", json_of(key.alpha)},
                             {"vk_beta_2", json_of(key.beta)},
                             {"vk_gamma_2", json_of(key.gamma)},
                             {"vk_delta_2", json_of(key.delta)},
                             {"vk_alphabeta_12", json_of(pairing<C>(key.alpha, key.beta))},
                             {"IC", json_of(key.ic)}}
      .dump(1);
}

}  // namespace grothkit
