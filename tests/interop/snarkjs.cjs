// Exchanges keys and proofs with snarkjs, in both directions, for every circuit at hand.
// snarkjs.sh runs it from the project's root, with the paths of the grothkit command and the sha256_preimage example.

const assert = require("assert");
const { execFileSync } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const snarkjs = require("snarkjs");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "grothkit-snarkjs-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
const [key, vk, proof, inputs, both] = ["key.zkey", "vk.json", "proof.json", "public.json", "both.json"].map((name) =>
  path.join(scratch, name),
);
const grothkit = (...args) => execFileSync(process.argv[2], args, { stdio: "pipe" }).toString();
const readJson = (file) => JSON.parse(fs.readFileSync(file));

function foldersWithKeys(root) {
  if (fs.existsSync(path.join(root, "circuit.zkey"))) return [root];
  const inside = fs.readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return inside.flatMap((entry) => foldersWithKeys(path.join(root, entry.name)));
}

async function exchange(zkey, witness) {
  const theirKey = await snarkjs.zKey.exportVerificationKey(zkey);
  grothkit("export-vk", zkey, vk, "--force");
  assert.deepStrictEqual(readJson(vk), theirKey);

  grothkit("prove", zkey, witness, proof, inputs, "--backend", "cpu");
  assert(await snarkjs.groth16.verify(theirKey, readJson(inputs), readJson(proof)), "snarkjs refused our proof");

  const theirs = await snarkjs.groth16.prove(zkey, witness);
  assert.deepStrictEqual(theirs.publicSignals, readJson(inputs));
  assert(await snarkjs.groth16.verify(theirKey, theirs.publicSignals, theirs.proof), "snarkjs cannot use the key");
  fs.writeFileSync(proof, JSON.stringify(theirs.proof));
  const forgeable = JSON.stringify(theirKey.vk_gamma_2) === JSON.stringify(theirKey.vk_delta_2);
  if (forgeable) assert.throws(() => grothkit("verify", vk, inputs, proof), /gamma = delta/);
  const use = forgeable ? ["--development-key"] : [];
  assert.strictEqual(grothkit("verify", vk, inputs, proof, ...use), "valid\n");
  fs.writeFileSync(both, JSON.stringify(theirs));
  assert.strictEqual(grothkit("verify", zkey, both, ...use), "valid\n");
  const calldata = await snarkjs.groth16.exportSolidityCallData(theirs.proof, theirs.publicSignals);
  assert.strictEqual(grothkit("export-calldata", inputs, proof), `${calldata}\n`);
}

async function exportedCircuit() {
  execFileSync(process.argv[3], ["cpu", scratch]);
  const [r1cs, witness] = ["circuit.r1cs", "witness.wtns"].map((name) => path.join(scratch, name));
  grothkit("setup", r1cs, key, "--force", "--backend", "cpu");
  await exchange(key, witness);
  assert(await snarkjs.wtns.check(r1cs, witness), "snarkjs refused the exported witness");
  const bytes = fs.readFileSync(witness);
  bytes[bytes.length - 32] ^= 1;
  fs.writeFileSync(witness, bytes);
  assert(!(await snarkjs.wtns.check(r1cs, witness, { info() {}, warn() {} })), "the export lost constraints");
}

async function circomCircuits() {
  const shared = process.env.GROTHKIT_SHARED_DATA ?? "../shared/data";
  const withShared = fs.existsSync(shared);
  if (!withShared) console.log(`SKIPPED in part: ${shared} is absent, so only the project's own circuits run`);
  const folders = (withShared ? [path.join(shared, "circom")] : ["tests/data", "examples/circuits"]).flatMap(foldersWithKeys);
  assert(folders.length >= 5);
  for (const folder of folders) {
    console.log(folder);
    const witness = path.join(folder, "witness.wtns");
    await exchange(path.join(folder, "circuit.zkey"), witness);
    grothkit("setup", path.join(folder, "circuit.r1cs"), key, "--force", "--backend", "cpu");
    await exchange(key, witness);
  }
  if (!withShared) return;
  const inPublic = (name) => path.join(shared, "public", name);
  await exchange(inPublic("iden3-rapidsnark/circuit_final.zkey"), inPublic("iden3-rapidsnark/witness.wtns"));
  for (const name of ["test.zkey", "2021/test.zkey"]) {
    await exchange(inPublic(`arkworks-rs-circom-compat/${name}`), inPublic("arkworks-rs-circom-compat/2021/witness.wtns"));
  }
}

// `wtns.check` goes last: it replaces the curve that snarkjs caches with one from another copy of its library.
// snarkjs's worker threads would keep the process alive.
circomCircuits().then(exportedCircuit).then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
