# make dist       a relocatable tarball and a .deb, in dist/

BINDIR ?= $(PREFIX)/bin
DIST ?= dist
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
API_VERSION := $(shell awk '/define clfftVersion(Major|Minor|Patch) / { print $$3 }' include/clFFT.version.h | paste -sd.)
# Under LIBDIR; each is made from the template of its name.
PACKAGE_FILES = pkgconfig/clFFT.pc cmake/clFFT/clFFTConfig.cmake cmake/clFFT/clFFTConfigVersion.cmake
EXECUTABLES = build/bin/clfftx build/lib/clfftx/redirect.so
from_libdir = $$(realpath -ms --relative-to="$(LIBDIR)" "$(1)")

.PHONY: install-packaging uninstall-packaging dist test-tool test-packages test-clone test-docs
all: $(EXECUTABLES)
build/stage.stamp: $(EXECUTABLES)
install: install-packaging
uninstall: uninstall-packaging

# The cargo run that builds the library builds the tool too.
build/bin/clfftx: build/lib/libclFFT.so.2
	install -D -m 755 $(RELEASE)/clfftx-tool $@

build/lib/clfftx/redirect.so: packaging/redirect.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(WARNINGS) -shared -fPIC $(LDFLAGS) -o $@ $< -ldl

install-packaging: $(EXECUTABLES)
	install -D -C -m 755 build/bin/clfftx "$(DESTDIR)$(BINDIR)/clfftx"
	install -D -C -m 644 build/lib/clfftx/redirect.so "$(DESTDIR)$(LIBDIR)/clfftx/redirect.so"
	for file in $(PACKAGE_FILES); do \
	    sed -e "s|@API_VERSION@|$(API_VERSION)|" -e "s|@PREFIX_FROM_LIB@|$(call from_libdir,$(PREFIX))|" \
	        -e "s|@INCLUDE_FROM_LIB@|$(call from_libdir,$(INCLUDEDIR))|" "packaging/$${file##*/}.in" | \
	        install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/$$file" || exit; \
	done

uninstall-packaging:
	rm -f "$(DESTDIR)$(BINDIR)/clfftx"
	for file in $(PACKAGE_FILES) clfftx/redirect.so; do rm -f "$(DESTDIR)$(LIBDIR)/$$file" || exit; done
	for folder in cmake/clFFT clfftx; do rmdir "$(DESTDIR)$(LIBDIR)/$$folder" 2>/dev/null || true; done

dist: all
	@scripts/setup.sh packages dpkg-dev
	MAKE="$(MAKE)" packaging/dist.sh $(VERSION) $(API_VERSION) "$(DIST)"

TEST_TARGETS += test-tool test-packages test-clone test-docs

test-tool: build/stage.stamp build/examples/legacy_dlopen
	tool/tests/commands.sh

test-packages: build/stage.stamp
	packaging/tests/packages.sh

test-clone: build/stage.stamp
	packaging/tests/clone.sh "$(abspath $(RELEASE))"

test-docs: build/stage.stamp
	packaging/tests/docs.sh
