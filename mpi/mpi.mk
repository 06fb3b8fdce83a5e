# libclfftx_mpi, which `make` builds and `make install` installs where there is an mpicc. MPICC names another; an
# empty MPICC leaves it out.
# make test-mpi          its tests, on 1 to 4 ranks
# make test-mpi-python   those of clfftx.mpi
# make test-mpi-random   seeded random transforms; MPI_SEEDS is the first seed and their count
# make test-mpi-huge     one message of more than 2^31 bytes; of so many elements with MPI_HUGE_DEPTH=1029, in 50 GiB
# make bench-mpi         256^3 on two ranks, against FFTW and the bare transfers; see MPI_RANKS and MPI_BENCH_FLAGS

MPICC ?= mpicc
MPI_SEEDS ?= 0 25
MPI_RANKS ?= 2
MPI_HUGE_DEPTH ?= 260
MPI_OUT = build/mpi
MPI_LIBRARY = $(MPI_OUT)/libclfftx_mpi.so.0
MPI_FILES = $(call package_files,clfftx_mpi) :$(notdir $(MPI_LIBRARY)) :libclfftx_mpi.so
MPI_PACKAGES = libopenmpi-dev openmpi-bin

.PHONY: install-mpi uninstall-mpi test-mpi test-mpi-python test-mpi-random test-mpi-huge bench-mpi
uninstall: uninstall-mpi

# Root may not see the user's mpicc, but then finds the library built.
ifneq ($(if $(CLFFTX_PLATFORM),,$(and $(MPICC),$(wildcard $(MPI_LIBRARY))$(shell command -v $(MPICC)))),)
all build/stage.stamp: $(MPI_LIBRARY)
install: install-mpi
endif

# With the drop-in's packages and features, so that cargo reuses what it has compiled for that.
$(MPI_OUT)/libclfftx_mpi.a: $(STATIC_LIBRARY) $(wildcard mpi/Cargo.toml mpi/build.rs mpi/src/*.* mpi/src/*/*)
	MPICC="$(MPICC)" $(CARGO) build --profile $(CARGO_PROFILE) -p clfftx -p clfftx-tool -p clfftx-mpi \
	    --features c-api,clfftx-mpi/system
	install -D -m 644 -t $(@D) $(RELEASE)/libclfftx_mpi.rlib $(RELEASE)/libclfftx_mpi.a

# It has a private copy of all that it needs of clfftx.
$(MPI_LIBRARY): $(MPI_OUT)/libclfftx_mpi.a mpi/include/clfftx_mpi.h mpi/exports.map $(HEADERS)
	$(MPICC) $(CFLAGS) $(WARNINGS) -DCL_TARGET_OPENCL_VERSION=120 -Iinclude -Impi/include -shared -fPIC -o $@ \
	    -Wl,-soname,$(@F),--version-script=mpi/exports.map,-z,nodelete,-z,defs,-z,now,--gc-sections,-S $(LDFLAGS) \
	    $$(grep -oE 'clfftxMpi\w+\(' mpi/include/clfftx_mpi.h | sed 's/^/-Wl,-u,/; s/($$//') \
	    mpi/src/create.c $< $(STATIC_NEEDS)

install-mpi: $(MPI_LIBRARY)
	install -D -C -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" mpi/include/clfftx_mpi.h
	install -D -C -m 755 -t "$(DESTDIR)$(LIBDIR)" $<
	ln -sf $(<F) "$(DESTDIR)$(LIBDIR)/libclfftx_mpi.so"
	$(call install_package,clfftx_mpi,CLFFTX_MPI,$(VERSION),clfftx::mpi,mpi/)

uninstall-mpi:
	rm -f "$(DESTDIR)$(INCLUDEDIR)/clfftx_mpi.h"
	for file in $(MPI_FILES); do rm -f "$(DESTDIR)$(LIBDIR)/$${file#*:}" || exit; done
	rmdir "$(DESTDIR)$(LIBDIR)/cmake/clfftx_mpi" 2>/dev/null || true

# ---- Programs ----

BUILD_WITH_MPI = mkdir -p $(@D) && $(MPICC) $(CFLAGS) $(WARNINGS) $(STAGE_CFLAGS) -D_GNU_SOURCE -o $@ \
    $(filter %.c,$^) $(STAGE_LDFLAGS) -lclfftx_mpi -lOpenCL -lm
MPI_TEST_SUPPORT = mpi/tests/world.c mpi/tests/world.h c_tests/support/device.c build/stage.stamp
MPI_TEST_PROGRAMS = $(addprefix $(MPI_OUT)/,transforms failures huge interface libspy.so) build/examples/mpi/poisson
TEST_TARGETS += test-mpi test-mpi-python
TEST_PROGRAMS += $(MPI_TEST_PROGRAMS)

$(MPI_OUT)/transforms $(MPI_OUT)/huge: $(MPI_OUT)/%: mpi/tests/%.c $(MPI_TEST_SUPPORT)
	$(BUILD_WITH_MPI)

$(MPI_OUT)/failures: mpi/tests/failures.c c_tests/support/spy.c c_tests/support/processes.c $(MPI_TEST_SUPPORT)
	$(BUILD_WITH_MPI) -ldl

$(MPI_OUT)/libspy.so: $(C_TESTS)/plain/libspy.so
	install -D $< $@

# Cargo would compile the library again for a test.
$(MPI_OUT)/interface: mpi/tests/interface.rs $(MPI_OUT)/libclfftx_mpi.a
	MAKEFLAGS= rustc --edition 2021 -D warnings -C linker=$(MPICC) -L dependency=$(RELEASE)/deps -o $@ $< \
	    --extern clfftx=$(RELEASE)/libclfftx.rlib --extern clfftx_mpi=$(MPI_OUT)/libclfftx_mpi.rlib

build/examples/mpi/%: examples/mpi/%.c build/stage.stamp
	$(BUILD_WITH_MPI)

build/bench/mpi: $(wildcard bench/mpi/*) c_tests/support/device.c build/stage.stamp
	$(BUILD_WITH_MPI) -lclfftx -lfftw3f_mpi -lfftw3f

test-mpi: $(MPI_TEST_PROGRAMS)
	mpi/tests/run.sh

test-mpi-python: build/python/wheel.stamp
	$(WITH_WHEEL) "$(CURDIR)/mpi/tests/package_runs.py"

test-mpi-random: $(MPI_OUT)/transforms
	for ranks in 2 3 4 6; do mpi/tests/ranks.sh $$ranks $< $(MPI_SEEDS) || exit; done

test-mpi-huge: $(MPI_OUT)/huge
	mpi/tests/ranks.sh 2 $< $(MPI_HUGE_DEPTH)

# Each rank's PoCL gets one core, as its FFTW does.
bench-mpi:
	@scripts/setup.sh packages $(MPI_PACKAGES) libfftw3-mpi-dev
	@$(MAKE) -s build/bench/mpi
	POCL_MAX_PTHREAD_COUNT=1 mpi/tests/ranks.sh $(MPI_RANKS) --bind-to core:overload-allowed build/bench/mpi $(MPI_BENCH_FLAGS)
