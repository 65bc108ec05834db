#!/usr/bin/env bash
# Runs the shell steps on standard input in a stand-in for the project's root, and fails unless they verify a proof.
# Usage: run_steps.sh PROGRAM_FOLDER
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cat >"$scratch/steps.sh"
mkdir "$scratch/build"
ln -s "$1" "$scratch/build/bin"
ln -s "$PWD/examples" "$scratch/examples"
cd "$scratch"
TMPDIR=$scratch bash -eu steps.sh | tee output
grep -qx valid output
