# make bench         run the benchmark on the best device; BENCH_FLAGS goes to the program
# make bench-bundle  copy the benchmark and the kernel tests, with their libraries, into build/bench-bundle

.PHONY: bench bench-bundle
BENCH = build/bench/bench
BENCH_FLAGS ?= --csv build/bench/results.csv
FFTW_LIBRARIES = fftw3_threads fftw3f_threads fftw3 fftw3f fftw3l
system_library = $(realpath $(shell $(CC) -print-file-name=$(1)))

# The program finds the libraries that it races, and its case lists, beside itself.
$(BENCH): $(call harness_objects,bench)
	@mkdir -p $(@D)
	$(CXX) -o $@ $^ $(LDFLAGS) -Wl,-rpath,'$$ORIGIN' -pthread -lOpenCL -ldl $(addprefix -l,$(FFTW_LIBRARIES))
	ln -sf ../lib/libclFFT.so.2 build/bench/libclFFT.so.2
	ln -sfn ../../bench/cases build/bench/cases
	$(if $(call system_library,libclFFT.so.2),ln -sf $(call system_library,libclFFT.so.2) build/bench/original-clFFT.so)

build/bench/vkfft/vkFFT.h:
	bench/fetch-vkfft.sh $(@D)

# The warning that is off arises inside VkFFT's inlined code.
build/bench/vkfft.so: bench/vkfft_module.c bench/vkfft_module.h build/bench/vkfft/vkFFT.h
	$(CC) -O2 $(HARNESS_FLAGS) -Wno-maybe-uninitialized -isystem build/bench/vkfft -fPIC -shared $< -o $@ -lOpenCL -lm

bench:
	@scripts/setup.sh demo
	@scripts/setup.sh packages g++ libclfft-dev libfftw3-dev python3-venv
	@$(MAKE) -j$(JOBS) build/lib/libclFFT.so.2 $(BENCH) build/bench/vkfft.so
	$(BENCH) $(BENCH_FLAGS)

BUNDLE = build/bench-bundle
bench-bundle: build/lib/libclFFT.so.2 $(BENCH) build/bench/vkfft.so $(KERNEL_TEST_PROGRAMS)
	rm -rf $(BUNDLE)
	mkdir -p $(BUNDLE)
	cp -L $^ build/bench/original-clFFT.so $(BUNDLE)
	$(foreach name,libOpenCL.so.1 $(FFTW_LIBRARIES:%=lib%.so.3),cp $(call system_library,$(name)) $(BUNDLE)/$(name) &&) true
	strip --strip-unneeded $(BUNDLE)/*
	cp -r bench/cases $(BUNDLE)
	cp -r c_tests/kernels/cases $(BUNDLE)/kernel-cases
	@du -sh $(BUNDLE)
