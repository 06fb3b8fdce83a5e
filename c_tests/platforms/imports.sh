#!/bin/sh
# Checks that the files of a Windows install import only what Windows 7 has. Wine has more, even as Windows 7.
# Usage: imports.sh FOLDER, within with-toolchain.sh
# shellcheck disable=SC2317 # `expect` calls the functions.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh

has_only_system_dlls() {
    ! sed -n 's/^ *Name: //p' imports |
        grep -viE '^(kernel32|ntdll|msvcrt|advapi32|bcrypt|dbghelp|ole32|shell32|user32|userenv|ws2_32)\.dll$'
}

# MinGW's headers hide most newer functions, but not the clock that Rust's ordinary targets use.
has_only_old_functions() {
    {
        printf '#include <%s.h>\n' ws2tcpip windows ntsecapi dbghelp shlobj userenv
        echo '#pragma GCC poison GetSystemTimePreciseAsFileTime'
        awk '/Name:/ { dll = tolower($2) } /Symbol:/ && dll !~ /msvcrt|ntdll/ { print $2 }' imports | sort -u |
            sed 's/.*/void *uses_& = &;/'
    } >imports.c
    "$CC" -fsyntax-only -D_WIN32_WINNT=0x0601 imports.c
}

for file in "$1"/bin/*.dll "$1/bin/clfftx.exe"; do
    expect 0 "Symbol: LoadLibrary" llvm-readobj --coff-imports "$file"
    cp output imports
    expect 0 "" has_only_system_dlls
    expect 0 "" has_only_old_functions
done
finish
