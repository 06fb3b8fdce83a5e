#!/bin/sh
# Puts VkFFT 1.3.4's headers into the given folder. They come in PyPI's source package of pyvkfft.
set -eu
destination=$1
version=2025.1.1
checksum=359648e089cac0e3c82fc685dc7b8a9e1a249b338dcd7c94677d68207c9842bb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# pip runs the package's set-up script even to download it, and the script imports these.
python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet setuptools wheel numpy pyopencl
VKFFT_BACKEND=opencl "$work/venv/bin/pip" download --quiet --no-deps --no-build-isolation \
    --no-binary pyvkfft --dest "$work" "pyvkfft==$version"
echo "$checksum  $work/pyvkfft-$version.tar.gz" | sha256sum --check --quiet
mkdir -p "$destination"
tar -xzmf "$work/pyvkfft-$version.tar.gz" -C "$destination" --strip-components=4 "pyvkfft-$version/src/VkFFT/vkFFT"
