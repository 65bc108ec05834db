#pragma once

// A circuit's matrices as they lie in memory, so that loading one is far quicker than recording it again. The format
// is in docs/large-circuits.md.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/io/detail/checked_parts.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grothkit {

/// `identity` is any text of yours that changes whenever the circuit does, such as its name, version and parameters.
/// The caller commits the file.
template <Prime F>
void write_compiled_circuit(OutputFile& file, const R1cs<F>& r1cs, std::string_view identity,
                            const Workers& workers = Workers{1}) {
  r1cs.validate();
  file.declare(OutputKind::compiled_circuit);
  detail::PartWriter out{file, "gkcc", 11, workers, F{}};
  const std::uint64_t counts[] = {r1cs.wires, r1cs.public_count};
  out.put(identity);
  out.put(counts);
  for (const SparseMatrix<F>* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) out.put_matrix(*matrix);
  out.finish();
}

/// An open compiled circuit. Each part is checked against its checksum as it is read.
class CompiledCircuit {
 public:
  explicit CompiledCircuit(const InputFile& file)
      : parts_(file, FileKind::compiled_circuit, 11, "record the circuit again") {
    const auto text = parts_.part<char>(0, "identity");
    identity_.assign(text.begin(), text.end());
  }

  const std::string& identity() const noexcept { return identity_; }

  template <Prime F>
  R1cs<F> r1cs(const Workers& workers = Workers{1}) const {
    parts_.require_field<F>();
    const auto counts = parts_.part<std::uint64_t>(1, "counts");
    if (counts.size() != 2 || counts[0] >> 32 != 0) parts_.file().fail("its counts are damaged");
    R1cs<F> r1cs{.wires = counts[0], .public_count = counts[1]};
    SparseMatrix<F>* const matrices[] = {&r1cs.a, &r1cs.b, &r1cs.c};
    workers.for_each(
        3, [&](std::size_t i) { *matrices[i] = parts_.matrix<F>(static_cast<std::uint32_t>(2 + 3 * i), workers); });
    parts_.naming_the_file([&] { r1cs.validate(); });
    return r1cs;
  }

 private:
  detail::PartReader parts_;
  std::string identity_;
};

/// Throws `InputError` if the file is damaged, or was written with another identity.
template <Prime F>
R1cs<F> read_compiled_circuit(const InputFile& file, std::string_view identity, const Workers& workers = Workers{1}) {
  const CompiledCircuit circuit{file};
  if (circuit.identity() != identity)
    file.fail(fmt::format("it is stale: it holds the circuit \"{}\" but \"{}\" is wanted, so record that",
                          detail::printable(circuit.identity()), detail::printable(identity)));
  return circuit.r1cs<F>(workers);
}

}  // namespace grothkit
