#!/usr/bin/env bash
# Checks that the crate is small, and that a new project outside the checkout runs the README's
# first example: from the package, from a git URL, and without shaderc. Another runs the manual's
# bundle of kernels.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly MAX_KIB=1024

fail() {
    echo "error: $*" >&2
    exit 1
}

# Usage: run_new_project NAME DEPENDENCY
run_new_project() (
    echo "== $1: ashsift = { $2 }"
    cd "$work"
    cargo new --quiet --vcs none "$1"
    cd "$1"
    echo "ashsift = { $2 }" >>Cargo.toml
    echo "$program" >src/main.rs
    cargo run --quiet
)

# Usage: block FILE LANGUAGE N. Prints the Nth block of code in that language.
block() {
    awk -v fence="\`\`\`$2" -v wanted="$3" '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' "$1"
}

has_shaderc() {
    grep -q shaderc_compile_into_spv "$1"
}

scripts/setup.sh
program=$(scripts/readme-example.sh)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# One folder for all the projects, so that their dependencies are built once.
export CARGO_TARGET_DIR=$work/target

# The projects below verify it.
cargo package --quiet --allow-dirty --no-verify
crate=$(echo "$CARGO_TARGET_DIR"/package/ashsift-*.crate)
kib=$(($(wc -c <"$crate") / 1024))
echo "$(basename "$crate"): $kib KiB, $(tar -tzf "$crate" | wc -l) files"
((kib <= MAX_KIB)) || fail "the crate is larger than $MAX_KIB KiB; see \`include\` in Cargo.toml"
mkdir "$work/package"
tar -xzf "$crate" -C "$work/package" --strip-components=1
run_new_project from_package "path = \"$work/package\""

# A repository of the working tree, so that this checks the same files, also in a shallow clone.
git init --quiet "$work/repository"
git --git-dir="$work/repository/.git" --work-tree=. add --all
git -C "$work/repository" -c user.name=check -c user.email= -c commit.gpgsign=false commit --quiet --message "Snapshot"
run_new_project from_git "git = \"file://$work/repository\""

echo "== with_bundle"
cargo new --quiet --vcs none "$work/with_bundle"
manual=$work/package/docs/renderers.md
block "$manual" toml 1 | sed "1d; s|\.\./ashsift|$work/package|" >>"$work/with_bundle/Cargo.toml"
block "$manual" rust,ignore 1 >"$work/with_bundle/src/graphs.rs"
block "$manual" rust,ignore 2 >"$work/with_bundle/build.rs"
block "$manual" rust,ignore 3 >"$work/with_bundle/src/main.rs"
(cd "$work/with_bundle" && cargo run --quiet)
has_shaderc "$CARGO_TARGET_DIR/debug/from_package" || fail "shaderc cannot be seen in a program that has it"
! has_shaderc "$CARGO_TARGET_DIR/debug/with_bundle" || fail "a program with a bundle holds shaderc"

# A fresh build, in which no library can be found and no C or C++ can be compiled.
CARGO_TARGET_DIR=$work/plain-target SHADERC_LIB_DIR=$work/nowhere PKG_CONFIG=false CC=false CXX=false CMAKE=false \
    run_new_project without_shaderc "path = \"$work/package\", default-features = false"
if grep -q '^name = "shaderc' "$work/without_shaderc/Cargo.lock"; then
    fail "shaderc is a dependency even without default features"
fi
echo "The package works in new projects."
