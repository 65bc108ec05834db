// Proofs from a circuit's inputs, verifying, and the latency histogram. Usage: node inputs.cjs GROTHKIT SNARKJS_FOLDER
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { refused, run, sample, scratch, start } = require("./client.cjs");

const folder = "tests/data/bn254/multiplier";
const [multiplier, mixed] = [sample(folder), sample("examples/circuits/mixed")];
const wasm = "tests/data/circom/multiplier.wasm";
const keys = ["--key", `m=${multiplier.zkey}`, "--key", `k=${mixed.zkey}`];

async function inputs() {
  const service = await start(...keys, "--wasm", `m=${wasm}`);
  const prove = (body) => service.call("POST", "/v1/keys/m/prove", body);
  const replies = await Promise.all([1, 2, 3, 4, 5].map((a) => prove(JSON.stringify({ a, b: "1234567" }))));
  for (const [i, { json }] of replies.entries()) assert.ok(json.public[0] === `${1234567 * (i + 1)}` && (await multiplier.verifies(json)));
  const { id } = (await service.call("POST", "/v1/keys/m/jobs", '\ufeff{"a": 2, "b": 3}')).json;
  assert.deepEqual((await service.ended(id)).public, ["6"]);
  assert.equal((await prove(multiplier.witness)).status, 200);
  for (const [body, message] of [['{"a": 0, "b": 1}', /Multiplier_0 line: 9/], ['{"a": 1, "c": 1}', /no input "c"/], ['{"a": 1', /not valid JSON/]])
    assert.match(await refused(prove(body), 422, "wrong_witness"), message);
  assert.match(await refused(service.call("POST", "/v1/keys/k/prove", "{}"), 400, "not_a_witness"), /--wasm/);

  const { text } = await service.call("GET", "/metrics");
  assert.match(text, /# TYPE grothkit_job_seconds histogram/);
  const buckets = [...text.matchAll(/grothkit_job_seconds_bucket\{key="m",le="(.*)"\} (\d+)/g)].map(([, le, n]) => [Number(le.replace("Inf", "Infinity")), Number(n)]);
  assert.deepEqual(buckets.at(-1), [Infinity, 7]);
  assert.match(text, /grothkit_job_seconds_count\{key="m"\} 7\n/);
  // The sum must lie within what the buckets allow.
  const bound = (side) => buckets.reduce((sum, [, n], i) => (n === (buckets[i - 1]?.[1] ?? 0) ? sum : sum + (n - (buckets[i - 1]?.[1] ?? 0)) * (buckets[i - side]?.[0] ?? 0)), 0);
  const sum = Number(text.match(/grothkit_job_seconds_sum\{key="m"\} (.*)/)[1]);
  assert.ok(sum > bound(1) && sum <= bound(0), text);
  assert.equal(await service.stop(), 0);
  assert.doesNotMatch(service.log, /1234567/); // the circuit logs its product

  for (const [message, ...options] of [
    ["is for another circuit", "--wasm", `k=${wasm}`],
    ["but no --key does", "--wasm", `other=${wasm}`],
    ["expected circom's .wasm", "--wasm", `m=${multiplier.zkey}`],
  ]) {
    const failed = await start(...keys, ...options);
    assert.equal(await failed.exit, 2);
    assert.ok(failed.log.includes(message), failed.log);
  }
}

async function verifying() {
  // In the key's header, delta in G2 takes the value of gamma.
  const bytes = fs.readFileSync(multiplier.zkey);
  let section = 12;
  while (bytes.readUInt32LE(section) !== 2) section += 12 + bytes.readUInt32LE(section + 4);
  const end = section + 12 + bytes.readUInt32LE(section + 4);
  bytes.copy(bytes, end - 128, end - 320, end - 192);
  fs.writeFileSync(`${scratch}/weak.zkey`, bytes);

  const service = await start(...keys, "--key", `weak=${scratch}/weak.zkey`, "--on-demand");
  assert.deepEqual((await service.call("GET", "/v1/keys/m/verifying-key")).json, JSON.parse(fs.readFileSync(`${folder}/verification_key.json`)));
  const result = (await service.call("POST", "/v1/keys/m/prove", multiplier.witness)).json;
  const verify = (body, key = "m") => service.call("POST", `/v1/keys/${key}/verify`, JSON.stringify(body));
  for (const [body, valid] of [[result, true], [{ proof: result.proof, publicSignals: result.public }, true], [{ ...result, public: ["5"] }, false]])
    assert.deepEqual((await verify(body)).json, { valid });
  for (const body of [result.proof, { ...result, public: [] }, { ...result, proof: { ...result.proof, pi_a: ["1", "1", "1"] } }, "text"])
    await refused(verify(body), 400, "not_a_proof");
  await refused(verify({ ...result, padding: "x".repeat(100_000) }), 413, "body_too_large");
  await refused(verify(result, "weak"), 409, "forgeable_key");
  await refused(verify(result, "other"), 404, "no_such_key");
  await refused(service.call("GET", "/v1/keys/m/verify"), 405, "wrong_method");
  await refused(service.call("POST", "/v1/keys/m/verifying-key"), 405, "wrong_method");
  assert.equal(await service.stop(), 0);
}

run(async () => {
  for (const test of [inputs, verifying]) await test();
});
