#!/usr/bin/env bash
# Cargo's runner for scripts/test.sh: gives each test a process, and runs one on each core.
# Threads would be simpler, but an old validation layer crashes on them (see .cargo/config.toml).
#
# Usage: scripts/spread-tests.sh BINARY [ARGS...]
set -euo pipefail

# Each process holds a device, of which drivers allow only so many.
readonly MOST_PROCESSES=16

# Usage: run_one BINARY NAME. Prints one line, and all of the output if the test fails.
run_one() {
    local output status=0
    output=$("$1" --color never --exact "$2" 2>&1) || status=$?
    case $status,$output in
        0,*"test result: ok. 1 passed"*) echo "test $2 ... ok" ;;
        0,*"test result: ok. 0 passed; 0 failed; 1 ignored"*) echo "test $2 ... ignored" ;;
        *)
            printf 'test %s ... FAILED with status %s\n%s\n' "$2" "$status" "$output"
            return 1
            ;;
    esac
}

# Doc tests, benchmarks and runs with filters or options go to the binary as they are.
if (($# > 1)) || [[ $1 != */deps/* ]] || ! listed=$("$1" --list 2>/dev/null); then
    exec "$@"
fi
[[ $listed == *": test"* ]] || exec "$@"
mapfile -t names < <(sed -n 's/: test$//p' <<<"$listed" | grep -E "${ASHSIFT_TEST_ONLY:-.}")
# Only the development crates may have no test that was asked for.
((${#names[@]} > 0)) || { [[ $1 == *_support-* ]] && exit; } || { echo "error: ASHSIFT_TEST_ONLY matches no test of $1" >&2 && exit 1; }

cores=$(nproc)
export -f run_one
if printf '%s\n' "${names[@]}" | xargs -n 1 -P $((cores < MOST_PROCESSES ? cores : MOST_PROCESSES)) bash -c 'run_one "$@"' - "$1"; then
    printf 'test result: ok. None of %s failed; finished in %s s\n\n' "${#names[@]}" "$SECONDS"
else
    printf 'test result: FAILED. See above; finished in %s s\n\n' "$SECONDS"
    exit 101
fi
