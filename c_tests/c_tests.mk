# C and C++ programs that use the staged library as its users do.
# make test-asan-NAME   c_tests/api/NAME.c under AddressSanitizer, on PoCL; CASES picks some of its cases
# make test-plain-NAME  the same without it, on the device of CLFFTX_TEST_DEVICE; `make test` leaves out SLOW_PROGRAMS

C_TESTS = build/c_tests
C_TEST_FLAGS = $(CFLAGS) $(WARNINGS) $(STAGE_CFLAGS) -D_GNU_SOURCE -pthread
C_TEST_HEADERS = $(wildcard c_tests/support/*.h) build/stage.stamp
SUPPORT_OBJECTS = cases.o processes.o device.o job.o dft_fftw.o fixture.o spy.o
REFERENCE_CLFFT ?= /usr/lib/$(shell $(CC) -print-multiarch)/libclFFT.so.2

# `make test` runs these on PoCL under AddressSanitizer, and the others plain: the sanitizer cannot
# live under a memory cap, and would report the other clFFT's leaks.
SANITIZED_PROGRAMS = faults soak patterns planning concurrency lifetime bad_input sequences disk_cache host \
    user_texts signals verify waits tuning two_devices large segments by_name
PLAIN_PROGRAMS = limits differential
# These build too many kernels for `make test`.
SLOW_PROGRAMS = challengers
# Those that need nothing but the library and one device.
PORTABLE_PROGRAMS = $(filter-out waits tuning two_devices large differential,$(SANITIZED_PROGRAMS) $(PLAIN_PROGRAMS))

vpath %.c c_tests/support c_tests/api c_tests/loading
$(C_TESTS)/asan/%: SANITIZER = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
$(C_TESTS)/plain/differential.o: C_TEST_FLAGS += -DREFERENCE_CLFFT='"$(REFERENCE_CLFFT)"'

# --as-needed keeps the library out of the programs that open it by name.
define C_TEST_RULES
$(1)/%.o: %.c $(C_TEST_HEADERS)
	@mkdir -p $(1)
	$$(CC) $$(C_TEST_FLAGS) $$(SANITIZER) -c -o $$@ $$<
$(1)/support.a: $(addprefix $(1)/,$(SUPPORT_OBJECTS))
	$$(AR) rcs $$@ $$^
$(1)/libspy.so: spy_library.c c_tests/support/spy.h
	@mkdir -p $(1)
	$$(CC) $$(C_TEST_FLAGS) -shared -fPIC -o $$@ $$< -Wl,--no-as-needed -lOpenCL -ldl
$(addprefix $(1)/,$(SANITIZED_PROGRAMS) $(PLAIN_PROGRAMS) $(SLOW_PROGRAMS)): %: %.o $(1)/support.a | $(1)/libspy.so $(C_TESTS)/locales
	$$(CC) $$(SANITIZER) -pthread -o $$@ $$^ -Lbuild/stage/lib -Wl,--as-needed -lclFFT -lOpenCL -lfftw3l -lm -ldl
endef
$(foreach flavour,plain asan,$(eval $(call C_TEST_RULES,$(C_TESTS)/$(flavour))))

$(C_TESTS)/locales:
	@mkdir -p $@.new
	localedef -i de_DE -f ISO-8859-1 $@.new/de_DE
	mv $@.new $@

# The leak checker can crash on its own guess at where a thread's variables lie.
C_TEST_ENVIRONMENT = ASAN_OPTIONS=intercept_tls_get_addr=0 LD_LIBRARY_PATH="$(STAGE)/lib$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}" \
    LOCPATH="$(CURDIR)/$(C_TESTS)/locales" LSAN_OPTIONS=suppressions="$(CURDIR)/c_tests/support/leaks.supp":print_suppressions=0

test-asan-%: $(C_TESTS)/asan/%
	$(C_TEST_ENVIRONMENT) scripts/with-driver.sh pocl $< $(CASES)
test-plain-%: $(C_TESTS)/plain/%
	$(C_TEST_ENVIRONMENT) $< $(CASES)

test-loading: $(C_TESTS)/plain/support.a
	CC="$(CC)" CXX="$(CXX)" MAKE="$(MAKE)" WARNINGS="$(WARNINGS)" REFERENCE_CLFFT="$(REFERENCE_CLFFT)" \
	    RELEASE="$(RELEASE)" c_tests/loading/run.sh

TEST_PROGRAMS += $(SANITIZED_PROGRAMS:%=$(C_TESTS)/asan/%) $(addprefix $(C_TESTS)/plain/,$(PLAIN_PROGRAMS) $(SLOW_PROGRAMS))
TEST_TARGETS += $(SANITIZED_PROGRAMS:%=test-asan-%) $(PLAIN_PROGRAMS:%=test-plain-%) test-loading test-gpyfft

# ---- Other people's programs, unchanged. Each command installs what it needs. ----

CLIENTS = gpyfft clfft-client ufo opencv-4.6 opencv-4.5.1
$(CLIENTS:%=test-%): test-%: build/stage.stamp
	c_tests/clients/run.sh $*

# ---- Other drivers and other machines ----

.PHONY: test-loading test-device test-rusticl test-intel test-bundle $(CLIENTS:%=test-%)
DEVICE_PROGRAMS = build/demo $(KERNEL_TEST_PROGRAMS) $(PORTABLE_PROGRAMS:%=$(C_TESTS)/plain/%)
DEVICE_TARGETS = $(DRIVER_TEST_TARGETS) $(PORTABLE_PROGRAMS:%=test-plain-%) test-demo

test-device: $(DEVICE_PROGRAMS)
	@RUNNER="$(MAKE)" scripts/run-tests.sh $(JOBS) $(DEVICE_TARGETS)

test-rusticl test-intel: test-%:
	@scripts/setup.sh test
	@$(MAKE) -s -j$(JOBS) $(DEVICE_PROGRAMS)
	@scripts/with-driver.sh $* $(MAKE) test-device

test-bundle: $(DEVICE_PROGRAMS)
	rm -rf build/bundle
	install -d build/bundle/bin build/bundle/lib build/bundle/loader
	install -s $^ $(C_TESTS)/plain/libspy.so build/bundle/bin
	cp -P build/stage/lib/lib*.so* build/bundle/lib
	strip $(LIBRARIES:build/%=build/bundle/%)
	cp -L "$$($(CC) -print-file-name=libOpenCL.so.1)" build/bundle/loader
	cp -L "$$($(CC) -print-file-name=libfftw3l.so.3)" build/bundle/lib
	cp -r $(C_TESTS)/locales c_tests/kernels/cases build/bundle
	install scripts/run-tests.sh build/bundle
	install c_tests/bundle.sh build/bundle/run
