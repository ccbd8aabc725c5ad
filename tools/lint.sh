#!/usr/bin/env bash
# Usage: tools/lint.sh [FOLDER...]
# Runs clang-format, clang-tidy, shellcheck, ruff and mypy on the project, or on the folders named,
# relative to its root. Any finding is an error.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Most of clang-tidy's time goes into library headers, so a folder is one translation unit, and
# in src so is a whole layer. The first source gives the flags, and the others are included before it.
# shellcheck disable=SC2317,SC2329  # xargs calls it.
tidy_folder() {
  local sources=("$PWD/$1"/*.cpp) includes=() source findings
  if [[ $1 == src/* ]]; then
    mapfile -t sources < <(find "$PWD/$1" -name '*.cpp' | sort)
  fi
  for source in "${sources[@]:1}"; do
    includes+=(--extra-arg=-include "--extra-arg=$source")
  done
  if ! findings=$(clang-tidy-19 --quiet -p build/lint "${includes[@]}" "${sources[0]}" 2>&1); then
    printf '%s\n' "$findings"
    return 1
  fi
  echo "clang-tidy: $1 is clean ($SECONDS s)"
}
export -f tidy_folder

tools/setup.sh build python test lint
cmake -S . -B build/lint -DDUALGRAPH_TESTS=ON -DDUALGRAPH_UNITY=OFF \
  -DDUALGRAPH_PYTHON=ON -DPython_EXECUTABLE=/usr/bin/python3 \
  -DCMAKE_EXPORT_COMPILE_COMMANDS=ON > /dev/null
folders=("$@")
if (($# == 0)); then
  folders=(include src tests tools jobs .ci)
fi

status=0
find "${folders[@]}" -name '*.[ch]pp' -print0 |
  xargs -0 -r clang-format-19 --dry-run --Werror || status=1
find "${folders[@]}" -type f \( -name '*.sh' -o -name '*.bash' -o -name '*.sbatch' -o -path '*.ci/run' \) -print0 |
  xargs -0 -r shellcheck --external-sources || status=1
mapfile -d '' python < <(find "${folders[@]}" \( -name '*.py' -o -name '*.pyi' \) -not -path '*/build/*' -print0)
if ((${#python[@]} > 0)); then
  PATH=$PATH:$PWD/build/ruff/bin
  ruff check --quiet "${python[@]}" || status=1
  ruff format --quiet --diff "${python[@]}" || status=1
  /usr/bin/python3 -m mypy --config-file tools/python/pyproject.toml tools/python/dualgraph \
    tools/python/setup.py tools/*.py || status=1
fi
# shellcheck disable=SC2016  # The inner shell expands $1.
find "${folders[@]}" -name '*.cpp' -printf '%h\0' | sed -zE 's,^(src/[^/]+).*,\1,' | sort -zu |
  xargs -0 -r -n 1 -P "${LINT_JOBS:-2}" bash -c 'tidy_folder "$1"' tidy || status=1
exit "$status"
