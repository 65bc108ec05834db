#!/usr/bin/env bash
# Runs a small setup and proof on each curve, and an MSM, under compute-sanitizer.
# Usage: sanitizer.sh GROTHKIT
set -euo pipefail
if ! command -v compute-sanitizer >/dev/null || ! "$1" bench ntt --backend cuda --log-size 0 >/dev/null 2>&1; then
  echo "SKIPPED: this needs compute-sanitizer and a CUDA device"
  exit 77
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for circuit in examples/circuits/mixed tests/data/bls12-381/domain_edge; do
  compute-sanitizer --tool memcheck --error-exitcode 1 "$1" setup "$circuit/circuit.r1cs" "$scratch/key" --force --backend cuda
  for tool in "memcheck --leak-check full" racecheck; do
    # shellcheck disable=SC2086 # a tool comes with its own flags
    compute-sanitizer --tool $tool --error-exitcode 1 \
      "$1" prove "$scratch/key" "$circuit/witness.wtns" "$scratch/proof" "$scratch/public" --backend cuda
  done
done
# Those proofs are too small for affine batches. This sum takes them on cards with up to about 200 multiprocessors.
for tool in memcheck racecheck; do
  compute-sanitizer --tool $tool --error-exitcode 1 --kernel-name kns=accumulate_affine \
    "$1" bench msm --backend cuda --curve bls12-381 --log-size 17 --runs 1
done
