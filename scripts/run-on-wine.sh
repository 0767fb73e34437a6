#!/usr/bin/env bash
# Builds the README's first example for Windows, without shaderc, and runs it under Wine. It installs
# Wine and an X server, which take a gigabyte, so .ci/run leaves this out.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly TARGET=x86_64-pc-windows-msvc

scripts/setup.sh wine wine64 xvfb xauth gcc-mingw-w64-x86-64
rust=$(scripts/fetch.sh rust)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo new --quiet --vcs none "$work/example"
echo "ashsift = { path = \"$PWD\", default-features = false }" >>"$work/example/Cargo.toml"
scripts/readme-example.sh >"$work/example/src/main.rs"
cd "$work/example"

# conda-forge's standard library is for Microsoft's linker, so it goes into an archive for MinGW's.
sed -i 's/^fn main/fn example/' src/main.rs
cat >>src/main.rs <<'RUST'
#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    example().inspect_err(|error| eprintln!("{error}")).map_or(1, |()| 0)
}
RUST
mv src/main.rs src/lib.rs
printf '[lib]\ncrate-type = ["staticlib"]\n[profile.dev]\npanic = "abort"\n' >>Cargo.toml
RUSTC=$rust/bin/rustc CARGO_TARGET_DIR=$work/target cargo build --quiet --target $TARGET
# What Microsoft's C runtime would bring.
cat >runtime.c <<'C'
__asm__(".globl __chkstk, \"??_7type_info@@6B@\"\n__chkstk: jmp ___chkstk_ms\n\"??_7type_info@@6B@\": .quad 0");
int _fltused;
int __CxxFrameHandler3(void) { return 1; }
void _CxxThrowException(void) { __builtin_trap(); }
C
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror runtime.c -Wl,--undefined=main "$work/target/$TARGET/debug/example.lib" -o example.exe \
    -lntdll -luserenv -lws2_32 -ldbghelp -lbcrypt -Wl,--allow-multiple-definition 2> >(grep -v 'drectve' >&2)
# Rust's source of random bytes, which Debian 12's Wine lacks.
cat >random.c <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
C
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror -shared random.c -o bcryptprimitives.dll
# The server writes to its prefix until it ends.
# shellcheck disable=SC2016 # sh expands it.
WINEPREFIX=$work/wine WINEDEBUG=-all,err+module xvfb-run --auto-servernum \
    sh -c 'wine example.exe; status=$?; wineserver --wait; exit $status'
echo "The README's example passes under Wine."
