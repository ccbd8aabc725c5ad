#!/usr/bin/env bash
# Usage: tools/scaling.sh NETWORK.npz [OPTION...]
# Builds the scaling benchmark, and runs it on a simulated cluster. --help lists the options.
set -euo pipefail
root=$(dirname "${BASH_SOURCE[0]}")/..
source=$root/tests/benchmarks/scaling
folder=$root/build/scaling

{
  "$root/tools/setup.sh" build scaling
  cmake -S "$source" -B "$folder" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
} >&2
/usr/bin/python3 "$source/scaling.py" "$folder/scaling_benchmark" "$@"
