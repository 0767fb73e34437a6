#!/usr/bin/env bash
# Prints the README's first Rust block, which is a whole program.
set -euo pipefail
awk '/^```rust/ { inside = 1; next } inside && /^```/ { exit } inside' "$(dirname "${BASH_SOURCE[0]}")/../README.md" |
    grep --null-data 'fn main' | tr -d '\0'
