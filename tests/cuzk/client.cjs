// Starts grothkit-cuzk, and calls it with grpc-js. The messages are written out here from cuzk's numbers, and not read
// from the daemon's .proto, so a wrong number there fails the tests.
const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");

const [build, backend] = process.argv.slice(2);
const program = (name) => `${build}/bin/${name}`;

function skip(why) {
  console.log(`SKIPPED: ${why}`);
  process.exit(77);
}

if (!fs.existsSync(program("grothkit-cuzk")) || !fs.existsSync(`${build}/grpc-js/node_modules/@grpc/grpc-js`)) {
  assert(!process.env.CI, "grothkit-cuzk was not built, or grpc-js is missing");
  skip("this needs grothkit-cuzk and grpc-js, which tests/run.sh builds and installs");
}
const grpc = require(`${build}/grpc-js/node_modules/@grpc/grpc-js`);
const protobuf = require(`${build}/grpc-js/node_modules/protobufjs`);

// Each field is "TYPE NAME NUMBER", with a star after the type if it repeats. Enums travel as numbers.
const messages = {
  Submit: `string requestId 1, int32 proofKind 2, uint64 sectorSize 3, uint64 registeredProof 4, int32 priority 5,
    bytes vanillaProof 10, bytes* vanillaProofs 11, uint64 sectorNumber 20, uint64 minerId 21, bytes randomness 22,
    uint32 partitionIndex 23, bytes commROld 30, bytes commRNew 31, bytes commDNew 32`,
  Ticket: "string jobId 1, uint32 position 2, string gpu 3",
  Job: "string jobId 1, uint64 timeoutMs 2",
  Result: `string jobId 1, int32 status 2, bytes proof 3, string error 4, uint64 queueMs 10, uint64 loadMs 11,
    uint64 synthesisMs 12, uint64 gpuMs 13, uint64 totalMs 14`,
  Prove: "Submit submit 1",
  Proved: "Result result 1",
  Cancelled: "bool wasRunning 1",
  Gpu: "uint32 ordinal 1, string name 2, uint64 total 3, uint64 free 4, string job 5, string kind 6",
  Key: "string circuit 1, int32 tier 2, uint64 bytes 3, uint32 users 4",
  Queue: "string kind 1, uint32 pending 2, uint32 running 3",
  Status: `Gpu* gpus 1, Key* keys 2, Queue* queues 3, uint64 completed 4, uint64 failed 5, uint64 uptime 6,
    uint64 pinned 7, uint64 pinnedLimit 8`,
  Text: "string text 1",
  Loaded: "bool already 1, uint64 ms 2",
  Evicted: "bool wasLoaded 1, uint64 bytes 2",
  Health: "int32 status 1",
  Question: "string symbol 4",
  Files: "bytes* files 1",
  Answer: "Files found 4",
};
const root = new protobuf.Root();
for (const [name, fields] of Object.entries(messages)) {
  const type = new protobuf.Type(name);
  for (const [kind, field, number] of fields.split(",").map((text) => text.trim().split(" ")))
    type.add(new protobuf.Field(field, Number(number), kind.replace("*", ""), kind.endsWith("*") ? "repeated" : undefined));
  root.add(type);
}
const encoder = (name, type = root.lookupType(name)) => (value) => type.encode(type.fromObject(value)).finish();
const decoder = (name, type = root.lookupType(name)) => (bytes) =>
  type.toObject(type.decode(bytes), { longs: Number, defaults: true });

const calls = {
  Prove: ["Prove", "Proved"],
  SubmitProof: ["Submit", "Ticket"],
  AwaitProof: ["Job", "Result"],
  CancelProof: ["Job", "Cancelled"],
  GetStatus: ["Text", "Status"],
  GetMetrics: ["Text", "Text"],
  PreloadSRS: ["Text", "Loaded"],
  EvictSRS: ["Text", "Evicted"],
  Check: ["Text", "Health", "grpc.health.v1.Health"],
};
const kinds = { POREP_SEAL_COMMIT: 1, SNAP_DEALS_UPDATE: 2, WINDOW_POST_PARTITION: 3, WINNING_POST: 4 };
const [COMPLETED, FAILED, CANCELLED, TIMEOUT] = [1, 2, 3, 4];

process.setMaxListeners(0); // one for each daemon that is started
const scratch = fs.mkdtempSync(`${os.tmpdir()}/grothkit-test-`);
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
const params = `${scratch}/params`;

function execute(name, ...words) {
  const { status, stdout, stderr } = spawnSync(program(name), words, { encoding: "utf8" });
  return { status, out: stdout, error: stderr };
}

function setUp(...circuits) {
  for (const circuit of circuits) {
    const { status, error } = execute("grothkit", "filecoin", "setup", circuit, params, "--backend", backend);
    if (backend === "cuda" && error.includes("no CUDA device")) skip("this needs a GPU");
    assert.equal(status, 0, error);
  }
}

const jobFile = (name) => `tests/data/filecoin/jobs/${name}.json`;

function job(name, changes = {}) {
  const request = JSON.parse(fs.readFileSync(jobFile(name)));
  return { ...request, proofKind: kinds[request.proofKind], ...changes };
}

// Whether the result is a proof of that job's statement.
function proves(result, name) {
  assert.deepEqual([result.status, result.error], [COMPLETED, ""]);
  fs.writeFileSync(`${scratch}/proof`, result.proof);
  const { status, error } = execute("grothkit", "filecoin", "verify", jobFile(name), `${scratch}/proof`, "--params", params, "--test-parameters");
  assert(status === 0 || status === 1, error);
  return status === 0;
}

async function refused(reply, code, text = "") {
  const error = await reply.then(() => assert.fail(`expected ${code}`), (thrown) => thrown);
  assert.equal(grpc.status[error.code], code, error.message);
  assert(error.details.includes(text), error.details);
}

// `changes` has a value in TOML for each "TABLE.KEY" that is not to be as here.
function settings(changes = {}) {
  const all = {
    "daemon.listen": `"unix://${scratch}/run/cuzk.sock"`,
    "srs.param_cache": `"${params}"`,
    "srs.test_parameters": true,
    "memory.total_budget": '"8GiB"',
    "gpus.backend": `"${backend}"`,
    "logging.level": '"debug"',
    ...changes,
  };
  return Object.entries(all).map(([key, value]) => `${key} = ${value}\n`).join("");
}

// Returns once the daemon listens or has ended.
async function start(text = settings(), ...flags) {
  fs.writeFileSync(`${scratch}/cuzk.toml`, text);
  const child = spawn(program("grothkit-cuzk"), ["--config", `${scratch}/cuzk.toml`, ...flags]);
  process.prependListener("exit", () => child.kill("SIGKILL"));
  const daemon = { child, log: "", exit: once(child, "close").then(([status]) => status) };
  const watchers = new Set();
  child.stderr.on("data", (more) => {
    daemon.log += more;
    for (const look of watchers) look();
  });
  // Gives the first match of a pattern in the log, or null if the daemon ends without one.
  daemon.logged = (pattern) =>
    new Promise((resolve) => {
      const look = () => {
        const match = daemon.log.match(pattern);
        if (match) watchers.delete(look), resolve(match);
      };
      watchers.add(look);
      look();
      daemon.exit.then(() => resolve(null));
    });
  daemon.stop = () => (child.kill("SIGTERM"), daemon.exit);
  daemon.address = (await daemon.logged(/listening on (.*)\n/))?.[1];
  if (!daemon.address) return daemon;

  const options = { "grpc.enable_http_proxy": 0, "grpc.use_local_subchannel_pool": 1 };
  daemon.client = new grpc.Client(daemon.address, grpc.credentials.createInsecure(), options);
  for (const [name, [request, reply, service = "cuzk.v1.ProvingEngine"]] of Object.entries(calls)) {
    daemon[name] = (value = {}, callOptions = {}) => {
      let call;
      const answer = new Promise((resolve, reject) => {
        const done = (error, message) => (error ? reject(error) : resolve(message));
        const encode = Buffer.isBuffer(value) ? (bytes) => bytes : encoder(request);
        call = daemon.client.makeUnaryRequest(`/${service}/${name}`, encode, decoder(reply), value, callOptions, done);
      });
      return Object.assign(answer, { cancel: () => call.cancel() });
    };
  }
  daemon.prove = async (submit) => (await daemon.Prove({ submit })).result;
  daemon.metric = async (name) => {
    const line = (await daemon.GetMetrics()).text.split("\n").find((text) => text.startsWith(`${name} `));
    assert(line, `there is no metric ${name}`);
    return Number(line.slice(name.length));
  };
  return daemon;
}

// Holds back the jobs of one priority for as long as a test needs, with no timing: the daemon's thread that reads them
// waits for the PoRep key, which is a named pipe. `release` ends that job with a failure.
async function hold(daemon, priority) {
  const key = fs.readdirSync("tests/data/filecoin/proofs").find((name) => name.includes("replication"));
  const pipe = `${params}/${key.replace(".vk", ".params")}`;
  assert.equal(spawnSync("mkfifo", [pipe]).status, 0);
  const { jobId } = await daemon.SubmitProof(job("porep-2KiB", { priority }));
  const writer = await fs.promises.open(pipe, "w");
  fs.rmSync(pipe);
  return { jobId, release: () => writer.close() };
}

function run(test) {
  test().then(
    () => process.exit(0),
    (error) => (console.error(error), process.exit(1)),
  );
}

module.exports = {
  ...{ COMPLETED, FAILED, CANCELLED, TIMEOUT, backend, decoder, encoder, execute, hold, job, jobFile, params, proves },
  ...{ refused, run, scratch, setUp, settings, skip, start },
};
