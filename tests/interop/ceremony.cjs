// Runs ceremonies beside snarkjs, on both curves, and compares the files. Its argument is the grothkit command.

const assert = require("assert");
const { execFileSync } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const snarkjs = require("snarkjs");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "grothkit-ceremony-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
const at = (name) => path.join(scratch, name);
const grothkit = (...args) => execFileSync(process.argv[2], [...args, "--force"], { stdio: "pipe" }).toString();
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const [ours, theirs] = [at("ours"), at("theirs")];
const assertSame = (what) => assert(fs.readFileSync(ours).equals(fs.readFileSync(theirs)), `${what} differs`);

// Rewrites each section of an .r1cs or a .ptau as `change(id, content)` gives it.
function rewrite(from, to, change) {
  const file = fs.readFileSync(from);
  const parts = [file.subarray(0, 12)];
  for (let offset = 12; offset < file.length; ) {
    const head = Buffer.from(file.subarray(offset, offset + 12));
    const end = offset + 12 + Number(head.readBigUInt64LE(4));
    const content = change(head.readUInt32LE(0), Buffer.from(file.subarray(offset + 12, end)));
    head.writeBigUInt64LE(BigInt(content.length), 4);
    parts.push(head, content);
    offset = end;
  }
  fs.writeFileSync(to, Buffer.concat(parts));
}

async function compareSetup(r1cs, ptau, what) {
  const hash = await snarkjs.zKey.newZKey(r1cs, ptau, theirs);
  assert(grothkit("setup", r1cs, ptau, ours).includes(hex(hash)), `the hash of ${what} differs`);
  assertSame(what);
}

async function mixedChain(r1cs, ptau) {
  const keys = [ours, at("1.zkey"), at("2.zkey"), at("3.zkey")];
  const hashes = [
    grothkit("zkey", "contribute", keys[0], keys[1], "--name", "première").split(/\s+/)[1],
    hex(await snarkjs.zKey.contribute(keys[1], keys[2], "second", "words")),
    grothkit("zkey", "contribute", keys[2], keys[3]).split(/\s+/)[1],
    hex(await snarkjs.zKey.beacon(keys[3], theirs, "end ✓", "00ff17", 11)),
  ];
  grothkit("zkey", "beacon", keys[3], ours, "00ff17", "11", "--name", "end ✓");
  assertSame("a beacon");
  assert(await snarkjs.zKey.verifyFromR1cs(r1cs, ptau, ours), "snarkjs refused the chain");
  const report = grothkit("zkey", "verify", r1cs, ptau, theirs);
  hashes.forEach((hash, i) => assert(report.includes(`${i + 1} ${hash}`), `contribution ${i + 1} has another hash`));
}

// From 2^15 rows on, snarkjs hashes a point too many, which may lie beyond its list. Setup does not ask whether the
// points are powers, so a small ptau's are repeated, and the circuit is filled up with empty constraints.
async function largeDomain(r1cs, ptau, pointBytes) {
  const rows = 2 ** 14;
  rewrite(r1cs, at("long.r1cs"), (id, content) => {
    if (id === 1) content.writeUInt32LE(rows + content.readUInt32LE(content.length - 4), content.length - 4);
    return id === 2 ? Buffer.concat([content, Buffer.alloc(12 * rows)]) : content;
  });
  for (const power of [15, 16]) {
    const n = 2 ** power;
    const g1Sizes = { 2: 2 * n - 1, 3: 2 * n, 4: n, 5: n, 12: 4 * n - 1, 13: 4 * n - 2, 14: 2 * n - 1, 15: 2 * n - 1 };
    rewrite(ptau, at("long.ptau"), (id, content) => {
      if (id === 1) content.writeUInt32LE(power, content.length - 8);
      return id in g1Sizes ? Buffer.alloc(g1Sizes[id] * pointBytes, content) : content;
    });
    await compareSetup(at("long.r1cs"), at("long.ptau"), `a key of 2^15 rows from power ${power}`);
  }
}

async function main() {
  for (const [folder, name, pointBytes] of [["bn254", "bn128", 64], ["bls12-381", "bls12381", 96]]) {
    console.log(folder);
    const [small, full] = ["multiplier", "domain_edge"].map((circuit) => `tests/data/${folder}/${circuit}/circuit.r1cs`);
    const [plain, ptau] = [at("plain.ptau"), at("prepared.ptau")];
    await snarkjs.powersOfTau.newAccumulator(await snarkjs.curves.getCurveFromName(name), 6, at("empty.ptau"));
    await snarkjs.powersOfTau.contribute(at("empty.ptau"), plain, "odd", "words");
    await snarkjs.powersOfTau.preparePhase2(plain, theirs);
    grothkit("ptau", "prepare", plain, ours);
    assertSame("a prepared ptau");
    fs.renameSync(ours, ptau);
    for (const r1cs of [small, full]) {
      await compareSetup(r1cs, ptau, r1cs);
      grothkit("setup", r1cs, plain, ours);
      assertSame(`${r1cs} from an unprepared ptau`);
    }
    await mixedChain(full, ptau);
    await largeDomain(small, ptau, pointBytes);
  }
}

// snarkjs's worker threads would keep the process alive.
main().then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
