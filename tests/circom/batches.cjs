// `grothkit verify` with many proofs.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { file, grothkit, refuses, root, run } = require("./tools.cjs");

run(() => {
  for (const curve of ["bn254", "bls12-381"]) {
    const [key, values, proof] = ["verification_key", "public", "proof"].map((name) => `${root}/tests/data/${curve}/multiplier/${name}.json`);
    const whole = { proof: JSON.parse(fs.readFileSync(proof)), public: JSON.parse(fs.readFileSync(values)) };
    const says = (status, text, ...files) => {
      const outcome = grothkit("verify", key, ...files);
      assert.deepEqual([outcome.status, outcome.stdout], [status, text], outcome.stderr);
    };
    const [good, bad] = [file("good.json", whole), file("bad.json", { ...whole, public: ["5"] })];
    says(0, "3 of 3 proofs hold\n", values, proof, good, proof, values);
    says(0, "1 of 1 proofs hold\n", "--batch", good);
    says(1, "invalid: bad.json\n1 of 2 proofs hold\n", "--batch", good, bad);
    says(1, `invalid: ${proof}\n1 of 2 proofs hold\n`, good, file("other.json", ["5"]), proof);
    for (const wrong of [[], [0], [15, 16, 49], [...Array(50).keys()]]) {
      const files = Array.from({ length: 50 }, (_, i) => file(`${i}.json`, fs.readFileSync(wrong.includes(i) ? bad : good)));
      says(wrong.length ? 1 : 0, `${wrong.map((i) => `invalid: ${i}.json\n`).join("")}${50 - wrong.length} of 50 proofs hold\n`, ...files);
    }
    const off = file("off.json", { ...whole, proof: { ...whole.proof, pi_c: ["1", "1", "1"] } });
    const report = "malformed: off.json: pi_c is not on the curve\nmalformed: two.json: it has 2 public values but the key expects 1\n";
    says(2, `${report}invalid: bad.json\n1 of 4 proofs hold\n`, bad, off, good, file("two.json", { ...whole, public: [1, 2] }));
    const empty = file("empty.json", Buffer.alloc(0));
    for (const files of [[empty, proof, good], [good, values, empty], [empty, values, proof]])
      says(2, "malformed: empty.json: it is empty\n1 of 2 proofs hold\n", ...files);
    assert.match(grothkit("verify", key, good, good, file("cut.json", Buffer.from('{"proof": {'))).stdout, /^malformed: cut.json.*\n2 of 3/);
    for (const files of [[good, good, proof], [proof, proof, values, values], [proof, good, values]])
      refuses(2, /proof.json: it is not followed by its public values/, "verify", key, ...files);
    refuses(2, /expected a proof or public values but found a JSON verifying key/, "verify", key, good, good, key);
    refuses(2, /absent.json: cannot open it/, "verify", key, good, good, "absent.json");
  }
});
