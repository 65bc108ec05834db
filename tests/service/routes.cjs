// The routes, their limits, and how the service starts and stops. Usage: node routes.cjs GROTHKIT SNARKJS_FOLDER
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { grothkit, head, refused, run, sample, scratch, start } = require("./client.cjs");

const mixed = sample("examples/circuits/mixed");
const blsFolder = "tests/data/bls12-381/domain_edge";
const key = ["--key", `k=${mixed.zkey}`];
const held = ["--batch", "100", "--batch-wait", "3600000"]; // jobs stay pending, unless they are urgent

async function routes() {
  const name = 'a/b "c"\\\né%';
  execFileSync(grothkit, ["setup", `${blsFolder}/circuit.r1cs`, `${scratch}/key`, "--format", "bellman"], { stdio: "ignore" });
  const bellman = ["--key", `b=${scratch}/key`, "--r1cs", `b=${blsFolder}/circuit.r1cs`];
  const service = await start(...key, "--key", `${name}=${mixed.zkey}`, ...bellman, "--on-demand");
  const { call } = service;
  const reply = await call("POST", `/v1/keys/${encodeURIComponent(name)}/prove`, mixed.witness, { "Transfer-Encoding": "chunked" });
  assert.deepEqual(Object.keys(reply.json), ["proof", "public"]);
  assert.ok(await mixed.verifies(reply.json));
  assert.ok((await call("GET", "/metrics")).text.includes('grothkit_key_proofs_total{key="a/b \\"c\\"\\\\\\né%"} 1\n'));
  assert.ok((await call("GET", "/v1/trace")).json.traceEvents.some((event) => event.name === name));
  assert.match((await call("GET", "/v1/summary")).text, /device 0: 1 batches/);
  assert.deepEqual((await service.status()).keys.map((each) => [each.name, each.loads]), [[name, 1], ["b", 0], ["k", 0]]);
  assert.equal((await call("HEAD", "/healthz")).status, 200);

  const submitted = await call("POST", "/v1/keys/k/jobs", mixed.witness);
  assert.deepEqual([submitted.status, submitted.headers.location], [202, `/v1/jobs/${submitted.json.id}`]);
  assert.ok(await mixed.verifies(await service.ended(submitted.json.id)));
  assert.equal((await call("DELETE", submitted.headers.location)).json.state, "done");
  await refused(call("GET", submitted.headers.location), 404, "no_such_job");

  const changed = (offset, byte) => Buffer.from(mixed.witness).fill(byte, offset, offset + 32);
  const other = fs.readFileSync("tests/data/bn254/domain_edge/witness.wtns");
  for (const witness of [mixed.wrong, other, changed(76, 0), changed(76 + 64, 255)])
    await refused(call("POST", "/v1/keys/k/prove", witness), 422, "wrong_witness");
  const bls = fs.readFileSync(`${blsFolder}/witness.wtns`);
  for (const body of ["", "{}", mixed.witness.subarray(0, 200), bls])
    await refused(call("POST", "/v1/keys/k/prove", body), 400, "not_a_witness");
  await refused(call("POST", `/v1/keys/${encodeURIComponent(mixed.zkey)}/prove`, mixed.witness), 404, "no_such_key");
  await refused(call("POST", "/v1/keys/%ff/prove"), 404, "no_such_key");
  for (const path of ["/v1/keys/%f/prove", "/v1/keys/k/prove?priority=top"]) await refused(call("POST", path), 400, "bad_request");
  await refused(call("GET", "/v1/keys/k/prove"), 405, "wrong_method");
  await refused(call("GET", "/"), 404, "no_such_route");
  await refused(call("GET", "/v1/status", "", { Origin: "null" }), 403, "web_page");
  for (const Host of ["page.example", "page.example:8416", "localhost.page.example", "127.0.0.1.page.example", "[::2]", "["])
    for (const path of ["/v1/status", "/healthz"]) await refused(call("GET", path, "", { Host }), 403, "wrong_host");
  for (const Host of ["localhost", "LocalHost:1", "127.0.0.2:8416", "[::1]", "[::1]:8416"])
    assert.equal((await call("GET", "/v1/status", "", { Host })).status, 200);

  // Two requests on one connection, the first of which asks before it sends its body.
  const socket = await service.connect();
  socket.write(head("/v1/keys/k/prove", mixed.witness.length, "Expect: 100-continue\r\n"));
  await socket.received("100 Continue");
  socket.write(Buffer.concat([mixed.witness, Buffer.from("not http\r\n\r\n")]));
  assert.deepEqual((await socket.all).match(/HTTP\/1.1 \d+/g), ["HTTP/1.1 100", "HTTP/1.1 200", "HTTP/1.1 400"]);

  // A key that cannot be loaded fails its own jobs, and its path stays in the log.
  const whole = fs.readFileSync(`${scratch}/key`);
  fs.truncateSync(`${scratch}/key`, 2000);
  assert.ok(!(await refused(call("POST", "/v1/keys/b/prove", bls), 500, "internal")).includes(scratch));
  await service.logged(`${scratch}/key`);
  fs.writeFileSync(`${scratch}/key`, whole);
  assert.equal((await call("POST", "/v1/keys/b/prove", bls)).json.proof.curve, "bls12381");
  assert.equal(await service.stop(), 0);
}

async function blame() {
  // Two points of H change places, so each is still on its curve.
  const bytes = fs.readFileSync(mixed.zkey);
  let section = 12;
  while (bytes.readUInt32LE(section) !== 9) section += 12 + bytes.readUInt32LE(section + 4);
  const h = section + 12;
  Buffer.concat([bytes.subarray(h + 64, h + 128), bytes.subarray(h, h + 64)]).copy(bytes, h);
  fs.writeFileSync(`${scratch}/damaged.zkey`, bytes);
  const circuit = (name) => ["--r1cs", `${name}=examples/circuits/mixed/circuit.r1cs`];
  const damaged = (name) => ["--key", `${name}=${scratch}/damaged.zkey`];
  const service = await start(...key, ...circuit("k"), ...damaged("told"), ...circuit("told"), ...damaged("alone"));
  const prove = (name, witness) => service.call("POST", `/v1/keys/${name}/prove`, witness);
  assert.ok(await mixed.verifies((await prove("k", mixed.witness)).json));
  for (const name of ["k", "told"]) assert.match(await refused(prove(name, mixed.wrong), 422, "wrong_witness"), /constraint \d+ of/);
  await refused(prove("told", mixed.witness), 500, "internal");
  assert.match(await refused(prove("alone", mixed.witness), 422, "wrong_witness"), /or the key is damaged/);
  assert.equal(await service.stop(), 0);
  assert.match(service.log, /"told": the witness satisfies the circuit, so the key is damaged/);
}

// A token, or a socket that no browser reaches, makes the host's name harmless.
async function anyHost() {
  const token = "0123456789abcdef";
  fs.writeFileSync(`${scratch}/secret`, token);
  for (const options of [["--token-file", `${scratch}/secret`], ["--listen", `unix:${scratch}/open`]]) {
    const service = await start(...key, ...options);
    assert.equal((await service.call("GET", "/v1/status", "", { Host: "prover.example", Authorization: `Bearer ${token}` })).status, 200);
    assert.equal(await service.stop(), 0);
  }
}

async function longPolls() {
  const service = await start(...key, ...held);
  const job = (await service.call("POST", "/v1/keys/k/jobs", mixed.witness)).headers.location;
  assert.equal((await service.call("GET", `${job}?wait=0.01`)).json.state, "pending");
  for (const query of ["wait=-1", "wait=601", "wait=nan", "wait=1s", "wait", "wait=1&wait=1", "weight=1"])
    await refused(service.call("GET", `${job}?${query}`), 400, "bad_request");

  const socket = await service.connect();
  socket.write(`GET /healthz HTTP/1.1\r\n\r\nGET ${job}?wait=600 HTTP/1.1\r\nConnection: close\r\n\r\n`);
  await socket.received("ok"); // the second request came with the first, so it is next
  assert.equal((await service.call("DELETE", `${job}?wait=600`)).json.state, "cancelled");
  assert.match(await socket.all, /"state":"cancelled"/);
  assert.equal(await service.stop(), 0);

  const quiet = await start(...key);
  const only = await quiet.connect();
  only.write("GET /v1/status HTTP/1.1\r\n\r\n");
  await only.received("keep_seconds");
  only.write(`GET /v1/status?wait=0.01 HTTP/1.1\r\nIf-None-Match: ${only.text.match(/ETag: (.*)/)[1]}\r\n\r\n`);
  await only.received("HTTP/1.1 304");
  assert.equal(await quiet.stop(), 0);
}

async function limits() {
  const sizes = ["--max-body", "100KiB", "--body-budget", "150KiB", "--max-queue", "2", "--keep-results", "1"];
  const service = await start(...key, ...held, ...sizes, "--max-connections", "8");
  const { call } = service;
  for (const headers of [{}, { "Transfer-Encoding": "chunked" }])
    await refused(call("POST", "/v1/keys/k/prove", Buffer.alloc(300_000), headers), 413, "body_too_large");
  await refused(call("GET", "/healthz", "", { Long: "x".repeat(20_000) }), 431, "head_too_large");
  const slow = await service.connect();
  slow.write(head("/v1/keys/k/prove", 100_000, "Expect: 100-continue\r\nConnection: close\r\n"));
  await slow.received("100 Continue");
  assert.equal((await service.status()).memory.body_bytes, 100_000); // before any of it has come
  for (const headers of [{}, { "Transfer-Encoding": "chunked" }])
    await refused(call("POST", "/v1/keys/k/prove", Buffer.alloc(90_000), headers), 429, "body_budget_full");
  slow.write("x".repeat(100_000));
  assert.match(await slow.all, /"code":"not_a_witness"/);

  const waiting = await service.connect();
  waiting.write(Buffer.concat([Buffer.from(head("/v1/keys/k/prove", mixed.witness.length)), mixed.witness]));
  const ids = [(await call("POST", "/v1/keys/k/jobs", mixed.witness)).json.id];
  await service.statusWhere(({ jobs }) => jobs.pending === 2);
  await refused(call("POST", "/v1/keys/k/jobs", mixed.witness), 429, "queue_full");
  waiting.destroy();
  await service.statusWhere(({ jobs }) => jobs.cancelled === 1);
  ids.push((await call("POST", "/v1/keys/k/jobs", mixed.witness)).json.id);
  for (const id of ids) {
    assert.equal((await call("DELETE", `/v1/jobs/${id}`)).status, 202);
    assert.equal((await service.ended(id)).state, "cancelled");
  }
  await refused(call("GET", `/v1/jobs/${ids[0]}`), 404, "no_such_job");

  const { id: last } = (await call("POST", "/v1/keys/k/jobs", mixed.witness)).json;
  await service.statusWhere(({ connections }) => connections === 1);
  for (let i = 0; i < 8; ++i) await service.connect();
  await refused(call("POST", "/v1/keys/k/jobs", mixed.witness), 503, "too_many_connections");
  for (const path of ["/healthz", "/metrics", "/v1/status", `/v1/jobs/${last}`]) {
    const { status, headers } = await call("GET", path, "", { Connection: "keep-alive" });
    assert.deepEqual([status, headers.connection], [200, "close"]);
  }
  assert.equal((await call("DELETE", `/v1/jobs/${last}`)).status, 202);
  assert.equal(await service.stop(), 0);

  const cramped = await start(...key, "--on-demand", "--memory-budget", "1KiB");
  await refused(cramped.call("POST", "/v1/keys/k/prove", mixed.witness), 507, "does_not_fit");
  assert.equal(await cramped.stop(), 0);

  const brief = await start(...key, "--idle-timeout", "0.5", "--keep-seconds", "0.2");
  const [silent, stalled, dripping] = [await brief.connect(), await brief.connect(), await brief.connect()];
  stalled.write("GET /heal");
  dripping.write(head("/v1/keys/k/prove", 1000));
  setInterval(() => dripping.write("x"), 50).unref(); // a client that never pauses for long, and is still too slow
  assert.equal(await silent.all, "");
  for (const socket of [stalled, dripping]) assert.match(await socket.all, /^HTTP\/1.1 408[^]*"code":"timeout"/);
  const { id } = (await brief.call("POST", "/v1/keys/k/jobs", mixed.witness)).json;
  await brief.logged(`the result of job ${id} was not collected`);
  await refused(brief.call("GET", `/v1/jobs/${id}`), 404, "no_such_job");
  assert.equal(await brief.stop(), 0);
}

async function startAndStop() {
  fs.writeFileSync(`${scratch}/short`, "secret\n");
  for (const [message, ...options] of [
    ["needs --token-file", ...key, "--listen", "0.0.0.0:0"],
    ["ADDRESS:PORT", ...key, "--listen", "127.0.0.1:65536"],
    ["16 to 1024", ...key, "--token-file", `${scratch}/short`],
    ["--token-file", ...key, "--token-file", ""],
    ["NAME=PATH", ...key, "--r1cs", "k="],
    ["the key was made for", ...key, "--r1cs", "k=tests/data/bn254/multiplier/circuit.r1cs"],
    ["cannot listen", ...key, "--listen", `unix:${scratch}/short`],
    ["NAME=PATH", "--key", mixed.zkey],
    ["twice", ...key, ...key],
    ["--body-budget has only", ...key, "--max-body", "2MiB", "--body-budget", "1MiB"],
    ["name its circuit with --r1cs", "--key", `b=${scratch}/key`],
  ]) {
    const service = await start(...options);
    assert.equal(await service.exit, 2);
    assert.ok(service.log.includes(message), service.log);
  }

  const token = "0123456789abcdef";
  fs.writeFileSync(`${scratch}/token`, `${token}\r\n`);
  const local = [...key, "--listen", `unix:${scratch}/socket`, "--token-file", `${scratch}/token`];
  const killed = await start(...local);
  assert.equal(await (await start(...local)).exit, 2);
  killed.child.kill("SIGKILL");
  await killed.exit;
  const guarded = await start(...local);
  for (const guess of [undefined, "Bearer", `Bearer ${token}${token}`, `Bearer ${token.slice(1)}`, `Basics ${token}`])
    await refused(guarded.call("GET", "/metrics", "", guess ? { Authorization: guess } : {}), 401, "unauthorized");
  assert.equal((await guarded.call("GET", "/healthz")).status, 200);
  assert.equal((await guarded.call("POST", "/v1/keys/k/prove", mixed.witness, { Authorization: `Bearer ${token}` })).status, 200);
  assert.equal(await guarded.stop(), 0);
  assert.ok(!fs.existsSync(`${scratch}/socket`));

  // The socket is made before the keys are loaded, and these take many seconds.
  const many = Array.from({ length: 2000 }, (_, i) => ["--key", `${i}=${mixed.zkey}`]).flat();
  const folder = fs.watch(scratch);
  const loading = spawn(grothkit, ["serve", "--backend", "cpu", "--listen", `unix:${scratch}/socket`, ...many]);
  process.on("exit", () => loading.kill("SIGKILL"));
  loading.stdout.on("data", (text) => assert.fail(`it went on to print ${text}`));
  while (!fs.existsSync(`${scratch}/socket`)) await once(folder, "change");
  folder.close();
  loading.kill("SIGTERM");
  assert.deepEqual([(await once(loading, "close"))[0], fs.existsSync(`${scratch}/socket`)], [0, false]);

  // The jobs wait for a batch to fill, and stopping ends that wait.
  const service = await start(...key, ...held, "--stop-grace", "600");
  const waiting = service.call("POST", "/v1/keys/k/prove", mixed.witness);
  const { id } = (await service.call("POST", "/v1/keys/k/jobs", mixed.witness)).json;
  await service.statusWhere(({ jobs }) => jobs.pending === 2);
  const exit = service.stop();
  assert.ok(await mixed.verifies((await waiting).json));
  await refused(service.call("POST", "/v1/keys/k/jobs", mixed.witness), 503, "stopping");
  await refused(service.call("GET", "/healthz"), 503, "stopping");
  assert.ok(await mixed.verifies(await service.ended(id)));
  assert.equal(await exit, 0);
}

run(async () => {
  for (const test of [routes, blame, anyHost, longPolls, limits, startAndStop]) await test();
});
