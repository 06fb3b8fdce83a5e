#!/bin/sh
# Checks a platform's unpacked archive without running it, and builds the programs that use its CMake and
# MSVC files. It runs within with-toolchain.sh.
# Usage: inspect.sh FOLDER VERSION
# shellcheck disable=SC2317 # `expect` calls the functions.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh
mkdir source
cp "$root"/packaging/tests/consumer/* "$root"/c_tests/support/device.[ch] "$root/c_tests/support/check.h" source
package=$1/package tests=$1/tests version=$2
processor=${CLFFTX_PLATFORM#*-}
headers="-I$package/include -I$root/build/cross/include -DCL_TARGET_OPENCL_VERSION=120"
export LC_ALL=C

# What the last release exported, and what today's header adds.
{
    cut -d' ' -f2 "$root"/c_tests/released/*/symbols.txt
    grep -ohE '\bclfftx[A-Z][A-Za-z]+\(' "$package/include/clfftx.h" | tr -d '('
} | sort -u >promised

# Reads the names that a library exports.
check_exports() { sort | diff - promised; }

# Prints the lines of its input that do not match, and fails if there are any, or if there is no input.
only() { grep . >listed && ! grep -viE "$1" listed; }

elf_exports() { llvm-nm -D --defined-only -j "$1" | check_exports; }
elf_needs() {
    llvm-readelf --needed-libs "$1" | grep '^ ' | only '^ +(lib(c|m|dl|rt|util|pthread)|ld-linux.*)\.so' &&
        llvm-readelf --version-info "$1" | grep -oE 'Name: \S+' | only 'GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?$'
}

inspect_linux() {
    for name in libclFFT.so.2 libclfftx.so.0 libclAmdFft.Runtime.so.1 libclAmdFft.Runtime.so.1.8.291 \
        libclAmdFft.Runtime.so.1.10.321; do
        expect 0 "soname: [$name]" llvm-readelf --dynamic "$package/lib/$name"
        expect_also NODELETE
        expect 0 "" elf_exports "$package/lib/$name"
    done
    for file in "$package"/lib/*.so* "$package/lib/clfftx/redirect.so" "$package/bin/clfftx"; do
        expect 0 "GLIBC_2." llvm-readelf --version-info "$file"
        expect 0 "" elf_needs "$file"
    done
    build_with_cmake Linux ""
}

pe_exports() { llvm-readobj --coff-exports "$1" | sed -n 's/^ *Name: //p' | check_exports; }

inspect_windows() {
    for file in "$package"/bin/*.dll "$package"/bin/*-bit/*.dll; do
        expect 0 "" pe_exports "$file"
        expect 0 "OriginalFilename" strings -el "$file"
        expect_also "${file##*/}"
        expect_also "$version"
    done
    for language in c++ c; do
        # shellcheck disable=SC2086 # Several words.
        expect 0 "" clang --target="$processor-pc-windows-msvc" -ffreestanding -Wall -Wextra -Werror $headers \
            -x $language -c -o msvc.obj "$root/c_tests/platforms/msvc.c"
    done
    for name in clFFT clAmdFft.Runtime clfftx; do
        expect 0 "" "$MSVC_LINK" /entry:start /subsystem:console "/out:$tests/msvc-$name.exe" msvc.obj "$package/lib/$name.lib"
    done
    build_with_cmake Windows .exe
}

macho_exports() { llvm-objdump --macho --exports-trie "$1" | awk '/^0x/ { print substr($2, 2) }' | check_exports; }
macho_needs() { llvm-objdump --macho --dylibs-used "$1" | tail -n +2 | only '@rpath/libcl|/usr/lib/lib(System|iconv|charset)'; }

inspect_macos() {
    for name in libclFFT.2.dylib libclfftx.0.dylib; do
        expect 0 "@rpath/$name" llvm-objdump --macho --dylib-id "$package/lib/$name"
    done
    for name in libclFFT libclFFT.2.12.2 libclAmdFft.Runtime libclfftx; do
        expect 0 "" macho_exports "$package/lib/$name.dylib"
        expect 0 "/System/Library/Frameworks/OpenCL.framework/OpenCL" strings "$package/lib/$name.dylib"
    done
    for file in "$package"/lib/*.dylib "$package/bin/clfftx"; do
        expect 0 "" macho_needs "$file"
        expect 0 "$(echo "$processor" | sed s/aarch64/arm64/)" llvm-readobj --file-headers "$file"
        # Arm Macs run no code without a signature.
        [ "$processor" = x86_64 ] || expect 0 LC_CODE_SIGNATURE llvm-objdump --macho --private-headers "$file"
    done
    for library in libclfftx.a libclfftx.dylib; do
        # shellcheck disable=SC2086 # Several words.
        expect 0 "" "$CC" $headers -Isource -o version "$root/c_tests/loading/version.c" "$package/lib/$library"
    done
    expect 0 "@rpath/libclfftx.0.dylib" llvm-objdump --macho --dylibs-used version
}

# build_with_cmake SYSTEM SUFFIX
build_with_cmake() {
    expect 0 "" cmake -S source -B cmake-build -DCMAKE_SYSTEM_NAME="$1" -DCMAKE_PREFIX_PATH="$package" \
        -DCMAKE_SKIP_RPATH=ON -DOpenCL_INCLUDE_DIR="$root/build/cross/include" -DOpenCL_LIBRARY="$OPENCL"
    expect 0 "" cmake --build cmake-build
    expect 0 "" cp "cmake-build/by-our-name$2" "cmake-build/static$2" "$tests"
}

expect 0 "" diff -r "$root/include" "$package/include"
expect 0 "clfftx check" cat "$package/README.txt"
expect 0 "" ls "$package/share/doc/clfftx/LICENSE-MIT" "$package/share/doc/clfftx/LICENSE-APACHE"
expect 0 "======== rustfft v" cat "$package/share/doc/clfftx/THIRD-PARTY-LICENSES.txt"
for name in clFFT clfftx; do
    expect 0 "-l$name" env PKG_CONFIG_LIBDIR="$package/lib/pkgconfig" pkg-config --libs $name
    expect 0 "" ls "$package/lib/cmake/$name/${name}Config.cmake"
done
"inspect_${CLFFTX_PLATFORM%-*}"
finish
