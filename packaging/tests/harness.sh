# shellcheck shell=sh
# For the shell tests of the tool, the examples, the packages and the docs. They start in the checkout,
# and go on in a temporary folder outside it.
set -eu
export CLFFTX_TUNING_FILE=off
root=$PWD
# shellcheck disable=SC2034 # For the scripts that source this one.
stage=$root/build/stage
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
passed=0
failed=0

# expect STATUS TEXT COMMAND...: the command exits with STATUS, and its output holds TEXT.
expect() {
    wanted=$1 text=$2
    shift 2
    status=0
    # A new file, since a process that outlives the last command may still write to the old one.
    rm -f "$work/output"
    "$@" >"$work/output" 2>&1 || status=$?
    if [ "$status" = "$wanted" ] && { [ -z "$text" ] || grep -qaF -e "$text" "$work/output"; }; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: %s\nwanted status %s and "%s", but got status %s and:\n' "$*" "$wanted" "$text" "$status"
        cat "$work/output"
    fi
}

# Also looks at the last command's output.
expect_also() {
    cp "$work/output" "$work/previous"
    expect 0 "$1" cat "$work/previous"
}

compile() {
    "${CC:-cc}" -Wall -Wextra -Werror -DCL_TARGET_OPENCL_VERSION=120 "$@"
}

# Commits the working tree to clfftx-under-test.git, so that changes are tested before they are committed.
publish_checkout() {
    git init -q --bare clfftx-under-test.git
    set -- git -C "$root" --git-dir="$work/clfftx-under-test.git" --work-tree="$root"
    "$@" add --all
    "$@" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Snapshot
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ] && [ "$passed" != 0 ]
}
