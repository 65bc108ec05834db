// What these tests share: the command, the npm packages and a scratch folder, which becomes the current one.
// Their arguments are GROTHKIT NPM_PREFIX.
const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const [program, prefix] = process.argv.slice(2).map((each) => path.resolve(each));
const root = path.resolve(__dirname, "../..");
const scratch = fs.mkdtempSync(`${os.tmpdir()}/grothkit-test-`);
process.chdir(scratch);
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

function folderOf(name) {
  if (fs.existsSync(`${prefix}/node_modules/${name}`)) return `${prefix}/node_modules/${name}`;
  console.log(`SKIPPED: this needs the npm package ${name}, which tests/run.sh installs`);
  process.exit(77);
}

const grothkit = (...words) => spawnSync(program, words, { encoding: "utf8" });

function succeeds(...words) {
  const outcome = grothkit(...words);
  assert.equal(outcome.status, 0, `${words.join(" ")}: ${outcome.stderr}`);
  return outcome;
}

// It must also leave no file behind.
function refuses(status, message, ...words) {
  const before = fs.readdirSync(".");
  const outcome = grothkit(...words);
  assert.match(outcome.stderr, message);
  assert.deepEqual([outcome.status, fs.readdirSync(".")], [status, before]);
  return outcome;
}

// Returns the path of the generator. The compiler runs only once, so optimising it would not pay.
function compile(compiler, source, ...options) {
  const [name, folder] = [path.basename(source, ".circom"), fs.mkdtempSync("circuit-")];
  fs.copyFileSync(source, `${name}.circom`);
  const flags = ["--no-warnings", "--liftoff", "--no-wasm-tier-up"];
  execFileSync(process.execPath, [...flags, `${folderOf(compiler)}/cli.js`, `${name}.circom`, "--wasm", ...options, "-o", folder]);
  return `${folder}/${name}_js/${name}.wasm`;
}

// Writes a file, and returns its name.
const file = (name, content) => (fs.writeFileSync(name, content.constructor === Object || Array.isArray(content) ? JSON.stringify(content) : content), name);

// Whole numbers below `limit`, the same in every run.
function seeded(state) {
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

function run(...tests) {
  (async () => {
    for (const test of tests) await test();
  })().then(
    () => process.exit(0),
    (error) => (console.error(error), process.exit(1)),
  );
}

module.exports = { compile, file, folderOf, grothkit, refuses, root, run, seeded, succeeds };
