// PoRep and SnapDeals through the daemon. On a few cores their keys take minutes to make.
const assert = require("node:assert/strict");
const { backend, job, proves, run, setUp, skip, start } = require("./client.cjs");

run(async () => {
  if (backend === "cpu" && !process.env.GROTHKIT_TEST_WHOLE) skip("set GROTHKIT_TEST_WHOLE=1 to prove sectors on the CPU");
  setUp("porep-2KiB", "update-2KiB");
  const daemon = await start();
  const names = ["porep-2KiB", "update-2KiB"];
  const results = await Promise.all(names.map((name) => daemon.prove(job(name))));
  names.forEach((name, i) => assert(proves(results[i], name)));
  assert.equal(await daemon.stop(), 0);
});
