#!/usr/bin/env bash
# Usage: mpirun.sh RANKS PROGRAM [ARGUMENTS]. The ranks run on this machine, and talk through shared memory.
set -euo pipefail
if ! command -v mpirun >/dev/null || [[ ! -x ${2:-} ]]; then
  echo "SKIPPED: this needs Open MPI"
  exit 77
fi
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
exec mpirun --oversubscribe --bind-to none --timeout 300 -n "$@"
