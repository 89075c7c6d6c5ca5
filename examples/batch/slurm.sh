#!/bin/sh
# Submits an array of shards, and a job that merges them once all have succeeded.
# For GPUs, add --gpus=1 to the array, and --device gpu to shard.sh.
set -eu
array=$(sbatch --parsable --array=0-3 --cpus-per-task=2 \
    --wrap './shard.sh $SLURM_ARRAY_TASK_ID $SLURM_ARRAY_TASK_COUNT $SLURM_CPUS_PER_TASK')
sbatch --dependency="afterok:${array%;*}" --kill-on-invalid-dep=yes \
    --wrap 'hepcl convert shard-*.h5 -o seeds.h5'
