// Times a circuit's witness in warm Node and in the command, and checks that the two are equal. Not a test.
// Usage: node speed.cjs GROTHKIT circuit_js/circuit.wasm input.json
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const [grothkit, wasm, input] = process.argv.slice(2);
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1].toFixed(1);

(async () => {
  const calculator = await require(path.resolve(wasm, "../witness_calculator.js"))(fs.readFileSync(wasm));
  const values = JSON.parse(fs.readFileSync(input));
  const times = { "warm Node": [], "generate witness": [], "whole process": [] };
  for (let round = -5; round < 15; ++round) {
    const start = performance.now();
    const expected = await calculator.calculateWTNSBin(values, 0);
    const middle = performance.now();
    const run = spawnSync(grothkit, ["witness", wasm, input, "/dev/stdout", "--timing-log", "-"], { maxBuffer: Infinity });
    const end = performance.now();
    assert.ok(run.stdout.equals(expected), `the witnesses differ: ${run.stderr}`);
    if (round < 0) continue;
    times["warm Node"].push(middle - start);
    times["generate witness"].push(Number(`${run.stderr}`.match(/\t(.*)\t.*\tgenerate witness/)[1]));
    times["whole process"].push(end - middle);
  }
  for (const [name, list] of Object.entries(times)) console.log(`${name}: ${median(list)} ms`);
})();
