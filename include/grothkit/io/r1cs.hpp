#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/io/detail/container.hpp>
#include <grothkit/r1cs/r1cs.hpp>

namespace grothkit {
namespace detail {

template <Prime F>
void read_r1cs_row(const InputFile& file, Section& body, std::size_t row, std::size_t wires, SparseMatrix<F>& matrix) {
  using Int = typename F::Int;
  const auto terms = body.read<std::uint32_t>();
  body.require_at_least(terms, 4 + sizeof(Int), "terms in a constraint");
  for (std::uint32_t i = 0; i < terms; ++i) {
    const auto wire = body.read<std::uint32_t>();
    const auto value = body.read<Int>();
    if (wire >= wires) file.fail(fmt::format("constraint {} uses wire {} but there are {} wires", row, wire, wires));
    if (value >= F::modulus)
      file.fail(fmt::format("a coefficient of constraint {} is not below the field's prime", row));
    matrix.add_term(wire, value == Int{{1}} ? F::one() : F::from_int_unchecked(value));
  }
  matrix.end_row();
}

}  // namespace detail

/// Reads a circom circuit.
template <Prime F>
R1cs<F> read_r1cs(const InputFile& file) {
  const detail::Container container{file, FileKind::r1cs};
  detail::Section header = container.section(1, "header");
  container.require_scalar_field<F>(header.read_prime());
  for (const std::uint32_t id : {4U, 5U}) {
    if (container.has(id) && container.section(id, "custom gates").template read<std::uint32_t>() != 0)
      file.fail("the circuit has custom gates, which Groth16 cannot prove; they are for PLONK");
  }

  R1cs<F> r1cs;
  r1cs.wires = header.read<std::uint32_t>();
  r1cs.public_count = header.read<std::uint32_t>();   // outputs
  r1cs.public_count += header.read<std::uint32_t>();  // public inputs
  header.read<std::uint32_t>();                       // private inputs, which the optimiser may have removed
  header.read<std::uint64_t>();                       // labels
  const std::size_t constraints = header.read<std::uint32_t>();
  if (r1cs.public_count >= r1cs.wires)
    file.fail(fmt::format("{} wires cannot hold the constant and {} public values", r1cs.wires, r1cs.public_count));
  // Nothing else in the file bounds the number of wires, and a setup allocates by it.
  container.section(3, "wire labels").require_exactly(r1cs.wires, 8, "wires");

  detail::Section body = container.section(2, "constraints");
  body.require_at_least(constraints, 12, "constraints");
  for (std::size_t row = 0; row < constraints; ++row) {
    for (SparseMatrix<F>* matrix : {&r1cs.a, &r1cs.b, &r1cs.c})
      detail::read_r1cs_row(file, body, row, r1cs.wires, *matrix);
  }
  if (body.remaining() != 0)
    file.fail(
        fmt::format("it declares {} constraints but {} bytes of others follow them", constraints, body.remaining()));
  return r1cs;
}

}  // namespace grothkit
