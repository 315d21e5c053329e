#!/bin/sh
# One task of a dbn job array. Its arguments are the dbn command, the sweep's folder, and a folder for each index.
program=$1 dir=$2
shift $((2 + SLURM_ARRAY_TASK_ID))
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"
# With exec, Slurm's SIGTERM reaches dbn, which saves a checkpoint.
exec "$program" sweep --task="$dir/$1"
