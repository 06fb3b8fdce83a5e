# shellcheck shell=sh
# Runs shell functions as test cases, each in a subshell that stops at its first failure.
# A case may use the empty folder $work.

run_cases() {
    passed=0
    failed=0
    for test_case; do
        work=$(mktemp -d)
        (
            set -ex
            $test_case
        ) >"$work.log" 2>&1
        # Not `if (...)`, which would switch off `set -e`.
        status=$?
        if [ $status = 0 ]; then
            passed=$((passed + 1))
            echo "ok     $test_case"
        else
            failed=$((failed + 1))
            tail -n 12 "$work.log"
            echo "FAILED $test_case"
        fi
        rm -rf "$work" "$work.log"
    done
    echo "$passed passed, $failed failed"
    [ $failed = 0 ]
}
