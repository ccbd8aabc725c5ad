# shellcheck shell=bash disable=SC2034,SC2154
# The settings of this cluster, read on submission and again in each job. A file named by
# DUALGRAPH_SITE is read after this one, and may change any of them.

# An absolute path, or a name on PATH. $jobs is the folder of this file: in a checkout, or installed.
program=$jobs/../build/dualgraph
[[ -e $jobs/../CMakeLists.txt || -e $program ]] || program=$jobs/../../../bin/dualgraph

# Starts a rank for each task of the job. See `srun --mpi=list`; (mpirun) works too.
# srun is given --kill-on-bad-exit.
launcher=(srun --mpi=pmix)

# Empty for Slurm's defaults.
partition=''
account=''

# For every job, such as (--qos=long --time=12:00:00).
sbatch_options=()

# Where a build or a merge spills what exceeds its memory, such as ${SLURM_TMPDIR:-}. Empty for the default.
scratch=''

# MaxArraySize in `scontrol show config`, or your limit on queued jobs less one, if that is lower.
max_array_tasks=1001

# What a sweep measures: a list of widths on each line.
architectures=$jobs/architectures.txt

# A job that has been requeued this often fails instead, with its checkpoint intact.
max_requeues=100

# Runs at the start of each job. Load what the program was built with.
load_modules() {
  : # module load gcc openmpi hdf5
}
