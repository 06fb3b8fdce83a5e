# Real kernels against a long-double reference. README.md in this folder describes the program.
include c_tests/harness/harness.mk

KERNEL_TESTS = build/kernels/kernel-tests
KERNEL_TEST_PROGRAMS = $(KERNEL_TESTS)

$(KERNEL_TESTS): $(call harness_objects,c_tests/kernels) | build/stage.stamp
	@mkdir -p $(@D)
	$(CXX) -o $@ $^ $(LDFLAGS) -Wl,-rpath,'$$ORIGIN' $(STAGE_LDFLAGS) -lclFFT -lOpenCL -lfftw3l

kernel_cases = $(patsubst %,c_tests/kernels/cases/%.txt,$(1))
SMALL_KERNEL_CASES = $(call kernel_cases,families layouts callbacks extensions)
OCLGRIND = CLFFTX_TEST_DEVICE=Oclgrind oclgrind --num-threads 1 --data-races --check-api

test-kernels-cpu: $(KERNEL_TESTS)
	$< $(SMALL_KERNEL_CASES) --profile cpu

test-kernels-gpu: $(KERNEL_TESTS)
	$< $(SMALL_KERNEL_CASES) $(call kernel_cases,trailing) --profile gpu

# Oclgrind's check for uninitialised values corrupts optimised kernels, and unoptimised ones are slow.
test-kernels-oclgrind: $(KERNEL_TESTS)
	$(OCLGRIND) --uninitialized --build-options -cl-opt-disable $< $(call kernel_cases,families) --profile gpu

test-kernels-small-device: $(KERNEL_TESTS)
	$(OCLGRIND) --local-mem-size 16384 --max-wgsize 64 $< $(SMALL_KERNEL_CASES) --profile gpu
	$(OCLGRIND) --local-mem-size 16384 --max-wgsize 1 $< $(call kernel_cases,families) --profile gpu,fp64=0
	$(OCLGRIND) $< $(call kernel_cases,families) --profile cpu

TEST_PROGRAMS += $(KERNEL_TESTS)
DRIVER_TEST_TARGETS = test-kernels-cpu test-kernels-gpu
TEST_TARGETS += $(DRIVER_TEST_TARGETS) test-kernels-oclgrind test-kernels-small-device
