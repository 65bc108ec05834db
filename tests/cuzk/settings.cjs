// The file of settings and the flags, and who may connect.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const { execute, run, scratch, settings, start } = require("./client.cjs");

async function stopsWith(cause, ...how) {
  const daemon = await start(...how);
  assert.equal(daemon.address, undefined, `it started, and should have said ${cause}`);
  assert.equal(await daemon.exit, 2, daemon.log);
  assert.match(daemon.log, cause);
}

async function badSettings() {
  const bad = {
    "daemon.lisen": ['"x"'],
    "daemon.listen": ['""', "9820", '"a\\u0000b"'],
    "daemon.allowed_networks": ['"10.0.0.0/8"', '["10.0.0.0/33"]', '["10.0.0/8"]', '["::/129"]', '[""]'],
    "daemon.max_message": ['"2GiB"'],
    "daemon.result_lifetime": ['"0s"'],
    "srs.preload": ['["porep-33g"]'],
    "memory.total_budget": ['"lots"', '"64"', '"1,5GiB"', '"-1GiB"', '"nanGiB"', '"99999999TiB"', "64"],
    "memory.eviction_min_idle": ['"5 minutes"', '"m"'],
    "gpus.devices": ["[-1]", "[0, 0]", "[0.5]"],
    "gpus.backend": ['"opencl"'],
    "scheduler.max_queue": ["0", "true"],
    "pipeline.enabled": ['"yes"'],
    "logging.level": ['"loud"'],
  };
  for (const [key, values] of Object.entries(bad)) {
    for (const value of values) await stopsWith(new RegExp(`cuzk.toml: line \\d+: .*${key}`), settings({ [key]: value }));
  }
  await stopsWith(/line 2: "deamon" is none of the tables/, "\n[deamon]\n");
  await stopsWith(/line 3: /, "[daemon]\n\nlisten = \n");
  await stopsWith(/memory.safety_margin/, settings({ "memory.total_budget": '"auto"', "memory.safety_margin": '"999TiB"' }));
  await stopsWith(/--log-level/, settings(), "--log-level", "loud");
  await stopsWith(/--listen/, settings(), "--listen", "");
  await stopsWith(/ADDRESS:PORT/, settings(), "--listen", "9820");
  assert.match(execute("grothkit-cuzk", "--config", `${scratch}/absent.toml`).error, /absent.toml: cannot open/);
}

// Every key that cuzk has, as Windows would save the file.
async function cuzksFile() {
  const ignored = {
    memory: ['pinned_budget = "50GiB"', 'working_memory_budget = "80GiB"'],
    gpus: ["gpu_threads = 32", "gpu_workers_per_device = 2"],
    scheduler: ["max_batch_size = 2", "max_batch_wait_ms = 10_000", "sort_by_type = true"],
    synthesis: ["partition_workers = 4"],
    pipeline: ["enabled = false", "synthesis_lookahead = 1", "synthesis_concurrency = 1", "max_parallel_synthesis = 18", "slot_size = 0", "max_gpu_queue_depth = 0"],
    logging: ['format = "json"'],
  };
  const used = {
    daemon: ['listen = "overridden"', 'status_listen = ""'],
    srs: [`param_cache = "${scratch}"`, 'preload = ["snap-64g"]'],
    memory: ['total_budget = "2 GB"', 'safety_margin = "0GiB"', 'eviction_min_idle = "300"'],
    gpus: ["devices = []"],
    synthesis: ["threads = 3"],
    logging: ['level = "INFO"'],
  };
  const lines = Object.keys({ ...used, ...ignored }).flatMap((table) => [`[${table}]`, ...(used[table] ?? []), ...(ignored[table] ?? [])]);
  const daemon = await start(`\ufeff${lines.join("\r\n")}`, "--listen", "127.0.0.1:0", "--backend", "cpu");
  assert.equal(await daemon.metric("cuzk_host_budget_bytes"), 2e9);
  assert.equal((await daemon.GetStatus()).gpus[0].name, "CPU, 3 threads");
  assert(await daemon.logged(/cannot load snap-64g/));
  const expected = Object.entries(ignored).flatMap(([table, keys]) => keys.map((line) => `${table}.${line.split(" ")[0]}`));
  assert.deepEqual([...daemon.log.matchAll(/(\S+) means nothing here/g)].map((match) => match[1]).sort(), expected.sort());
  assert.equal(await daemon.stop(), 0);
}

async function exampleFile() {
  const text = fs.readFileSync("examples/apps/cuzk/cuzk.toml", "utf8").replace("/data/zk/params", scratch).replace('"5GiB"', '"1MiB"');
  const daemon = await start(text, "--listen", `unix:${scratch}/example.sock`, "--backend", "cpu");
  assert.doesNotMatch(daemon.log, /means nothing|debug:/);
  assert.equal((await daemon.Check()).status, 1);
  assert.equal(await daemon.stop(), 0);
}

// All of 127.0.0.0/8 is this machine, so a client can come from several networks without leaving it.
async function networks() {
  const tcp = '"127.0.0.1:0"';
  const allowed = '["127.0.2.77/24", "127.0.0.9", "fd00::/8"]';
  const daemon = await start(settings({ "daemon.listen": tcp, "daemon.status_listen": tcp, "daemon.allowed_networks": allowed }));
  const ports = [daemon.address, daemon.log.match(/status is at (.*)/)[1]].map((name) => Number(name.split(":")[1]));
  const answers = (port, localAddress) =>
    new Promise((resolve) => {
      const socket = net.connect({ host: "127.0.0.1", port, localAddress }).on("error", () => {});
      socket.on("data", () => (resolve(true), socket.destroy())).on("close", () => resolve(false));
      if (port === ports[1]) socket.write("GET / HTTP/1.1\r\n\r\n"); // a gRPC server speaks first
    });
  const peers = { "127.0.0.1": true, "127.0.2.255": true, "127.0.0.9": true, "127.0.3.0": false, "127.0.0.8": false };
  for (const port of ports) {
    for (const [peer, admitted] of Object.entries(peers)) assert.equal(await answers(port, peer), admitted, peer);
  }
  assert(await daemon.logged(/turned away 127.0.0.8/));

  const get = (path) =>
    new Promise((resolve) => {
      http.get({ host: "127.0.0.1", port: ports[1], path }, async (reply) => resolve([reply.statusCode, (await reply.toArray()).join("")]));
    });
  const status = JSON.parse((await get("/status"))[1]);
  assert.deepEqual([status.jobs, status.kinds["porep-c2"].waiting, status.memory.budget], [[], 0, 2 ** 33]);
  assert.match((await get("/metrics"))[1], /^cuzk_card_up{card="0"} 1$/m);
  assert.equal((await get("/other"))[0], 404);
  await stopsWith(/already in use/, settings(), "--listen", daemon.address);
  assert.equal(await daemon.stop(), 0);
}

run(async () => {
  for (const part of [badSettings, cuzksFile, exampleFile, networks]) await part();
});
