#pragma once

// A circuit's matrices as they lie in memory, so that loading one is far quicker than recording it again. The format
// is in docs/large-circuits.md.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/io/detail/checksum.hpp>
#include <grothkit/io/detail/container.hpp>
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
  detail::ContainerWriter out{file, "gkcc", 1, 13};
  out.begin_section(1, 4 + sizeof(typename F::Int));
  out.put_prime<F>();
  std::vector<std::uint64_t> checksums;
  const auto put = [&](std::span<const std::byte> bytes) {
    out.begin_section(static_cast<std::uint32_t>(3 + checksums.size()), bytes.size());
    file.write(bytes);
    checksums.push_back(detail::checksum(bytes, workers));
  };
  const std::uint64_t counts[] = {r1cs.wires, r1cs.public_count};
  put(std::as_bytes(std::span{identity}));
  put(std::as_bytes(std::span{counts}));
  for (const SparseMatrix<F>* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) {
    put(std::as_bytes(matrix->offsets()));
    put(std::as_bytes(matrix->terms()));
    if constexpr (sizeof(F) == sizeof(typename F::Int)) {
      put(std::as_bytes(matrix->dictionary()));
    } else {  // the file has whole limbs, and their Montgomery factor
      std::vector<typename F::Int> forms;
      for (const F& value : matrix->dictionary()) forms.push_back((value * (std::uint64_t{1} << 32)).montgomery());
      put(std::as_bytes(std::span{forms}));
    }
  }
  out.begin_section(2, 8 * checksums.size());
  file.write(std::as_bytes(std::span{checksums}));
}

/// An open compiled circuit. Each part is checked against its checksum as it is read.
class CompiledCircuit {
 public:
  explicit CompiledCircuit(const InputFile& file) : container_(file, FileKind::compiled_circuit) {
    detail::Section sums = container_.section(2, "checksums");
    sums.require_exactly(std::size(checksums_), 8, "checksums");
    sums.read(std::as_writable_bytes(std::span{checksums_}));
    const auto text = part<char>(0, "identity", Workers{1});
    identity_.assign(text.begin(), text.end());
  }

  const std::string& identity() const noexcept { return identity_; }

  template <Prime F>
  R1cs<F> r1cs(const Workers& workers = Workers{1}) const {
    container_.require_scalar_field<F>(container_.section(1, "header").read_prime());
    const auto counts = part<std::uint64_t>(1, "counts", workers);
    if (counts.size() != 2 || counts[0] >> 32 != 0) container_.file().fail("its counts are damaged");
    R1cs<F> r1cs{.wires = counts[0], .public_count = counts[1]};
    SparseMatrix<F>* const matrices[] = {&r1cs.a, &r1cs.b, &r1cs.c};
    workers.for_each(3, [&](std::size_t i) {
      const auto first = static_cast<std::uint32_t>(2 + 3 * i);
      auto offsets = part<std::uint64_t>(first, "row offsets", workers);
      auto terms = part<MatrixTerm>(first + 1, "terms", workers);
      auto dictionary = coefficients<F>(first + 2, workers);
      naming_the_file([&] { *matrices[i] = {std::move(offsets), std::move(terms), std::move(dictionary)}; });
    });
    naming_the_file([&] { r1cs.validate(); });
    return r1cs;
  }

 private:
  template <class Work>
  void naming_the_file(Work work) const {
    try {
      work();
    } catch (const InputError& error) {
      container_.file().fail(error.what());
    }
  }

  template <Prime F>
  std::vector<F> coefficients(std::uint32_t index, const Workers& workers) const {
    if constexpr (sizeof(F) == sizeof(typename F::Int)) {
      return part<F>(index, "coefficients", workers);
    } else {
      std::vector<F> values;
      for (const auto& form : part<typename F::Int>(index, "coefficients", workers)) {
        if (form >= F::modulus) container_.file().fail("a coefficient is not below the field's prime");
        values.push_back(F::from_montgomery_unchecked(F::from_montgomery_unchecked(form).to_int()));
      }
      return values;
    }
  }

  template <class T>
  std::vector<T> part(std::uint32_t index, const char* name, const Workers& workers) const {
    const detail::Section section = container_.section(3 + index, name);
    section.require_exactly(section.remaining() / sizeof(T), sizeof(T), name);
    std::vector<T> values;
    detail::reserve_large(values, section.remaining() / sizeof(T));
    // Page faults cost far more than the zeros that `resize` writes, so all threads take them first.
    workers.for_ranges(section.remaining(), 4_MiB, [&](std::size_t at, std::size_t end) {
      for (; at < end; at += 4_KiB) reinterpret_cast<volatile char*>(values.data())[at] = 0;
    });
    values.resize(section.remaining() / sizeof(T));
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span{values});
    workers.for_ranges(bytes.size(), 4_MiB, [&](std::size_t begin, std::size_t end) {
      container_.file().read(section.offset() + begin, bytes.subspan(begin, end - begin));
    });
    if (detail::checksum(bytes, workers) != checksums_[index])
      container_.file().fail(
          fmt::format("the checksum of its {} is wrong; the file is damaged, so record the circuit again", name));
    return values;
  }

  detail::Container container_;
  std::uint64_t checksums_[11]{};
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
