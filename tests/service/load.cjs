// 1,000 mixed jobs from concurrent clients. Usage: node load.cjs GROTHKIT SNARKJS_FOLDER
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { head, padded, run, sample, start } = require("./client.cjs");

run(async () => {
  const keys = { mixed: sample("examples/circuits/mixed"), edge: sample("tests/data/bls12-381/domain_edge") };
  const service = await start(
    ...Object.entries(keys).flatMap(([name, key]) => ["--key", `${name}=${key.zkey}`]),
    ...["--batch", "4", "--batch-wait", "2", "--keep-results", "200", "--on-demand"],
  );
  const seen = { succeeded: 0, failed: 0, cancelled: 0, dropped: 0 };
  const proofs = [];
  const note = (state, result, key) => {
    ++seen[state === "done" ? "succeeded" : state];
    if (state === "done") proofs.push([key, result]);
  };

  async function job(i) {
    const name = i % 7 === 0 ? "edge" : "mixed";
    const key = keys[name];
    const wrong = i % 11 === 0;
    const body = padded(wrong ? key.wrong : key.witness, 100_000); // large enough that keeping each would show
    const path = (route) => `/v1/keys/${name}/${route}?priority=${["low", "normal", "high", "urgent"][i % 4]}`;
    const kind = i % 10;
    if (kind < 4) {
      const reply = await service.call("POST", path("prove"), body);
      assert.equal(reply.status, wrong ? 422 : 200);
      note(wrong ? "failed" : "done", reply.json, key);
    } else if (kind < 8) {
      const { id } = (await service.call("POST", path("jobs"), body)).json;
      const deleted = kind >= 6 && (await service.call("DELETE", `/v1/jobs/${id}`));
      const result = deleted.status === 200 ? deleted.json : await service.ended(id);
      assert.ok(result.state === (wrong ? "failed" : "done") || (deleted && result.state === "cancelled"));
      note(result.state, result, key);
    } else if (kind === 8) {
      // One connection is dropped in its body, which makes no job, and one while it waits.
      for (const part of [body.subarray(0, 500), body]) {
        const socket = await service.connect();
        socket.end(Buffer.concat([Buffer.from(head(path("prove"), body.length)), part]));
        await socket.all;
      }
      ++seen.dropped;
    } else {
      const socket = await service.connect();
      const bytes = Buffer.concat([Buffer.from(head(path("prove"), body.length, "Connection: close\r\n")), body]);
      for (let sent = 0, size = 7; sent < bytes.length; sent += size, size *= 3) {
        socket.setNoDelay().write(bytes.subarray(sent, sent + size));
        await service.call("GET", "/healthz"); // so that the service reads the pieces one by one
      }
      const [status, text] = (await socket.all).split("\r\n\r\n");
      assert.match(status, wrong ? /^HTTP\/1.1 422/ : /^HTTP\/1.1 200/);
      note(wrong ? "failed" : "done", JSON.parse(text), key);
    }
  }

  let next = 0;
  async function residentAfter(count) {
    const client = async () => {
      while (next < count) await job(next++);
    };
    await Promise.all(Array.from({ length: 12 }, client));
    await service.statusWhere(({ jobs, memory, connections }) => jobs.pending === 0 && memory.body_bytes === 0 && connections === 1);
    return Number(fs.readFileSync(`/proc/${service.child.pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1]) << 10;
  }
  const [early, late] = [await residentAfter(300), await residentAfter(1000)];
  const { jobs, keys: loaded } = await service.status();
  console.log({ seen, jobs, early, late });
  assert.ok(late - early < 8 << 20, "memory has grown by more than a ninth of the bodies that were sent");
  assert.equal(jobs.succeeded + jobs.failed + jobs.cancelled, 1000);
  assert.equal(seen.succeeded + seen.failed + seen.cancelled + seen.dropped, 1000);
  for (const outcome of ["succeeded", "failed", "cancelled"]) assert.ok(jobs[outcome] >= seen[outcome] && seen[outcome] > 0);
  assert.ok(jobs.kept <= 200);
  assert.deepEqual(loaded.map((key) => key.loads), [1, 1]);
  assert.equal(await service.stop(), 0);
  assert.doesNotMatch(service.log, /error/);
  assert.equal(new Set(proofs.map(([, result]) => result.proof.pi_a[0])).size, seen.succeeded);
  for (const [key, result] of proofs) assert.ok(await key.verifies(result));
});
