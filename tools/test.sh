#!/usr/bin/env bash
# Usage: tools/test.sh [CTEST_OPTION...]
# Sets up, builds and runs the tests.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools/setup.sh build test
tools/build.sh -DDUALGRAPH_TESTS=ON
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
ctest --test-dir build --output-on-failure --no-tests=error --timeout 600 "$@"
