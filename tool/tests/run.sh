#!/bin/sh
# Runs programs of many shapes through `clfftx run`.
# shellcheck disable=SC2016,SC2317 # Inner shells expand their own variables; `expect` calls the functions.
# shellcheck source=packaging/tests/consumer.sh
. packaging/tests/consumer.sh
tool=$stage/bin/clfftx
missed="ended without calling clfftx"

# The last word may come after the program has ended. A pipe waits for it.
run() {
    said=$("$tool" run -- "$@" 2>&1) && ended=0 || ended=$?
    printf '%s\n' "$said"
    return "$ended"
}

# expect_called STATUS TEXT PROGRAM...
expect_called() {
    wanted=$1 text=$2
    shift 2
    expect "$wanted" "$text" run "$@"
    cp output said
    expect 1 "" grep -F "$missed" said
}

# A program whose RPATH, which outranks LD_LIBRARY_PATH, leads to the system's clFFT.
compile -o old source/*.c -L"$system_clfft" -Wl,--disable-new-dtags,-rpath,"$system_clfft" -lclFFT -lOpenCL
expect 1 "is 4097" env LD_LIBRARY_PATH="$stage/lib" ./old
expect 0 "$right_answer" "$tool" run -- ./old
expect 0 "$right_answer" "$tool" run sh -c "cd / && '$work/old'"
expect 0 "Bin 50" "$tool" run "$root/build/examples/legacy_dlopen" "$work/absent/libclAmdFft.Runtime.so.1.8.291"
expect 0 "Bin 50" "$tool" run "$root/build/examples/legacy_dlopen" libclFFT-0123abcd.so.2
expect 1 "libclFFT-other.so" "$tool" run "$root/build/examples/legacy_dlopen" libclFFT-other.so
echo '__thread char room[4096]; char *touch(void) { return room; }' >room.c
compile -shared -fPIC -ftls-model=initial-exec -o libroom.so room.c
expect 0 "" "$tool" run env LD_PRELOAD="$work/libroom.so" true
expect 0 "[a b][--json]" "$tool" run printf '[%s]' "a b" --json
expect 42 "" "$tool" run -- sh -c "exit 42"
expect_called 127 "cannot run ./absent" ./absent

# A library that holds the whole program and a copy of clFFT, linked and opened by name.
carrier() {
    name=$1
    shift
    compile -shared -fPIC -I"$stage/include" -Isource -o "lib$name.so" "$root/tool/tests/carrier.c" \
        source/*.c -lOpenCL "$@"
    compile -o "$name" -x c /dev/null -x none -L. -l"$name" -Wl,-rpath,"$work"
}
compile -I"$stage/include" -Isource -o opener "$root/tool/tests/opener.c" source/device.c -lOpenCL -ldl
carrier exported
carrier immediate -fno-plt -Wl,-z,now
for name in exported immediate; do
    expect 1 "Bin 0 is 1.000." "./$name"
    expect_called 0 "$right_answer" "./$name"
    expect_called 0 "$right_answer" ./opener "./lib$name.so" main
done
expect 0 "The plan is the copy's." ./opener ./libexported.so plan
expect_called 0 "The plan is clfftx's." ./opener ./libexported.so plan
carrier symbolic -Wl,-Bsymbolic
echo '{ global: main; local: *; };' >hidden.map
carrier hidden -Wl,--version-script=hidden.map
for name in symbolic hidden; do
    expect 1 "Bin 0 is 1.000." run "./$name"
    expect_also "./$name $missed"
done

# A library keeps its own _pfn variables, and the user's preload sees the calls first.
echo 'int clfftSetup_pfn = 5, clAmdFftSetup_pfn = 4; int main(void) { return clfftSetup_pfn + clAmdFftSetup_pfn; }' >pfn.c
compile -shared -fPIC -o libpfn.so pfn.c
expect 9 "" run ./opener ./libpfn.so main
echo 'int clfftCreateDefaultPlan(void) { return 1234; }' >tracer.c
compile -shared -fPIC -o libtracer.so tracer.c
expect 1 "is 1234" env LD_PRELOAD="$work/libtracer.so" "$tool" run ./old

# Who counts as having called.
expect_called 3 "$right_answer" sh -c './old; exit 3'
expect_called 0 "$right_answer" "$tool" run ./old
expect 1 "false $missed" run false
expect 137 "sh $missed" run sh -c 'kill -KILL $$'

# Other programs get no library, child, file or process ID that they would not have had.
expect 1 "" "$tool" run grep -e libclFFT -e libgcc_s /proc/self/maps
expect 0 "No child" run perl -e 'wait; print $!'
expect 0 "" test "$("$tool" run ls /proc/self/fd 2>/dev/null)" = "$(ls /proc/self/fd)"
expect 0 "" sh -c 'exec "$0" run sh -c "test \$\$ = $$"' "$tool"
expect 7 "" "$tool" run sh -c 'trap "exit 7" TERM; kill $$'
mkfifo gate
expect 0 "" timeout 60 sh -c '"$0" run sh -c "exec >&-; read -r line <gate" | { cat; echo >gate; }' "$tool"
echo 'int main(void) { return 6; }' >six.c
compile -fsanitize=address -o sanitized six.c
expect 6 "" run ./sanitized
finish
