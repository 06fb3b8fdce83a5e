#!/bin/sh
# Runs the device tests of this folder, which `make test-bundle` made; needs only an OpenCL driver.
# Usage: run [PROGRAM...]       programs of bin/, by default all, JOBS at a time, with logs in build/logs
#        run --exec PROGRAM [ARGUMENT...]
set -eu
cd "$(dirname "$0")"

if [ "${1:-}" = --exec ]; then
    program=$2
    shift 2
    export LD_LIBRARY_PATH="$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" LOCPATH="$PWD/locales"
    # The machine's own loader, if it has one.
    if ldd bin/demo | grep -q 'libOpenCL.*not found'; then LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$PWD/loader; fi
    [ "$program $#" != "kernel-tests 0" ] || set -- cases/*.txt --jobs "${JOBS:-$(nproc)}"
    exec "bin/$program" "$@"
fi

if [ $# = 0 ]; then
    for program in bin/*; do [ "$program" = bin/libspy.so ] || set -- "$@" "${program#bin/}"; done
fi
RUNNER="./run --exec" exec ./run-tests.sh "${JOBS:-$(nproc)}" "$@"
