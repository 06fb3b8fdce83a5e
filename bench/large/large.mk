# make bench-large        times and checks arrays in segments, on the host and on two queues; LARGE_FLAGS goes to it
# make test-large-random  SEEDS random transforms of each of those kinds, on the device of CLFFTX_TEST_DEVICE

.PHONY: bench-large test-large-random
SEEDS ?= 100

build/bench/large: bench/large/large.c c_tests/support/device.c build/stage.stamp
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(WARNINGS) $(STAGE_CFLAGS) -D_GNU_SOURCE -o $@ $(filter %.c,$^) $(STAGE_LDFLAGS) -lclFFT -lOpenCL -lm
TEST_PROGRAMS += build/bench/large

bench-large: build/bench/large
	$< $(LARGE_FLAGS)

test-large-random:
	CLFFTX_SPLIT_SEEDS=$(SEEDS) $(CARGO) test --lib api::tests -- --ignored
