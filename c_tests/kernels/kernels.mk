# Real kernels against a long-double reference. README.md in this folder describes the program.
include c_tests/harness/harness.mk

KERNEL_TESTS = build/kernels/kernel-tests
KERNEL_TEST_PROGRAMS = $(KERNEL_TESTS)

$(KERNEL_TESTS): $(call harness_objects,c_tests/kernels) | build/stage.stamp
	@mkdir -p $(@D)
	$(CXX) -o $@ $^ $(LDFLAGS) -Wl,-rpath,'$$ORIGIN' $(STAGE_LDFLAGS) -lclFFT -lOpenCL -lfftw3l

KERNEL_CASES = $(wildcard c_tests/kernels/cases/*.txt)
OCLGRIND = CLFFTX_TEST_DEVICE=Oclgrind oclgrind --data-races --uninitialized --check-api

test-kernels-cpu test-kernels-gpu: test-kernels-%: $(KERNEL_TESTS)
	$< $(KERNEL_CASES) --profile $*

test-kernels-oclgrind: $(KERNEL_TESTS)
	$(OCLGRIND) $< $(KERNEL_CASES) --profile gpu

TEST_PROGRAMS += $(KERNEL_TESTS)
DRIVER_TEST_TARGETS = test-kernels-cpu test-kernels-gpu
TEST_TARGETS += $(DRIVER_TEST_TARGETS) test-kernels-oclgrind
