#!/usr/bin/env bash
# Checks that the last release's examples and manual still work with today's library, and that each
# of its public items is still there. Anything else needs an upgrade step in CHANGELOG.md.
#
# Usage: scripts/check-release.sh [api]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly RELEASE=7de64c0 ROOT=$PWD
CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR
readonly OLD=$CARGO_TARGET_DIR/release-check

# Usage: describe FOLDER NAME. Only a nightly rustdoc admits to writing JSON.
describe() {
    (cd "$1" && RUSTC_BOOTSTRAP=1 CARGO_TARGET_DIR=$OLD/json cargo rustdoc --quiet --lib --no-default-features -- -Zunstable-options --output-format json)
    mv "$OLD/json/doc/ashsift.json" "$OLD/$2.json"
}

check_api() {
    describe "$OLD/library" old
    describe "$ROOT" new
    cargo run --quiet --package api-check -- "$OLD/old.json" "$OLD/new.json" CHANGELOG.md
}

# A crate of the release's examples and pages, with its dependencies, and today's library among them.
check_programs() (
    local page example
    cp -r "$OLD/library" "$OLD/programs"
    cd "$OLD/programs"
    rm -r build.rs src/* benches
    cp "$ROOT/Cargo.lock" .
    sed -i -e 's/^name = "ashsift"/name = "released"/; /^build = /d; /^\[\[bench\]\]/,/^$/d' \
        -e "s|^ashsift = .*|ashsift = { path = \"$ROOT\", features = [\"unstable-tuning\"] }|" Cargo.toml
    printf '\n[profile.dev.package.ashsift]\nopt-level = 1\ndebug = "line-tables-only"\n' >>Cargo.toml
    echo '//! The manual.' >src/lib.rs
    for page in README.md docs/*.md; do
        echo "#[cfg(doctest)] #[doc = include_str!(\"../$page\")] mod $(basename "${page,,}" .md) {}" >>src/lib.rs
    done
    cargo test --quiet --doc
    for example in cull_and_draw image_edges nested_column nullable_column point_cloud; do
        cargo run --quiet --example "$example" >/dev/null
        echo "The released $example runs."
    done
)

scripts/setup.sh --validation git
rm -rf "$OLD"/{library,programs}
mkdir -p "$OLD/library"
git archive "$RELEASE" | tar -x -C "$OLD/library"
# Cargo would take two roots of one name and version for the same package.
sed -i -e 's/^version = .*/version = "0.0.0"/' -e '1i [workspace]' "$OLD/library/Cargo.toml"
check_api
[[ ${1:-} == api ]] || check_programs
