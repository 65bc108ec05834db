#pragma once

// Writes the parts of a .zkey and a .ptau that a ceremony's steps have in common.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/groth16/keys.hpp>
#include <grothkit/io/detail/container.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

inline void copy_section(const Container& from, std::uint32_t id, OutputFile& file, ContainerWriter& out) {
  const Section in = from.section(id, "needed");
  out.begin_section(id, in.remaining());
  std::vector<std::byte> bytes;
  for (std::size_t done = 0; done < in.remaining(); done += bytes.size()) {
    bytes.resize(std::min(in.remaining() - done, 4_MiB));
    from.file().read(in.offset() + done, bytes);
    file.write(bytes);
  }
}

template <class T>
void write_section(std::uint32_t id, std::span<T> values, OutputFile& file, ContainerWriter& out) {
  out.begin_section(id, values.size_bytes());
  file.write(std::as_bytes(values));
}

/// Starts a key with its protocol and its header, and leaves eight sections to come.
template <PairingCurve C>
ContainerWriter begin_ceremony_key(OutputFile& file, const KeyHeader<C>& header) {
  file.declare(OutputKind::proving_key);
  ContainerWriter out{file, "zkey", 1, 10};
  constexpr std::uint32_t groth16[] = {1};
  write_section<const std::uint32_t>(1, groth16, file, out);
  out.begin_section(
      2, 20 + sizeof(typename C::Fq) + sizeof(typename C::Fr) + 3 * sizeof(G1Affine<C>) + 3 * sizeof(G2Affine<C>));
  out.put_prime<typename C::Fq>();
  out.put_prime<typename C::Fr>();
  const std::size_t counts[] = {header.wires, header.public_count(), header.domain_size};
  for (const std::size_t count : counts) out.put(ContainerWriter::count(count, "wires or rows"));
  const VerifyingKey<C>& points = header.verifying_key;
  out.put(points.alpha, header.beta_g1, points.beta, points.gamma, header.delta_g1, points.delta);
  return out;
}

}  // namespace grothkit::detail
