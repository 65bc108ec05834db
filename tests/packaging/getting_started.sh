#!/usr/bin/env bash
# Runs the shell blocks of docs/getting-started.md, with the command from the folder $1.
set -euo pipefail
sed -n '/^```sh$/,/^```$/{/^```/!p}' docs/getting-started.md | bash tests/packaging/run_steps.sh "$1"
