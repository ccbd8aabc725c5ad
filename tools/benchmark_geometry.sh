#!/usr/bin/env bash
set -euo pipefail

# A network, its domain, and a job: a command on its graph, an option of its build, or the mesh of
# its boundary, alone or with the Betti numbers.
rows=(
  'random-2-64-64-64-64-1 -1:1 verify'
  'random-4-16-16-16-1 -1:1 verify'
  'ACASXU_run2a_1_2_batch_2000.onnx prop_2.vnnlib verify'
  'emnist-196-11-11-15 0:1 verify'
  'random-3-64-64-64-1 -1:1 --geometry'
  'random-3-64-64-64-1 -1:1 --half-spaces'
  'random-3-64-64-64-1 -1:1 --measures'
  'random-3-64-64-64-1 -1:1 --witnesses'
  'random-3-64-64-64-1 -1:1 boundary'
  'random-3-64-64-64-1 -1:1 export'
  'random-6-16-16-1 -0.4:0.4 --geometry'
  'random-6-16-16-1 -0.4:0.4 --measures'
  'ternary-4-24-24-1 -1:1 --geometry'
  'fashion-196-7-7-10 0:1 --measures'
  'emnist-196-8-8-15 -inf:inf --measures'
  'emnist-196-8-8-15 0:1 boundary'
  'random-3-64-64-64-1 -1:1 faces'
  'fox -1:1 mesh'
  'fox -1:1 betti'
  'chair.onnx -1:1 mesh'
  'chair.onnx -1:1 betti'
  'hammer -1:1 mesh'
  'hammer -1:1 betti'
)

usage() {
  cat << 'END'
Usage: tools/benchmark_geometry.sh [OPTION...] [PATTERN]
Times proofs and geometry on one thread, whole process, beside the plain build of the same graph.
PATTERN is an extended regular expression that picks rows by "NETWORK DOMAIN JOB".
END
}

# shellcheck source=tools/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

benchmark() {
  local network domain build words plain regions seconds
  network=$(find_file "$1") || return 0
  domain=(--box "$2")
  [[ $2 != *.vnnlib ]] || domain=(--domain "$(find_file "$2")")
  build=(build "$network" "${domain[@]}")
  plain=$(best_seconds "$program" "${build[@]}" -o "$scratch/graph.h5")
  regions=$(sed -nE 's/^  "regions": *([0-9]+).*/\1/p' "$scratch/summary")
  case $3 in
    verify) words=(verify "$scratch/graph.h5") ;;
    boundary) words=(boundary "$scratch/graph.h5" -o "$scratch/other.h5") ;;
    faces) words=(faces "$scratch/graph.h5") ;;
    mesh) words=(boundary "$network" "${domain[@]}" --mesh "$scratch/mesh.ply") ;;
    betti) words=(boundary "$network" "${domain[@]}" --mesh "$scratch/mesh.ply" --betti) ;;
    export) words=(export "$scratch/graph.h5" -o "$scratch/mesh.vtu") ;;
    *) words=("${build[@]}" "$3" -o "$scratch/other.h5") ;;
  esac
  seconds=$(best_seconds "$program" "${words[@]}")
  print_row "${1%_batch*}" "$2" "$3" "$regions" "$plain" "$seconds" \
    "$(awk -v s="$seconds" "BEGIN { printf \"%.1f\", s / $plain }")" \
    "$(awk -v s="$seconds" "BEGIN { printf \"%.1f\", 1e6 * s / $regions }")" \
    "${second:+$(best_seconds "$second" "${words[@]}")}"
}

print_row() {
  printf '%-24s %-14s %-14s %8s %9s %8s %8s %10s %10s\n' "$@"
}

print_row network domain job regions 'build, s' seconds ratio us/region "${second:+second, s}"
benchmark_rows "${1:-.}" "${rows[@]}"
