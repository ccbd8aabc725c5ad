#!/usr/bin/env bash
# Usage: tools/fuzz.sh [SECONDS [TARGET...]]
# Builds the parsers under the address and undefined-behaviour sanitizers, and fuzzes all targets
# (the folders of tests/fuzz/seeds) at once, for 300 s unless told. Logs, corpora and the inputs
# that failed stay in build-fuzz/runs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

seconds=${1:-300}
targets=("${@:2}")
if ((${#targets[@]} == 0)); then
  mapfile -t targets < <(ls tests/fuzz/seeds)
fi

cmake -S . -B build-fuzz -DDUALGRAPH_FUZZ=ON -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 >/dev/null
cmake --build build-fuzz --parallel "$(nproc)" --target dualgraph_fuzz

# The limits on memory lie above what the readers' own limits allow.
jobs=()
for target in "${targets[@]}"; do
  run=build-fuzz/runs/$target
  mkdir -p "$run/corpus"
  DUALGRAPH_FUZZ_TARGET=$target ASAN_OPTIONS=quarantine_size_mb=32 \
    nice -n 19 build-fuzz/tests/fuzz/dualgraph_fuzz "$run/corpus" "tests/fuzz/seeds/$target" \
    -max_total_time="$seconds" -max_len=8192 -timeout=120 -rss_limit_mb=6000 \
    -print_final_stats=1 -artifact_prefix="$run/" >"$run/log" 2>&1 &
  jobs+=($!)
done

status=0
for index in "${!targets[@]}"; do
  log=build-fuzz/runs/${targets[index]}/log
  verdict=clean
  wait "${jobs[index]}" || { verdict="FAILED, see $log" && status=1; }
  executions=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
  printf '%-12s %10s executions  %s\n' "${targets[index]}" "$executions" "$verdict"
done
exit "$status"
