# shellcheck shell=sh disable=SC2154 # run.sh sets the variables.
# The tool's commands, flags, exit statuses and JSON keys, and the environment variables. Wording may change.

tool=$prefix/bin/clfftx
clfftx() { "$tool" --device "${CLFFTX_TEST_DEVICE:-}" "$@"; }
with() { (export "${1?}" && shift && "$@"); }

# json STATUS COMMAND...: keeps the command's standard output for `holds` and `has_keys`.
json() {
    wanted=$1
    shift
    expect "$wanted" "" into_answer "$@" --json
}
into_answer() { "$@" >answer.json; }
holds() { expect 0 true jq -e "$1" answer.json; }

# has_keys PATH KEY:TYPE...
has_keys() {
    path=$1
    shift
    filter=true
    for key; do filter="$filter and (.${key%:*} | type) == \"${key#*:}\""; done
    holds "$path | $filter"
}
has_device() { has_keys "$1" number:number name:string type:string driver:string version:string fp64:boolean; }

for flag in --version -V; do expect 0 "clfftx " "$tool" $flag; done
for flag in --help -h help; do expect 0 explain "$tool" $flag; done
for command in devices check explain bench run; do expect 0 "clfftx $command" "$tool" $command --help; done
expect 2 "" "$tool" no-such-command
json 2 clfftx explain 8 --kind r2c --backward
has_keys . error:string

# ---- devices ----
expect 0 "" clfftx devices
json 0 clfftx devices
has_device '.devices[0]'
has_keys '.devices[0]' default:boolean uses:string
for key in number name type; do
    choice=$(jq -r ".devices[0].$key" answer.json)
    json 0 "$tool" devices --device "$choice"
    holds ".devices[0].$key | tostring == \"$choice\""
done
expect 2 "" "$tool" devices --device "no such device"
json 1 with CLFFTX_DEVICE_PROFILE=nonsense clfftx devices
has_keys '.devices[0]' error:string

# ---- check ----
json 0 with CLFFTX_PORTABLE=0 clfftx check --quick
has_keys . version:string system:string library:string uses:string passed:number failed:number skipped:number
has_device .device
has_keys '.cases[0]' name:string transform:string error:number limit:number passes:string
holds '.cases[0].status == "passed" and .failed == 0 and .environment.CLFFTX_PORTABLE == "0"'
json 1 with CLFFTX_DEVICE_PROFILE=nonsense clfftx check
has_keys '.cases[0]' cause:string
holds '.cases[0].status == "failed" and .failed >= 50'

# ---- explain and bench ----
# The answer repeats the transform as the tool understood it.
while read -r transform; do
    # shellcheck disable=SC2086 # One word for each argument.
    json 0 clfftx explain $transform </dev/null
    holds ".transform | split(\" \") | sort == (\"$transform\" | split(\" \") | sort)"
done <<TRANSFORMS
2x2 --double --batch 3 --backward --in-place --planar
2 --kind r2c --storage u8 --convolve
2 --kind c2r --storage half
2 --kind dct1 --storage u16
2 --kind dct2 --storage s16
2 --kind dct3 --double --storage float
2 --kind dct4 --double
2 --kind dst1 --double
2 --kind dst2 --double
2 --kind dst3 --double
2 --kind dst4 --double
TRANSFORMS
json 0 clfftx explain 2 --kind c2c --kernels
has_keys . transform:string passes:string scratch_bytes:number kernels:string
has_device .device

json 0 clfftx bench 2 --against libclFFT.so.2 --against "$prefix/lib/libclAmdFft.Runtime.so.1" \
    --kind c2c --double --batch 3 --backward --in-place --planar
has_keys . transform:string bytes:number copy_seconds:number
has_device .device
has_keys '.results[0]' library:string seconds:number gigabytes_per_second:number copies:number \
    planning_seconds:number error:number right:boolean
holds '[.results[].right] == [true, true, true]'
json 0 clfftx bench 2 --kind r2c --storage u8 --convolve
holds '.results[0].right'

# ---- run ----
expect 0 "All is as released." env -u LD_LIBRARY_PATH "$tool" run -- ./found
expect 42 "" "$tool" run sh -c "exit 42"
expect 127 "" "$tool" run -- ./absent
expect 2 "" "$tool" run --json -- true

# ---- Environment variables ----
log_lines() { with "CLFFTX_LOG=$1" clfftx explain 2 2>&1 >/dev/null | wc -l; }
expect 0 "" test "$(log_lines 0)" -lt "$(log_lines 1)"
expect 0 "" test "$(log_lines 1)" -lt "$(log_lines 2)"

expect 0 "" with CLFFT_CACHE_PATH="$work/cache-${release##*/}" clfftx explain 2
expect 0 /clfftx/ find "cache-${release##*/}" -type f

cp -L "$("${CC:-cc}" -print-file-name=libOpenCL.so.1)" libOtherLoader.so
expect 0 libOtherLoader.so with OPENCL_DYLIB_PATH="$work/libOtherLoader.so" with LD_DEBUG=files clfftx explain 2

expect 0 "" with CLFFTX_PORTABLE=1 clfftx explain 2
uses() { with "CLFFTX_DEVICE_PROFILE=$1" clfftx devices --json | jq -e '.devices[0].uses'; }
expect 0 "" uses gpu,assembly=0,cache=0
gpu=$(uses gpu || true)
for profile in cpu gpu,local=1024 gpu,group=2; do
    expect 0 "" uses $profile
    expect 0 "" test "$(cat output)" != "$gpu"
done
expect 2 4103 with CLFFTX_DEVICE_PROFILE=fp64=0 clfftx explain 2 --double
