#!/bin/sh
# How programs compile against, link to and find the installed library. Run by `make test-loading`.
# shellcheck disable=SC2086,SC2317 # Flags are several words; run_cases calls the functions.
. c_tests/support/cases.sh
here=c_tests/loading
objects=build/c_tests/plain
stage=$PWD/build/stage
flags="$WARNINGS -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -Ic_tests/support"
ours="-I$stage/include -L$stage/lib"
support="$objects/support.a -lOpenCL -lfftw3l -lm -ldl -pthread"
sonames="libclFFT.so.2 libclfftx.so.0 libclAmdFft.Runtime.so.1"
sonames="$sonames libclAmdFft.Runtime.so.1.8.291 libclAmdFft.Runtime.so.1.10.321"
names="$sonames libclFFT.so libclfftx.so libclAmdFft.Runtime.so"

run() { LD_LIBRARY_PATH=$stage/lib "$@"; }

# Arguments: the header, the prefix and further flags.
build_legacy() {
    header=$1 prefix=$2
    shift 2
    $CC -std=gnu89 $flags -DHEADER="<$header>" -DPREFIX="$prefix" -o "$work/legacy" $here/legacy.c "$@" $support
}

headers_in_every_standard() {
    for standard in c89 c99 c11 c17 c++98 c++11 c++14 c++17 c++20; do
        case $standard in c++*) compiler="$CXX -x c++" ;; *) compiler=$CC ;; esac
        $compiler -std=$standard -pedantic $flags $ours -DFIRST='<stddef.h>' -o "$work/headers" $here/headers.c
        "$work/headers"
    done
}

each_header_stands_alone() {
    for header in include/*.h; do
        $CC -std=c89 -pedantic $flags $ours -DFIRST="\"$stage/$header\"" -fsyntax-only $here/headers.c
    done
    $CC $flags $ours -DFIRST='<stddef.h>' -DOWN_PFN -fsyntax-only $here/headers.c
}

# Every constant of ours has the value that clFFT's header gives it.
constants_equal_clffts() {
    {
        printf '#include <clFFT.h>\n#include <stdio.h>\n#include <stddef.h>\nint main(void) {\n'
        {
            grep -oE '\b[A-Z][A-Z0-9_]+ = ' include/clFFT.h | tr -d ' ='
            echo CLFFT_DUMP_PROGRAMS clfftVersionMajor clfftVersionMinor clfftVersionPatch | tr ' ' '\n'
            echo 'sizeof(clfftSetupData) offsetof(clfftSetupData,debugFlags) sizeof(clfftPlanHandle)' | tr ' ' '\n'
        } | sed 's/.*/printf("& %ld\\n", (long)&);/'
        echo '}'
    } >"$work/values.c"
    $CC $flags -o "$work/theirs" "$work/values.c"
    $CC $flags $ours -o "$work/ours" "$work/values.c"
    "$work/theirs" >"$work/theirs.txt"
    "$work/ours" | diff - "$work/theirs.txt"
    [ "$(wc -l <"$work/theirs.txt")" -gt 80 ]
}

version_is_cargos() {
    version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
    $CC $flags $ours -o "$work/version" $here/version.c -lclFFT
    [ "$(run "$work/version")" = "$version $version" ]
}

links_by_each_name() {
    for name in $names; do
        build_legacy clAmdFft.h clAmdFft -O0 $ours -l:$name
        run "$work/legacy" | grep "clfftx answered from $stage/lib"
    done
}

linked_names_share_their_plans() {
    for order in "-lclfftx -lclFFT -lclAmdFft.Runtime" "-lclAmdFft.Runtime -lclfftx -lclFFT" \
        "-lclFFT -lclAmdFft.Runtime -lclfftx"; do
        $CC $flags $ours -o "$work/all" $here/all_names.c -Wl,--no-as-needed $order $support
        run "$work/all" libclfftx.so.0 libclFFT.so.2 libclAmdFft.Runtime.so.1
    done
}

built_for_clfft_runs_on_ours() {
    build_legacy clFFT.h clfft -O2 "$REFERENCE_CLFFT"
    LD_LIBRARY_PATH=${REFERENCE_CLFFT%/*} "$work/legacy" | grep "clFFT answered"
    run "$work/legacy" | grep "clfftx answered from $stage/lib"
}

each_file_works_alone() {
    for name in $sonames; do
        readelf -d "$stage/lib/$name" | grep -F "soname: [$name]"
        nm -D --defined-only -j "$stage/lib/$name" >"$work/$name.symbols"
        cmp "$work/$name.symbols" "$work/libclFFT.so.2.symbols"
        mkdir "$work/$name"
        cp "$stage/lib/$name" "$work/$name"
        build_legacy clFFT.h clfft $ours -l:$name
        LD_LIBRARY_PATH=$work/$name "$work/legacy" | grep "clfftx answered from $work/$name/$name"
    done
}

# The file of a plain `cargo build --release`.
cargos_library_works_under_any_name() {
    for name in libclfftx.so libclFFT.so.2; do
        mkdir "$work/$name"
        cp "$RELEASE/libclfftx.so" "$work/$name/$name"
        build_legacy clFFT.h clfft -Iinclude -L"$work/$name" -l:$name
        LD_LIBRARY_PATH=$work/$name "$work/legacy" | grep "clfftx answered from $work/$name/$name"
    done
}

# With a cache of the test's own, which lists the system's clFFT too.
ldconfig_lists_each_name_first() {
    cp -a "$stage/lib" "$work/lib"
    echo "$work/lib" >"$work/conf"
    /sbin/ldconfig -n "$work/lib"
    /sbin/ldconfig -i -X -f "$work/conf" -C "$work/cache"
    for name in $names; do
        /sbin/ldconfig -p -C "$work/cache" | grep -m 1 -F "$name (" | grep -F "=> $work/lib/$name"
    done
    diff -r --no-dereference "$stage/lib" "$work/lib"
}

destdir_install_and_uninstall() {
    root="$work/a root"
    $MAKE -s install DESTDIR="$root" PREFIX=/opt/fft
    for name in $names; do cmp "$root/opt/fft/lib/$name" "$stage/lib/$name"; done
    diff -r -x clfftx_mpi.h include "$root/opt/fft/include"
    [ -z "$(find "$root" -lname '/*')" ]
    if grep -rlF "$root" "$root"; then false; fi
    $MAKE -s uninstall DESTDIR="$root" PREFIX=/opt/fft
    [ -z "$(find "$root" ! -type d)" ]
}

calls_through_the_pfn_table() {
    for model in "-fPIE -pie" "-fno-PIE -no-pie"; do
        for library in clFFT clAmdFft.Runtime; do
            $CC $model $flags $ours -o "$work/table" $here/pfn_table.c -l$library $support
            run "$work/table"
        done
    done
}

host_with_its_own_pfn() {
    $CXX $flags $ours -rdynamic -o "$work/host" $here/own_pfn.cpp $support
    run "$work/host"
}

calls_from_a_static_destructor() {
    $CXX $flags $ours -o "$work/late" $here/static_destructor.cpp -lclFFT $support
    run "$work/late"
}

bakes_in_a_plugins_constructor() {
    $CC $flags $ours -shared -fPIC -o "$work/plugin.so" $here/constructor.c c_tests/support/device.c -lclFFT -lOpenCL
    $CC $flags -DHOST -o "$work/host" $here/constructor.c -ldl
    run timeout 300 "$work/host" "$work/plugin.so"
}

without_opencl() {
    $CC $flags $ours -o "$work/bare" $here/no_opencl.c -lclFFT
    : >"$work/libOpenCL.so.1"
    LD_LIBRARY_PATH=$work:$stage/lib "$work/bare" >"$work/output" 2>&1 || { cat "$work/output" && false; }
    [ ! -s "$work/output" ]
}

run_cases headers_in_every_standard each_header_stands_alone constants_equal_clffts version_is_cargos \
    links_by_each_name linked_names_share_their_plans built_for_clfft_runs_on_ours each_file_works_alone \
    ldconfig_lists_each_name_first destdir_install_and_uninstall calls_through_the_pfn_table host_with_its_own_pfn \
    calls_from_a_static_destructor bakes_in_a_plugins_constructor without_opencl cargos_library_works_under_any_name
