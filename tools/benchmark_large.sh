#!/usr/bin/env bash
set -euo pipefail

# A network, and a job on it. DATA stands for the first Fashion-MNIST test images.
rows=(
  'cnn-avgpool build --slice DATA --rows 0-2 --box 0.1:0.5'
  'cnn-maxpool build --slice DATA --rows 0-2 --box 0.1:0.5'
  'cnn-avgpool complexity --around DATA --radius 0.18'
  'cnn-maxpool complexity --around DATA --radius 1e-6'
  'mlp-784-128-64-10 region --at DATA --rows 0'
  'mlp-784-128-64-10 explore --around DATA --rows 0 --radius 1'
  'mlp-784-128-64-10 region --at DATA --rows 0 --box 0:1'
  'eran_mnist_relu_9_200 region --at DATA --rows 0 --box 0:1'
  'cnn-avgpool region --at DATA --rows 0 --box 0:1'
  'eran_mnist_relu_9_200 path --from DATA --from-rows 0-49 --to DATA --to-rows 50-99 --box 0:1'
  'cnn-maxpool path --from DATA --from-rows 0 --to DATA --to-rows 1 --box 0:1'
)

usage() {
  cat << 'END'
Usage: tools/benchmark_large.sh -e FOLDER [OPTION...] [PATTERN]
Times slices and local jobs on large networks, on one thread, whole process and file included.
PATTERN is an extended regular expression that picks rows by their network and command line.
END
}

# shellcheck source=tools/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"

print_row() {
  printf '%-22s %-11s %10s %10s  %s\n' "$@"
}

benchmark() {
  local network data words seconds counts
  network=$(find_file "$1.onnx") && data=$(find_file fashion_test_first100.npz) || return 0
  words=("${@:3}")
  words=("$2" "$network" "${words[@]/#DATA/$data}" --scale 1/255 -o "$scratch/result.h5")
  : > "$scratch/summary"
  seconds=$(best_seconds "$program" "${words[@]}")
  counts=$(sed -nE 's/^ +"(regions|facets|mean)": *([0-9]+).*/\1 \2/p' "$scratch/summary" | xargs)
  print_row "$1" "$2" "$seconds" "${second:+$(best_seconds "$second" "${words[@]}")}" "$counts"
}

print_row network job seconds "${second:+second, s}" result
benchmark_rows "${1:-.}" "${rows[@]}"
