// The exported contract, compiled by solc and run on an EVM, beside the one that snarkjs exports.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { compile, file, folderOf, refuses, root, run, succeeds } = require("./tools.cjs");

const solc = require(folderOf("solc"));
const { EVM } = require(folderOf("@ethereumjs/evm"));
const r = 21888242871839275222246405745257275088548364400416034343698204186575808495617n;
const p = 21888242871839275222246405745257275088696311157297823662689037894645226208583n;

// Returns a function from the words of the arguments to the verdict and the gas that the call has used.
async function deployed(path, optimised) {
  const settings = { evmVersion: "paris", optimizer: { enabled: optimised }, outputSelection: { "*": { "*": ["evm.deployedBytecode", "evm.methodIdentifiers"] } } };
  const output = JSON.parse(solc.compile(JSON.stringify({ language: "Solidity", sources: { v: { content: fs.readFileSync(path, "utf8") } }, settings })));
  if (path === "ours.sol") assert.deepEqual(output.errors ?? [], []);
  const { deployedBytecode, methodIdentifiers } = output.contracts.v.Groth16Verifier.evm;
  const [[signature, selector]] = Object.entries(methodIdentifiers);
  const evm = await EVM.create();
  const call = async (words) => {
    const data = Buffer.from(selector + words.map((word) => word.toString(16).padStart(64, "0")).join(""), "hex");
    const result = await evm.runCode({ code: Buffer.from(deployedBytecode.object, "hex"), data, gasLimit: 10_000_000n, isStatic: true });
    assert.equal(result.exceptionError, undefined);
    return { valid: BigInt(`0x${Buffer.from(result.returnValue).toString("hex")}`), gas: result.executionGasUsed };
  };
  return Object.assign(call, { signature, bytes: deployedBytecode.object.length / 2 });
}

function proved(key, witness) {
  succeeds("prove", key, witness, "proof.json", "public.json", "--backend", "cpu");
  succeeds("export-solidity", key, "ours.sol", "--force");
  return JSON.parse(`[${succeeds("export-calldata", "public.json", "proof.json").stdout}]`).flat(2).map(BigInt);
}

async function verdicts() {
  for (const folder of [`${root}/tests/data/bn254/multiplier`, `${root}/examples/circuits/mixed`]) {
    const words = proved(`${folder}/circuit.zkey`, `${folder}/witness.wtns`);
    execFileSync(process.execPath, [`${folderOf("snarkjs")}/build/cli.cjs`, "zkey", "export", "solidityverifier", `${folder}/circuit.zkey`, "theirs.sol"]);
    for (const optimised of [false, true]) {
      const [ours, theirs] = [await deployed("ours.sol", optimised), await deployed("theirs.sol", optimised)];
      const [own, other] = [await ours(words), await theirs(words)];
      console.log(`${words.length - 8} values, optimised ${optimised}: ${own.gas} gas and ${ours.bytes} bytes; snarkjs ${other.gas} and ${theirs.bytes}`);
      assert.deepEqual([ours.signature, own.valid, other.valid], [theirs.signature, 1n, 1n]);
      assert.ok(own.gas <= other.gas);
      if (!optimised) continue;
      const refused = async (changes) => assert.equal((await ours(Object.assign([...words], changes))).valid, 0n, `${Object.keys(changes)}`);
      for (const [i, word] of words.entries()) {
        await refused({ [i]: word ^ 1n });
        await refused({ [i]: word + (i < 8 ? p : r) });
      }
      // Points that are on the curve: -A, -C, C as A, and all at infinity.
      for (const changes of [{ 1: p - words[1] }, { 7: p - words[7] }, { 0: words[6], 1: words[7] }, Array(8).fill(0n)]) await refused(changes);
    }
  }
}

async function noPublicValues() {
  const source = file("none.circom", "pragma circom 2.0.0; template T() { signal input a; a * a === a; } component main = T();");
  const wasm = compile("circom2", source, "--r1cs");
  succeeds("witness", wasm, file("input.json", { a: 1 }), "none.wtns");
  succeeds("setup", `${wasm.split("/")[0]}/none.r1cs`, "none.zkey", "--backend", "cpu");
  const words = proved("none.zkey", "none.wtns");
  const ours = await deployed("ours.sol", true);
  assert.deepEqual([(await ours([...words, 288n, 0n])).valid, (await ours([...words, 288n, 1n, 5n])).valid], [1n, 0n]);
}

function keys() {
  const folder = `${root}/tests/data/bn254/multiplier`;
  const key = JSON.parse(fs.readFileSync(`${folder}/verification_key.json`));
  succeeds("export-solidity", `${folder}/circuit.zkey`, "same.sol");
  succeeds("export-solidity", `${folder}/verification_key.json`, "same.sol"); // only the same bytes may replace it
  refuses(2, /a verifying key that differs/, "export-solidity", "none.zkey", "same.sol");
  refuses(2, /which would be lost/, "export-solidity", "none.zkey", "none.circom");
  const forgeable = file("forgeable.json", { ...key, vk_delta_2: key.vk_gamma_2 });
  assert.doesNotMatch(refuses(2, /gamma = delta, so anyone can forge/, "export-solidity", forgeable, "no.sol", "--force").stderr, /--development-key/);
  refuses(2, /for bn254 only/, "export-solidity", `${root}/tests/data/bls12-381/multiplier/circuit.zkey`, "no.sol");
}

run(verdicts, noPublicValues, keys);
