// The eight calls, with both PoSts proved and bad requests of all four kinds. sectors.cjs proves the other two.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const { COMPLETED, FAILED, CANCELLED, TIMEOUT, decoder, encoder, execute, hold, job, jobFile } = require("./client.cjs");
const { params, proves, refused, run, scratch, setUp, settings, start } = require("./client.cjs");

const [LOW, NORMAL, HIGH] = [1, 2, 3];
const [HOT, WARM, COLD] = [0, 1, 2];
const window = (changes) => job("window-2KiB", changes);
const keyOf = async (daemon, circuit) => (await daemon.GetStatus()).keys.find((key) => key.circuit === circuit);

async function proofs(daemon) {
  assert.equal((await keyOf(daemon, "winning-2k")).tier, HOT);
  const first = await daemon.prove(window());
  assert(proves(first, "window-2KiB"));
  assert(first.loadMs > 0 && first.gpuMs > 0, JSON.stringify(first));
  assert(first.queueMs + first.loadMs + first.synthesisMs + first.gpuMs <= first.totalMs + 3); // each is rounded
  assert(proves(await daemon.prove(job("winning-2KiB")), "winning-2KiB"));

  // Curio gives the partitions of a deadline one request_id.
  const names = ["window-2KiB-v1", "window-2KiB-v1-second-short"];
  const tickets = await Promise.all(names.map((name) => daemon.SubmitProof(job(name, { requestId: "same" }))));
  const results = await Promise.all(tickets.map(({ jobId }) => daemon.AwaitProof({ jobId })));
  assert(proves(results[0], names[0]) && proves(results[1], names[1]) && !proves(results[1], names[0]));
  assert.equal(results[1].loadMs, 0);
  assert.deepEqual(await daemon.AwaitProof({ jobId: tickets[0].jobId, timeoutMs: "18446744073709551615" }), results[0]);
  assert.equal((await daemon.CancelProof(tickets[0])).wasRunning, false);
  await refused(daemon.AwaitProof({ jobId: "same" }), "NOT_FOUND");
  await refused(daemon.CancelProof({ jobId: first.jobId }), "NOT_FOUND");

  const status = await daemon.GetStatus();
  assert.deepEqual([status.completed, status.failed, status.gpus.length], [4, 0, 1]);
  assert(status.gpus[0].free < status.gpus[0].total && status.pinnedLimit > 0);
  assert.deepEqual(status.queues.map((queue) => queue.kind).sort(), ["porep-c2", "snap-update", "window-post", "winning-post"]);
  assert.equal(await daemon.metric('cuzk_job_seconds_bucket{proof_kind="window-post",le="1800"}'), 3);
  assert.equal(await daemon.metric('cuzk_key_place{circuit="wpost-2k",place="card"}'), 1);
}

async function badRequests(daemon) {
  await refused(daemon.Prove({}), "INVALID_ARGUMENT", "submit");
  for (const proofKind of [0, 5, -1]) await refused(daemon.SubmitProof(window({ proofKind })), "INVALID_ARGUMENT", "proof_kind");
  await refused(daemon.prove(window({ vanillaProof: Buffer.alloc(2 << 20) })), "RESOURCE_EXHAUSTED", "larger than max");
  await assert.rejects(daemon.Prove(Buffer.from([0x0a, 0xff])));

  const sectors = window().vanillaProofs.map((text) => Buffer.from(text, "base64"));
  const spoilt = Buffer.from(sectors[1]);
  spoilt[spoilt.length - 200] ^= 1;
  const c1 = Buffer.from(`{"replica_id":0,"registered_proof":"a${"é".repeat(30)}"}`); // a quote of it ends mid-letter
  const failures = [
    [window({ vanillaProofs: [sectors[0], spoilt] }), /challenge/],
    [window({ randomness: Buffer.alloc(32, 1) }), /randomness/],
    [window({ vanillaProofs: [sectors[0].subarray(0, 100)] }), /vanilla proof 0/],
    [window({ sectorSize: 2 ** 35, requestId: "two\nlines" }), /sector size/],
    [job("winning-2KiB", { vanillaProofs: [] }), /one sector/],
    [job("update-2KiB", { commROld: Buffer.alloc(31) }), /comm_r_old has 31 bytes/],
    [job("porep-2KiB", { vanillaProof: c1 }), /no registered type/],
    [job("porep-2KiB"), /v28-stacked-proof-of-replication.*032d3138.*\.params: cannot open/],
    [job("update-2KiB"), /v28-empty-sector-update.*fb9e095b.*\.params: cannot open/],
  ];
  const good = daemon.prove(window());
  for (const [request, cause] of failures) {
    const result = await daemon.prove(request);
    assert.deepEqual([result.status, result.proof.length], [FAILED, 0]);
    assert.match(result.error, cause);
    assert.match(result.error, /^[ -~]*$/);
  }
  assert.equal((await good).status, COMPLETED);
  assert.equal((await daemon.GetStatus()).failed, failures.length);
  assert(await daemon.logged(/"two\\x0alines"/));
}

async function queues(daemon) {
  const held = await hold(daemon, NORMAL);
  const normal = (requestId) => window({ priority: NORMAL, requestId });
  const second = await daemon.SubmitProof(normal("second"));
  assert.equal(second.position, 1);
  const left = daemon.Prove({ submit: normal("left") });
  const late = daemon.Prove({ submit: normal("late") }, { deadline: Date.now() + 3000 });
  const lateRefused = refused(late, "DEADLINE_EXCEEDED");
  assert((await daemon.logged(/"left"/)) && (await daemon.logged(/"late"/)));
  await refused(daemon.prove(normal("fifth")), "RESOURCE_EXHAUSTED", "queue is full");
  await refused(daemon.prove(window({ priority: 77 })), "RESOURCE_EXHAUSTED", "queue is full");
  assert.equal((await daemon.GetStatus()).queues.find((queue) => queue.kind === "window-post").pending, 3);
  assert.equal((await daemon.AwaitProof({ jobId: second.jobId, timeoutMs: 1 })).status, TIMEOUT);
  const impatient = daemon.AwaitProof(held);
  impatient.cancel();
  await refused(impatient, "CANCELLED");
  left.cancel();
  await refused(left, "CANCELLED");
  assert.equal((await daemon.CancelProof(second)).wasRunning, false);

  // A PoSt, whose default priority is higher, passes them all.
  assert.equal((await daemon.prove(window({ priority: 0 }))).status, COMPLETED);
  await lateRefused;
  await daemon.GetStatus(); // on one connection, this comes after the end of that call
  await held.release();
  assert.equal((await daemon.AwaitProof(held)).status, FAILED);
  assert.equal((await daemon.AwaitProof(second)).status, CANCELLED);
  assert((await daemon.logged(/"left", is cancelled/)) && (await daemon.logged(/"late", is cancelled/)));

  // These have reached the engine by the time that the first is proved, and the last is three proofs from its end.
  const tickets = [];
  for (const priority of [HIGH, LOW, LOW, LOW]) tickets.push(await daemon.SubmitProof(window({ priority })));
  await daemon.AwaitProof(tickets[0]);
  for (const ticket of tickets.slice(1).reverse()) await daemon.CancelProof(ticket);
  const ends = await Promise.all(tickets.map(async (ticket) => (await daemon.AwaitProof(ticket)).status));
  assert.deepEqual([ends[0], ends[3]], [COMPLETED, CANCELLED]);
  assert.equal(await daemon.metric('cuzk_jobs_total{proof_kind="window-post",outcome="refused"}'), 2);
  assert.equal(await daemon.metric('cuzk_host_bytes{use="requests"}'), 0);
}

async function keys(daemon) {
  const { bytes } = await keyOf(daemon, "wpost-2k");
  assert.deepEqual(await daemon.EvictSRS({ text: "wpost-2k" }), { wasLoaded: true, bytes });
  assert.equal((await keyOf(daemon, "wpost-2k")).tier, COLD);
  for (const text of ["wpost-2k", "porep-32g"]) assert.deepEqual(await daemon.EvictSRS({ text }), { wasLoaded: false, bytes: 0 });
  assert(await daemon.logged(/wpost-2k now has 0 B on cards/));
  for (const already of [false, true]) assert.equal((await daemon.PreloadSRS({ text: "wpost-2k" })).already, already);
  await refused(daemon.EvictSRS({ text: "winning-2k" }), "FAILED_PRECONDITION", "never evicted");
  await refused(daemon.PreloadSRS({ text: "porep-32g" }), "INTERNAL", "82a357d2");
  await refused(daemon.PreloadSRS({ text: "porep-33g" }), "INVALID_ARGUMENT", "no circuit");
}

async function standardServices(daemon) {
  for (const text of ["", "cuzk.v1.ProvingEngine"]) assert.equal((await daemon.Check({ text })).status, 1);
  const path = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  const stream = daemon.client.makeBidiStreamRequest(path, encoder("Question"), decoder("Answer"));
  stream.end({ symbol: "cuzk.v1.ProvingEngine" });
  const [answer] = await once(stream, "data");
  assert(answer.found.files[0].includes("EvictSRS"));
}

function loadClient(daemon) {
  const load = (...words) => execute("grothkit-cuzk-load", "--addr", daemon.address, ...words);
  const stream = load("prove", jobFile("window-2KiB-short"), "--count", "2", "--urgent", jobFile("window-2KiB"), "--every", "9999");
  assert.equal(stream.status, 0, stream.error);
  assert.match(stream.out, /stream: 2 proved, 0 failed; median[^]*a proof every[^]*urgent: 0 proved[^]*host memory: \d/);
  const failed = load("prove", jobFile("porep-2KiB"));
  assert.deepEqual([failed.status, /failed: .*cannot open/.test(failed.out)], [1, true]);
  assert.equal(load("prove", `${scratch}/cuzk.toml`).status, 2);
  assert.equal(JSON.parse(load("status").out).loaded_srs[0].circuit_id, "winning-2k");
  assert.equal(JSON.parse(load("evict", "wpost-2k").out).was_loaded, true);
}

// The budget is all taken by the WinningPoSt key and its workspace, which the other key must borrow.
async function littleMemory() {
  const daemon = await start(settings(), "--memory-budget", "112MiB");
  assert(proves(await daemon.prove(window()), "window-2KiB"));
  assert.equal((await keyOf(daemon, "wpost-2k")).tier, WARM);
  assert((await daemon.GetStatus()).pinned > 0);
  assert.equal(await daemon.stop(), 0);
}

async function wrongKeys() {
  const strict = await start(settings({ "srs.test_parameters": false }));
  assert.match(strict.log, /cannot load winning-2k: .*not the network's key/);
  assert.match((await strict.prove(window())).error, /not the network's key.*--test-parameters/);
  assert.equal(await strict.stop(), 0);

  // Two of L's points, which follow the verifying key and H, change places: every point is still on the curve.
  const path = `${params}/${fs.readdirSync(params).find((name) => /0170db1f.*params/.test(name))}`;
  const key = fs.readFileSync(path);
  const list = 3076 + 4 + 32767 * 96 + 4;
  Buffer.concat([key.subarray(list + 96, list + 192), key.subarray(list, list + 96)]).copy(key, list);
  fs.writeFileSync(path, key);
  const daemon = await start();
  assert.match((await daemon.prove(window())).error, /parameter file of wpost-2k is damaged/);
  assert.equal(await daemon.stop(), 0);
}

run(async () => {
  setUp("window-2KiB", "winning-2KiB");
  const daemon = await start(settings({ "scheduler.max_queue": 4, "daemon.max_message": '"1MiB"' }));
  for (const part of [proofs, badRequests, queues, keys, standardServices, loadClient]) await part(daemon);
  assert.equal(await daemon.stop(), 0);
  await littleMemory();
  await wrongKeys();
});
