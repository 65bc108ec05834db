// No proof is lost to a limit or to the service's end. Usage: node results.cjs GROTHKIT SNARKJS_FOLDER
const assert = require("node:assert/strict");
const { refused, run, sample, start, startUnder } = require("./client.cjs");

const mixed = sample("examples/circuits/mixed");
const key = ["--key", `k=${mixed.zkey}`];
const held = ["--batch", "100", "--batch-wait", "3600000"]; // jobs stay pending until the service stops
const submit = (service) => service.call("POST", "/v1/keys/k/jobs", mixed.witness);

async function budget() {
  const service = await start(...key, ...held, "--result-budget", "10KiB", "--stop-grace", "600");
  const ids = [];
  let reply;
  while (ids.length < 10 && (reply = await submit(service)).status === 202) ids.push(reply.json.id);
  await refused(reply, 429, "results_full");
  const promised = (await service.status()).memory.result_bytes;
  assert.ok(ids.length > 1 && promised <= 10240);
  const waited = await service.call("POST", "/v1/keys/k/prove?priority=urgent", mixed.witness); // whose result is not kept
  assert.ok(ids.length * waited.text.length < promised);
  assert.equal((await service.status()).memory.result_bytes, promised);
  service.child.kill("SIGTERM");
  await service.logged(`waiting for ${ids.length} results`);
  const kept = (await service.status()).memory.result_bytes;
  assert.ok(kept > ids.length * waited.text.length && kept <= promised);
  for (const id of ids) assert.ok(await mixed.verifies((await service.call("DELETE", `/v1/jobs/${id}`)).json));
  assert.deepEqual([await service.exit, service.printed.length], [0, 1]);

  const cramped = await start(...key, "--result-budget", "100");
  await refused(submit(cramped), 507, "does_not_fit");
  assert.equal(await cramped.stop(), 0);
}

async function uncollectedStay() {
  const service = await start(...key, ...held, "--keep-results", "1", "--stop-grace", "600");
  const ids = [(await submit(service)).json.id, (await submit(service)).json.id];
  service.child.kill("SIGTERM");
  await service.logged("waiting for 2 results");
  assert.ok(await mixed.verifies((await service.call("GET", `/v1/jobs/${ids[0]}`)).json));
  await refused(service.call("GET", `/v1/jobs/${ids[0]}`), 404, "no_such_job"); // once seen, it had to make room
  assert.ok(await mixed.verifies((await service.call("GET", `/v1/jobs/${ids[1]}`)).json));
  assert.equal(await service.exit, 0);
}

async function fullOfUncollected() {
  const service = await start(...key, "--keep-results", "1", "--stop-grace", "0");
  const { id } = (await submit(service)).json;
  await service.statusWhere(({ jobs }) => jobs.uncollected === 1);
  // A job that is waited for is not refused for the other's result.
  assert.equal((await service.call("POST", "/v1/keys/k/prove", mixed.witness)).status, 200);
  await refused(submit(service), 429, "results_full");
  assert.ok(await mixed.verifies((await service.call("GET", `/v1/jobs/${id}`)).json));
  assert.equal((await submit(service)).status, 202);
  assert.equal(await service.stop(), 0);
}

async function handedOver() {
  const name = 'a "b"\n}';
  const service = await start("--key", `${name}=${mixed.zkey}`, ...held, "--stop-grace", "0");
  const { id } = (await service.call("POST", `/v1/keys/${encodeURIComponent(name)}/jobs`, mixed.witness)).json;
  assert.deepEqual([await service.stop(), service.printed.length], [0, 2]);
  const result = JSON.parse(service.printed[1]);
  assert.deepEqual([result.id, result.key, result.state], [id, name, "done"]);
  assert.ok(await mixed.verifies(result));
  assert.ok(service.log.includes(`job ${id} was not collected, and is on standard output`), service.log);

  const unheard = await start(...key, ...held, "--stop-grace", "0");
  await submit(unheard);
  unheard.child.stdout.destroy();
  assert.equal(await unheard.stop(), 3);
  assert.match(unheard.log, /is lost, since standard output cannot be written/);
}

async function hangUp() {
  const service = await start(...key, ...held, "--stop-grace", "600");
  const { id } = (await submit(service)).json;
  service.child.kill("SIGHUP");
  await service.logged("waiting for 1 results");
  service.child.kill("SIGHUP");
  assert.ok(await mixed.verifies((await service.call("GET", `/v1/jobs/${id}`)).json));
  assert.equal(await service.exit, 0);
  assert.doesNotMatch(service.log, /cancelling/);

  const detached = await startUnder(["nohup"], ...key);
  detached.child.kill("SIGHUP");
  for (let i = 0; i < 2; ++i) assert.equal((await detached.call("POST", "/v1/keys/k/prove", mixed.witness)).status, 200);
  assert.equal(await detached.stop(), 0);
}

run(async () => {
  for (const test of [budget, uncollectedStay, fullOfUncollected, handedOver, hangUp]) await test();
});
