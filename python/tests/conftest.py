import os

import clfftx
import pyopencl as cl
import pytest


def pytest_addoption(parser):
    parser.addoption("--seeds", default="0..3", help="the seeds of each function's random calls, as FIRST..END")
    parser.addoption("--longest", type=int, default=12, help="about the longest axis of those calls")


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(*map(int, metafunc.config.getoption("seeds").split(".."))))


def pytest_configure():
    os.environ["CLFFTX_DEVICE"] = os.environ.get("CLFFTX_TEST_DEVICE", "")
    os.environ["CLFFTX_TUNING_FILE"] = "off"


def pytest_report_header():
    return f"{clfftx.__file__} on {clfftx.get_device().name}"


@pytest.fixture(scope="session")
def queue():
    return cl.CommandQueue(cl.Context([cl.Device.from_int_ptr(clfftx.get_device().int_ptr)]))


@pytest.fixture(params=["numpy", "pyopencl"])
def place(request, queue):
    """The queue for a test's arrays, or None for the host."""
    return queue if request.param == "pyopencl" else None


@pytest.fixture
def longest(request):
    return request.config.getoption("longest")


def pytest_terminal_summary(terminalreporter):
    """In the form that scripts/run-tests.sh adds up."""
    passed, failed, errors = (len(terminalreporter.stats.get(key, [])) for key in ("passed", "failed", "error"))
    terminalreporter.write_line(f"{passed} passed, {failed + errors} failed")
