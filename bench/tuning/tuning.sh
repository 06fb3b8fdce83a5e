#!/bin/sh
# usage: tuning.sh BENCH TOOL FAMILY
# Plans the GPU as one of FAMILY, tunes, and compares with the GPU's own description within the same limits. The
# benchmark does the timing. Fails if tuning recovers less than TARGET. DEVICE_SECONDS and PLANS_SECONDS limit it.
set -eu
bench=$1 tool=$2 family=$3
cases=$(dirname "$0")/cases.txt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TARGET=0.95
limits=local=32768,group=256
export CLFFTX_PORTABLE=1 CLFFT_CACHE_PATH="$work/kernels"

# measure NAME PROFILE TUNING_FILE
measure() {
    for step in "--prebuild --jobs $(nproc)" "--quick --csv $work/$1.csv"; do
        # shellcheck disable=SC2086 # A step is several words.
        CLFFTX_DEVICE_PROFILE=$2 CLFFTX_TUNING_FILE=$3 CLFFTX_LOG_FILE=$work/$1.log \
            "$bench" cases "$cases" --libraries portable $step >"$work/output" || { cat "$work/output"; exit 1; }
    done
}

# tune NAME OPTION...
tune() {
    name=$1 start=$(date +%s)
    shift
    CLFFTX_DEVICE_PROFILE=$foreign CLFFTX_TUNING_FILE=$work/$name "$tool" tune --device "${CLFFTX_TEST_DEVICE:-}" "$@"
    echo "It took $(($(date +%s) - start)) s."
    measure "$name" "$foreign" "$work/$name"
    grep -q "origin: .*tuned" "$work/$name.log" || echo "The benchmark has NOT used the results."
}

foreign=like=$family,$limits
measure own "$limits" off
(export CLFFTX_RECORD_FILE="$work/record" && measure foreign "$foreign" off)
tune device --time-limit "${DEVICE_SECONDS:-60}"
tune plans --recorded "$work/record" --time-limit "${PLANS_SECONDS:-120}"

echo "Speed over that of the GPU's own description, as $family: untuned, after tuning the device, after tuning each plan"
cd "$work"
awk -F ';' -v target=$TARGET '
    FNR == 1 { file++; next }
    file == 1 { own[$2] = $5; order[++count] = $2; next }
    { speed = own[$2] / $5; row[$2] = row[$2] sprintf("%7.3f", speed); sum[file] += log(speed) }
    END {
        for (at = 1; at <= count; at++) print row[order[at]] "  " order[at]
        for (file = 2; file <= 4; file++) printf "%7.3f", mean[file] = exp(sum[file] / count)
        print "  geometric mean"
        exit !(mean[3] >= target && mean[4] >= target)
    }' own.csv foreign.csv device.csv plans.csv
