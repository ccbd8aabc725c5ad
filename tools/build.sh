#!/usr/bin/env bash
# Usage: tools/build.sh [CMAKE_OPTION...]
# Installs what is missing and builds build/dualgraph.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools/setup.sh build
cmake -S . -B build "$@"
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
