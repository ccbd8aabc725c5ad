#!/usr/bin/env bash
# Usage: tests/packaging/packages_test.sh [TEST...]
# Makes each kind of package from build/, and uses it outside the checkout.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
"$root/tools/setup.sh" python package
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
cp "$root/tests/data/exact/braid-5.npz" . # It has 5! regions.

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# Usage: expect TEXT COMMAND...
expect() {
  local output
  output=$("${@:2}") || fail "$2 ended with status $?"
  [[ $output == *"$1"* ]] || fail "expected '$1' from ${*:2}, but got: $output"
}

quietly() {
  "$@" > log 2>&1 || { cat log >&2 && fail "$*"; }
}

# Usage: build_consumer FOLDER CMAKE_OPTION...
build_consumer() {
  quietly cmake -S "$root/tests/packaging/consumer" -B "$@"
  quietly cmake --build "$1" --parallel "$(nproc)"
  expect 120 "$1/count_regions" braid-5.npz
}

# The source archive, as a git repository. What builds from that is missing from neither.
make_repository() {
  [[ ! -d repository ]] || return 0
  quietly cpack --config "$root/build/CPackSourceConfig.cmake"
  mkdir repository
  tar -xf dualgraph-*.tar.gz -C repository --strip-components=1
  [[ ! -e repository/build && ! -e repository/.git ]] || fail "the archive holds more than the source"
  quietly git -C repository init --initial-branch=main
  quietly git -C repository add --all
  quietly git -C repository -c user.name=test -c user.email=test commit --message=test
}

test_install_and_find_package() {
  quietly cmake --install "$root/build" --prefix "$scratch/first"
  mv first moved
  expect 6,920,254 mpirun -n 2 --oversubscribe moved/bin/dualgraph build \
    moved/share/dualgraph/examples/*.npz -o g.h5 -q
  build_consumer found -DCMAKE_PREFIX_PATH="$scratch/moved"

  cp -r "$root/tests/packaging/example" .
  quietly cmake -S example -B example/build -DCMAKE_PREFIX_PATH="$scratch/moved" \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--no-as-needed
  quietly cmake --build example/build
  expect $'4 regions\non 011 the slopes are -1 and 2\n2 facets apart' example/build/in_memory
  [[ ! $(ldd example/build/in_memory) =~ libmpi|libhdf5 ]] || fail "the engine links MPI or HDF5"
  cp moved/share/doc/dualgraph/docs/tutorial/moons.onnx .
  expect $'1069\n232.878' example/build/from_file
}

# The emulator refuses any instruction that its processor lacks.
test_older_processors() {
  [[ $(uname -m) == x86_64 ]] || return 0
  local processor
  for processor in qemu64 Nehalem; do
    expect 13,834 qemu-x86_64 -cpu "$processor" "$root/build/dualgraph" build -q --count-only \
      --box -1:1 "$root/tests/data/bench/random-3-16-16-1.npz"
    expect 17,460 qemu-x86_64 -cpu "$processor" "$root/build/dualgraph" build -q -o g.h5 \
      --box 0:1 "$root/tests/data/bench/fashion-196-7-7-10.npz"
  done
}

test_debian_package() {
  local dependency
  quietly cpack --config "$root/build/CPackConfig.cmake"
  for dependency in openmpi-bin libhdf5-openmpi coinor-libclp libboost-program-options libgmp; do
    expect "$dependency" dpkg-deb --field dualgraph_*.deb Depends
  done
  dpkg-deb --extract dualgraph_*.deb unpacked
  expect "$(dpkg-deb --field dualgraph_*.deb Version)" unpacked/usr/bin/dualgraph --version
  expect '"regions": 120,' unpacked/usr/bin/dualgraph build braid-5.npz -o g.h5 --json -q
}

# Usage: completions WORD...; the last is being typed.
completions() {
  COMP_WORDS=("$root/build/dualgraph" "$@") COMP_CWORD=$#
  _dualgraph
  echo "(${COMPREPLY[*]})"
}

test_completion() {
  # shellcheck source=tools/packaging/completion.bash
  source "$root/tools/packaging/completion.bash"
  expect '(export explore expressivity)' completions exp
  expect '(--output)' completions build network.npz --ou
  expect '()' completions merge --sh # Only its example has --shard.
  expect '(hamming)' completions build --edges h
  expect '()' completions build net
}

# A stand-in for apt-get knows no package, has lists only after an update, and logs what it changes.
test_setup_without_an_optional_package() {
  mkdir setup
  cp "$root/tools/setup.sh" setup
  printf 'build bash\nbuild absent optional\n' > setup/packages.txt
  printf '#!/bin/sh\nexec "$@"\n' > setup/sudo
  cat > setup/apt-get << 'END'
#!/bin/sh
case $1 in
  indextargets) cat changes ;;
  --simulate) exit 100 ;;
  *) echo "$*" >> changes ;;
esac
END
  chmod +x setup/{sudo,apt-get}
  touch changes
  for _ in first second; do
    PATH=$scratch/setup:$PATH quietly setup/setup.sh
    expect 'has no absent' cat log
  done
  [[ $(< changes) == *update && $(wc -l < changes) == 1 ]] || fail "apt-get ran as: $(< changes)"
}

test_fetch_content() {
  make_repository
  build_consumer fetched -DCMAKE_BUILD_TYPE=None -DREPOSITORY="file://$scratch/repository"
}

pip() {
  # The builds are not optimised, and share a cache, so that the three take the time of one.
  CMAKE_ARGS=-DCMAKE_BUILD_TYPE=None CCACHE_BASEDIR=$scratch TMPDIR=$scratch \
    quietly /usr/bin/python3 -m pip "$1" --no-index --no-deps --no-build-isolation "${@:2}"
}

# Usage: expect_figure TARGET; the package installed there must draw without its optional parts.
expect_figure() {
  quietly "$root/build/dualgraph" build "$root/tests/data/exact/generic-2d.npz" --box -2:2 -o plane.h5
  echo 'raise ImportError' | tee "$1"/{torch,networkx,sklearn,pandas}.py > "$1/plotly.py"
  PYTHONPATH=$1 quietly "$1/bin/dualgraph-plot" plane.h5 --boundary -o "$1.svg"
  expect 'plane: 126 regions, 230 edges' grep plane: "$1.svg"
}

test_python_package() {
  local target file
  make_repository
  pip install --target from_checkout repository/tools/python
  pip wheel repository/tools/python
  pip install --target from_wheel dualgraph-*.whl
  pip install --target from_git "git+file://$scratch/repository#subdirectory=tools/python"
  rm -r repository/tools/python/build
  for target in from_checkout from_wheel from_git; do
    expect_figure "$target"
    PYTHONPATH=$target expect 120 /usr/bin/python3 -c \
      'import dualgraph; print(dualgraph.Network.read("braid-5.npz").graph().regions)'
    for file in py.typed _engine.pyi plot/page.js; do
      [[ -f $target/dualgraph/$file ]] || fail "$target lacks $file"
    done
  done
}

test_python_package_without_libraries() {
  make_repository
  PKG_CONFIG_LIBDIR=/nowhere pip install --target plain repository/tools/python
  expect_figure plain
  expect clp cat plain/dualgraph/engine-build.log
  PYTHONPATH=plain expect engine-build.log /usr/bin/python3 -c '
import dualgraph
try:
    dualgraph.Network.read("braid-5.npz")
except ImportError as error:
    print(error)'
}

tests=("$@")
(($# > 0)) || mapfile -t tests < <(compgen -A function test_)
for test in "${tests[@]}"; do
  "$test"
  echo "passed: $test ($SECONDS s)"
done
