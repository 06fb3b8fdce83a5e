# make            build the libraries and the tool
# make demo       install what is missing, then transform a signal on the best device
# make test       install what is missing, then run the tests of CI
# make lint       rustfmt, clippy, rustdoc, shellcheck, ruff and mypy
# make install    into PREFIX (and DESTDIR); make uninstall undoes it
# make stage      install into build/stage

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
CARGO_PROFILE = release
NM ?= nm
JOBS ?= $(shell nproc)
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Werror

# Tests and benchmarks neither read nor write the user's tuning file.
export CLFFTX_TUNING_FILE = off

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all install uninstall stage demo test test-programs test-rust test-crate test-demo lint clean

# packaging/cross/with-toolchain.sh sets CLFFTX_PLATFORM, to SYSTEM-PROCESSOR.
SYSTEM = $(firstword $(subst -, ,$(CLFFTX_PLATFORM)) linux)
PROCESSOR = $(lastword $(subst -, ,$(CLFFTX_PLATFORM)))
OUT = build$(CLFFTX_PLATFORM:%=/cross/%/$(CARGO_PROFILE))
RELEASE = $(CARGO_TARGET_DIR)$(CARGO_BUILD_TARGET:%=/%)/$(CARGO_PROFILE:dev=debug)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
API_VERSION := $(shell awk '/define clfftVersion(Major|Minor|Patch) / { print $$3 }' include/clFFT.version.h | paste -sd.)
STAGE = $(CURDIR)/build/stage
HEADERS = $(wildcard include/*.h)
RUST_SOURCES := $(shell find $(wildcard Cargo.* build.rs src cl_templates tool) -name target -prune -o -type f -print)

# ---- The libraries ----
# Each shared library is linked from the static one. A system's fragment says how, and defines:
#   LIBRARIES, SHARED_DIR    the shared libraries, and where they are installed
#   LINKS                    further names in LIBDIR, each as link:target
#   LIB_FILES                further files for LIBDIR
#   STATIC_NEEDS             what a user of the static library links too
#   shared_file, loaded_as   the file of the library $(1) from LIBDIR, and the name that programs record

STATIC_LIBRARY = $(OUT)/lib/libclfftx.a
EXPORTS = $(OUT)/lib/exports.txt
OPENCL_HEADERS = $(CLFFTX_PLATFORM:%=build/cross/include)

all:
include packaging/systems/$(SYSTEM).mk
all: $(LIBRARIES) $(LIB_FILES)

# A file rule, so that `sudo make install` after `make` needs no cargo.
$(STATIC_LIBRARY): $(RUST_SOURCES)
	$(CARGO) build --profile $(CARGO_PROFILE) --features c-api
	install -D -m 644 $(RELEASE)/libclfftx.a $@

# nm complains of the bitcode in Rust's own objects.
$(EXPORTS): $(STATIC_LIBRARY)
	$(NM) -g $< 2>/dev/null | sed -nE 's/^[0-9a-f]+ [TD] _?((clfft|clAmdFft)[A-Za-z0-9_]+)$$/\1/p' | sort >$@
	grep -qx clfftSetup_pfn $@

# A cross compiler must see OpenCL's headers, and none of this machine's others.
build/cross/include:
	@scripts/setup.sh packages opencl-c-headers
	mkdir -p $@
	for name in CL OpenCL; do ln -sfn /usr/include/CL $@/$$name || exit; done

# Only a system-wide install by root concerns the loader's cache.
REFRESH_LOADER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ] && \
    /sbin/ldconfig -vNX 2>/dev/null | grep -q "^$(abspath $(LIBDIR)):"; then /sbin/ldconfig; fi

install: all
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)" "$(DESTDIR)$(SHARED_DIR)"
	install -C -m 644 $(HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	install -C -m 755 $(LIBRARIES) "$(DESTDIR)$(SHARED_DIR)"
	for file in $(STATIC_LIBRARY) $(LIB_FILES); do \
	    install -D -C -m 644 $$file "$(DESTDIR)$(LIBDIR)/$${file#$(OUT)/lib/}" || exit; done
	for link in $(LINKS); do ln -sf "$${link#*:}" "$(DESTDIR)$(LIBDIR)/$${link%:*}" || exit; done
	@$(REFRESH_LOADER)

uninstall:
	for name in $(notdir $(HEADERS)); do rm -f "$(DESTDIR)$(INCLUDEDIR)/$$name" || exit; done
	for name in $(notdir $(LIBRARIES)); do rm -f "$(DESTDIR)$(SHARED_DIR)/$$name" || exit; done
	for name in $(patsubst $(OUT)/lib/%,%,$(STATIC_LIBRARY) $(LIB_FILES)) $(LINKS); do \
	    rm -f "$(DESTDIR)$(LIBDIR)/$${name%:*}" || exit; done
	rmdir "$(DESTDIR)$(LIBDIR)/clfftx" 2>/dev/null || true
	@$(REFRESH_LOADER)

stage: build/stage.stamp
build/stage.stamp: $(LIBRARIES) $(LIB_FILES) $(HEADERS) $(wildcard packaging/*.*)
	@$(MAKE) -s install DESTDIR= PREFIX="$(STAGE)" BINDIR="$(STAGE)/bin" LIBDIR="$(STAGE)/lib" INCLUDEDIR="$(STAGE)/include"
	@touch $@

# ---- Programs that use the staged library ----

STAGE_CFLAGS = -DCL_TARGET_OPENCL_VERSION=120 -Ibuild/stage/include -Ic_tests/support
STAGE_LDFLAGS = -Lbuild/stage/lib -Wl,-rpath,"$(STAGE)/lib"

build/demo: c_tests/demo.c c_tests/support/device.c build/stage.stamp
	$(CC) $(CFLAGS) $(WARNINGS) $(STAGE_CFLAGS) -o $@ $(filter %.c,$^) $(STAGE_LDFLAGS) -lclAmdFft.Runtime -lOpenCL -lm

demo:
	@scripts/setup.sh demo
	@$(MAKE) -s test-demo

# ---- Tests ----
# A fragment adds targets to TEST_TARGETS, which run side by side, and the files that they
# share to TEST_PROGRAMS, which are built first.

TEST_TARGETS = test-rust test-crate test-demo
# These start first, so that none is left to run alone.
LONG_TARGETS = test-rust test-kernels-gpu test-python test-kernels-cpu
-include c_tests/kernels/kernels.mk c_tests/c_tests.mk bench/bench.mk examples/examples.mk packaging/packaging.mk
-include c_tests/released/released.mk src/ptxas/ptxas.mk src/compilers/compilers.mk c_tests/platforms/platforms.mk
-include bench/weights/weights.mk bench/tuning/tuning.mk bench/large/large.mk python/python.mk mpi/mpi.mk

test-rust:
	$(CARGO) test

test-crate:
	packaging/tests/crate.sh "$(abspath $(CARGO_TARGET_DIR))"
	packaging/tests/fetch.sh "$(abspath $(CARGO_TARGET_DIR))"

test-demo: build/demo
	build/demo

test-programs: stage $(TEST_PROGRAMS)

test:
	@scripts/setup.sh test
	@$(MAKE) -s stage
	@$(MAKE) -s -j$(JOBS) test-programs
	@RUNNER="$(MAKE)" scripts/run-tests.sh $(JOBS) $(LONG_TARGETS) $(filter-out $(LONG_TARGETS),$(TEST_TARGETS))

lint:
	@scripts/setup.sh lint
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets -- -D warnings
	$(CARGO) clippy --workspace --features c-api,clfftx-mpi/system -- -D warnings
	$(CARGO) clippy --package clfftx -- -D warnings
	$(CARGO) clippy --package clfftx --features tuning --example weights -- -D warnings
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --package clfftx --package clfftx-mpi --features clfftx-mpi/system --no-deps
	shellcheck -x .ci/run $$(find . -name '*.sh' -not -path './build/*' -not -path './target/*')
	@$(MAKE) -s build/linters/bin/mypy
	build/linters/bin/ruff check --no-cache --line-length 120 --select E,F,I,B --exclude build,target .
	build/linters/bin/mypy --cache-dir build/mypy --disallow-untyped-defs --ignore-missing-imports bench/weights/*.py \
	    examples/tests/*.py

build/linters/bin/mypy:
	python3 -m venv build/linters
	build/linters/bin/pip install --quiet --disable-pip-version-check ruff==0.6.9 mypy==1.11.2

clean:
	rm -rf build dist target/toolchains target/systems
	$(CARGO) clean
