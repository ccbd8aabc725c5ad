#!/usr/bin/env bash
# Usage: tools/test.sh [CTEST_OPTION...]
# Sets up, builds and runs the tests. With options, it runs only those of ctest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's Python packages belong to this interpreter, which need not be the first on PATH.
python=/usr/bin/python3

tools/setup.sh build python test
tools/build.sh -DDUALGRAPH_TESTS=ON -DDUALGRAPH_PYTHON=ON -DPython_EXECUTABLE="$python"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
ctest --test-dir build --output-on-failure --no-tests=error --timeout 600 "$@"
if (($# == 0)); then
  DUALGRAPH=$PWD/build/dualgraph "$python" -m pytest -q -rs tools/python
fi
