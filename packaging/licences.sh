#!/bin/sh
# Prints the licences of all that is linked into a package, for cargo's current target.
# Usage: licences.sh [PACKAGE]; by default the tool, which includes the libraries.
set -eu
cargo=${CARGO:-cargo}
target=${CARGO_BUILD_TARGET:-$(rustc --print host-tuple)}
heading() { printf '\n======== %s ========\n\n' "$*"; }

echo "clfftx includes the following software. LICENSE-MIT and LICENSE-APACHE have the texts of those two licences."

linked=$($cargo tree --locked --package "${1:-clfftx-tool}" --target "$target" --edges normal,no-proc-macro --prefix none \
    --format '{p}')
crates=$($cargo metadata --locked --format-version 1 --filter-platform "$target" | jq -r --arg linked "$linked" '
    ($linked | split("\n")) as $linked | .packages[] | "\(.name) v\(.version)" as $title
    | select(.source and ($title | IN($linked[])))
    | [(.manifest_path | rtrimstr("/Cargo.toml")), "\($title), \(.license)", .repository // ""] | join("\t")')
[ -n "$crates" ]
printf '%s\n' "$crates" | while IFS='	' read -r folder title repository; do
    heading "$title"
    echo "$repository"
    find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copy*' -o -iname 'notice*' \) \
        -exec sh -c 'for file; do echo; cat "$file"; done' sh {} +
done

heading "The standard library of $(rustc --version), MIT OR Apache-2.0"
echo "Copyright (c) The Rust Project Contributors. https://github.com/rust-lang/rust/blob/master/COPYRIGHT"

case ${CLFFTX_PLATFORM:-} in
windows-*)
    heading "libgcc, GPL-3.0-or-later WITH GCC-exception-3.1"
    echo "The exception leaves the terms of a program that is linked with it free. https://gcc.gnu.org"
    heading "The MinGW-w64 runtime"
    cat /usr/share/doc/mingw-w64-common/copyright
    ;;
linux-* | macos-*)
    heading "LLVM's libunwind, Apache-2.0 WITH LLVM-exception, and Zig's compiler runtime, MIT"
    cat target/toolchains/zig/lib/python*/site-packages/ziglang/LICENSE
    ;;
esac
