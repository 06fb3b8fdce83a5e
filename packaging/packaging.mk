# make dist            a relocatable tarball and a .deb for this machine, in dist/
# make dist-all        an archive for each of PLATFORMS, in dist/
# make dist-PLATFORM   one of them

DIST ?= dist
PLATFORMS = windows-i686 windows-x86_64 linux-x86_64 linux-i686 linux-aarch64 macos-aarch64 macos-x86_64
from_libdir = $$(realpath -ms --relative-to="$(LIBDIR)" "$(1)")
POINTER_BYTES = $(if $(filter i686 32,$(or $(PROCESSOR),$(shell getconf LONG_BIT))),4,8)
TOOL = $(OUT)/bin/clfftx$(EXE)

# The files of the package $(1), each as template:path under LIBDIR. $(2) is the folder of templates of its own.
package_files = $(2)package.pc:pkgconfig/$(1).pc $(2)Config.cmake:cmake/$(1)/$(1)Config.cmake \
    ConfigVersion.cmake:cmake/$(1)/$(1)ConfigVersion.cmake
# Arguments: the name, the same in capitals, the version, CMake's target, and that folder.
install_package = for file in $(call package_files,$(1),$(5)); do \
    sed -e "s|@NAME@|$(1)|g; s|@UPPER@|$(2)|g; s|@VERSION@|$(3)|; s|@TARGET@|$(4)|; s|@STATIC_NEEDS@|$(STATIC_NEEDS)|" \
        -e "s|@SHARED_FILE@|$(call shared_file,$(1))|; s|@SONAME@|$(call loaded_as,$(1))|; s|@POINTER_BYTES@|$(POINTER_BYTES)|" \
        -e "s|@PREFIX_FROM_LIB@|$(call from_libdir,$(PREFIX))|" \
        -e "s|@INCLUDE_FROM_LIB@|$(call from_libdir,$(INCLUDEDIR))|" "packaging/$${file%:*}.in" | \
        install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/$${file\#*:}" || exit; done

.PHONY: install-packaging uninstall-packaging dist dist-all $(PLATFORMS:%=dist-%) $(PLATFORMS:%=build-%)
.PHONY: test-tool test-tune test-run test-packages test-clone test-docs
all build/stage.stamp: $(TOOL)
install: install-packaging
uninstall: uninstall-packaging

# The cargo run that builds the library builds the tool too.
$(TOOL): $(STATIC_LIBRARY)
	install -D -m 755 $(RELEASE)/clfftx-tool$(EXE) $@

install-packaging: $(TOOL)
	install -D -C -m 755 $(TOOL) "$(DESTDIR)$(BINDIR)/clfftx$(EXE)"
	$(call install_package,clFFT,CLFFT,$(API_VERSION),clFFT)
	$(call install_package,clfftx,CLFFTX,$(VERSION),clfftx::clfftx)

uninstall-packaging:
	rm -f "$(DESTDIR)$(BINDIR)/clfftx$(EXE)"
	for file in $(call package_files,clFFT) $(call package_files,clfftx); do \
	    rm -f "$(DESTDIR)$(LIBDIR)/$${file#*:}" || exit; done
	for folder in cmake/clFFT cmake/clfftx; do rmdir "$(DESTDIR)$(LIBDIR)/$$folder" 2>/dev/null || true; done

dist: all
	@scripts/setup.sh packages dpkg-dev jq zip
	MAKE="$(MAKE)" packaging/dist.sh $(VERSION) $(API_VERSION) "$(DIST)"

dist-all: $(PLATFORMS:%=dist-%)

$(PLATFORMS:%=build-%): build-%:
	packaging/cross/with-toolchain.sh $* $(MAKE) -s all

$(PLATFORMS:%=dist-%): dist-%: build-%
	@packaging/cross/with-toolchain.sh $* $(MAKE) -s dist

# `clfftx replace` serves programs of both widths.
dist-windows-i686: build-windows-x86_64
dist-windows-x86_64: build-windows-i686

TEST_TARGETS += test-tool test-tune test-run test-packages test-clone test-docs

test-tool: build/stage.stamp
	tool/tests/commands.sh

test-tune: build/stage.stamp
	tool/tests/tune.sh

test-run: build/stage.stamp build/examples/legacy_dlopen
	tool/tests/run.sh

test-packages: build/stage.stamp
	packaging/tests/packages.sh

test-clone: build/stage.stamp
	packaging/tests/clone.sh "$(abspath $(RELEASE))"

test-docs: build/stage.stamp
	packaging/tests/docs.sh
