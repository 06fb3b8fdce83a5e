#!/bin/sh
# Installs the Debian or Ubuntu packages that a job lacks, or names them where it may not.
# Usage: setup.sh [demo | test | lint | packages NAME...]
set -eu

build="gcc libc6-dev binutils opencl-c-headers ocl-icd-opencl-dev"
tests="libsndfile1-dev libpng-dev sox g++ libclfft-dev libfftw3-dev python3-gpyfft oclgrind locales cmake pkg-config dpkg-dev git jq zip python3-venv"
mpi="libopenmpi-dev openmpi-bin"

say() { printf 'setup: %s\n' "$*" >&2; }

need() {
    command -v "$1" >/dev/null && return
    say "$1 is missing; $2"
    exit 1
}

# A package counts when something installed provides it, as pkgconf provides pkg-config.
is_installed() {
    # shellcheck disable=SC2016 # These are dpkg's fields.
    dpkg-query -W -f '${db:Status-Status} ${Package}, ${Provides},\n' | grep '^installed' |
        grep -qF -e " $1," -e " $1 ("
}

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        say "this is not Debian or Ubuntu; going on as if it had the equivalents of: $*"
        return
    fi
    missing=
    for package; do is_installed "$package" || missing="$missing $package"; done
    [ -n "$missing" ] || return 0

    if [ "$(id -u)" = 0 ]; then
        as_root=
    elif command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [ -t 0 ] && sudo -v; }; }; then
        as_root=sudo
    else
        say "packages are missing. As root, run: apt-get install$missing"
        exit 1
    fi
    say "installing$missing"
    $as_root apt-get update -qq || say "some package lists could not be updated"
    # shellcheck disable=SC2086 # One word for each package.
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=900 $missing
}

# A registered driver is not enough: its hardware may be absent.
ensure_device() {
    install_packages clinfo
    clinfo --list 2>/dev/null | grep -q Device || install_packages pocl-opencl-icd
}

job=${1:-demo}
[ "$job" = packages ] || need "${CARGO:-cargo}" "install Rust from https://rustup.rs"
# shellcheck disable=SC2086 # One word for each package.
case $job in
demo)
    install_packages $build
    ensure_device
    ;;
test)
    install_packages $build $tests $mpi pocl-opencl-icd
    ;;
lint)
    install_packages $build $mpi shellcheck python3-venv
    need cargo-fmt "run: rustup component add rustfmt"
    need cargo-clippy "run: rustup component add clippy"
    ;;
packages)
    shift
    install_packages "$@"
    ;;
*)
    say "usage: $0 [demo | test | lint | packages NAME...]"
    exit 2
    ;;
esac
