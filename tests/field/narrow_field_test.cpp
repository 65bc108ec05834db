// Fields of up to 32 bits, against the machine's own integers.

#include <bit>
#include <grothkit/io/compiled_circuit.hpp>
#include <grothkit/io/r1cs.hpp>
#include <grothkit/io/wtns.hpp>

#include "support/backends.hpp"
#include "support/fields.hpp"
#include "support/squares.hpp"

using namespace grothkit;

namespace {

using Baby = PrimeField<test::BabyBear>;
constexpr std::uint64_t baby_prime = 15 * (1 << 27) + 1;

/// Another library's element.
template <NumberForm Form, std::endian Order>
struct TheirWord {
  std::uint32_t word;

  static TheirWord of(std::uint64_t value, std::uint64_t excess = 0) {
    const auto number =
        static_cast<std::uint32_t>((Form == NumberForm::plain ? value : value << 32) % baby_prime + excess);
    return {Order == std::endian::big ? __builtin_bswap32(number) : number};
  }

  bool operator==(const TheirWord&) const = default;
};

template <class Write>
std::string written(Write write) {
  const test::ScratchFolder folder;
  OutputFile file{folder / "file"};
  write(file);
  file.commit();
  return test::read_file(folder / "file");
}

std::string limb_bytes(std::uint64_t limb) { return {reinterpret_cast<const char*>(&limb), sizeof limb}; }

}  // namespace

template <NumberForm Form, std::endian Order>
struct grothkit::Layout<TheirWord<Form, Order>> {
  using Value = Baby;
  static constexpr ElementFormat format{.form = Form, .byte_order = Order};
};

TEST_CASE("a BabyBear element is its Montgomery form in four bytes", "[field]") {
  STATIC_REQUIRE(alignof(Baby) == 4);
  CHECK(std::bit_cast<std::uint32_t>(Baby{1234567890}) == (std::uint64_t{1234567890} << 32) % baby_prime);
  STATIC_REQUIRE(Baby{6} / Baby{-3} == Baby{baby_prime - 2});
}

BACKEND_TEST_CASE(narrow_ntt, "an array of BabyBear words is transformed as it lies", "[field]") {
  auto random = test::generator();
  for (const std::size_t size : {1U, 2U, 32U, 4096U}) {
    const auto domain = Domain<Baby>{size}.shifted_by(31);
    std::vector<std::uint64_t> coefficients(size), values(size);
    for (std::uint64_t& one : coefficients) one = random() % 4 == 0 ? baby_prime - 1 : random() % baby_prime;
    std::uint64_t x = 31;
    for (std::uint64_t& value : values) {
      for (std::size_t i = size; i-- > 0;) value = (value * x + coefficients[i]) % baby_prime;
      x = x * domain.root().to_int().limbs[0] % baby_prime;
    }
    const auto check = [&](auto element_of) {
      std::vector<decltype(element_of(0, 0))> work(size), expected(size);
      for (std::size_t i = 0; i < size; ++i) {
        work[i] = element_of(coefficients[i], i % 2 * baby_prime);
        expected[i] = element_of(values[i], 0);
      }
      ntt(backend, domain, work);
      CHECK((work == expected));
    };
    check([](std::uint64_t value, std::uint64_t excess) { return Baby{value + excess}; });
    check(TheirWord<NumberForm::montgomery, std::endian::little>::of);
    check(TheirWord<NumberForm::plain, std::endian::big>::of);
  }
}

TEST_CASE("files hold a field of 32 bits in whole limbs", "[field]") {
  const std::vector<Baby> witness{1, -1, 77};
  std::string bytes = written([&](OutputFile& file) { write_wtns(file, witness); });
  CHECK(bytes.ends_with(limb_bytes(1) + limb_bytes(baby_prime - 1) + limb_bytes(77)));
  CHECK((read_wtns<Baby>(InputFile::from_memory(bytes, "witness")) == witness));
  bytes[bytes.size() - 4] = 1;
  CHECK_ERROR(InputError, "value 2 is not below", read_wtns<Baby>(InputFile::from_memory(bytes, "witness")));

  const R1cs<Baby> circuit = record<Baby>([](auto& cs) {
    const Variable x = cs.allocate_input(0);
    cs.enforce(x * Baby{77}, x, x);
  });
  const auto first_coefficient = [](const R1cs<Baby>& r1cs) { return r1cs.a.coefficient(r1cs.a.row(0)[0]); };
  bytes = written([&](OutputFile& file) { write_r1cs(file, circuit); });
  CHECK(first_coefficient(read_r1cs<Baby>(InputFile::from_memory(bytes, "circuit"))) == Baby{77});
  bytes = written([&](OutputFile& file) { write_compiled_circuit(file, circuit, "77"); });
  CHECK(bytes.find(limb_bytes(((std::uint64_t{77} << 32) % baby_prime << 32) % baby_prime)) != std::string::npos);
  CHECK(first_coefficient(read_compiled_circuit<Baby>(InputFile::from_memory(bytes, "circuit"), "77")) == Baby{77});
}
