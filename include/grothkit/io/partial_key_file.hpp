#pragma once

// The file from which the preparation of a key goes on after an interruption. The format is in docs/prepared-keys.md.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/groth16/key_on_domain.hpp>
#include <grothkit/io/detail/stored_points.hpp>
#include <grothkit/io/prepared_key_file.hpp>
#include <span>
#include <vector>

namespace grothkit {
namespace detail {

/// Three for the key's header, then the circuit's checksums, the count of steps, and the three lists.
inline constexpr std::uint32_t partial_parts = 8;

template <PairingCurve C>
PartialKey<C> read_partial_state(const PartReader& in, const Workers& workers) {
  const auto steps = in.part<std::uint32_t>(4, "steps");
  if (steps.size() != 1 || steps[0] > PartialKey<C>::steps) in.file().fail("its count of steps is damaged");
  const auto points = [&](std::uint32_t index, KeyList name) {
    std::vector<G1Affine<C>> list = in.part<G1Affine<C>>(index, "points", workers);
    in.naming_the_file([&] {
      workers.for_ranges(list.size(), 2048, [&](std::size_t begin, std::size_t end) {
        check_stored_points<G1Group<C>>(std::span{list}.subspan(begin, end - begin), name, begin);
      });
    });
    return list;
  };
  return {steps[0], points(5, KeyList::h), points(6, KeyList::l), points(7, KeyList::h)};
}

}  // namespace detail

/// Writes and reads the `PartialKey` of one key and one circuit, and refuses that of any other.
template <PairingCurve C>
class PartialKeyFormat {
  using Fr = typename C::Fr;

 public:
  /// It borrows `workers`.
  PartialKeyFormat(const KeyHeader<C>& key, const R1cs<Fr>& r1cs, const Workers& workers)
      : key_(detail::HeaderParts<C>::of(key)), workers_(workers) {
    for (const SparseMatrix<Fr>* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) {
      for (const auto bytes :
           {std::as_bytes(matrix->offsets()), std::as_bytes(matrix->terms()), std::as_bytes(matrix->dictionary())})
        circuit_.push_back(detail::checksum(bytes, workers));
    }
  }

  /// The caller commits the file.
  void write(OutputFile& file, const PartialKey<C>& key) const {
    file.declare(OutputKind::partial_key);
    detail::PartWriter out{file, "gkpp", detail::partial_parts, workers_, Fr{}};
    const std::uint32_t steps[] = {key.steps_done};
    key_.write(out);
    out.put(circuit_);
    out.put(steps);
    for (const auto* list : {&key.h, &key.l, &key.work}) out.put(*list);
    out.finish();
  }

  PartialKey<C> read(const InputFile& file) const {
    const detail::PartReader in{file, FileKind::partial_key, detail::partial_parts, "remove it to start again"};
    const bool same_key = detail::HeaderParts<C>::read(in) == key_;
    if (!same_key || in.part<std::uint64_t>(3, "circuit's checksums") != circuit_)
      file.fail(fmt::format("it is stale: it was made for another {}, so remove it to start again",
                            same_key ? "circuit" : "key"));
    return detail::read_partial_state<C>(in, workers_);
  }

 private:
  detail::HeaderParts<C> key_;
  std::vector<std::uint64_t> circuit_;
  const Workers& workers_;
};

}  // namespace grothkit
