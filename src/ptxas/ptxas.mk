# make test-ptxas   assembles generated PTX with NVIDIA's ptxas, which it installs from PyPI

PTXAS_VERSION = 12.9.86
PTXAS_HOME = build/ptxas-$(PTXAS_VERSION)
PTXAS = $(PTXAS_HOME)/packages/nvidia/cuda_nvcc/bin/ptxas

.PHONY: test-ptxas
TEST_PROGRAMS += $(PTXAS)
TEST_TARGETS += test-ptxas

$(PTXAS):
	python3 -m venv $(PTXAS_HOME)
	$(PTXAS_HOME)/bin/pip install --quiet --disable-pip-version-check --upgrade --target $(PTXAS_HOME)/packages \
	    nvidia-cuda-nvcc-cu12==$(PTXAS_VERSION)

# cargo succeeds when its filter matches no test, so the count is checked.
test-ptxas: $(PTXAS)
	PTXAS="$(abspath $(PTXAS))" $(CARGO) test --lib ptxas:: -- --ignored --nocapture | tee build/ptxas.log
	@grep -q '^test result: ok. 1 passed' build/ptxas.log
