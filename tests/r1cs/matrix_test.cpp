#include "support/backends.hpp"

using namespace grothkit;

// With wire w holding w and every coefficient 3, a row of the wires 1 to n has the value 3 n (n + 1) / 2.
BACKEND_TEST_CASE(uneven_rows, "rows of any lengths are evaluated, also at offsets beyond 2^32", "[r1cs]") {
  using F = Bn254::Fr;
  auto random = test::generator();
  std::vector<F> wires(100'001);
  for (std::size_t wire = 0; wire < wires.size(); ++wire) wires[wire] = wire;
  std::vector<std::uint32_t> mixed{0, 0, 100'000, 0, 1, 8191, 8192, 8193, 31, 32, 33};
  while (mixed.size() < 5000) mixed.push_back(static_cast<std::uint32_t>(random() % (random() % 50 == 0 ? 900 : 4)));
  const auto witness = to_backend(backend, wires);
  for (const std::vector<std::uint32_t>& lengths : {mixed, {100'000}, {0}, {}}) {
    SparseMatrix<F> matrix;
    std::vector<F> expected(lengths.size() + 3);
    for (const std::uint32_t length : lengths) {
      expected[matrix.rows()] = std::uint64_t{3} * length * (length + 1) / 2;
      for (std::uint32_t wire = 1; wire <= length; ++wire) matrix.add_term(wire, 3);
      matrix.end_row();
    }
    for (const std::uint64_t first_term : {std::uint64_t{0}, (std::uint64_t{1} << 32) - 50'000}) {
      CAPTURE(lengths.size(), first_term);
      std::vector<std::uint64_t> moved(matrix.offsets().begin(), matrix.offsets().end());
      for (std::uint64_t& offset : moved) offset += first_term;
      const auto offsets = to_backend(backend, moved);
      const auto terms = to_backend(backend, matrix.terms());
      const auto dictionary = to_backend(backend, matrix.dictionary());
      auto out = to_backend(backend, std::vector<F>(expected.size(), 7));
      backend.template evaluate<F>(
          {offsets.data(), terms.data(), dictionary.data(), matrix.rows(), matrix.columns(), first_term},
          {witness.data(), witness.size()}, out);
      CHECK((to_host(backend, out) == expected));
    }
  }
}
