# make test-platforms        build every archive, and test it as docs/platforms.md says
# make test-PLATFORM         test the archive that `make dist-PLATFORM` has built
# make test-windows-short    a few of the 32-bit Windows tests, on an unoptimised build

.PHONY: test-platforms $(PLATFORMS:%=test-%) test-windows-short inspect-package run-package

test-platforms: dist-all
	@RUNNER="$(MAKE)" scripts/run-tests.sh $(JOBS) $(PLATFORMS:%=test-%)

$(PLATFORMS:%=test-%): test-%:
	@scripts/setup.sh packages clang cmake pkg-config unzip
	@packaging/cross/with-toolchain.sh $* $(MAKE) -s inspect-package $(if $(filter macos-%,$*),,run-package)

# The build's checks for overflow and alignment are on.
test-windows-short:
	@CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0 packaging/cross/with-toolchain.sh windows-i686 \
	    $(MAKE) -s -j$(JOBS) run-package CARGO_PROFILE=dev EXTENT=short

# ---- Within with-toolchain.sh ----
ifdef CLFFTX_PLATFORM

EXTENT = full
PACKAGE = $(OUT)/package
CROSS_TESTS = $(OUT)/tests
ARCHIVE = $(DIST)/clfftx-$(VERSION)-$(CLFFTX_PLATFORM)
DEBIAN = target/systems/$(subst aarch64,arm64,$(subst x86_64,amd64,$(PROCESSOR:i686=i386)))
MULTIARCH = $(PROCESSOR:i686=i386)-linux-gnu
CROSS_FLAGS = -O1 $(WARNINGS) -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -I$(PACKAGE)/include -I$(OPENCL_HEADERS) \
    -Ic_tests/support $(SYSTEM_FLAGS)
CROSS_SUPPORT = cases device job dft_plain fixture spy
CROSS_PROGRAMS = opening callers pfn_table consumer bad_input concurrency faults lifetime patterns planning sequences \
    signals verify

ifeq ($(SYSTEM),windows)
OPENCL = $(DEBIAN)/usr/lib/$(MULTIARCH)/wine/$(PROCESSOR:i686=i386)-windows/opencl.dll
SYSTEM_FLAGS = -Ic_tests/support/windows -include posix.h -DOPENCL_LOADER='"OpenCL.dll"' \
    -DNAMES='"clAmdFft.Runtime.dll", "clFFT.dll", "clfftx.dll"'
SYSTEM_LINK_FLAGS = -Wl,--enable-stdcall-fixup,--kill-at,--stack,1048576
SYSTEM_LIBRARIES = -l:libwinpthread.a -static-libgcc
CROSS_SUPPORT += windows/processes windows/posix
CROSS_PROGRAMS += detach
# The calls that the spy does not watch go straight to the loader.
OTHER_CALLS = $(CROSS_TESTS)/forwarded.def
$(CROSS_TESTS)/libspy.so: private SYSTEM_LINK_FLAGS += -Wl,--export-all-symbols
CROSS_DLLS = $(CROSS_TESTS)/plugin.dll $(CROSS_TESTS)/original.dll
else
OPENCL = $(DEBIAN)/usr/lib/$(MULTIARCH)/libOpenCL.so.1
SYSTEM_FLAGS = -DPATIENCE_SECONDS=1200 -DNAMES='"libclAmdFft.Runtime.so", "libclAmdFft.Runtime.so.1.8.291", \
    "libclAmdFft.Runtime.so.1.10.321", "libclFFT.so", "libclfftx.so"'
SYSTEM_LINK_FLAGS = -Wl,--allow-shlib-undefined,--no-as-needed
OTHER_CALLS = $(OPENCL)
SYSTEM_LIBRARIES = -lpthread -ldl -lm
CROSS_SUPPORT += processes
CROSS_PROGRAMS += disk_cache $(if $(filter i686,$(PROCESSOR)),setup_layouts)
endif

ifeq ($(EXTENT),short)
$(PACKAGE).stamp: $(LIBRARIES) $(LIB_FILES) $(TOOL) $(HEADERS)
	$(MAKE) -s install DESTDIR= PREFIX="$(CURDIR)/$(PACKAGE)"
	touch $@
else
$(PACKAGE).stamp: $(ARCHIVE)$(if $(EXE),.zip,.tar.gz)
	cd $(DIST) && grep -F $(<F) SHA256SUMS | sha256sum --check --quiet
	rm -rf $(PACKAGE)
	$(if $(EXE),unzip -q $< -d,tar -xf $< -C) $(OUT)
	mv $(OUT)/$(notdir $(ARCHIVE)) $(PACKAGE)
	touch $@
endif

$(OPENCL):
	packaging/cross/with-system.sh $(CLFFTX_PLATFORM) true

vpath %.c c_tests/platforms packaging/tests/consumer
$(CROSS_TESTS)/%.o: %.c $(wildcard c_tests/support/*.h) $(PACKAGE).stamp | $(OPENCL_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CROSS_FLAGS) -fPIC -c -o $@ $<

CROSS_LINK = $(CC) $(SYSTEM_LINK_FLAGS) -o $@ $^ -L$(PACKAGE)/lib $(LINKED) $(SYSTEM_LIBRARIES)
LINKED = -lclFFT
$(CROSS_TESTS)/pfn_table$(EXE): private LINKED = -lclAmdFft.Runtime
$(addprefix $(CROSS_TESTS)/,opening$(EXE) libspy.so original.dll): private LINKED =

$(CROSS_TESTS)/support.a: $(CROSS_SUPPORT:%=$(CROSS_TESTS)/%.o)
	$(AR) rcs $@ $^
$(CROSS_PROGRAMS:%=$(CROSS_TESTS)/%$(EXE)): %$(EXE): %.o $(CROSS_TESTS)/support.a $(OPENCL)
	$(CROSS_LINK)
$(CROSS_TESTS)/libspy.so: $(CROSS_TESTS)/spy_library.o $(CROSS_TESTS)/support.a $(OTHER_CALLS)
	$(CROSS_LINK) -shared
$(CROSS_TESTS)/forwarded.def: $(CROSS_TESTS)/spy_library.o $(OPENCL)
	$(NM) $< | sed -nE 's/.* T _?(cl[A-Za-z]+).*/\1/p' >$@.watched
	{ echo EXPORTS; llvm-readobj --coff-exports $(OPENCL) | sed -n 's/^ *Name: //p' | grep -vxFf $@.watched | \
	    sed 's/.*/& = OpenCL.&/'; } >$@
$(CROSS_DLLS): %.dll: %.o
	$(CROSS_LINK) -shared

inspect-package: $(PACKAGE).stamp $(OPENCL_HEADERS) $(if $(filter macos,$(SYSTEM)),,$(OPENCL))
	@mkdir -p $(CROSS_TESTS)
	OPENCL="$(CURDIR)/$(OPENCL)" LDFLAGS="$(SYSTEM_LINK_FLAGS)" c_tests/platforms/inspect.sh "$(CURDIR)/$(OUT)" $(VERSION)

run-package: $(CROSS_PROGRAMS:%=$(CROSS_TESTS)/%$(EXE)) $(CROSS_TESTS)/libspy.so $(CROSS_DLLS)
	$(if $(EXE),c_tests/platforms/imports.sh "$(CURDIR)/$(PACKAGE)")
	packaging/cross/with-system.sh $(CLFFTX_PLATFORM) c_tests/platforms/run.sh "$(CURDIR)/$(OUT)" $(CLFFTX_PLATFORM) $(EXTENT)
endif
