# make weights   fits src/device/weights/h100.rs again from the stored timings; it needs no device

.PHONY: weights
WEIGHTS_PROGRAM = $(RELEASE)/examples/weights
FIT_PYTHON = build/fit/bin/python

$(FIT_PYTHON):
	python3 -m venv --clear build/fit
	build/fit/bin/pip install --quiet --disable-pip-version-check numpy==2.1.3 scipy==1.14.1 || { rm -r build/fit; false; }

# One thread keeps the order of sums, and so the result, the same from run to run.
weights: $(FIT_PYTHON)
	@scripts/setup.sh packages xz-utils
	$(CARGO) build --release --package clfftx --features tuning --example weights
	xz --decompress --stdout bench/weights/h100.txt.xz > build/fit/timings.txt
	$(WEIGHTS_PROGRAM) amounts < build/fit/timings.txt > build/fit/amounts.json
	OPENBLAS_NUM_THREADS=1 $(FIT_PYTHON) bench/weights/fit.py "an H100" $(FIT_FLAGS) \
	    < build/fit/amounts.json > build/fit/h100.rs
	cp build/fit/h100.rs src/device/weights/h100.rs
