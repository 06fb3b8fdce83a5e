#!/bin/sh
# The MPI library from C and from Rust, its example, and its install.
# shellcheck source=packaging/tests/harness.sh
. packaging/tests/harness.sh
ranks=$root/mpi/tests/ranks.sh programs=$root/build/mpi
export RANKS_SECONDS=400 CLFFTX_DEVICE="${CLFFTX_TEST_DEVICE:-}"

for count in 1 2 3 4; do
    expect 0 "checks hold on $count ranks" "$ranks" $count "$programs/transforms"
done
expect 0 "checks hold on 3 ranks" "$ranks" 3 "$programs/failures"
expect 0 "The Rust interface is right." "$ranks" 3 "$programs/interface"
expect 0 "on 16^3 cells and 2 ranks" "$ranks" 2 "$root/build/examples/mpi/poisson" 16

# Only this library needs MPI, and it exports its header's functions and nothing else.
expect 0 "libmpi" readelf -d "$stage/lib/libclfftx_mpi.so"
expect 0 "" readelf -d "$stage"/lib/libcl[FA]*.so* "$stage/lib/libclfftx.so" "$stage/bin/clfftx"
cp output needed
expect 1 "" grep -i "NEEDED.*mpi" needed
nm -D --defined-only "$stage/lib/libclfftx_mpi.so" | cut -d' ' -f3 | sort >exported
grep -oE 'clfftxMpi\w+\(' "$stage/include/clfftx_mpi.h" | tr -d '(' | sort >declared
expect 0 "" diff declared exported

mkdir user
cp "$root/examples/mpi/poisson.c" user
cat >user/CMakeLists.txt <<'LISTS'
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(clfftx_mpi 0.1 REQUIRED)
add_executable(poisson poisson.c)
target_link_libraries(poisson clfftx::mpi m)
LISTS
expect 0 "" cmake -S user -B cmake-build -DCMAKE_PREFIX_PATH="$stage"
expect 0 "" cmake --build cmake-build
expect 1 "axis 0 has length 0" "$ranks" 2 cmake-build/poisson 0
flags=$(PKG_CONFIG_LIBDIR="$stage/lib/pkgconfig" pkg-config --cflags --libs clfftx_mpi)
eval "expect 0 '' mpicc -DCL_TARGET_OPENCL_VERSION=120 -o poisson user/poisson.c $flags -lm"
expect 0 "" mpicxx -Wall -Werror -DCL_TARGET_OPENCL_VERSION=120 -DOMPI_SKIP_MPICXX -fsyntax-only -x c++ \
    "$stage/include/clfftx_mpi.h"
finish
