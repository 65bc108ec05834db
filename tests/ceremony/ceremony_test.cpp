#include <grothkit/ceremony/ceremony.hpp>
#include <grothkit/io/io.hpp>

#include "support/backends.hpp"
#include "support/points.hpp"
#include "support/sections.hpp"

using namespace grothkit;

namespace {

InputFile in_memory(const std::string& bytes) { return InputFile::from_memory(bytes, "sample"); }

std::string written(const std::function<void(OutputFile&)>& write) {
  const test::ScratchFolder folder;
  OutputFile file{folder / "out"};
  write(file);
  file.commit();
  return test::read_file(folder / "out");
}

constexpr int tau = 123456789, alpha = 1001, beta = 2003;

/// The file as its format defines it, with each point from its logarithm, and each basis by the sums of a plain DFT.
template <class C>
std::string textbook_ptau(std::uint32_t power, bool prepared) {
  using Fr = typename C::Fr;
  const auto point = [](bool in_g2, const Fr& log) {
    return in_g2 ? test::bytes_of((G2<C>::generator() * log).to_affine())
                 : test::bytes_of((G1<C>::generator() * log).to_affine());
  };
  test::Sections file{std::string{"ptau\1\0\0\0", 8}};
  file[1] = test::bytes_of(std::uint32_t{sizeof(typename C::Fq)}) + test::bytes_of(C::Fq::modulus) +
            test::bytes_of(power) + test::bytes_of(power);
  const Fr factors[] = {1, 1, alpha, beta};
  const auto count = [&](std::uint32_t list) { return list == 0 ? (2U << power) - 1 : 1U << power; };
  for (std::uint32_t list = 0; list < 4; ++list) {
    for (std::size_t i = 0; i < count(list); ++i) file[2 + list] += point(list == 1, factors[list] * pow(Fr{tau}, i));
  }
  file[6] = point(true, beta);
  file[7] = std::string(4, '\0');
  for (std::uint32_t list = 0; prepared && list < 4; ++list) {
    for (std::size_t size = 1; size <= count(list) + 1; size *= 2) {
      const Fr root = Domain<Fr>::from_generator(size, 5).root();
      for (std::size_t j = 0; j < size; ++j) {
        Fr log;
        for (std::size_t i = 0; i < std::min<std::size_t>(size, count(list)); ++i)
          log += pow(Fr{tau} / pow(root, j), i);
        file[12 + list] += point(list == 1, factors[list] * log / Fr{size});
      }
    }
  }
  return file.file();
}

/// Eight rows, with every kind of coefficient, repeated and cancelling terms, unused wires, and a wire with so many
/// terms that it gets an MSM.
template <class Fr>
R1cs<Fr> odd_circuit() {
  auto random = test::generator();
  R1cs<Fr> r1cs{.wires = 11, .public_count = 2};
  for (int row = 0; row < 5; ++row) {
    for (SparseMatrix<Fr>* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) {
      for (const Fr& coefficient : {Fr{1}, Fr{-1}, Fr{0}, Fr{-6}, Fr::random(random)})
        matrix->add_term(static_cast<std::uint32_t>(random() % 8), coefficient);
      for (const int coefficient : {3, -3, 1, -1}) matrix->add_term(9, coefficient);
      for (int i = 0; i < 30; ++i) matrix->add_term(4, Fr::random(random));
      matrix->end_row();
    }
  }
  return r1cs;
}

/// Its spans are not the host's, so a ceremony copies to its memory, and multiplies in a device's batches.
struct LikeDevice : Cpu {
  template <class T>
  struct Span : std::span<T> {
    using std::span<T>::span;
  };

  template <class T>
  struct Stream : Cpu::Stream<T> {
    using Cpu::Stream<T>::Stream;
    static Span<const T> next(std::span<const T> chunk) { return {chunk.data(), chunk.size()}; }
  };
};

}  // namespace

BACKEND_TEST_CASE(prepared_ptau, "a prepared ptau has the Lagrange bases, in memory or through a file", "[ceremony]") {
  test::for_each_curve([&]<class C>(C) {
    const std::string plain = textbook_ptau<C>(3, false), expected = textbook_ptau<C>(3, true);
    for (const std::size_t points : {2U, 8U, 16U}) {
      CAPTURE(points);
      const test::ScratchFolder scratch;
      const Ceremony<C> ceremony{backend, {.points_in_memory = points, .scratch_folder = scratch / "."}};
      CHECK((written([&](OutputFile& file) { ceremony.prepare(file, Ptau<C>{in_memory(plain)}); }) == expected));
      CHECK(scratch.entries() == 0);
    }
  });
}

BACKEND_TEST_CASE(fresh_key, "a key from a ptau is the key of its secrets, and then of its beacon's", "[ceremony]") {
  test::for_each_curve([&]<class C>(C) {
    using Fr = typename C::Fr;
    const R1cs<Fr> r1cs = odd_circuit<Fr>();
    const auto check_is_key_of = [&](const std::string& key, const Fr& delta) {
      const ProvingKey<C> known = setup<C>(Cpu{}, r1cs, Trapdoor<Fr>{tau, alpha, beta, 1, delta});
      test::Sections found{key}, expected{written([&](OutputFile& file) { write_zkey(file, known); })};
      for (std::uint32_t id = 1; id < 10; ++id) {
        CAPTURE(id);
        CHECK((found[id] == expected[id]));
      }
    };
    const Ceremony<C> whole{backend}, in_pieces{backend, {.points_in_memory = 4}};
    const auto set_up = [&](const Ceremony<C>& ceremony, const std::string& ptau) {
      return written([&](OutputFile& file) { ceremony.setup(file, r1cs, Ptau<C>{in_memory(ptau)}); });
    };
    const std::string plain = textbook_ptau<C>(4, false), prepared = textbook_ptau<C>(4, true),
                      key = set_up(whole, prepared);
    check_is_key_of(key, 1);
    CHECK((set_up(in_pieces, prepared) == key && set_up(whole, plain) == key && set_up(in_pieces, plain) == key));

    const Beacon beacon{{1, 2, 3}};
    const std::string next = written([&](OutputFile& file) { in_pieces.apply_beacon(file, in_memory(key), beacon); });
    check_is_key_of(next, detail::beacon_draws<C>(beacon, {}).first);
    CHECK(in_pieces.verify(r1cs, Ptau<C>{in_memory(plain)}, in_memory(next)).contributions.size() == 1);

    // A ptau that the circuit fills lacks a power, so its H differs in a way that no proof sees.
    const std::string filled = textbook_ptau<C>(3, true), other = set_up(whole, filled);
    CHECK((other != key && set_up(whole, textbook_ptau<C>(3, false)) == other));
    CHECK(whole.verify(r1cs, Ptau<C>{in_memory(filled)}, in_memory(next)).contributions.size() == 1);
    CHECK_ERROR(InputError, "its power is 2, and a circuit with 5 constraints and 2 public values needs 3",
                set_up(whole, textbook_ptau<C>(2, false)));
  });
}

TEST_CASE("a ceremony takes a device's paths on the host", "[ceremony]") {
  prepared_ptau(LikeDevice{});
  fresh_key(LikeDevice{});
}

TEST_CASE("the check of a key names whatever was changed in it", "[ceremony]") {
  test::for_each_curve([]<class C>(C) {
    using Fr = typename C::Fr;
    const R1cs<Fr> r1cs = odd_circuit<Fr>();
    const std::string powers = textbook_ptau<C>(3, true);
    const Ptau<C> ptau{in_memory(powers)};
    const Ceremony<C> ceremony{Cpu{}};
    const std::string fresh = written([&](OutputFile& file) { ceremony.setup(file, r1cs, ptau); });
    const auto contributed = [&] {
      return written([&](OutputFile& file) { ceremony.contribute(file, in_memory(fresh)); });
    };
    const std::string middle = contributed(), rival = contributed();
    const std::string key = written([&](OutputFile& file) { ceremony.apply_beacon(file, in_memory(middle), {{7}}); });
    const auto verify = [&](const std::string& bytes) { return ceremony.verify(r1cs, ptau, in_memory(bytes)); };
    CHECK(middle != rival);
    CHECK(hash_of(verify(key).contributions.at(0)) == hash_of(verify(middle).contributions.at(0)));

    constexpr std::size_t g1 = sizeof(G1Affine<C>), g2 = sizeof(G2Affine<C>), header = 20 + g1 / 2 + sizeof(Fr);
    constexpr std::size_t first = 68, second = first + 3 * g1 + g2 + 72;
    const std::string p = test::bytes_of((G1<C>::generator() * Fr{77}).to_affine());
    const std::string q = test::bytes_of((G2<C>::generator() * Fr{77}).to_affine()), hash(64, 'x');
    const auto changed = [](const std::string& file, std::uint32_t id, std::size_t offset, const std::string& bytes) {
      test::Sections sections{file};
      sections[id].replace(offset, bytes.size(), bytes);
      return sections.file();
    };
    const struct {
      std::uint32_t section;
      std::size_t offset;
      std::string bytes;
      const char* message;
    } changes[] = {{2, header, p, "its alpha"},
                   {2, header + g1, p, "its beta"},
                   {2, header + 2 * g1, q, "its beta"},
                   {2, header + 2 * g1 + g2, q, "its gamma"},
                   {2, header + 2 * g1 + 2 * g2, p, "its delta in G1"},
                   {2, header + 3 * g1 + 2 * g2, q, "its delta in G2"},
                   {3, 2 * g1, p, "point 2 of its list IC"},
                   {4, 12, "\x0a", "constraint 0 differs from the circuit's in A"},
                   {4, 16 + 39 * 44, "four", "constraint 0 differs from the circuit's in B"},
                   {5, 10 * g1, p, "point 10 of its list A"},
                   {6, 0, p, "point 0 of its list B in G1"},
                   {7, 4 * g2, q, "point 4 of its list B in G2"},
                   {8, 0, p, "point 0 of its list L"},
                   {8, 7 * g1, p, "point 7 of its list L"},
                   {9, 5 * g1, p, "point 5 of its list H"},
                   {9, 7 * g1, std::string(g1, '\0'), "point 7 of its list H"},
                   {10, 0, hash, "contribution 1 has a transcript"},
                   {10, first, p, "contribution 1 does not multiply delta"},
                   {10, first + g1, p, "contribution 1 has a transcript"},
                   {10, first + 2 * g1, std::string(g1, '\0'), "contribution 1 has a point at infinity"},
                   {10, first + 3 * g1, q, "contribution 1 does not prove"},
                   {10, first + 3 * g1, test::bytes_of(test::point_outside_subgroup<G2Group<C>>()), "its subgroup"},
                   {10, first, test::Sections{rival}[10].substr(first), "contribution 2 has a transcript"},
                   {10, second + 3 * g1 + g2, hash, "contribution 2 has a transcript"},
                   {10, second + 3 * g1 + g2 + 73, "\x0b", "contribution 2 does not follow from its beacon"},
                   {10, second + 3 * g1 + g2 + 76, "\x08", "contribution 2 does not follow from its beacon"}};
    for (const auto& change : changes)
      CHECK_ERROR(CeremonyError, change.message, verify(changed(key, change.section, change.offset, change.bytes)));
    CHECK_ERROR(CeremonyError, "its circuit hash", verify(changed(fresh, 10, 0, hash)));
    CHECK_ERROR(CeremonyError, "no ceremony", verify(changed(fresh, 10, 0, std::string(64, '\0'))));
    CHECK_ERROR(InputError, "limit is 2^32", verify(changed(key, 10, second + 3 * g1 + g2 + 73, "\x3f")));
    const std::string other_powers = changed(powers, 2, 9 * g1, p);
    CHECK_ERROR(CeremonyError, "ptau's powers",
                ceremony.verify(r1cs, Ptau<C>{in_memory(other_powers)}, in_memory(key)));
    R1cs<Fr> other = r1cs;
    other.c = r1cs.a;
    CHECK_ERROR(CeremonyError, "of its list", ceremony.verify(other, ptau, in_memory(key)));
    other.wires = 12;
    CHECK_ERROR(CeremonyError, "but the circuit has 12 wires", ceremony.verify(other, ptau, in_memory(key)));

    const auto contribute_to = [&](const std::string& bytes) {
      return written([&](OutputFile& file) { ceremony.contribute(file, in_memory(bytes)); });
    };
    CHECK_ERROR(InputError, "its delta is not", contribute_to(changed(key, 2, header + 2 * g1 + 2 * g2, p)));
    if constexpr (!BnCurve<C>) {
      const std::string outside = changed(key, 9, g1, test::bytes_of(test::point_outside_subgroup<G1Group<C>>()));
      CHECK_ERROR(InputError, "point 1 of the key's list H is outside", verify(outside));
      CHECK_ERROR(InputError, "point 1 of the key's list H is outside", contribute_to(outside));
    }
  });
}
