#!/bin/sh
# usage: sample.sh WEIGHTS SECONDS COUNT AMONG < LIST > TIMINGS
# Adds plans to each case of the list, as `weights plans COUNT AMONG` does, and times them with a process for each
# core. After SECONDS it stops with what it has. WEIGHTS is the built program.
set -eu
program=$1 seconds=$2 count=$3 among=$4
jobs=$(nproc)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

awk -v jobs="$jobs" -v work="$work" '!/^[ #]/ { cases++ } { print > (work "/list." cases % jobs) }'
# Each kernel is built once, so the driver's cache would only cost time.
export CUDA_CACHE_DISABLE=1
for list in "$work"/list.*; do
    timeout "$seconds" "$program" plans "$count" "$among" <"$list" |
        timeout "$seconds" "$program" time "$work/lock" >"$work/timed.${list##*.}" &
done
wait
awk '!/^#/ || !seen[$0]++' "$work"/timed.*
