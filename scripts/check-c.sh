#!/usr/bin/env bash
# Checks the C interface as its users get it: installed, and from outside the checkout. It runs the
# manual's programs, the tests and the example under AddressSanitizer, and the benchmark once.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly STRICT=(-g -Wall -Wextra -Werror -pedantic -fsanitize=address)

fail() {
    echo "error: $*" >&2
    exit 1
}

# Usage: block LANGUAGE N. Prints the manual's Nth block of code in that language.
block() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' docs/c.md
}

# Usage: build SOURCE NAME [CMAKE ARGS...]. Builds a CMake project in $work/NAME.
build() {
    cmake -S "$1" -B "$work/$2" -DCMAKE_PREFIX_PATH="$prefix;$vma" "${@:3}" >/dev/null
    cmake --build "$work/$2" --parallel "$(nproc)" >/dev/null
}

# Usage: sorts PROGRAM LIBRARIES, which is how many shared libraries of ashsift it must need.
sorts() {
    local printed
    printed=$("$1")
    [[ $printed == "-1 0.5 2.5 8" ]] || fail "$1 printed: $printed"
    [[ $(readelf --dynamic "$1" | grep -c 'NEEDED.*libashsift') == "$2" ]] || fail "$1 has the wrong kind of library"
}

through_pkg_config() (
    local shared static
    block c 1 >"$work/sort.c"
    block c 2 >"$work/renderer.c"
    block cpp 1 >"$work/sort.cpp"
    block cpp 2 >"$work/kernel.cpp"
    cd "$work"
    export PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib
    read -ra shared < <(pkg-config --cflags --libs ashsift)
    read -ra static < <(pkg-config --cflags --libs --static ashsift)
    cc -std=c99 "${STRICT[@]}" sort.c leaks.o -o shared "${shared[@]}"
    cc -std=c99 "${STRICT[@]}" sort.c leaks.o -o static "${static[@]/#-lashsift/-l:libashsift.a}"
    cc -std=c99 "${STRICT[@]}" -c renderer.c "${shared[@]}"
    c++ -std=c++17 "${STRICT[@]}" sort.cpp leaks.o -o in_cpp "${shared[@]}"
    c++ -std=c++20 "${STRICT[@]}" -Wno-missing-field-initializers kernel.cpp leaks.o -o kernel "${shared[@]}"
    sorts ./shared 1
    sorts ./static 0
    ./in_cpp
    ./kernel
)

through_cmake() {
    mkdir "$work/project"
    block c 1 >"$work/project/sort.c"
    cat >"$work/project/CMakeLists.txt" <<CMAKE
cmake_minimum_required(VERSION 3.21)
project(sort C)
find_package(ashsift $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --modversion ashsift) REQUIRED)
add_executable(shared sort.c)
target_link_libraries(shared ashsift::ashsift)
add_executable(static sort.c)
target_link_libraries(static ashsift::static)
CMAKE
    build "$work/project" found -DCMAKE_C_FLAGS="${STRICT[*]}" -DCMAKE_EXE_LINKER_FLAGS="$work/leaks.o"
    sorts "$work/found/shared" 1
    sorts "$work/found/static" 0
}

the_tests() {
    local status=0 printed
    build bindings/c/tests/c tests
    "$work/tests/tests"
    printed=$(ulimit -c 0 && exec "$work/tests/without_exceptions" 2>&1) || status=$?
    [[ $(kill -l "$status") == ABRT && $printed == *"no such GPU"* ]] ||
        fail "without exceptions, a refusal ended with $status and: $printed"
}

the_example() {
    build bindings/c/example example -DCMAKE_CXX_FLAGS="${STRICT[*]}" -DCMAKE_EXE_LINKER_FLAGS="$work/leaks.o"
    "$work/example/cull_and_draw"
}

the_benchmark() {
    cargo test --quiet --package ashsift-c --bench record
}

scripts/setup.sh --validation cmake make libvulkan-dev glslang-tools
vma=$(scripts/fetch.sh vma)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/prefix

# Cargo gives the validation layer's settings only to what it runs itself.
while IFS='=' read -r name value; do
    export "$name=${!name-$value}"
done < <(sed -n 's/^\(VK_[A-Z_]*\) = "\(.*\)"$/\1=\2/p' .cargo/config.toml)

cargo test --quiet --package ashsift-c
scripts/install-c.sh "$prefix" --profile dev
cc -c bindings/c/tests/c/leaks.c -o "$work/leaks.o"
for check in through_pkg_config through_cmake the_tests the_example the_benchmark; do
    echo "== ${check//_/ }, at $SECONDS s"
    "$check"
done
echo "The C interface works, in $SECONDS s."
