#!/usr/bin/env bash
# Runs the shell blocks of docs/getting-started.md, with the command from the folder $1.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sed -n '/^```sh$/,/^```$/{/^```/!p}' docs/getting-started.md >"$scratch/steps.sh"
mkdir "$scratch/build"
ln -s "$1" "$scratch/build/bin"
ln -s "$PWD/examples" "$scratch/examples"
cd "$scratch"
TMPDIR=$scratch bash -eu steps.sh | tee output
grep -qx valid output
