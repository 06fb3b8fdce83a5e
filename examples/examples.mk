# make examples   build them into build/examples

EXAMPLES = $(patsubst examples/%.c,build/examples/%,$(wildcard examples/*.c))
EXAMPLE_SUPPORT = $(wildcard examples/support/*) c_tests/support/device.c c_tests/support/check.h
EXAMPLE_LIBRARY = -lclFFT
BUILD_EXAMPLE = mkdir -p $(@D) && $(CC) $(CFLAGS) $(WARNINGS) $(STAGE_CFLAGS) -Iexamples/support -o $@ \
    $(filter %.c,$^) $(STAGE_LDFLAGS) $(EXAMPLE_LIBRARY) -lOpenCL -lm

.PHONY: examples test-examples
TEST_TARGETS += test-examples
TEST_PROGRAMS += $(EXAMPLES)

examples: $(EXAMPLES)

build/examples/legacy: EXAMPLE_LIBRARY = -lclAmdFft.Runtime
build/examples/legacy_dlopen: EXAMPLE_LIBRARY = -ldl
build/examples/spectrogram: EXAMPLE_LIBRARY += -lsndfile -lpng

build/examples/%: examples/%.c $(EXAMPLE_SUPPORT) build/stage.stamp
	$(BUILD_EXAMPLE)

build/examples/print_pgm: examples/tests/print_pgm.c $(EXAMPLE_SUPPORT) build/stage.stamp
	$(BUILD_EXAMPLE)

test-examples: $(EXAMPLES) build/examples/print_pgm
	examples/tests/run.sh
