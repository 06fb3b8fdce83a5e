# Real kernels against a long-double reference. README.md in this folder describes the program.
include c_tests/harness/harness.mk

KERNEL_TESTS = build/kernels/kernel-tests
KERNEL_TEST_PROGRAMS = $(KERNEL_TESTS)

$(KERNEL_TESTS): $(call harness_objects,c_tests/kernels) | build/stage.stamp
	@mkdir -p $(@D)
	$(CXX) -o $@ $^ $(LDFLAGS) -Wl,-rpath,'$$ORIGIN' $(STAGE_LDFLAGS) -pthread -lOpenCL -lfftw3l -ldl

kernel_cases = $(patsubst %,c_tests/kernels/cases/%.txt,$(1))
SMALL_KERNEL_CASES = $(call kernel_cases,families layouts callbacks extensions)
OCLGRIND = CLFFTX_TEST_DEVICE=Oclgrind oclgrind --num-threads 1 --check-api
# Unoptimised, because Oclgrind reports the optimiser's speculative loads as races, and its check for
# uninitialised values corrupts optimised kernels.
oclgrind = $(OCLGRIND) --data-races --build-options "-cl-opt-disable $(1)"
SMALL_DEVICE = $(call oclgrind) --local-mem-size 16384 --max-wgsize 64

test-kernels-cpu: $(KERNEL_TESTS)
	$< $(call kernel_cases,families layouts callbacks) --profile cpu

test-kernels-gpu: $(KERNEL_TESTS)
	$< $(call kernel_cases,families callbacks extensions signals trailing) --profile gpu

# Oclgrind runs the CPU-shaped kernels only when optimised. Their groups have one work-item.
test-kernels-oclgrind: $(KERNEL_TESTS)
	$(OCLGRIND) $< $(SMALL_KERNEL_CASES) --profile cpu
	$(call oclgrind) --uninitialized $< $(call kernel_cases,families) --profile gpu

# The second device's compiler has no double type at all.
test-kernels-small-device: $(KERNEL_TESTS)
	$(SMALL_DEVICE) $< $(call kernel_cases,families callbacks) --profile gpu
	$(call oclgrind,-cl-ext=-cl_khr_fp64) --disable-pch --local-mem-size 16384 --max-wgsize 1 \
	    $< $(call kernel_cases,families) --profile gpu,fp64=0

# What `make test` has no time for. It runs these lists in other shapes.
.PHONY: test-kernels-slow
test-kernels-slow: $(KERNEL_TESTS) test-plain-challengers
	$< $(call kernel_cases,extensions signals) --profile cpu
	$< $(call kernel_cases,layouts) --profile gpu
	$< --random 100 --seed 1 --max-points 4000
	$(SMALL_DEVICE) $< $(call kernel_cases,layouts extensions) --profile gpu

TEST_PROGRAMS += $(KERNEL_TESTS)
DRIVER_TEST_TARGETS = test-kernels-cpu test-kernels-gpu
TEST_TARGETS += $(DRIVER_TEST_TARGETS) test-kernels-oclgrind test-kernels-small-device
