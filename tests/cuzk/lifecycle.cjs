// Stopping, being killed, and starting again.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { CANCELLED, hold, job, params, proves, refused, run, scratch, setUp, settings, start } = require("./client.cjs");

const socket = `${scratch}/run/cuzk.sock`;

// Sends SIGTERM while a `Prove` is pending, which is held back until `release`.
async function stopAmidJob() {
  const daemon = await start();
  const { release } = await hold(daemon, 3);
  const result = daemon.prove(job("window-2KiB", { requestId: "last" }));
  await daemon.logged(/"last"/);
  daemon.child.kill("SIGTERM");
  assert(await daemon.logged(/stopping once 2 jobs/));
  return { daemon, release, result };
}

async function drains() {
  const { daemon, release, result } = await stopAmidJob();
  await refused(daemon.prove(job("window-2KiB")), "UNAVAILABLE", "stopping");
  assert.equal((await daemon.Check()).status, 2);
  await release();
  assert(proves(await result, "window-2KiB"));
  assert.deepEqual([await daemon.exit, fs.existsSync(socket)], [0, false]);
  assert.match(daemon.log, /1 results were never fetched/);
}

async function hurries() {
  const { daemon, release, result } = await stopAmidJob();
  daemon.child.kill("SIGTERM");
  assert(await daemon.logged(/cancelling/));
  await release();
  assert.deepEqual([(await result).status, await daemon.exit], [CANCELLED, 0]);
}

async function restarts() {
  const files = fs.readdirSync(params);
  const first = await start();
  const second = await start();
  assert.deepEqual([await second.exit, (await first.Check()).status], [2, 1]);
  await first.SubmitProof(job("window-2KiB"));
  first.child.kill("SIGKILL");
  await first.exit;
  assert(fs.existsSync(socket));

  const third = await start(settings({ "daemon.result_lifetime": '"1s"' }));
  assert(proves(await third.prove(job("window-2KiB")), "window-2KiB"));
  assert.deepEqual(fs.readdirSync(params), files);
  const forgotten = await third.SubmitProof(job("update-2KiB"));
  assert(await third.logged(/nobody fetched/));
  await refused(third.AwaitProof(forgotten), "NOT_FOUND");
  assert.equal(await third.stop(), 0);
}

run(async () => {
  setUp("window-2KiB");
  for (const part of [drains, hurries, restarts]) await part();
});
