#!/bin/bash
# One MPI job. Arguments: JOBS_FOLDER SITE_FILE COMMAND [ARGUMENT...]
#SBATCH --job-name=dualgraph-run

# shellcheck source=jobs/common.sh
source "$1/common.sh" || exit 2
start_job "$1" "$2"
shift 2

if [[ $1 == build && -n $scratch ]]; then
  set -- "$@" --scratch "$scratch"
fi
launch "$@"
