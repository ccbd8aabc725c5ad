#!/usr/bin/env bash
# Usage: tools/example.sh [OPTION of dualgraph build...]
# Sets up, builds, and writes the dual graph of a trained network to example.h5, on every core.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools/build.sh
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
set -x
# Open MPI counts cores, and nproc the hardware threads that we may use.
mpirun -n "$(nproc)" --oversubscribe --bind-to none \
  build/dualgraph build tests/data/bench/emnist-196-11-11-15.npz -o example.h5 "$@"
{ set +x; } 2> /dev/null
echo "To learn what to do with a graph, follow docs/tutorial.md." >&2
