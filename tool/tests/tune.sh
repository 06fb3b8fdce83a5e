#!/bin/sh
# Records, tunes and explains plans with the staged tool, in a home folder of its own.
# shellcheck source=packaging/tests/consumer.sh
. packaging/tests/consumer.sh
tool=$stage/bin/clfftx
clfftx() { "$tool" --device "${CLFFTX_TEST_DEVICE:-}" "$@"; }

expect 2 "nowhere to store" clfftx tune 4
unset CLFFTX_TUNING_FILE
export XDG_DATA_HOME="$work/my data"
file=$XDG_DATA_HOME/clfftx/tuning.jsonl
expect 0 "origin: the planner's estimate" clfftx explain 4 --batch 99
expect 2 "no plan has been recorded" clfftx tune --recorded
expect 2 "seconds above 0" clfftx tune --time-limit 0
expect 2 "cannot be used with" clfftx tune 4 --recorded
expect 2 "required" clfftx tune --double
expect 1 "" test -e "$XDG_DATA_HOME"

expect 0 "The results are in $file" clfftx tune 4 2 --batch 99
expect_also "c2c f32 2 batch=99"
expect 0 "origin: tuned for this plan at batch 99 (line 1 of $file)" clfftx explain 4 --batch 99
expect 0 "origin: the planner's estimate" env CLFFTX_TUNING_FILE=off "$tool" explain 4 --batch 99
expect 0 "verified: yes" env CLFFTX_VERIFY=1 "$tool" explain 4 --batch 99

expect 0 "" compile -o consumer source/device.c source/consumer.c -I"$stage/include" -L"$stage/lib" -lclFFT -lOpenCL
expect 0 "$right_answer" "$tool" run -- ./consumer
expect 0 '"seconds_after": ' clfftx tune --recorded --json
expect 0 "origin: tuned for this plan" env CLFFTX_LOG=1 LD_LIBRARY_PATH="$stage/lib" ./consumer
expect_also "$right_answer"

# An interruption keeps what is done. The rest of the list would take minutes.
{ echo "c2c f32 2 batch=7" && seq -f "c2c f32 %.0f batch=50" 1000 1100; } >list
"$tool" --device "${CLFFTX_TEST_DEVICE:-}" tune --recorded list >interrupted 2>&1 &
until grep -q '"batch": "7"' "$file" || ! kill -0 $!; do sleep 0.1; done
kill -TERM $!
expect 0 "" wait $!
expect 0 "Interrupted. The results are in" cat interrupted
expect 0 "tuned for this plan at batch 7" clfftx explain 2 --batch 7

echo "c2c f32 4 sideways" >list
expect 1 "line 1 of list" clfftx tune --recorded list
finish
