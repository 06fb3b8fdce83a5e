#!/bin/sh
# Builds OpenCV's core module, with its loader for this library, into build/opencv/VERSION/install.
# Usage: build-opencv.sh 4.6 | 4.5.1
#   4.6    the distribution's source package, which opens libclFFT.so
#   4.5.1  the source package of opencv-python-headless, which opens libclAmdFft.Runtime.so
set -eu
cd "$(dirname "$0")/../.."
project=$PWD
version=$1
work=$project/build/opencv/$version
[ ! -e "$work/install/lib/libopencv_core.so" ] || exit 0
scripts/setup.sh packages g++ cmake dpkg-dev zlib1g-dev python3-pip python3-setuptools

# With package lists of its own, so that the system's need no deb-src lines.
fetch_distribution_source() {
    mkdir -p lists/partial
    # shellcheck disable=SC2016 # These are apt's fields.
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' | grep -E ' (main|universe)$' | sort -u >sources.list
    set -- -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)"
    apt-get "$@" update
    apt-get "$@" source opencv
    mv opencv-*/ ../source
}

# pip unpacks the package, then fails on its old metadata step; the tree is all we need.
fetch_python_source() {
    TMPDIR=$PWD python3 -m pip download --no-deps --no-binary :all: --no-build-isolation --no-clean \
        opencv-python-headless==4.5.1.48 >pip.log 2>&1 || true
    mv pip-download-*/opencv-python-headless*/opencv ../source || { cat pip.log && exit 1; }
}

if [ ! -d "$work/source" ]; then
    rm -rf "$work/download"
    mkdir -p "$work/download"
    cd "$work/download"
    case $version in
    4.6) fetch_distribution_source ;;
    4.5.1) fetch_python_source ;;
    *) echo "usage: $0 4.6 | 4.5.1" >&2 && exit 2 ;;
    esac
fi

options=
for off in WITH_IPP WITH_ITT WITH_ADE WITH_EIGEN WITH_LAPACK WITH_PROTOBUF WITH_QUIRC WITH_JPEG WITH_PNG \
    WITH_TIFF WITH_WEBP WITH_JASPER WITH_OPENJPEG WITH_OPENEXR WITH_FFMPEG WITH_GSTREAMER WITH_GTK WITH_VTK \
    WITH_VA WITH_VA_INTEL WITH_OPENCLAMDBLAS BUILD_TESTS BUILD_PERF_TESTS BUILD_JAVA BUILD_opencv_apps; do
    options="$options -D$off=OFF"
done
# shellcheck disable=SC2086 # One word for each option.
cmake -S "$work/source" -B "$work/objects" -DCMAKE_INSTALL_PREFIX="$work/install" -DCMAKE_INSTALL_LIBDIR=lib \
    -DBUILD_LIST=core -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DCMAKE_C_FLAGS_RELEASE=-O0 -DCPU_DISPATCH= $options \
    -DWITH_OPENCL=ON -DWITH_OPENCLAMDFFT=ON -DCLAMDFFT_INCLUDE_DIR="$project/include"
cmake --build "$work/objects" --target install --parallel "${JOBS:-$(nproc)}"
