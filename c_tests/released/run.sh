#!/bin/sh
# Holds the install under PREFIX to what each release promised; see README.md.
# Usage: run.sh PREFIX
prefix=$(realpath "$1")
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh
export LC_ALL=C
export LD_LIBRARY_PATH="$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# includes ALL SOME: every line of the sorted file SOME is in the sorted file ALL.
includes() {
    ! comm -13 "$1" "$2" | sed 's/^/missing: /' | grep .
}

check_files() {
    while read -r file soname; do
        expect 0 "" test -f "$prefix/$file"
        [ -n "$soname" ] || continue
        expect 0 "soname: [$soname]" readelf --dynamic "$prefix/$file"
        nm -D --defined-only "$prefix/$file" | cut -d' ' -f2,3 | sort >"${file#*/}.symbols"
        expect 0 "" includes "${file#*/}.symbols" "$release/symbols.txt"
    done <"$release/files.txt"
}

# Every enumerator and numeric macro of the old headers has the same value in today's, except clfftx's version.
check_constants() {
    {
        printf '#include <stdio.h>\n#include <clAmdFft.h>\n#include <clfftx.h>\nint main(void) {\n'
        grep -ohE '\b[A-Z][A-Z0-9_]+ = -?[0-9]|#define \w+ [0-9]' "$release"/include/*.h | grep -v CLFFTX_VERSION |
            sed -E 's/#define //; s/ .*//; s/.*/printf("& %ld\\n", (long)&);/'
        echo '}'
    } >constants.c
    expect 0 "" compile -I"$release/include" -o old-constants constants.c
    expect 0 "" compile -I"$prefix/include" -o new-constants constants.c
    expect 0 "CLFFTX_FILTERS_PER_BATCH 16" ./old-constants
    ./old-constants | sort >old-values
    ./new-constants | sort >new-values || true
    expect 0 "" includes new-values old-values
}

# run_program SOURCE LIBRARY FLAG...: builds it as its user once did and as they would today, and runs both.
run_program() {
    source=$release/$1 library=$prefix/lib/$2
    shift 2
    for headers in "$release/include" "$prefix/include"; do
        rm -f program
        expect 0 "" compile -I"$headers" "$@" -o program "$source" queue.o device.o "$library" -lOpenCL -lm
        expect 0 "All is as released." ./program
    done
}

compile -c -I"$root/c_tests/support" "$root/c_tests/released/queue.c" "$root/c_tests/support/device.c"
for list in "$root"/c_tests/released/*/files.txt; do
    release=${list%/*}
    check_files
    check_constants
    for script in "$release"/*.sh; do
        # shellcheck disable=SC1090 # Each is checked on its own.
        . "$script"
    done
done
finish
