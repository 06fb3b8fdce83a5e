# make dist       a relocatable tarball and a .deb, in dist/

BINDIR ?= $(PREFIX)/bin
DIST ?= dist
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml | head -n 1)
API_VERSION := $(shell awk '/define clfftVersion(Major|Minor|Patch) / { print $$3 }' include/clFFT.version.h | paste -sd.)
from_libdir = $$(realpath -ms --relative-to="$(LIBDIR)" "$(1)")
EXECUTABLES = build/bin/clfftx build/lib/clfftx/redirect.so

# The files of the package $(1), each as template:path under LIBDIR.
package_files = package.pc:pkgconfig/$(1).pc Config.cmake:cmake/$(1)/$(1)Config.cmake \
    ConfigVersion.cmake:cmake/$(1)/$(1)ConfigVersion.cmake
# Arguments: the name, the same in capitals, the version, the soname and CMake's target.
install_package = for file in $(call package_files,$(1)); do \
    sed -e "s|@NAME@|$(1)|g; s|@UPPER@|$(2)|g; s|@VERSION@|$(3)|; s|@SONAME@|$(4)|; s|@TARGET@|$(5)|" \
        -e "s|@PREFIX_FROM_LIB@|$(call from_libdir,$(PREFIX))|" \
        -e "s|@INCLUDE_FROM_LIB@|$(call from_libdir,$(INCLUDEDIR))|" "packaging/$${file%:*}.in" | \
        install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/$${file\#*:}" || exit; done

.PHONY: install-packaging uninstall-packaging dist test-tool test-run test-packages test-clone test-docs
all: $(EXECUTABLES)
build/stage.stamp: $(EXECUTABLES)
install: install-packaging
uninstall: uninstall-packaging

# The cargo run that builds the library builds the tool too.
build/bin/clfftx: build/lib/libclFFT.so.2
	install -D -m 755 $(RELEASE)/clfftx-tool $@

build/lib/clfftx/redirect.so: packaging/redirect.c packaging/forward.c packaging/forward.h $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(WARNINGS) -DCL_TARGET_OPENCL_VERSION=120 -Iinclude -shared -fPIC $(LDFLAGS) \
	    -o $@ $(filter %.c,$^) -ldl

install-packaging: $(EXECUTABLES)
	install -D -C -m 755 build/bin/clfftx "$(DESTDIR)$(BINDIR)/clfftx"
	install -D -C -m 644 build/lib/clfftx/redirect.so "$(DESTDIR)$(LIBDIR)/clfftx/redirect.so"
	$(call install_package,clFFT,CLFFT,$(API_VERSION),libclFFT.so.2,clFFT)
	$(call install_package,clfftx,CLFFTX,$(VERSION),libclfftx.so.0,clfftx::clfftx)

uninstall-packaging:
	rm -f "$(DESTDIR)$(BINDIR)/clfftx"
	for file in $(call package_files,clFFT) $(call package_files,clfftx) clfftx/redirect.so; do \
	    rm -f "$(DESTDIR)$(LIBDIR)/$${file#*:}" || exit; done
	for folder in cmake/clFFT cmake/clfftx clfftx; do rmdir "$(DESTDIR)$(LIBDIR)/$$folder" 2>/dev/null || true; done

dist: all
	@scripts/setup.sh packages dpkg-dev
	MAKE="$(MAKE)" packaging/dist.sh $(VERSION) $(API_VERSION) "$(DIST)"

TEST_TARGETS += test-tool test-run test-packages test-clone test-docs

test-tool: build/stage.stamp
	tool/tests/commands.sh

test-run: build/stage.stamp build/examples/legacy_dlopen
	tool/tests/run.sh

test-packages: build/stage.stamp
	packaging/tests/packages.sh

test-clone: build/stage.stamp
	packaging/tests/clone.sh "$(abspath $(RELEASE))"

test-docs: build/stage.stamp
	packaging/tests/docs.sh
