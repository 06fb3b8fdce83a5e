# make wheel              the Python package for this machine, in build/python/wheel
# make wheels             a wheel for each of PLATFORMS, in dist/
# make wheel-PLATFORM     one of them
# make test-python-long   many more random calls against SciPy, on longer axes
# make bench-python       the package against CuPy, PyTorch and SciPy; PYTHON_BENCH_FLAGS goes to the program

PYTHON_TOOLS = build/python/tools/bin
PYTHON_SOURCES = pyproject.toml python/Cargo.toml $(wildcard python/src/* python/clfftx/*.*)
# Runs Python, outside the checkout, with the wheel installed.
WITH_WHEEL = python/tests/with-wheel.sh

.PHONY: wheel wheels $(PLATFORMS:%=wheel-%) test-python test-python-long lint-python bench-python
TEST_PROGRAMS += build/python/wheel.stamp
TEST_TARGETS += test-python
lint: lint-python

build/python/tools.stamp: python/requirements.txt
	@scripts/setup.sh packages python3-venv
	python3 -m venv build/python/tools
	$(PYTHON_TOOLS)/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	@touch $@

wheel: build/python/wheel.stamp
build/python/wheel.stamp: build/python/tools.stamp $(STATIC_LIBRARY) $(PYTHON_SOURCES)
	rm -rf build/python/wheel
	MAKEFLAGS= $(PYTHON_TOOLS)/maturin build --release --features as-in-make --compatibility linux --out build/python/wheel
	@touch $@

wheels: $(PLATFORMS:%=wheel-%)

$(PLATFORMS:%=wheel-%): wheel-%: build/python/tools.stamp
	@scripts/setup.sh packages jq
	packaging/cross/with-toolchain.sh $* python/wheel.sh "$(DIST)"

test-python: build/python/wheel.stamp
	$(WITH_WHEEL) -m pytest -p no:cacheprovider "$(CURDIR)/python/tests"

test-python-long: build/python/wheel.stamp
	$(WITH_WHEEL) -m pytest -p no:cacheprovider "$(CURDIR)/python/tests" -k random --seeds 3..40 --longest 70

lint-python: build/python/tools.stamp
	$(PYTHON_TOOLS)/mypy --cache-dir build/python/mypy --disallow-untyped-defs --ignore-missing-imports \
	    python/clfftx bench/package.py

bench-python: build/python/wheel.stamp
	$(WITH_WHEEL) "$(CURDIR)/bench/package.py" $(PYTHON_BENCH_FLAGS)
