#pragma once

// The network's parameter files: their names, and whether a file holds the network's key.

#include <fmt/format.h>

#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <grothkit/filecoin/detail/crypto.hpp>
#include <grothkit/io/proving_key_file.hpp>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace grothkit::filecoin {
namespace detail {

struct PublishedKey {
  std::string_view name_hash;
  std::string_view digest;  ///< the first 16 bytes of the BLAKE2b-512 of the .vk file
};

/// Version 28 of the parameters, in the order of `Circuit::all`.
inline constexpr PublishedKey published_keys[] = {
    {"032d3138d22506ec0082ed72b2dcba18df18477904e35bafee82b3793b06832f", "dc1ade9929ade1708238f155343044ac"},
    {"ecd683648512ab1765faa2a5f14bab48f676e633467f0aa8aad4b55dcb0652bb", "b687beb9adbd9dabe265a7e3620813e4"},
    {"6babf46ce344ae495d558e7770a585b2382d54f225af8ed0397b8be7c3fcd472", "065179da19fbe515507267677f02823e"},
    {"82a357d2f2ca81dc61bb45f4a762807aedee1b0a53fd6c4e77b46a01bfef7820", "0c7b4aac1c40fdb7eb82bc355b41addf"},
    {"96f1b4a04c5c51e4759bbf224bbc2ef5a42c7100f16ec0637123f16a845ddfb2", "a89884252c04c298d0b3c81bfd884164"},
    {"3ea05428c9d11689f23529cde32fd30aabd50f7d2c93657c1d3650bca3e8ea9e", "ffd79788d614d27919ae5bd2d94eacb6"},
    {"50c7368dea9593ed0989e70974d28024efa9d156d585b7eea1be22b2e753f331", "79ebb55f56fda427743e35053edad8fc"},
    {"7d739b8cf60f1b0709eeebee7730e297683552e4b69cab6984ec0285663c5781", "bd2cd62f65c1ab84f19ca27e97b7c731"},
    {"559e581f022bb4e4ec6e719e563bf0e026ad6de42e56c18714a2c692b1b88d7e", "fc02943678dd119e69e7fab8420e8819"},
    {"b62098629d07946e9028127e70295ed996fe3ed25b0f9f88eb610a0ab4385a3c", "6d3789148fb6466d07ee1e24d6292fd6"},
    {"0170db1f394b35d995252228ee359194b13199d259380541dc529fb0099096b0", "0e0958009936b9d5e515ec97b8cb792d"},
    {"5294475db5237a2e83c3e52fd6c2b03859a1831d45ed08c4f35dbf9a803165a9", "34d4feeacd9abf788d69ef1bb4d8fd00"},
    {"0cfb4f178bbb71cf2ecfcd42accce558b27199ab4fb59cb78f2483fe21ef36d9", "4dae975de4f011f101f5a2f86d1daaba"},
    {"0377ded656c6f524f1618760bffe4e0a1c51d5a70c4509eedae8a27555733edc", "0f8ec542485568fa3468c066e9fed82b"},
    {"2627e4006b67f99cef990c0a47d5426cb7ab0a0ad58fc1061547bf2d28b09def", "59d2bf1857adc59a4f08fcf2afaa916b"},
    {"fb9e095bebdd77511c0269b967b4d87ba8b8a525edaa0e165de23ba454510194", "eadad9784969890d30f2749708c79771"},
    {"92180959e1918d26350b8e6cfe217bbdd0a2d8de51ebec269078b364b715ad63", "abd80269054d391a734febdac0d2e687"},
    {"61fa69f38b9cc771ba27b670124714b4ea77fbeae05e377fb859c4a43b73a30c", "994c5b7d450ca9da348c910689f2dc7f"},
    {"3b7f44a9362e3985369454947bc94022e118211e49fd672d52bec1cbfd599d18", "3a6941983754737fde880d29c7094905"},
    {"102e1444a7e9a97ebf1e3d6855dcc77e66c011ea66f936d9b2c508f87f2f83a7", "80e366df2f1011953c2d01c7b7c9ee8e"},
};

inline const PublishedKey& published_key(Circuit circuit) {
  return published_keys[5 * static_cast<std::size_t>(circuit.kind) + static_cast<std::size_t>(circuit.size)];
}

}  // namespace detail

/// The name of a circuit's files, less ".params" or ".vk".
inline std::string parameter_name(Circuit circuit) {
  const std::string_view purpose = circuit.kind == Kind::porep    ? "stacked-proof-of-replication"
                                   : circuit.kind == Kind::update ? "empty-sector-update"
                                                                  : "proof-of-spacetime-fallback";
  return fmt::format("v28-{}-merkletree-poseidon_hasher-8-{}-{}-{}{}", purpose,
                     circuit.size >= SectorSize::gib32 ? 8 : 0, circuit.size == SectorSize::gib64 ? 2 : 0,
                     circuit.kind == Kind::porep ? "sha256_hasher-" : "", detail::published_key(circuit).name_hash);
}

inline bool is_network_key(Circuit circuit, const BellmanVerifyingKey<Curve>& key) {
  const std::vector<std::byte> bytes = to_bellman(key);
  const auto digest =
      detail::Message{std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()}}.blake2b_512();
  std::string text;
  for (std::size_t i = 0; i < 16; ++i) text += fmt::format("{:02x}", digest[i]);
  return text == detail::published_key(circuit).digest;
}

/// A key that is not the network's, where only that will do.
class TestParametersError : public InputError {
 public:
  using InputError::InputError;
};

enum class Accept { network_keys, test_parameters_too };

/// A folder of parameter files under their network names.
class ParameterFolder {
 public:
  explicit ParameterFolder(std::filesystem::path folder, Accept accept = Accept::network_keys)
      : folder_(std::move(folder)), accept_(accept) {
    if (folder_.empty()) throw InputError("the path of the parameter folder is empty");
  }

  /// The folder that FIL_PROOFS_PARAMETER_CACHE names.
  static ParameterFolder from_environment(Accept accept = Accept::network_keys) {
    const char* const folder = std::getenv("FIL_PROOFS_PARAMETER_CACHE");
    if (folder == nullptr || *folder == '\0')
      throw InputError("no parameter folder was named, and FIL_PROOFS_PARAMETER_CACHE names none");
    return ParameterFolder{folder, accept};
  }

  std::filesystem::path proving_key_path(Circuit circuit) const {
    return folder_ / (parameter_name(circuit) + ".params");
  }
  std::filesystem::path verifying_key_path(Circuit circuit) const {
    return folder_ / (parameter_name(circuit) + ".vk");
  }
  std::filesystem::path prepared_key_path(Circuit circuit) const {
    return folder_ / (parameter_name(circuit) + ".gkey");
  }

  /// The prepared key if the folder has one, and else the original. Throws `InputError` if the folder has both and the
  /// one was not prepared from the other. All three of these throw `TestParametersError` for a key that is not
  /// accepted.
  ProvingKeyFile<Curve> proving_key(Circuit circuit) const {
    std::error_code ignored;
    if (!std::filesystem::exists(prepared_key_path(circuit), ignored)) return original_key(circuit);
    const InputFile file{prepared_key_path(circuit)};
    if (std::filesystem::exists(proving_key_path(circuit), ignored))
      PreparedKeyFile<Curve>{file}.require_origin(original_key(circuit).header(), "the .params file beside it");
    return accepted(circuit, file, FileKind::prepared_key);
  }

  ProvingKeyFile<Curve> original_key(Circuit circuit) const {
    return accepted(circuit, proving_key_path(circuit), FileKind::bellman_parameters);
  }

  BellmanVerifyingKey<Curve> verifying_key(Circuit circuit) const {
    const InputFile file{verifying_key_path(circuit)};
    BellmanVerifyingKey<Curve> key = read_bellman_verifying_key<Curve>(file);
    require_accepted(circuit, file, key);
    return key;
  }

 private:
  ProvingKeyFile<Curve> accepted(Circuit circuit, const InputFile& file, FileKind kind) const {
    if (file_kind(file) != FileKind::unknown) grothkit::detail::require_kind(file, kind, name_of(kind));
    ProvingKeyFile<Curve> key{file};
    require_accepted(circuit, file, BellmanVerifyingKey<Curve>::of(key.header()));
    return key;
  }

  void require_accepted(Circuit circuit, const InputFile& file, const BellmanVerifyingKey<Curve>& key) const {
    if (accept_ == Accept::network_keys && !is_network_key(circuit, key))
      throw TestParametersError(fmt::format(
          "{}: it is not the network's key for {}, so the chain would reject its proofs", file.name(), circuit.name()));
  }

  std::filesystem::path folder_;
  Accept accept_;
};

}  // namespace grothkit::filecoin
