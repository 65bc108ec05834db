#!/usr/bin/env bash
# Times whole processes on one key and witness: grothkit, snarkjs, and any prover that takes KEY WITNESS PROOF PUBLIC.
set -euo pipefail
export LC_ALL=C

usage() {
  cat >&2 <<'END'
Usage: compare_provers.sh dense|sha256 LOG_SIZE [PROVER...]
Each PROVER is the path of a program with rapidsnark's arguments. The environment may set:
  GROTHKIT  the command (default: build/bin/grothkit)
  OPTIONS   its options, with a semicolon between variants (default: --backend cpu)
  SNARKJS   the snarkjs command, or none (default: installs it from npm under build/snarkjs)
  RUNS      timed runs, after one that warms the page cache (default: 3)
END
  exit 2
}
(($# >= 2)) && [[ ${RUNS:=3} =~ ^[1-9][0-9]*$ ]] || usage
root=$(cd "$(dirname "$0")/.." && pwd)
grothkit=${GROTHKIT:-$root/build/bin/grothkit}
snarkjs=${SNARKJS:-$root/build/snarkjs/node_modules/.bin/snarkjs}
if [[ -z ${SNARKJS:-} && ! -x $snarkjs ]]; then
  npm install --prefix "$root/build/snarkjs" --ignore-scripts --no-audit --no-fund snarkjs@0.7.6 >&2
fi
timer=$(type -P time) || {
  echo "GNU time is missing; it is the Debian or Ubuntu package time" >&2
  exit 1
}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
circuit=$folder/$1-$2
"$grothkit" bench files --circuit "$1" --log-size "$2" "$folder"
"$grothkit" setup "$circuit.r1cs" "$circuit.zkey" >&2
"$grothkit" export-vk "$circuit.zkey" "$folder/key.json"
shift 2

names=()
# time_one NAME COMMAND...: appends seconds and peak KiB to that name's file, and stops at a proof that does not verify.
time_one() {
  ((run > 0)) || names+=("$1")
  rm -f "$folder/proof.json" "$folder/public.json"
  local start=$EPOCHREALTIME
  "$timer" -o "$folder/peak" -f %M "${@:2}" "$circuit.zkey" "$circuit.wtns" "$folder/proof.json" "$folder/public.json" \
    >"$folder/log" 2>&1 || { cat "$folder/log" >&2 && exit 1; }
  ((run == 0)) || echo "$start $EPOCHREALTIME $(<"$folder/peak")" | awk '{ print $2 - $1, $3 }' >>"$folder/times-$index"
  "$grothkit" verify "$folder/key.json" "$folder/public.json" "$folder/proof.json" >/dev/null || {
    echo "the proof of $1 does not verify" >&2
    exit 1
  }
  index=$((index + 1))
}

# The provers take turns, so that a change in the machine's speed falls on all of them.
IFS=';' read -ra variants <<<"${OPTIONS:---backend cpu}"
for ((run = 0; run <= RUNS; ++run)); do
  index=0
  for variant in "${variants[@]}"; do
    read -ra options <<<"$variant"
    time_one "grothkit $variant" "$grothkit" prove "${options[@]}"
  done
  [[ $snarkjs == none ]] || time_one snarkjs "$snarkjs" groth16 prove
  for prover in "$@"; do time_one "$prover" "$prover"; done
done

printf '%9s %9s %9s  %s\n' 'median s' ratio 'peak MiB' prover
for index in "${!names[@]}"; do
  seconds=$(sort -g "$folder/times-$index" | awk '{ all[NR] = $1 } END { print (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }')
  awk -v s="$seconds" -v first="${first:=$seconds}" '$2 > peak { peak = $2 } END { printf "%9.3f %9.2f %9.0f  ", s, s / first, peak / 1024 }' \
    "$folder/times-$index"
  printf '%s\n' "${names[index]}"
done
