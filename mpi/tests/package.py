"""clfftx.mpi against SciPy, on any number of ranks. The arguments name the checks, of which `lifetimes` ends MPI."""

import copy
import gc
import sys

import clfftx
import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
import scipy.fft
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
is_culprit = rank == size - 1
queue = cl.CommandQueue(cl.Context([cl.Device.from_int_ptr(clfftx.get_device().int_ptr)]))


def noise(shape, dtype):
    parts = np.random.default_rng(1).uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def assert_close(given, whole, box, dtype):
    given = given.get() if isinstance(given, cl.array.Array) else given
    assert (given.shape, given.dtype) == (whole[box].shape, dtype)
    error = np.sqrt(world.allreduce(np.sum(abs(given - whole[box]) ** 2))) / np.linalg.norm(whole)
    assert error < (3.5e-7 if np.dtype(dtype).char in "fF" else 9e-16), error


def check(plan, signal, spectrum, in_box, out_box, spectrum_type):
    x = signal[in_box].copy()
    y = plan.forward(x)
    assert np.array_equal(x, signal[in_box])
    assert_close(y, spectrum, out_box, spectrum_type)
    assert_close(plan.backward(y), signal, in_box, signal.dtype)


def refused(kind, text, call):
    with pytest.raises(kind, match=text) as caught:
        call()
    assert len(set(world.allgather((caught.type, str(caught.value))))) == 1


def half_spectra():
    signal = noise((4, 4, 5), np.float64)
    in_box, out_box = clfftx.mpi.boxes(world, signal.shape, signal.dtype)
    plan = clfftx.mpi.Plan(world, signal.shape, signal.dtype, in_box, out_box)
    assert plan.exchanges == min(size - 1, 1)
    check(plan, signal, scipy.fft.rfftn(signal), in_box, out_box, np.complex128)


def kinds_with_empty_ranks():
    signal = noise((4, 6), np.float32)
    in_box = (slice(None),) if rank == 0 else (slice(0, 0), slice(2, 1))
    out_box = (slice(-4, None), slice(None, 99)) if is_culprit else (slice(4, None),)
    plan = clfftx.mpi.Plan(world, (4, 6), "f4", in_box, out_box, kinds=("dct2", "dst3"), norm="ortho", message_bytes=10)
    spectrum = scipy.fft.dst(scipy.fft.dct(signal.astype(float), 2, axis=0, norm="ortho"), 3, axis=1, norm="ortho")
    check(plan, signal, spectrum, in_box, out_box, np.float32)


SIGNAL = noise((9, 9), np.complex64)
SPECTRUM = scipy.fft.fftn(SIGNAL.astype(complex))
IN_BOX, OUT_BOX = clfftx.mpi.boxes(world, SIGNAL.shape, SIGNAL.dtype)


def make(**changes):
    """The culprit's plan has the changes."""
    given = {"shape": SIGNAL.shape, "dtype": SIGNAL.dtype, "in_box": IN_BOX, "out_box": OUT_BOX}
    return clfftx.mpi.Plan(world, **{**given, **(changes if is_culprit else {})})


def layouts():
    plan, x = make(), SIGNAL[IN_BOX]
    for given in np.asfortranarray(x), x[::-1].copy()[::-1], x.astype(">c16"), x.tolist():
        assert_close(plan.forward(given), SPECTRUM, OUT_BOX, np.complex64)
    out = np.zeros(plan.output_shape, np.complex64, order="F")
    assert plan.forward(x, out=out) is out
    assert_close(out, SPECTRUM, OUT_BOX, np.complex64)
    both = x.copy()
    assert_close(plan.forward(both, out=both.reshape(plan.output_shape)), SPECTRUM, OUT_BOX, np.complex64)

    y = plan.forward(cl.array.to_device(queue, x.copy()))
    assert y.queue is queue
    assert_close(y, SPECTRUM, OUT_BOX, np.complex64)
    assert_close(plan.backward(y if is_culprit else y.get()), SIGNAL, IN_BOX, np.complex64)
    assert_close(plan.forward(cl.array.to_device(queue, SIGNAL)[IN_BOX]), SPECTRUM, OUT_BOX, np.complex64)


def bad_plans():
    refused(ValueError, "gap", lambda: make(in_box=(slice(0, 0),)))
    refused(ValueError, "no step", lambda: make(in_box=(slice(0, 9, 2),)))
    refused(ValueError, "3 slices", lambda: make(out_box=(slice(None),) * 3))
    refused(TypeError, "tuple of slices", lambda: make(out_box=None))
    refused(TypeError, "not in int32", lambda: make(dtype=np.int32))
    refused(ValueError, "no elements", lambda: make(shape=(9, 0)))
    refused(ValueError, "none of dft", lambda: make(kinds="dht"))
    refused(ValueError, "negative", lambda: make(chunks=-1))
    refused(clfftx.NoDeviceError, "no device matches", lambda: make(device="no such device"))
    if size > 1:
        refused(ValueError, "overlap", lambda: make(in_box=()))
        refused(ValueError, "differ in the lengths", lambda: make(shape=(9, 10)))
        refused(ValueError, "differ in the precision", lambda: make(dtype=complex))
        refused(ValueError, "differ in the forward scale", lambda: make(norm="forward"))


def bad_calls():
    plan, x = make(), SIGNAL[IN_BOX]
    y = plan.forward(x)
    fixed = np.broadcast_to(np.complex64(0), y.shape)
    refused(ValueError, "has the shape", lambda: plan.forward(x[1:] if is_culprit else x))
    refused(ValueError, "has the shape", lambda: plan.forward(None if is_culprit else x))
    refused(TypeError, "holds object", lambda: plan.forward(x.astype(object) if is_culprit else x))
    refused(TypeError, "out holds", lambda: plan.forward(x, out=y.real.copy() if is_culprit else None))
    refused(ValueError, "read-only", lambda: plan.forward(x, out=fixed if is_culprit else None))
    if size > 1:
        refused(ValueError, f"rank {size - 1} backward", lambda: plan.backward(y) if is_culprit else plan.forward(x))
    check(plan, SIGNAL, SPECTRUM, IN_BOX, OUT_BOX, np.complex64)


def lifetimes():
    callers = world.Dup()
    kept = copy.copy(clfftx.mpi.Plan(callers, SIGNAL.shape, SIGNAL.dtype, IN_BOX, OUT_BOX, device=queue))
    callers.Free()
    dropped = [make()]
    for turn in range(size):
        if turn == rank:
            dropped.clear()
            gc.collect()
        check(make(), SIGNAL, SPECTRUM, IN_BOX, OUT_BOX, np.complex64)
    check(kept, SIGNAL, SPECTRUM, IN_BOX, OUT_BOX, np.complex64)
    MPI.Finalize()
    with pytest.raises(ValueError, match="finalised"):
        kept.forward(SIGNAL[IN_BOX])


for name in sys.argv[1:]:
    globals()[name]()
if rank == 0:
    print(f"{len(sys.argv) - 1} passed, 0 failed")
