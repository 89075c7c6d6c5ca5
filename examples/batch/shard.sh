#!/bin/sh
# Runs one job of a batch system: the shard $1 of $2, on $3 cores.
# Every shard must get the same files in the same order.
exec hepcl gbts events/*-hits.csv --preset trackml --shard "$1/$2" --threads "$3" -o "shard-$1.h5"
