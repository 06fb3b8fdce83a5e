#!/bin/sh
# Runs `$RUNNER TARGET` for each target, side by side, with logs in build/logs, and prints the total.
# Usage: run-tests.sh JOBS TARGET...
set -u
logs=build/logs
export CLFFTX_TUNING_FILE=off

if [ "$1" = --one ]; then
    start=$(date +%s)
    # shellcheck disable=SC2086 # The runner may have arguments.
    if timeout --foreground 1800 $RUNNER "$2" >"$logs/$2.log" 2>&1 </dev/null; then verdict=ok; else verdict=FAILED; fi
    # A target's own counts, if it prints any; otherwise it is one test.
    sed -nE 's/^(test result: [a-zA-Z]+\. )?([0-9]+) passed[,;] ([0-9]+) failed.*/\2 \3/p' "$logs/$2.log" |
        awk -v verdict=$verdict '{ passed += $1; failed += $2 }
            END { if (verdict == "ok") { if (!passed) passed = 1 } else if (!failed) failed = 1
                  print passed + 0, failed + 0 }' >"$logs/$2.count"
    printf '%-6s %s (%s s)\n' $verdict "$2" $(($(date +%s) - start))
    exit 0
fi

jobs=$1
shift
mkdir -p $logs
for target; do echo 0 1 >"$logs/$target.count"; done
printf '%s\n' "$@" | xargs -n 1 -P "$jobs" "$0" --one

total_passed=0
total_failed=0
for target; do
    read -r passed failed <"$logs/$target.count"
    total_passed=$((total_passed + passed))
    total_failed=$((total_failed + failed))
    [ "$failed" = 0 ] && continue
    printf '\n---- the end of %s ----\n' "$logs/$target.log"
    tail -n 60 "$logs/$target.log"
done
echo "$total_passed passed, $total_failed failed"
[ $total_failed = 0 ]
