#pragma once

// A proving key in whichever format its file has.

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <grothkit/groth16/detail/source_view.hpp>
#include <grothkit/io/bellman.hpp>
#include <grothkit/io/prepared_key_file.hpp>
#include <grothkit/io/zkey.hpp>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

namespace grothkit {

/// An open .zkey, bellman Parameters file or prepared key, as one `KeySource`. Copies share the file.
template <PairingCurve C>
class ProvingKeyFile {
 public:
  using CurveType = C;
  using Fr = typename C::Fr;

  /// `workers` read the matrices of a prepared key.
  explicit ProvingKeyFile(const InputFile& file, const Workers& workers = Workers{1});

  const KeyHeader<C>& header() const noexcept { return *header_; }
  const VerifyingKey<C>& verifying_key() const noexcept { return header_->verifying_key; }

  /// It is known without reading them. A key with none needs `with_circuit` to prove a witness.
  bool has_matrices() const noexcept { return has_matrices_; }
  KeyMatrices<Fr> matrices() const { return matrices_(); }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    std::get<G::index - 1>(reads_)(workers, list, offset, out);
  }

 private:
  template <Group G>
  using Read = typename detail::SourceView<C>::template Read<G>;

  /// `header_` owns the source, and the functions borrow it.
  template <KeySource Source>
  void hold(Source opened, bool has_matrices) {
    const auto source = std::make_shared<const Source>(std::move(opened));
    header_ = {source, &source->header()};
    has_matrices_ = has_matrices;
    matrices_ = [own = source.get()] { return own->matrices(); };
    reads_ = detail::SourceView<C>::of(*source, *header_).reads;
  }

  std::shared_ptr<const KeyHeader<C>> header_;
  bool has_matrices_ = false;
  std::function<KeyMatrices<Fr>()> matrices_;
  std::tuple<Read<G1Group<C>>, Read<G2Group<C>>> reads_;
};

template <PairingCurve C>
ProvingKeyFile<C>::ProvingKeyFile(const InputFile& file, const Workers& workers) {
  const FileKind kind = file_kind(file);
  if (kind == FileKind::prepared_key) {
    PreparedKeyFile<C> key{file, workers};
    const bool has_matrices = key.has_matrices();
    hold(std::move(key), has_matrices);
    return;
  }
  if constexpr (BellmanCurve<C>) {
    // Damage can make bellman's files unrecognisable, and their reader then says what is wrong.
    if (kind != FileKind::zkey) {
      hold(BellmanParameters<C>{file}, false);
      return;
    }
  }
  hold(Zkey<C>{file}, true);
}

}  // namespace grothkit
