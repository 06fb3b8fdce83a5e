"""Queues, events, threads, processes and the installed package."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import clfftx
import numpy as np
import pyopencl as cl
import pyopencl.tools
import pytest
import scipy.fft
from clfftx.fft import fft
from support import Draw, assert_close, get, put

X = Draw("runtime").values(8, "c8")
BINS = scipy.fft.fft(X)
COMPLETE = cl.command_execution_status.COMPLETE


def run(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True, timeout=600
    )
    return done.returncode, done.stdout + done.stderr


def gated_copy(to, x):
    """Copies on a queue of its own once the returned event is set."""
    gate, other = cl.UserEvent(to.context), cl.CommandQueue(to.context)
    to.add_event(cl.enqueue_copy(other, to.base_data, x.base_data, wait_for=[gate]))
    other.flush()
    return gate


@pytest.mark.parametrize("dtype", ["c8", ">c8"])
def test_the_inputs_events_are_awaited(queue, dtype):
    x, later = put(queue, np.zeros(8, dtype)), put(queue, X.astype(dtype))
    get(fft(x))
    gate = gated_copy(x, later)
    bins = fft(x)
    is_early = bins.events[-1].command_execution_status == COMPLETE
    gate.set_status(COMPLETE)
    assert not is_early
    assert_close(bins.with_queue(cl.CommandQueue(queue.context)), BINS)


def test_the_outputs_events_are_awaited_and_do_not_pile_up(queue):
    x, out = put(queue, X), put(queue, X)
    get(fft(x, out=out))
    gate = gated_copy(out, x)
    for _ in range(20):
        fft(x, out=out)
    gate.set_status(COMPLETE)
    assert len(out.events) == 1
    assert_close(out, BINS)


def test_a_queue_may_be_out_of_order(queue):
    x = put(cl.CommandQueue(queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE), X)
    for _ in range(10):
        x = fft(fft(x, norm="ortho"), norm="ortho")
    assert_close(x, X)


def test_a_buffer_is_reused_only_when_nothing_needs_it(queue):
    x = put(queue, X)
    clfftx.clear_cache()

    def is_reused(use):
        result = fft(x)
        address, kept = result.base_data.int_ptr, use(result)
        queue.finish()
        del result
        again = fft(x)
        return again.base_data.int_ptr == address and kept is not again

    assert any(is_reused(lambda result: None) for _ in range(20))
    for use in (lambda result: result[2:], lambda result: cl.Buffer.from_int_ptr(result.base_data.int_ptr)):
        clfftx.clear_cache()
        assert not is_reused(use)


def test_a_result_that_another_queue_reads_is_not_overwritten(queue):
    x, zeros, other = put(queue, X), put(queue, 0 * X), cl.CommandQueue(queue.context)
    clfftx.clear_cache()
    get(fft(fft(x).with_queue(other)))
    gate = cl.UserEvent(queue.context)
    cl.enqueue_barrier(other, wait_for=[gate])
    twice = fft(fft(x).with_queue(other))
    others = [fft(zeros) for _ in range(3)]
    queue.finish()
    gate.set_status(COMPLETE)
    assert_close(twice, scipy.fft.fft(BINS))
    assert not any(get(each).any() for each in others)


def test_a_result_may_be_released(queue):
    x = put(queue, X)
    for _ in range(3):
        bins = fft(x)
        assert_close(bins, BINS)
        bins.data.release()


def test_a_pending_upload_is_not_waited_for(queue):
    x, out = put(queue, X), cl.array.empty(queue, 8, "c8")
    get(fft(x, out=out))
    gate = cl.UserEvent(queue.context)
    out.add_event(cl.enqueue_copy(queue, out.data, X, wait_for=[gate], is_blocking=False))
    fft(x, out=out)
    gate.set_status(COMPLETE)
    assert_close(out, BINS)


def test_workers_are_only_remembered():
    with clfftx.fft.set_workers(-1), scipy.fft.set_workers(-1):
        assert clfftx.fft.get_workers() == scipy.fft.get_workers()
    assert clfftx.fft.get_workers() == 1


def test_an_arrays_allocator_makes_its_result(queue):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    bins = fft(cl.array.to_device(queue, X, allocator=pool))
    assert bins.allocator is pool and pool.active_blocks >= 1
    np.testing.assert_allclose(bins.get(), BINS, atol=1e-5)


def test_bad_device_arrays_are_refused(queue):
    x, foreign = put(queue, X), cl.CommandQueue(cl.Context([queue.device]))
    with pytest.raises(ValueError, match="no queue"):
        fft(x.with_queue(None))
    with pytest.raises(ValueError, match="context"):
        fft(x, out=put(foreign, X))
    for dtype in ("c8", "i8"):
        with pytest.raises(ValueError, match="buffer|bytes"):
            fft(cl.array.Array(queue, 8, dtype, data=x.base_data, offset=24))


def test_the_cache_is_bounded():
    for fs in range(1, 80):
        clfftx.signal.spectrogram(X, fs, nperseg=2, detrend=False, return_onesided=False)
    assert len(clfftx._recipe._shared_plans) == 64
    clfftx.clear_cache()
    assert len(clfftx._recipe._shared_plans) == 0


def test_threads_share_plans(queue):
    def work(number):
        own = (None, queue, cl.CommandQueue(queue.context))[number % 3]
        for factor in range(1, 30):
            x = put(own, X * factor * number)
            assert_close(fft(x), BINS * factor * number)
            assert_close(clfftx.signal.fftconvolve(x, X[:2] * factor), np.convolve(get(x), X[:2] * factor))
            if number == 1 and factor % 10 == 0:
                clfftx.clear_cache()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(1, 7)))


def test_other_threads_run_while_a_plan_is_built(tmp_path):
    """The build's log is a pipe, so it waits until another thread of the interpreter reads that."""
    os.mkfifo(tmp_path / "record")
    program = f"""if True:
        import threading, numpy, clfftx
        clfftx.get_device()
        building = threading.Thread(target=clfftx.Plan, args=(8, "c8"))
        building.start()
        building.join(1)
        print("building:", building.is_alive(), open({str(tmp_path / "record")!r}).read())
        building.join()
    """
    assert "building: True" in run("-c", program, CLFFTX_LOG_FILE=str(tmp_path / "record"))[1]


def test_use_after_a_fork_raises():
    program = """if True:
        import os, sys, numpy, clfftx
        def in_child(action):
            if os.fork() == 0:
                try: print(action(), flush=True)
                except clfftx.Error as error: print("refused:", error, flush=True)
                clfftx.clear_cache()
                sys.exit()
            assert os.wait()[1] == 0
        x = numpy.ones(8, "c8")
        in_child(lambda: clfftx.fft.fft(x)[0].real)
        import pyopencl
        in_child(lambda: clfftx.fft.fft(x))
        del sys.modules["pyopencl"]
        plan = clfftx.Plan(8, "c8")
        plan.forward(x)
        for action in (lambda: clfftx.fft.fft(x), lambda: plan.forward(x), plan.describe, clfftx.devices):
            in_child(action)
        print(plan.forward(x)[0].real)
    """
    status, output = run("-c", program)
    assert (status, output.count("8.0\n"), output.count("refused: this process was forked")) == (0, 2, 5), output


def test_exit_while_a_daemon_thread_transforms():
    program = """if True:
        import threading, numpy, clfftx
        x, has_run = numpy.ones(8, "c8"), threading.Event()
        def work():
            while True:
                clfftx.fft.fft(x)
                has_run.set()
        threading.Thread(target=work, daemon=True).start()
        has_run.wait()
    """
    assert run("-c", program) == (0, "")


def test_choosing_a_device():
    chosen = clfftx.get_device()
    assert chosen in set(clfftx.devices()) and chosen.fast_length(1021) >= 1021
    for wanted in (chosen, chosen.number, None):
        clfftx.set_device(wanted)
        assert clfftx.get_device() == chosen
    with pytest.raises(clfftx.NoDeviceError, match=re.escape(chosen.name)):
        clfftx.set_device("an abacus")
    assert "no device matches" in run("-m", "clfftx", CLFFTX_DEVICE="an abacus")[1]


def test_a_device_without_doubles_says_so(monkeypatch):
    monkeypatch.setenv("CLFFTX_DEVICE_PROFILE", "fp64=0")
    clfftx.clear_cache()
    with pytest.raises(NotImplementedError, match="no double precision"):
        fft([1, 2, 3])


def test_the_command_lists_and_checks(tmp_path):
    status, output = run("-m", "clfftx", "--device", str(clfftx.get_device().number))
    assert status == 0 and clfftx.get_device().name in output and "float32: right" in output, output
    status, output = run("-m", "clfftx", OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="")
    assert status == 1 and "apt install" in output, output


def test_only_numpy_is_imported():
    program = "import sys, clfftx; clfftx.fft.fft([], 2); print({'scipy', 'pyopencl'} & set(sys.modules))"
    assert run("-c", program) == (0, "set()\n")


def test_the_manuals_examples_run():
    root = Path(__file__).parents[2]
    for page in ("README.md", "docs/python.md"):
        blocks = re.findall(r"^```python\n(.*?)^```", (root / page).read_text(), re.DOTALL | re.MULTILINE)
        status, output = run("-c", "\n".join(blocks))
        assert blocks and status == 0, output
