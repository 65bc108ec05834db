// The interpreter against Node's WebAssembly, on random programs that circom would never write, and on broken ones.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { file, grothkit, refuses, run, seeded } = require("./tools.cjs");

const [I32, I64, END] = [0x7f, 0x7e, 0x0b];
const unsigned = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...unsigned(n >>> 7)]);
const signed = (n) => (n >= -64n && n < 64n ? [Number(n & 127n)] : [Number(n & 127n) | 128, ...signed(n >> 7n)]);
const sized = (bytes) => [...unsigned(bytes.length), ...bytes];
const list = (items) => [...unsigned(items.length), ...items.flat()];
const constant = (n, type = I32) => [type === I32 ? 0x41 : 0x42, ...signed(BigInt.asIntN(type === I32 ? 32 : 64, BigInt(n)))];

// A generator with no inputs whose `init` is `code`, and whose 64 wires are the first 256 bytes of its memory, word by word.
// Function 11 takes (i32, i64) to i32, and is entry 0 of the table. Locals 0 to 4 are i32, and 5 to 7 are i64.
function generator(code) {
  const types = [[[], [I32]], [[], []], [[I32], []], [[I32, I32, I32], []], [[I32, I64], [I32]]];
  const functions = [
    ["getVersion", 0, constant(2)], ["getSharedRWMemoryStart", 0, constant(1024)], ["getFieldNumLen32", 0, constant(2)],
    ["getRawPrime", 1, [...constant(1024), ...constant(2n ** 61n - 1n, I64), 0x37, 0, 0]],
    ["getInputSize", 0, constant(0)], ["getWitnessSize", 0, constant(64)], ["getMessageChar", 0, constant(0)], ["setInputSignal", 3, []],
    ["getWitness", 2, [...constant(1024), 0x20, 0, ...constant(4), 0x6c, 0x35, 0, 0, 0x37, 0, 0]],
    ["init", 2, code], ["unused", 1, []], ["mix", 4, [0x20, 0, 0x20, 1, 0xa7, 0x6b, 0x20, 2, 0x6a]],
  ];
  const section = (id, items) => [id, ...sized(list(items))];
  return Buffer.from([
    ...[0, 97, 115, 109, 1, 0, 0, 0],
    ...section(1, types.map(([takes, gives]) => [0x60, ...sized(takes), ...sized(gives)])),
    ...section(3, functions.map(([, type]) => [type])),
    ...section(4, [[0x70, 0, 2]]),
    ...section(5, [[1, 1, 3]]),
    ...section(7, [...functions.map(([name], i) => [...sized([...Buffer.from(name)]), 0, i]), [...sized([109]), 2, 0]]),
    ...section(9, [[0, ...constant(0), END, 1, 11]]),
    ...section(10, functions.map(([, , body]) => sized([2, 4, I32, 3, I64, ...body, END]))),
  ]);
}

function randomProgram(random) {
  const pick = (items) => items[random(items.length)];
  const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
  const local = (type) => (type === I32 ? random(4) : 5 + random(3)); // local 4 counts a loop's rounds
  const address = (depth) => [...value(I32, depth), ...constant(127), 0x71, ...constant(random(32)), 0x6a];
  function value(type, depth) {
    const [own, narrow, wide] = [type, I32, I64].map((each) => () => value(each, depth - 1));
    const leaves = [() => [0x20, local(type)], () => constant(pick([0, 1, -1, 40, 2 ** 31, 2n ** 63n, random(2 ** 32) * 1021]), type)];
    if (depth <= 0) return pick(leaves)();
    const both = [
      () => [...own(), 0x22, local(type)],
      () => [...own(), ...statement(depth - 2, 0)],
      () => [...own(), ...own(), ...constant(1, type), type === I32 ? 0x72 : 0x84, pick(type === I32 ? [0x6e, 0x70] : [0x80, 0x82])],
      () => [...address(depth - 1), pick(type === I32 ? [0x28, 0x2d] : [0x29, 0x34, 0x35]), 0, random(64)],
    ];
    const sums = () => [...own(), ...own(), pick([0x6a, 0x6b, 0x6c])];
    const only = type === I64
      ? [() => [...own(), ...own(), pick([0x7c, 0x7d, 0x7e, ...range(0x83, 0x88)])], () => [...narrow(), 0xad]]
      : [sums, sums, sums, sums, () => [...own(), ...own(), pick([...range(0x46, 0x4f), 0x71, 0x72, 0x73, 0x74, 0x76])],
         () => [...wide(), ...wide(), pick(range(0x51, 0x5a))], () => [...own(), 0x45], () => [...wide(), pick([0x50, 0xa7])],
         () => [...own(), ...wide(), ...pick([[0x10, 11], [...constant(0), 0x11, 4, 0]])], () => pick([[0x3f, 0], [...constant(1), 0x40, 0]])];
    return pick([...leaves, ...both, ...only, ...only])();
  }
  // `exits` is how many blocks it may leave.
  function statement(depth, exits) {
    const type = pick([I32, I32, I64]);
    const some = () => [0, 1].flatMap(() => statement(depth - 1, exits + 1));
    const test = () => [...value(I32, depth - 1), ...pick([[], [0x45]])];
    const plain = [() => [...value(type, depth), 0x21, local(type)], () => [...value(type, depth), 0x1a],
                   () => [...address(depth), ...value(type, depth), pick(type === I32 ? [0x36, 0x3a] : [0x37, 0x3e]), 0, random(64)]];
    const blocks = [() => [2, 0x40, ...some(), END], () => [...test(), 4, 0x40, ...some(), ...pick([[], [5, ...some()]]), END]];
    const branches = [() => [...test(), 0x0d, random(exits)], () => [...value(type, 1), 0x0c, random(exits), 0x6a, 0x1a]];
    return pick([...plain, ...(depth > 0 ? blocks : []), ...(exits > 0 ? branches : [])])();
  }
  const body = Array.from({ length: 24 }, () => statement(4, 0)).flat();
  const keep = range(0, 7).flatMap((i) => [...constant(192 + 8 * i), 0x20, i, i < 5 ? 0x36 : 0x37, 0, 0]);
  return [3, 0x40, ...body, 0x20, 4, ...constant(1), 0x6a, 0x22, 4, ...constant(3), 0x49, 0x0d, 0, END, ...keep];
}

const witness = (bytes) => ["witness", file("m.wasm", bytes), file("input.json", {}), "out.wtns"];

function agreesWithNode(bytes, what) {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes));
  exports.init(0);
  const outcome = grothkit(...witness(bytes));
  assert.equal(outcome.status, 0, `${what}: ${outcome.stderr}`);
  const wires = fs.readFileSync("out.wtns").subarray(-512);
  assert.deepEqual(Array.from({ length: 64 }, (_, i) => wires.readUInt32LE(8 * i)), [...new Uint32Array(exports.m.buffer, 0, 64)], what);
}

function randomPrograms() {
  const random = seeded(1);
  for (let round = 0; round < 300; ++round) agreesWithNode(generator(randomProgram(random)), `round ${round}`);
}

function invalidPrograms() {
  for (const [message, code] of [
    [/lacks an operand/, [...constant(1), 2, 0x40, 0x1a, END, 0x1a]],
    [/wrong type/, [...constant(1, I64), 0x21, 0]],
    [/leaves values behind/, constant(1)],
    [/a local that it does not have/, [0x20, 8, 0x1a]],
    [/a function that it does not have/, [0x10, 12]],
    [/no such type/, [...constant(0), 0x11, 5, 0]],
    [/a branch out of its function/, [2, 0x40, 0x0c, 2, END]],
    [/an else has no if/, [2, 0x40, 5, END]],
    [/ends too early/, [2, 0x40]],
    [/goes on after its end/, [END]],
    [/a number is too long/, [0x41, 0x80, 0x80, 0x80, 0x80, 0x10, 0x1a]],
    [/alignment/, [...constant(0), 0x28, 3, 0, 0x1a]],
  ]) {
    assert.ok(!WebAssembly.validate(generator(code)));
    refuses(2, message, ...witness(generator(code)));
  }
  refuses(2, /not a witness generator of circom 2: at byte \d+ it has the instruction 0x43/, ...witness(generator([0x43, 0, 0, 0, 0, 0x1a])));
  refuses(2, /lacks the function getVersion/, ...witness(Buffer.from(generator([]).toString("latin1").replace("getV", "setV"), "latin1")));
}

function limits() {
  agreesWithNode(generator([...constant(0), ...constant(65532), 0x28, 0, 0, 0x36, 0, 0]), "the last word");
  for (const [message, code] of [
    [/outside its memory/, [...constant(65533), 0x28, 0, 0, 0x1a]],
    [/outside its memory/, [...constant(-1), ...constant(0), 0x3a, 0, 1]],
    [/divides an integer by zero/, [...constant(1), ...constant(0), 0x70, 0x1a]],
    [/must not run/, [0]],
    [/a component that it lacks/, [...constant(1), 0x11, 1, 0]],
    [/a component that it lacks/, [...constant(2), 0x11, 1, 0]],
    [/of another type/, [...constant(0), 0x11, 1, 0]],
    [/nests its calls too deep/, [...constant(0), 0x10, 9]],
  ]) {
    assert.throws(() => new WebAssembly.Instance(new WebAssembly.Module(generator(code))).exports.init(0));
    refuses(1, message, ...witness(generator(code)));
  }
  refuses(3, /has not finished/, ...witness(generator([3, 0x40, 0x0c, 0, END])), "--wasm-seconds", "0.01");
  refuses(3, /of memory, and its limit is/, ...witness(generator([...constant(2), 0x40, 0, 0x1a])), "--wasm-memory", "128KiB");
}

run(randomPrograms, invalidPrograms, limits);
