# make test-compilers   builds each GPU's kernels with a compiler for it; GPUS and CASES narrow that, as lists between `;`
# make test-zink        the device tests on Mesa's zink

.PHONY: test-compilers test-compilers-quick test-zink
TEST_PROGRAMS += build/compilers/build_kernel
TEST_TARGETS += test-compilers-quick

build/compilers/build_kernel: src/compilers/build_kernel.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(WARNINGS) -DCL_TARGET_OPENCL_VERSION=120 -o $@ $< -lOpenCL

test-compilers-quick: GPUS = radeon-vii;iris-xe;mesa-navi21;rtx2080
test-compilers-quick: CASES = c2c f32 4096 256;c2c f32 8192 256;c2c f32 61 256

# cargo succeeds when its filter matches no test, so the count is checked.
test-compilers test-compilers-quick: build/compilers/build_kernel $(PTXAS)
	PTXAS="$(abspath $(PTXAS))" CLFFTX_TEST_GPUS="$(GPUS)" CLFFTX_TEST_CASES="$(CASES)" \
	    $(CARGO) test --lib compilers:: -- --ignored --nocapture | tee build/$@.log
	@grep -q '^test result: ok. 1 passed' build/$@.log

test-zink:
	@scripts/setup.sh test
	@$(MAKE) -s -j$(JOBS) test-bundle
	JOBS=$(JOBS) scripts/with-gpu-tools.sh zink build/bundle/run
