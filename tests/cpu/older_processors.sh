#!/usr/bin/env bash
# Usage: older_processors.sh GROTHKIT. One binary must prove on emulated processors that lack IFMA, ADX or both.
set -euo pipefail
if [[ $(uname -m) != x86_64 ]] || ! command -v qemu-x86_64 >/dev/null; then
  echo "SKIPPED: this needs x86-64 and qemu-x86_64, which tests/run.sh installs"
  exit 77
fi
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
for processor in Nehalem:portable Haswell:portable Broadwell:mulx; do
  for sample in tests/data/{bn254,bls12-381}/domain_edge; do
    qemu-x86_64 -cpu "${processor%:*}" "$1" prove "$sample"/{circuit.zkey,witness.wtns} "$out"/{proof,public}.json 2>"$out/log"
    grep "threads, ${processor#*:};" "$out/log"
    "$1" verify "$sample/verification_key.json" "$out"/{public,proof}.json
  done
done
