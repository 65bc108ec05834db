#include "support/backends.hpp"

using namespace grothkit;
using namespace grothkit::gadgets;

namespace {

using Element = Bn254::Fr;
using System = Recorder<Element>;

bool satisfied(const System& cs) {
  return test::error_of<UnsatisfiedError>([&] { check_witness(cs.r1cs(), cs.witness().unpack()); }).empty();
}

/// The wires that can take another value alone with no constraint breaking. Bits are flipped, and also set to 2.
std::size_t loose_wires(const System& cs) {
  const R1cs<Element> r1cs = cs.r1cs();
  std::vector<Element> witness = cs.witness().unpack();
  std::vector<std::vector<std::size_t>> rows_of(r1cs.wires);
  for (std::size_t row = 0; row < r1cs.constraints(); ++row) {
    for (const auto* matrix : {&r1cs.a, &r1cs.b, &r1cs.c}) {
      for (const MatrixTerm& term : matrix->row(row)) rows_of[term.wire].push_back(row);
    }
  }
  const auto holds = [&](std::size_t row) {
    return view(r1cs.a).row_times(row, witness.data()) * view(r1cs.b).row_times(row, witness.data()) ==
           view(r1cs.c).row_times(row, witness.data());
  };
  std::size_t loose = 0;
  for (std::size_t wire = 1; wire < r1cs.wires; ++wire) {
    const Element right = witness[wire];
    for (const Element& wrong : {Element{1} - right, right + 2, -right - 1}) {
      witness[wire] = wrong;
      loose += std::ranges::all_of(rows_of[wire], holds) ? 1U : 0U;
    }
    witness[wire] = right;
  }
  return loose;
}

template <class CS>
Sha256State<CS> digest_of(CS& cs, std::string_view message) {
  std::vector<Byte<CS>> bytes;
  for (const char c : message) bytes.push_back(Byte<CS>::allocate(cs, static_cast<unsigned char>(c)));
  return sha256(cs, bytes);
}

template <class CS>
std::string hex(const Sha256State<CS>& digest) {
  std::string text;
  for (const Word<CS>& word : digest) text += fmt::format("{:08x}", word.value());
  return text;
}

template <std::size_t N>
std::array<Element, N> counting() {
  std::array<Element, N> values;
  for (std::size_t i = 0; i < N; ++i) values[i] = i + 1;
  return values;
}

/// Bits of every kind side by side: constants, variables and negated variables, in an order that `random` picks.
template <std::size_t N, class CS>
Bits<CS, N> assorted(CS& cs, std::mt19937_64& random) {
  const std::uint64_t draw = random();
  Bit<CS> bit = draw % 3 == 0 ? Bit<CS>::constant(draw >> 8) : Bit<CS>::allocate(cs, draw >> 8);
  if (draw % 3 == 1) bit = ~bit;
  if constexpr (N == 1) {
    return bit;
  } else {
    return bit.below(assorted<N - 1>(cs, random));
  }
}

}  // namespace

TEST_CASE("bit gadgets equal the processor's operations, and pin their results", "[gadgets]") {
  // Each result goes public with the processor's answer, so the constraints must hold for that.
  const auto circuit = [](auto& cs, std::mt19937_64 random) {
    const auto a = assorted<8>(cs, random), b = assorted<8>(cs, random), c = assorted<8>(cs, random);
    const auto which = assorted<1>(cs, random);
    const std::uint64_t x = a.value(), y = b.value(), z = c.value(), count = random() % 10;
    const auto expect = [&](const auto& result, std::uint64_t right) {
      REQUIRE(result.value() == (right & 0xff));
      enforce_equal(cs, result, cs.allocate_input(right & 0xff));
    };
    expect(~a, ~x);
    expect(bit_xor(cs, a, b), x ^ y);
    expect(bit_xor(cs, a, ~a), 0xff);
    expect(bit_and(cs, a, b), x & y);
    expect(bit_or(cs, b, c), y | z);
    expect(choose(cs, a, b, c), (x & y) | (~x & z));
    expect(majority(cs, a, b, c), (x & y) | (x & z) | (y & z));
    expect(select(cs, which, a, b), which.value() != 0 ? x : y);
    expect(add(cs, a, b, c, a, b), 2 * x + 2 * y + z);
    expect(b >> count, y >> count);
    expect(c << count, z << count);
    expect(b.rotated_left(count), y << count % 8 | y >> (8 - count % 8));
    expect(c.below(a).template slice<5, 8>(), (z | x << 8) >> 5);
    expect(which, which.value());
  };
  auto random = test::generator();
  for (int i = 0; i < 300; ++i) {
    const std::mt19937_64 draws{random()};
    System cs;
    WitnessOnly<Element> values;
    circuit(cs, draws);
    circuit(values, draws);
    REQUIRE(satisfied(cs));
    REQUIRE(loose_wires(cs) == 0);
    REQUIRE(values.size().constraints == cs.constraints());
    REQUIRE((values.witness.unpack() == cs.witness().unpack()));
  }
}

TEST_CASE("a bit cannot be anything but 0 or 1", "[gadgets]") {
  const R1cs<Element> r1cs = record<Element>([](System& cs) { Bit<System>::allocate(cs, 0); });
  CHECK_NOTHROW(check_witness(r1cs, std::vector<Element>{1, 1}));
  CHECK_THROWS_AS(check_witness(r1cs, std::vector<Element>{1, 2}), UnsatisfiedError);
}

TEST_CASE("unpacking checks the range", "[gadgets]") {
  for (const auto& [value, count, fits] : {std::tuple{Element{255}, 8U, true},
                                           {256, 8U, false},
                                           {-1, 253U, false},
                                           {-1, 254U, true},
                                           {12345, 254U, true},
                                           {0, 0U, true},
                                           {1, 0U, false}}) {
    System cs;
    const auto bits = unpack(cs, Number<System>::allocate_input(cs, value), count);
    CHECK(satisfied(cs) == fits);
    if (!fits) continue;
    CHECK(loose_wires(cs) == 0);
    if (count < 254) CHECK(pack(cs, bits).value() == value);
  }
  System cs;
  CHECK_ERROR(InputError, "holds 253 bits on this field, not 256", pack(cs, Sha256State<System>{}));
  CHECK_ERROR(InputError, "254 bits on this field, not 255", unpack(cs, 1, 255));
}

// x and x + r have the same sum of bits, so only the comparison with r tells them apart.
TEST_CASE("only the canonical bits of a number pass", "[gadgets]") {
  const auto passes = [](const BigInt<4>& value) {
    System cs;
    std::vector<Bit<System>> bits(Element::bits);
    for (std::size_t i = 0; i < Element::bits; ++i) bits[i] = Bit<System>::allocate(cs, value.bit(i));
    detail::enforce_at_most(cs, bits, Element::modulus - BigInt<4>{{1}});
    return satisfied(cs);
  };
  BigInt<4> power{{1}};
  for (int i = 0; i < 252; ++i, power = power + power)
    REQUIRE((passes(Element::modulus - power) && !passes(Element::modulus + power - BigInt<4>{{1}})));
  Checker<Element> cs;
  unpack(cs, 5);
  CHECK(cs.constraints() > 2 * Element::bits - 2);  // the comparison is part of unpacking
}

TEST_CASE("SHA-256 gives the known digests", "[gadgets]") {
  const std::pair<std::string, const char*> known[] = {
      {"", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
      {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
      {std::string(55, 'a'), "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"},
      {std::string(56, 'a'), "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"},
      {std::string(64, 'a'), "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"}};
  for (const auto& one : known) {
    System cs;
    WitnessOnly<Element> values;
    CHECK(hex(digest_of(cs, one.first)) == one.second);
    CHECK(hex(digest_of(values, one.first)) == one.second);
    CHECK(satisfied(cs));
    CHECK((values.witness.unpack() == cs.witness().unpack()));
  }
}

TEST_CASE("a SHA-256 compression is small and pins every wire", "[gadgets]") {
  auto random = test::generator();
  System cs;
  Sha256State<System> state;
  std::array<Word<System>, 16> block;
  for (Word<System>& word : state) word = Word<System>::allocate(cs, random());
  for (Word<System>& word : block) word = Word<System>::allocate(cs, random());
  const std::size_t before = cs.constraints();
  sha256_compress(cs, state, block);
  CHECK(cs.constraints() - before == 26416);
  CHECK((satisfied(cs) && loose_wires(cs) == 0));
}

// The hashes of 1, 2, ..., N, from circomlibjs.
TEST_CASE("Poseidon equals circomlib's", "[gadgets]") {
  const std::string known[] = {"18586133768512220936620570745912940619677854269274689475585506675881198879027",
                               "7853200120776062878684798364095072458815029376092732009249414926327459813530",
                               "6542985608222806190361240322586112750744169038454362455181422643027100751666",
                               "18821383157269793795438455681495246036402687001665670618754263018637548127333",
                               "6183221330272524995739186171720101788151706631170188140075976616310159254464",
                               "20400040500897583745843009878988256314335038853985262692600694741116813247201",
                               "12748163991115452309045839028154629052133952896122405799815156419278439301912",
                               "18604317144381847857886385684060986177838410221561136253933256952257712543953",
                               "13589767895268936107593642967621470491511464502761040466226072462545218539640",
                               "3657500514307717306974218405144578736633140001277925127187636780142269815841",
                               "3572015662710076994097916907865950486270383304442561406230608893458731714472",
                               "2501997477381648492950318384533644783248002172679259592360114615426357826485",
                               "7041832639553862712666971417715061873827921493498355005117622707743491651590",
                               "8354478399926161176778659061636406690034081872658507739535256090879947077494",
                               "4203130618016961831408770638653325366880478848856764494148034853759773445968",
                               "9989051620750914585850546081941653841776809718687451684622678807385399211877"};
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    const std::string hashes[] = {poseidon(counting<I + 1>()).to_string()...};
    for (std::size_t i = 0; i < 16; ++i) CHECK(hashes[i] == known[i]);
  }(std::make_index_sequence<16>{});

  System cs;
  const auto one = Number<System>::allocate(cs, 1);
  const auto two = poseidon(cs, std::array{one, one + 1});
  CHECK((two.value().to_string() == known[1] && cs.constraints() == 240));
  const auto five = poseidon(cs, std::array<Number<System>, 5>{one, 2, one * 3, multiply(cs, one + 1, 2), 5});
  make_public(cs, two);
  make_public(cs, five);
  CHECK(five.value().to_string() == known[4]);
  CHECK((satisfied(cs) && loose_wires(cs) == 0));
}

TEST_CASE("a Merkle path leads to the root from its own position only", "[gadgets]") {
  auto random = test::generator();
  std::vector<Element> tree = test::random_elements<Element>(16, random);  // node i has children 2i and 2i + 1
  for (std::size_t i = 7; i > 0; --i) tree[i] = poseidon(std::array{tree[2 * i], tree[2 * i + 1]});
  for (std::size_t leaf = 8; leaf < 16; ++leaf) {
    for (const std::size_t claimed : {leaf, leaf ^ 2}) {
      System cs;
      std::vector<Number<System>> siblings;
      for (std::size_t node = leaf; node > 1; node /= 2)
        siblings.push_back(Number<System>::allocate(cs, tree[node ^ 1]));
      const auto index = unpack(cs, Number<System>::allocate_input(cs, claimed - 8), 3);
      enforce_equal(cs, merkle_root(cs, Number<System>::allocate(cs, tree[leaf]), siblings, index),
                    cs.allocate_input(tree[1]));
      CHECK(satisfied(cs) == (claimed == leaf));
      if (claimed == 13) CHECK(loose_wires(cs) == 0);
      CHECK_ERROR(InputError, "3 siblings needs as many index bits, not 0", merkle_root(cs, siblings[0], siblings, {}));
    }
  }
}

TEST_CASE("a Merkle path takes digests and any hash", "[gadgets]") {
  System cs;
  using Node = std::array<Byte<System>, 1>;
  const auto node = [&](std::uint64_t value) { return Node{Byte<System>::allocate(cs, value)}; };
  const auto hash = [&](const Node& left, const Node& right) { return Node{add(cs, left[0], left[0], right[0])}; };
  const std::vector siblings{node(3), node(20)};
  const Node root = merkle_root(cs, node(1), siblings, unpack(cs, 1, 2), hash);
  CHECK(root[0].value() == 2 * (2 * 3 + 1) + 20);
  CHECK((satisfied(cs) && loose_wires(cs) == 0));
}
