#!/bin/sh
# Compiles every block fenced as C in the README and docs/. A block with a main function is a whole
# program, and is run too. Any other is statements, which may use the parameters of `snippet` below.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh

find "$root" "$root/docs" -maxdepth 1 -name '*.md' -exec awk '
    /^ *```/ && file { close(file); file = ""; next }
    file { print > file }
    /^ *```c *$/ {
        file = FILENAME
        sub(/.*\//, "", file)
        file = file "-" FNR ".block"
        printf "#line %d \"%s\"\n", FNR + 1, FILENAME > file
    }' {} +

for block in *.block; do
    if grep -q 'int main(' "$block"; then
        expect 0 "" compile -std=c99 -I"$stage/include" -o "$block.program" -x c "$block" \
            -L"$stage/lib" -Wl,-rpath,"$stage/lib" -lclFFT -lOpenCL -lm
        expect 0 "" "./$block.program"
        continue
    fi
    cat >snippet.c <<SNIPPET
#include <stdio.h>
#include <stdlib.h>
#include <clfftx.h>
void snippet(cl_context context, cl_command_queue queue, clfftPlanHandle plan,
             cl_mem input, cl_mem output, cl_mem spectra) {{
$(cat "$block")
}}
SNIPPET
    expect 0 "" compile -std=c99 -Wno-unused -Wno-unused-parameter -I"$stage/include" -c snippet.c
done
finish
