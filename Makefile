# make            build the libraries and the tool
# make demo       install what is missing, then transform a signal on the best device
# make test       install what is missing, then run every test
# make lint       rustfmt, clippy, rustdoc, shellcheck, ruff and mypy
# make install    into PREFIX (and DESTDIR); make uninstall undoes it
# make stage      install into build/stage

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
JOBS ?= $(shell nproc)
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Werror

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all install uninstall stage demo test test-programs test-rust test-crate test-demo lint clean

RELEASE = $(CARGO_TARGET_DIR)/release
STAGE = $(CURDIR)/build/stage
HEADERS = $(wildcard include/*.h)
RUST_SOURCES := $(shell find $(wildcard Cargo.* build.rs src cl_templates tool) -name target -prune -o -type f -print)

# ---- The libraries ----
# ldconfig caches a file under its soname alone, so each soname is a complete library of its own.

AMD_SONAMES = $(addprefix libclAmdFft.Runtime.so.,1 1.8.291 1.10.321)
OTHER_LIBRARIES = $(addprefix build/lib/,libclfftx.so.0 $(AMD_SONAMES))
LIBRARIES = build/lib/libclFFT.so.2 $(OTHER_LIBRARIES)
# Each is link:target.
LINKS = libclFFT.so:libclFFT.so.2 libclFFT.so.2.12.2:libclFFT.so.2 libclAmdFft.Runtime.so:libclAmdFft.Runtime.so.1 \
    libclfftx.so:libclfftx.so.0

# The other files defer to a libclFFT.so.2 beside them, so that all names share one set of
# plans. Before 2.32, glibc crashes when it opens such a filter.
GLIBC_MINOR := $(shell getconf GNU_LIBC_VERSION 2>/dev/null | cut -d. -f2)
ifeq ($(shell test 0$(GLIBC_MINOR) -ge 32 && echo yes),yes)
SHARE_PLANS = -Wl,--auxiliary='$$ORIGIN/libclFFT.so.2'
endif

all: $(LIBRARIES)

# A file rule, so that `sudo make install` after `make` needs no cargo.
build/lib/libclFFT.so.2: $(RUST_SOURCES)
	$(CARGO) build --release --workspace --features c-api
	install -D -m 755 $(RELEASE)/libclfftx.so $@

build/lib/exports.ld: build/lib/libclFFT.so.2
	nm -D --defined-only $< | awk '{ names = names " " $$3; list = list " " $$3 ";" } \
	    END { print "EXTERN(" names ")\nVERSION { { global:" list " local: *; }; }" }' > $@

$(OTHER_LIBRARIES): build/lib/exports.ld
	$(CC) -shared -o $@ -Wl,-soname,$(@F),-Bsymbolic-functions,-z,nodelete,-z,defs,-z,now,--gc-sections,-S \
	    $(SHARE_PLANS) $(LDFLAGS) $< $(RELEASE)/libclfftx.a -pthread -ldl -lm

# Only a system-wide install by root concerns the loader's cache.
REFRESH_LOADER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ] && \
    /sbin/ldconfig -vNX 2>/dev/null | grep -q "^$(abspath $(LIBDIR)):"; then /sbin/ldconfig; fi

install: all
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)"
	install -C -m 644 $(HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	install -C -m 755 $(LIBRARIES) "$(DESTDIR)$(LIBDIR)"
	for link in $(LINKS); do ln -sf "$${link#*:}" "$(DESTDIR)$(LIBDIR)/$${link%:*}" || exit; done
	@$(REFRESH_LOADER)

uninstall:
	for name in $(notdir $(HEADERS)); do rm -f "$(DESTDIR)$(INCLUDEDIR)/$$name" || exit; done
	for name in $(notdir $(LIBRARIES)) $(LINKS); do rm -f "$(DESTDIR)$(LIBDIR)/$${name%:*}" || exit; done
	@$(REFRESH_LOADER)

stage: build/stage.stamp
build/stage.stamp: $(LIBRARIES) $(HEADERS) $(wildcard packaging/*)
	@$(MAKE) -s install DESTDIR= PREFIX="$(STAGE)" LIBDIR="$(STAGE)/lib" INCLUDEDIR="$(STAGE)/include"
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
-include c_tests/kernels/kernels.mk c_tests/c_tests.mk bench/bench.mk examples/examples.mk packaging/packaging.mk
-include c_tests/released/released.mk src/ptxas/ptxas.mk bench/weights/weights.mk

test-rust:
	$(CARGO) test --workspace

test-crate:
	packaging/tests/crate.sh "$(abspath $(CARGO_TARGET_DIR))"

test-demo: build/demo
	build/demo

test-programs: stage $(TEST_PROGRAMS)

test:
	@scripts/setup.sh test
	@$(MAKE) -s stage
	@$(MAKE) -s -j$(JOBS) test-programs
	@RUNNER="$(MAKE)" scripts/run-tests.sh $(JOBS) $(TEST_TARGETS)

lint:
	@scripts/setup.sh lint
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets -- -D warnings
	$(CARGO) clippy --package clfftx -- -D warnings
	$(CARGO) clippy --package clfftx --features tuning --example weights -- -D warnings
	RUSTDOCFLAGS="-D warnings" $(CARGO) doc --package clfftx --no-deps
	shellcheck -x .ci/run $$(find . -name '*.sh' -not -path './build/*' -not -path './target/*')
	@$(MAKE) -s build/linters/bin/mypy
	build/linters/bin/ruff check --no-cache --line-length 120 --select E,F,I,B --exclude build,target,shared .
	build/linters/bin/mypy --cache-dir build/mypy --disallow-untyped-defs --ignore-missing-imports bench/weights/*.py

build/linters/bin/mypy:
	python3 -m venv build/linters
	build/linters/bin/pip install --quiet --disable-pip-version-check ruff==0.6.9 mypy==1.11.2

clean:
	rm -rf build dist
	$(CARGO) clean
