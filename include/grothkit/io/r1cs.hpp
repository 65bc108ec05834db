#pragma once

// circom's .r1cs files, which hold a circuit's matrices.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/io/detail/container.hpp>
#include <grothkit/r1cs/linear_combination.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <vector>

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

/// A setup allocates by the number of wires, so the file's size must bound it.
template <Prime F>
void require_plausible_wires(const Container& container, std::size_t wires) {
  if (container.has(3)) {
    const Section labels = container.section(3, "wire labels");
    const std::size_t width = labels.remaining() == 4 * wires ? 4 : 8;  // circom 2.0.0 wrote 4 bytes for each
    labels.require_exactly(wires, width, "wires");
    return;
  }
  // A wire is in a term of some constraint, or is one of the few that nothing uses.
  constexpr std::size_t most_unused = 65536;
  const std::size_t most_terms = container.section(2, "constraints").remaining() / (4 + sizeof(typename F::Int));
  if (wires > most_terms + most_unused)
    container.file().fail(fmt::format(
        "it declares {} wires, but it has no labels for them and its constraints can use only {}", wires, most_terms));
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
  detail::require_plausible_wires<F>(container, r1cs.wires);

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

/// Writes a circuit for snarkjs, with its public values as public inputs. The caller commits the file.
template <Prime F>
void write_r1cs(OutputFile& file, const R1cs<F>& r1cs) {
  r1cs.validate();
  const SparseMatrix<F>* const matrices[] = {&r1cs.a, &r1cs.b, &r1cs.c};
  file.declare(OutputKind::circuit);
  detail::ContainerWriter out{file, "r1cs", 1, 3};
  out.begin_section(1, 32 + sizeof(typename F::Int));
  out.put_prime<F>();
  const std::uint32_t none = 0;  // outputs, and private inputs as opposed to other private wires
  out.put(out.count(r1cs.wires, "wires"), none, out.count(r1cs.public_count, "public values"), none,
          std::uint64_t{r1cs.wires}, out.count(r1cs.constraints(), "constraints"));

  // snarkjs keeps only the last of a row's terms for a wire, so repeats are added up first.
  std::vector<Term<F>> terms;
  const auto for_each_row = [&](auto use) {
    for (std::size_t row = 0; row < r1cs.constraints(); ++row) {
      for (const SparseMatrix<F>* matrix : matrices) {
        terms.clear();
        for (const MatrixTerm& term : matrix->row(row))
          terms.push_back({Variable::aux(term.wire), matrix->coefficient(term)});
        terms.resize(detail::normalize_terms<F>(terms));
        use();
      }
    }
  };
  std::size_t bytes = 0;
  for_each_row([&] { bytes += 4 + terms.size() * (4 + sizeof(typename F::Int)); });
  out.begin_section(2, bytes);
  for_each_row([&] {
    out.put(out.count(terms.size(), "terms"));
    for (const Term<F>& term : terms)
      out.put(static_cast<std::uint32_t>(term.variable.index()), term.coefficient.to_int());
  });
  out.begin_section(3, 8 * r1cs.wires);
  for (std::uint64_t label = 0; label < r1cs.wires; ++label) out.put(label);
}

}  // namespace grothkit
