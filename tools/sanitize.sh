#!/usr/bin/env bash
# Usage: tools/sanitize.sh [--quick | --threads]
# Runs the tests under the address and undefined-behaviour sanitizers, in build-sanitize.
# --quick takes the tests of the geometry and the readers, with few random cases.
# --threads runs those that use threads and no MPI under the thread sanitizer, in build-threads.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools/setup.sh build python test
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Open MPI keeps memory until the process ends.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1

# Usage: build FOLDER OPTION FLAGS TARGET...
build() {
  cmake -S . -B "$1" -DDUALGRAPH_TESTS=ON "-D$2=ON" -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=$3" \
    > /dev/null
  cmake --build "$1" --parallel "$(nproc)" --target "${@:4}"
}

if [[ ${1:-} == --threads ]]; then
  build build-threads DUALGRAPH_SANITIZE_THREADS -O0 parallel_tests api_tests
  for tests in parallel api; do
    # GCC 12's sanitizer cannot start where addresses are as random as newer kernels make them.
    setarch --addr-no-randomize "build-threads/tests/${tests}_tests" --gtest_brief=1
  done
elif [[ ${1:-} == --quick ]]; then
  build build-sanitize DUALGRAPH_SANITIZE -O0 search_tests region_tests io_tests
  DUALGRAPH_RANDOM_CASES=8 build-sanitize/tests/search_tests --gtest_brief=1 \
    --gtest_filter='*WithRationals*'
  DUALGRAPH_RANDOM_CASES=8 build-sanitize/tests/region_tests --gtest_brief=1 \
    --gtest_filter='*FindsTheGraphsNeighbours*'
  build-sanitize/tests/io_tests --gtest_brief=1
else
  build build-sanitize DUALGRAPH_SANITIZE -O1 all
  ctest --test-dir build-sanitize --output-on-failure
  # Python itself has no sanitizer, so its tests pair the sanitized program with a plain extension.
  tools/build.sh -DDUALGRAPH_PYTHON=ON -DPython_EXECUTABLE=/usr/bin/python3
  DUALGRAPH=$PWD/build-sanitize/dualgraph /usr/bin/python3 -m pytest -q tools/python
fi
