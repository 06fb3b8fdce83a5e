#!/bin/sh
# Runs a platform's package and test programs, within with-system.sh.
# Usage: run.sh FOLDER PLATFORM full | short
# shellcheck disable=SC2317 # `expect` calls the functions.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh
platform=$2 extent=$3
right_answer="Bin 0 is 17.000."
package="$work/clfftx für 测试"
cp -R "$1/package" "$package"
cp -R "$1/tests" tests
export CLFFTX_TUNING_FILE=off

if [ -n "${WINE:-}" ]; then
    cp "$package"/bin/*.dll tests
    start() { file=$1.exe && shift && "$WINE" "$file" "$@"; }
    "$WINESERVER" --persistent
    expect 0 "Windows 6.1." "$WINE" cmd /c ver
else
    start() { LD_LIBRARY_PATH="$package/lib" "$@"; }
fi
clfftx() { start "$package/bin/clfftx" "$@"; }

# cases PROGRAM [CASE...]
cases() {
    program=$1
    shift
    expect 0 " passed, 0 failed" start "$work/tests/$program" "$@"
    echo "$program: $(tail -n 1 output)"
}

# kernels PROFILE [--quick]
kernels() {
    export CLFFTX_DEVICE_PROFILE="$1"
    shift
    expect 0 " passed, 0 failed, 0 skipped" clfftx check "$@"
    echo "kernels for a $CLFFTX_DEVICE_PROFILE: $(tail -n 1 output)"
    unset CLFFTX_DEVICE_PROFILE
}

check_paths() {
    folder="$work/Größe 缓存"
    mkdir "$folder"
    export CLFFT_CACHE_PATH="$folder/é cache" CLFFTX_LOG_FILE="$folder/журнал 1.txt" CLFFTX_LOG=2
    expect 0 "" clfftx bench 16
    expect 0 "" clfftx bench 16
    expect 0 "from disk" cat "$CLFFTX_LOG_FILE"
    expect 0 ".bin" ls "$CLFFT_CACHE_PATH/clfftx"
    unset CLFFT_CACHE_PATH CLFFTX_LOG_FILE CLFFTX_LOG
    CLFFTX_TUNING_FILE="$folder/mesurés ñ/調整 1.jsonl"
    expect 0 "The results are in" clfftx tune 4 --batch 99
    expect 0 "" test -s "$CLFFTX_TUNING_FILE"
    expect 0 "tuned for this" clfftx explain 4 --batch 99
    CLFFTX_TUNING_FILE=off
}

check_replace() {
    old="$work/Ältere Programme"
    mkdir "$old"
    cp tests/consumer.exe "$old"
    cp tests/original.dll "$old/clFFT.dll"
    expect 1 "is 4097" start "$old/consumer"
    expect 2 "has kept nothing" clfftx restore "$old/consumer.exe"
    expect 0 "the original is kept" clfftx replace "$old/consumer.exe"
    expect 0 "is now clfftx" clfftx replace "$old/consumer.exe"
    expect 0 "$right_answer" start "$old/consumer"
    expect 0 "the original again" clfftx restore "$old/consumer.exe"
    expect 0 "" cmp tests/original.dll "$old/clFFT.dll"
    expect 0 "" test "$(ls "$old")" = "$(printf 'clFFT.dll\nconsumer.exe')"

    # The program was updated in between.
    expect 0 "" clfftx replace "$old/consumer.exe"
    echo newer >"$old/clFFT.dll"
    for command in replace restore; do expect 2 "has changed" clfftx $command "$old/consumer.exe"; done
    expect 0 "" cmp tests/original.dll "$old/clFFT.dll.original"
    expect 0 newer cat "$old/clFFT.dll"

    rm "$old"/clFFT.*
    expect 0 "clAmdFft.Runtime.dll is now" clfftx replace "$old/consumer.exe"
    expect 0 "$right_answer" start "$old/consumer"
    expect 0 "there was none" clfftx restore "$old/consumer.exe"
    expect 0 "" test "$(ls "$old")" = consumer.exe

    echo text >"$old/notes.exe"
    expect 2 "not a Windows program" clfftx replace "$old/notes.exe"
    expect 2 "is not a file" clfftx replace "$old"
    expect 2 "own folder" clfftx replace "$package/bin/clfftx.exe"
    expect 2 "clfftx replace" clfftx run "$old/consumer.exe"
}

# A DLL stands for the program, since their headers are alike.
check_other_width() {
    cp "$package"/bin/*-bit/clFFT.dll "$old/other.exe"
    expect 0 "" clfftx replace "$old/other.exe"
    expect 0 "" cmp "$old/other.exe" "$old/clFFT.dll"
}

check_run() {
    expect 0 "$right_answer" "$package/bin/clfftx" run tests/consumer
    expect 0 "$right_answer" "$package/bin/clfftx" run tests/by-our-name
}

expect 0 "[default]" clfftx devices
expect 0 "" start tests/pfn_table
cases opening
cases callers
check_paths
case $platform in
windows-*) cases detach && check_replace ;;
linux-*) check_run ;;
esac
if [ "$extent" = short ]; then
    cases concurrency one_plan_from_two_threads bake_notifier_is_called
    finish
    exit
fi

for program in by-our-name static; do expect 0 "$right_answer" start tests/$program; done
cases bad_input
kernels gpu --quick
# Under qemu a kernel takes some twenty times as long to compile.
if [ "$platform" = linux-aarch64 ]; then
    cases concurrency one_plan_from_two_threads bake_notifier_is_called
    kernels cpu --quick
    finish
    exit
fi

case $platform in
windows-*)
    check_other_width
    for name in clFFT clAmdFft.Runtime clfftx; do expect 42 "" start tests/msvc-$name; done
    ;;
linux-i686) cases setup_layouts && cases disk_cache ;;
linux-*) cases disk_cache ;;
esac
for program in concurrency faults lifetime planning sequences signals verify; do cases $program; done
# OpenCV's patterns need clSetEventCallback, which Wine 8 lacks.
# shellcheck disable=SC2086 # Several words.
cases patterns ${WINE:+gpyfft gpyfft_sub_buffers gpyfft_short_lived_callback_text arrayfire ufo_filters gromacs adda \
    vexcl sonic_awe samsung_fftf octopus ettention}
kernels cpu
finish
