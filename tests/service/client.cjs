// Starts `grothkit serve`, and speaks to it with Node's own HTTP client and with raw sockets.
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const os = require("node:os");
const readline = require("node:readline");

const [grothkit, snarkjsFolder] = process.argv.slice(2);
let snarkjs;
try {
  snarkjs = require(`${snarkjsFolder}/node_modules/snarkjs`);
} catch {
  console.log("SKIPPED: this needs snarkjs, which tests/run.sh installs");
  process.exit(77);
}

process.setMaxListeners(0); // one for each service that is started
const scratch = fs.mkdtempSync(`${os.tmpdir()}/grothkit-test-`);
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

function sample(folder) {
  const witness = fs.readFileSync(`${folder}/witness.wtns`);
  const key = JSON.parse(fs.readFileSync(`${folder}/verification_key.json`));
  const wrong = Buffer.from(witness);
  wrong[76 + 32] ^= 1; // the first public value
  const verifies = (result) => snarkjs.groth16.verify(key, result.public, result.proof);
  return { zkey: `${folder}/circuit.zkey`, witness, wrong, verifies };
}

// An unknown section makes a body large.
function padded(witness, bytes) {
  const section = Buffer.alloc(12 + bytes);
  section.writeUInt32LE(99, 0);
  section.writeUInt32LE(bytes, 4);
  const whole = Buffer.concat([witness, section]);
  whole.writeUInt32LE(3, 8);
  return whole;
}

async function refused(reply, status, code) {
  const { json, status: given } = await reply;
  assert.deepEqual([given, json.error?.status, json.error?.code], [status, status, code]);
  return json.error.message;
}

const start = (...options) => startUnder([], ...options);

// `launcher` is a command that goes in front of the service's, and becomes it.
async function startUnder(launcher, ...options) {
  const listen = options.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
  const [program, ...words] = [...launcher, grothkit, "serve", "--backend", "cpu", ...listen, ...options];
  const child = spawn(program, words);
  process.on("exit", () => child.kill("SIGKILL"));
  const service = { child, log: "", exit: once(child, "close").then(([status]) => status) };
  child.stderr.on("data", (text) => (service.log += text));
  service.logged = async (text) => {
    while (!service.log.includes(text)) await once(child.stderr, "data");
  };
  service.printed = [];
  const lines = readline.createInterface(child.stdout).on("line", (text) => service.printed.push(text));
  const [line] = await Promise.race([once(lines, "line"), service.exit.then(() => [])]);
  if (!line) return service;
  const socketPath = line.match(/unix:(.*)/)?.[1];
  const address = socketPath ? { socketPath } : { host: "127.0.0.1", port: Number(line.match(/:(\d+)$/)[1]) };
  service.call = (method, path, body, headers = {}) =>
    new Promise((resolve, reject) => {
      const request = http.request({ ...address, method, path, headers, agent: false }, async (response) => {
        let text = "";
        for await (const chunk of response.setEncoding("utf8")) text += chunk;
        const json = text && response.headers["content-type"] === "application/json" ? JSON.parse(text) : undefined;
        resolve({ status: response.statusCode, headers: response.headers, text, json });
      });
      request.on("error", reject).end(body);
    });
  service.status = async () => (await service.call("GET", "/v1/status")).json;
  // Each request after the first is answered only when the status has changed.
  service.statusWhere = async (holds) => {
    for (let seen = '""'; ; ) {
      const { status, json, headers } = await service.call("GET", "/v1/status?wait=120", "", { "If-None-Match": seen });
      assert.equal(status, 200, `waited in vain for ${holds}`);
      if (holds(json)) return json;
      seen = headers.etag;
    }
  };
  service.ended = async (id) => {
    const { json } = await service.call("GET", `/v1/jobs/${id}?wait=120`);
    assert.match(json.state, /done|failed|cancelled/);
    return json;
  };
  // `all` is what the service has sent by the time that the connection closes.
  service.connect = async () => {
    const socket = net.connect(address).on("error", () => {});
    socket.text = "";
    socket.on("data", (chunk) => (socket.text += chunk));
    socket.all = new Promise((resolve) => socket.on("close", () => resolve(socket.text)));
    socket.received = async (text) => {
      while (!socket.text.includes(text)) await once(socket, "data");
    };
    await once(socket, "connect");
    return socket;
  };
  service.stop = () => (child.kill("SIGTERM"), service.exit);
  return service;
}

const head = (path, length, more = "") => `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${length}\r\n${more}\r\n`;

// snarkjs leaves worker threads running.
function run(test) {
  test().then(
    () => process.exit(0),
    (error) => (console.error(error), process.exit(1)),
  );
}

module.exports = { grothkit, head, padded, refused, run, sample, scratch, start, startUnder };
