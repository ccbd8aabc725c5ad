#!/usr/bin/env bash
# Usage: tools/experiment.sh CONFIG.ini [OPTION of dualgraph-experiment...]
# Sets up, builds, and runs an experiment from data to tables and figures.
set -euo pipefail
tools=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

"$tools/setup.sh" python >&2
if [[ -z ${DUALGRAPH:-} ]]; then
  "$tools/build.sh" >&2
  export DUALGRAPH=$tools/../build/dualgraph
fi
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
PYTHONPATH=$tools/python exec /usr/bin/python3 -m dualgraph.experiment "$@"
