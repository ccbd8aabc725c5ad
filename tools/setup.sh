#!/usr/bin/env bash
# Usage: tools/setup.sh [build] [python] [test] [lint] [browser] [package] [scaling] [fuzz] [slurm]
# Installs what is missing from those groups of tools/packages.txt (default: build), as root or
# through sudo. "lint" also needs ruff, which comes from conda-forge unless it is on PATH.
set -euo pipefail

list="$(dirname "${BASH_SOURCE[0]}")/packages.txt"

fail() {
  echo "setup.sh: $1" >&2
  exit 2
}

if ! command -v dpkg-query > /dev/null; then
  fail "this is not Debian or Ubuntu: install the equivalents of $list, then use cmake"
fi

# Debian has no ruff. Its formatting changes a little between releases, hence the version.
install_ruff() {
  local folder
  folder="$(realpath "$(dirname "$list")/..")/build/ruff"
  if ! command -v ruff > /dev/null && [[ ! -x $folder/bin/ruff ]]; then
    command -v micromamba > /dev/null ||
      fail "the lint needs ruff: put it on PATH, or micromamba, which takes it from conda-forge"
    micromamba create --yes --quiet --prefix "$folder" --channel conda-forge 'ruff=0.16'
  fi
}

# Whether an optional package is absent from this release. Until apt has fetched its lists, as in a
# new container, that cannot be told.
is_unavailable() {
  grep -q " $1 optional$" "$list" &&
    [[ -n $(apt-get indextargets 'Identifier: Packages') ]] &&
    ! apt-get --simulate install "$1" &> /dev/null
}

# Removes the unavailable packages from `missing`, and ends the script if none is left to install.
drop_unavailable() {
  local package available=()
  for package in "${missing[@]}"; do
    if is_unavailable "$package"; then
      echo "setup.sh: this release has no $package, which is optional; try pip or conda-forge" >&2
    else
      available+=("$package")
    fi
  done
  missing=("${available[@]}")
  ((${#missing[@]} > 0)) || exit 0
}

missing=()
for group in "${@:-build}"; do
  mapfile -t packages < <(awk -v group="$group" '$1 == group { print $2 }' "$list")
  ((${#packages[@]} > 0)) || fail "$list has no group '$group'"
  for package in "${packages[@]}"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if [[ $group == lint ]]; then
    install_ruff
  fi
done
drop_unavailable

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  command -v sudo > /dev/null || fail "there is no sudo: as root, install ${missing[*]}"
  apt=(sudo "${apt[@]}")
fi
echo "Installing ${missing[*]}"
# One unreachable source need not stop us: the installation fails if it mattered.
"${apt[@]}" update || true
drop_unavailable
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
