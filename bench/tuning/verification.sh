#!/bin/sh
# usage: verification.sh BENCH
# Prints the benchmark's cold planning times, without verification and with it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CLFFTX_TUNING_FILE=off
printf '%s\n' "c2c f32 1024 0" "c2c f32 4096 256" "c2c f32 1009 256" "c2c f32 65536 256" "r2c f32 1920x1080 0" \
    "c2c f32 256x256x256 0" >"$work/cases"
for verify in 0 1; do
    CLFFTX_VERIFY=$verify "$1" cases "$work/cases" --libraries clfftx --jobs 1 --csv "$work/$verify.csv" >/dev/null
done
echo "Milliseconds to the first result: without verification, with it"
awk -F ';' 'FNR == 1 { next } NR == FNR { plain[$2] = $8; next } { printf "%7.0f %7.0f  %s\n", 1e3 * plain[$2], 1e3 * $8, $2 }' \
    "$work/0.csv" "$work/1.csv"
