// The service with too few threads, too little memory, and a log that nobody reads. Limits are set with util-linux's
// prlimit. Usage: node hardship.cjs GROTHKIT SNARKJS_FOLDER
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const { grothkit, padded, refused, run, sample, scratch, start, startUnder } = require("./client.cjs");

const mixed = sample("examples/circuits/mixed");
const key = ["--key", `k=${mixed.zkey}`];
const [MiB, GiB] = [2 ** 20, 2 ** 30];

// A limit on processes does not bind root, and counts a user's other programs. Huge stacks in a limited address space
// fail the same call, and let each thread in turn be the first that cannot start.
async function threads() {
  for (let room = 0; room < 30 + os.cpus().length; ++room) {
    const limits = ["prlimit", `--stack=${2 * GiB}`, `--as=${(room + 0.95) * 2 * GiB}`];
    const service = await startUnder(limits, ...key, "--on-demand", "--threads", "3", "--synthesis-threads", "2", "--batch-wait", "1");
    if (service.call) {
      assert.ok(room > 8);
      assert.ok(await mixed.verifies((await service.call("POST", "/v1/keys/k/prove", mixed.witness)).json));
      return assert.equal(await service.stop(), 0);
    }
    assert.equal(await service.exit, 3);
    assert.match(service.log, /^error: cannot start (a )?thread/);
  }
  assert.fail("it never started");
}

const limitData = (service, bytes) => execFileSync("prlimit", ["--pid", `${service.child.pid}`, `--data=${bytes}:`]);

function leaveSpare(service, bytes) {
  const status = fs.readFileSync(`/proc/${service.child.pid}/status`, "utf8");
  limitData(service, Number(status.match(/VmData:\s*(\d+)/)[1]) * 1024 + bytes);
}

async function memory() {
  const names = Array.from({ length: 4 }, (_, i) => `k${i}`);
  const service = await start(...names.flatMap((name) => ["--key", `${name}=${mixed.zkey}`]), "--on-demand", "--threads", "2");
  for (const [i, spare] of [0, MiB / 8, MiB, 3 * MiB].entries()) {
    const prove = (witness) => service.call("POST", `/v1/keys/${names[i]}/prove`, witness);
    leaveSpare(service, spare);
    const replies = [await prove(mixed.witness), ...(await Promise.all(Array.from({ length: 12 }, () => prove(mixed.witness))))];
    for (const reply of replies) {
      if (reply.status === 200) assert.ok(await mixed.verifies(reply.json));
      else await refused(reply, 503, "out_of_memory");
    }
    await refused(prove(padded(mixed.witness, 48 * MiB)), 503, "out_of_memory");
    assert.equal((await service.call("GET", "/v1/status")).status, 200);
    limitData(service, "unlimited");
    assert.ok(await mixed.verifies((await prove(mixed.witness)).json));
  }
  assert.equal(await service.stop(), 0);
}

// Small jobs may fit the heap's slack. This one's witness of 2 MiB fits what is spare, and its key of 30 MiB cannot.
async function memoryForAcceptedJob() {
  const circuit = `${scratch}/dense-16`;
  execFileSync(grothkit, ["bench", "files", "--log-size", "16", scratch], { stdio: "ignore" });
  execFileSync(grothkit, ["setup", `${circuit}.r1cs`, `${circuit}.zkey`, "--backend", "cpu"], { stdio: "ignore" });
  const service = await start("--key", `k=${circuit}.zkey`, "--on-demand", "--threads", "2");
  const prove = () => service.call("POST", "/v1/keys/k/prove", fs.readFileSync(`${circuit}.wtns`));
  leaveSpare(service, 12 * MiB);
  assert.match(await refused(prove(), 503, "out_of_memory"), /under job/);
  limitData(service, "unlimited");
  assert.equal((await prove()).status, 200);
  assert.equal(await service.stop(), 0);
}

async function defaultBudgets() {
  const service = await startUnder(["prlimit", `--data=${GiB}`], ...key, "--threads", "2", "--synthesis-threads", "1");
  const { devices, memory: { witness_budget_bytes }, limits } = await service.status();
  const all = devices[0].budget_bytes + witness_budget_bytes + limits.body_budget + limits.result_budget;
  assert.ok(all > 0.8 * GiB && all < 0.95 * GiB, `${all}`);
  assert.equal(await service.stop(), 0);
}

async function unreadLog() {
  const name = "k".repeat(6000); // each failure's line has it
  const failures = async (service) => {
    service.child.stderr.pause();
    for (let i = 0; i < 250; ++i) await refused(service.call("POST", `/v1/keys/${name}/prove`, mixed.witness), 507, "does_not_fit");
  };
  const service = await start("--key", `${name}=${mixed.zkey}`, "--on-demand", "--memory-budget", "1KiB");
  await failures(service);
  service.child.stderr.resume();
  await service.logged("lines were dropped, since this log was not being read");
  await failures(service);
  service.child.kill("SIGTERM");
  assert.equal((await once(service.child, "exit"))[0], 0);
}

// A socket that took the place of standard error would be sent the log.
async function closedStreams() {
  const service = await startUnder(["sh", "-c", 'exec "$@" <&- 2>&-', "sh"], ...key, "--on-demand", "--memory-budget", "1KiB");
  for (const descriptor of [0, 2]) assert.doesNotMatch(fs.readlinkSync(`/proc/${service.child.pid}/fd/${descriptor}`), /socket|anon_inode|zkey/);
  await refused(service.call("POST", "/v1/keys/k/prove", mixed.witness), 507, "does_not_fit");
  assert.equal(await service.stop(), 0);
}

run(async () => {
  for (const test of [threads, memory, memoryForAcceptedJob, defaultBudgets, unreadLog, closedStreams]) await test();
});
