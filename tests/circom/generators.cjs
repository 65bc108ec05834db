// Witnesses against those of circom's own generators in Node, for several versions and primes, and the commands' errors.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { compile, file, refuses, root, run, seeded, succeeds } = require("./tools.cjs");

const source = (name) => `${__dirname}/circuits/${name}.circom`;
const r = 21888242871839275222246405745257275088548364400416034343698204186575808495617n;
const parts = { rows: [["1", "2", "3", "4", "5"], ["6", "0x7", "0o10", "0b1001", "-10"]], divisor: "7", rounds: 3 };
const calculator = (wasm) => require(path.resolve(wasm, "../witness_calculator.js"))(fs.readFileSync(wasm));

// Returns what the command has printed.
async function agrees(wasm, theirs, input, ourInput = input) {
  const { stderr } = succeeds("witness", wasm, file("input.json", ourInput), "ours.wtns");
  assert.ok(fs.readFileSync("ours.wtns").equals(await theirs.calculateWTNSBin(input, 0)), `${wasm}: ${JSON.stringify(input)}`);
  return stderr;
}

async function operators() {
  const random = seeded(1);
  for (const [compiler, prime, native] of [["circom2", "bn128", true], ["circom2", "bls12381", true], ["circom2", "goldilocks", false]]) {
    const wasm = compile(compiler, source("operators"), "--prime", prime);
    const theirs = await calculator(wasm);
    const p = theirs.prime;
    const wide = (words) => Array.from({ length: words }, () => BigInt(random(2 ** 32))).reduce((sum, word) => (sum << 32n) + word) % p;
    const near = (x) => [x - 1n, x];
    const values = [0n, 1n, 2n, 31n, 64n, 253n, 254n, 255n, p - 1n, p - 2n, p - 64n, p - 254n, ...near(p / 2n + 1n), ...near(2n ** 31n),
                    ...near(p - 2n ** 31n), ...near(2n ** 64n), 2n ** 253n, wide(3), wide(6), wide(8)].map((x) => `${x % p}`);
    for (const a of values) {
      for (let first = 0; first < values.length; first += 8)
        assert.equal((await agrees(wasm, theirs, { a, b: values.slice(first, first + 8) })).includes("is interpreted"), !native);
    }
  }
}

async function versions() {
  for (const compiler of ["circom-2.0.3", "circom-2.0.8", "circom-2.1.6", "circom2"]) {
    const wasm = compile(compiler, source("parts"), "--sym");
    // The first versions' scripts cannot take a negative number.
    const theirs = await calculator(wasm);
    const positive = { ...parts, rows: [parts.rows[0], [6, 7, 8, 9, `${r - 10n}`]].map((row) => row.map(String)) };
    assert.equal(await agrees(wasm, theirs, positive, parts), "7\n");
    const fails = (status, message, input, ...options) => refuses(status, message, "witness", wasm, file("input.json", input), "no.wtns", ...options);
    fails(1, /an assertion failed in template Below_\d line: 8/, { ...parts, rows: [1, 2, 3, 4, 5, 6, 7, 8, 9, 104] });
    fails(1, /divides an integer by zero/, { ...parts, divisor: 0 });
    fails(2, /input\.json: the circuit has no input "round"/, { ...parts, round: 1 });
    fails(2, /the input "rows" has 5 values but the circuit takes 10/, { ...parts, rows: parts.rows[0] });
    fails(2, /the input "rounds" has 2 values but the circuit takes 1/, { ...parts, rounds: [1, 2] });
    fails(2, /it gives 1 of the circuit's 12 input values; it lacks "rows", "rounds"/, { divisor: 1 });
    fails(3, /has not finished within its limit of 0.01 s/, { ...parts, rounds: `${2n ** 100n}` }, "--wasm-seconds", "0.01");
    fails(3, /needs .* of memory, and its limit is/, parts, "--wasm-memory", "64KiB");
  }
}

async function inputs() {
  const wasm = compile("circom2", source("parts"));
  const theirs = await calculator(wasm);
  const text = JSON.stringify(parts, null, 1);
  for (const saved of [`\ufeff${text.replaceAll("\n", "\r\n")}`, Buffer.from(`\ufeff${text}`, "utf16le")])
    await agrees(wasm, theirs, parts, saved);
  const large = `${r * 10n ** 40n + 7n}`;
  for (const divisor of [large, `"${large}"`, '" +7 "', '"0X07"', "[[7]]"]) await agrees(wasm, theirs, parts, text.replace('"7"', divisor));
  await agrees(wasm, theirs, { ...parts, rounds: 1 }, { ...parts, rounds: true });

  const fails = (status, message, input) => refuses(status, message, "witness", wasm, file("input.json", input), "no.wtns");
  for (const divisor of ["1.5", "1e3", '"12 34"', '""', '"0x"', '"0b2"', '"secret"', "null"])
    assert.doesNotMatch(fails(2, /value 0 of the input "divisor" must be a whole number/, text.replace('"7"', divisor)).stderr, /secret|1\.5/);
  fails(2, /"rounds" appears twice/, text.replace("{", '{"rounds": 1,'));
  fails(2, /no input "main.rounds"; leave out "main."/, { "main.rounds": 1 });
  fails(2, /no input "\\x1b\[2J"/, { "\x1b[2J": 1 });
  fails(2, /11 of the circuit's 12 input values; circom's .sym file would tell/, { rows: parts.rows, divisor: 1 });
  fails(2, /must be a JSON object/, "[1]");
  fails(1, /in template Below_4 line: 8, in template Weighted_5 line: 20, in template Parts_6 line: 34\n/, { ...parts, rows: [1, 2, 3, 4, 104, 6, 7, 8, 9, 10] });
  file("input.json", parts);
  refuses(2, /expected circom's .wasm witness generator but found JSON/, "witness", "input.json", wasm, "no.wtns");
  refuses(2, /same file/, "witness", wasm, "input.json", "input.json");
  refuses(2, /which would be lost/, "witness", wasm, "input.json", "parts.circom");
  assert.equal(fs.statSync("ours.wtns").mode & 0o777, 0o600);
}

async function buses() {
  const wasm = compile("circom2", source("buses"), "--sym");
  const theirs = await calculator(wasm);
  const p = [{ x: 2, y: [3, 4] }, { x: 5, y: [6, 7] }];
  for (const input of [{ p }, { p: [2, 3, 4, 5, 6, 7] }, { "p[0]": p[0], "p[1].x": 5, "p[1].y": [6, 7] }])
    assert.equal(await agrees(wasm, theirs, { ...input, scale: 10 }), "the product is 14 at scale 10\n\ndone\n");
  const fails = (message, input) => refuses(2, message, "witness", wasm, file("input.json", input), "no.wtns");
  fails(/"p\[1\].x" is given twice/, { p: [2, 3, 4, 5, 6, 7], "p[1].x": 5 });
  fails(/"p\[1\].x" is given twice/, { p, "p[1].x": 5 });
  fails(/it lacks "p\[1\].y"\n/, { p: [p[0], { x: 5 }], scale: 1 });
  fails(/it lacks "p"\n/, { scale: 1 });
}

function proofs() {
  const mixed = `${root}/examples/circuits/mixed`;
  const wasm = compile("circom2", `${mixed}/circuit.circom`, "--O0", "--sym");
  const [key, r1cs, input, sym] = [`${mixed}/circuit.zkey`, `${mixed}/circuit.r1cs`, `${mixed}/input.json`, `${wasm}/../../circuit.sym`].map(path.normalize);
  succeeds("fullprove", input, wasm, key, "proof.json", "public.json", "--backend", "cpu");
  succeeds("verify", `${mixed}/verification_key.json`, "public.json", "proof.json");
  const wrong = fs.readFileSync(`${mixed}/witness.wtns`);
  assert.equal(JSON.parse(fs.readFileSync("public.json"))[3], `${wrong.readUInt32LE(76 + 4 * 32)}`);
  const other = (curve) => ["fullprove", input, wasm, `${root}/tests/data/${curve}/multiplier/circuit.zkey`, "a.json", "b.json"];
  refuses(2, /the witness from .*circuit.wasm has \d+ values but .* has 4 wires/, ...other("bn254"));
  refuses(2, /the witness from .*bn254.*bls12-381/, ...other("bls12-381"));
  refuses(2, /same file/, "fullprove", input, wasm, key, wasm, "b.json", "--force");

  wrong[76 + 2 * 32] ^= 1; // main.equal
  file("wrong.wtns", wrong);
  const named = /constraint \d+ of \d+ .*: in A \* B = C, C has (main.equal, main.eq.out|main.eq.out, main.equal)\n/;
  for (const symbols of [sym, file("saved.sym", `\ufeff${fs.readFileSync(sym, "utf8").replaceAll("\n", "\r\n")}\r\n`), file("old.sym", fs.readFileSync(sym, "utf8").replaceAll("\n", "\r"))])
    refuses(1, named, "check", r1cs, "wrong.wtns", "--sym", symbols);
  refuses(1, named, "prove", key, "wrong.wtns", "a.json", "b.json", "--r1cs", r1cs, "--sym", sym);
  refuses(2, /--sym requires --r1cs/, "prove", key, "wrong.wtns", "a.json", "b.json", "--sym", sym);
  refuses(2, /found an empty file/, "check", r1cs, "wrong.wtns", "--sym", file("empty.sym", ""));
  refuses(2, /line 1 is not as in circom's .sym files/, "check", r1cs, "wrong.wtns", "--sym", "circuit.circom");
}

console.log = ((print) => (text) => /SKIPPED/.test(text) && print(text))(console.log); // the circuits' own logs
run(versions, inputs, buses, proofs, operators);
