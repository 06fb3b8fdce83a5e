"""Random arrays in odd layouts, and the comparison of a call with SciPy's."""

import copy
import warnings
import zlib

import clfftx
import numpy as np
import pyopencl as cl
import pyopencl.array
import scipy.fft
import scipy.signal

REAL_TYPES = ["f4", "f4", "f4", "f8", "f8", "f2", "i1", "u1", "i2", "u2", "i4", "i8", "u8", "?", ">f4", ">i2"]
COMPLEX_TYPES = ["c8", "c8", "c8", "c16", "c16", ">c16"]


class Draw:
    def __init__(self, name, seed=0):
        self.random = np.random.default_rng([zlib.crc32(name.encode()), seed])

    def __call__(self, *choices):
        return choices[self.random.integers(len(choices))]

    def between(self, least, most):
        return int(self.random.integers(least, most + 1))

    def chance(self, probability):
        return bool(self.random.random() < probability)

    def values(self, shape, dtype):
        dtype = np.dtype(dtype)
        if dtype.kind in "biu":
            least, end = {"b": (0, 2), "i": (-60, 60), "u": (0, 120)}[dtype.kind]
            return self.random.integers(least, end, shape).astype(dtype)
        values = self.random.standard_normal(shape) + 0.5
        return np.asarray(values + 1j * self.random.standard_normal(shape) if dtype.kind == "c" else values, dtype)

    def array(self, shape, dtype, may_repeat=True):
        """A view with any order, steps and alignment, and sometimes with a stride of 0."""
        if self.chance(0.3):
            return self.values(shape, dtype)
        order, steps = self.random.permutation(len(shape)), [self(1, 1, 1, -1, 2, -2) for _ in shape]
        whole = self.values([shape[at] * abs(steps[at]) + 1 for at in order], dtype)
        if self.chance(0.1):
            whole = np.frombuffer(bytearray(b"\0" + whole.tobytes()), dtype, offset=1).reshape(whole.shape)
        view = whole.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
        view = view[tuple(slice(count) for count in shape)]
        return np.broadcast_to(view[:1], shape) if may_repeat and self.chance(0.1) else view


def _reach(x):
    steps = [stride * (count - 1) for count, stride in zip(x.shape, x.strides, strict=True)]
    return -sum(min(step, 0) for step in steps), sum(map(abs, steps)) + x.itemsize


def put(queue, x):
    """On the queue, with the same strides and alignment, and at an offset."""
    if queue is None or not isinstance(x, np.ndarray):
        return x
    if x.size == 0:
        return cl.array.empty(queue, x.shape, x.dtype)
    behind, span = _reach(x)
    start = 16 + x.ctypes.data % x.dtype.alignment
    memory = np.full(start + span, 0xFF, np.uint8)
    np.ndarray(x.shape, x.dtype, memory, start + behind, x.strides)[...] = x
    data = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=memory)
    return cl.array.Array(queue, x.shape, x.dtype, data=data, offset=start + behind, strides=x.strides)


def get(x):
    if not isinstance(x, cl.array.Array):
        return x
    if x.size == 0:
        return np.empty(x.shape, x.dtype)
    memory = np.empty(x.base_data.size, np.uint8)
    cl.enqueue_copy(x.queue, memory, x.base_data, wait_for=x.events)
    return np.ndarray(x.shape, x.dtype, memory, x.offset, x.strides)


def assert_close(got, wanted, precision=None, floor=0.0):
    """To some tens of roundings of the largest value, or of `floor`."""
    got, wanted = np.asarray(get(got)), np.asarray(wanted)
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    if wanted.dtype.kind in "biu":
        np.testing.assert_array_equal(got, wanted)
    elif wanted.size:
        epsilon = max(np.finfo(each).eps for each in (wanted.dtype, precision or wanted.dtype))
        size = max(float(np.abs(wanted[np.isfinite(wanted)]).max(initial=0)), floor)
        np.testing.assert_allclose(got, wanted, rtol=0, atol=(2 if epsilon > 1e-4 else 60) * float(epsilon) * size)


def outcome(function, args, kwargs):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            result = error
    return result, {each.category for each in caught if each.category in (UserWarning, RuntimeWarning)}


def by_parts(function):
    """SciPy drops `orthogonalize` for complex data, so it gets the real and the imaginary part in turn."""
    return lambda x, **kwargs: function(x.real, **kwargs) + 1j * function(x.imag, **kwargs)


def by_counts(function):
    """SciPy takes an FFT's rounding errors for True, so it gets booleans as integers."""
    return lambda *arrays, **kwargs: function(*(x.astype(int) for x in arrays), **kwargs) > 0


def compare(name, *args, queue=None, draw=None, check=assert_close, **kwargs):
    """Both give equal results or exceptions, and equal warnings. With `draw`, the call sometimes gets an `out`."""
    theirs, ours = (scipy.fft, clfftx.fft) if hasattr(clfftx.fft, name) else (scipy.signal, clfftx.signal)
    print(name, *(f"{x.dtype}{x.shape}{x.strides}" if isinstance(x, np.ndarray) else x for x in args), kwargs, queue)
    copies = copy.deepcopy(args)
    reference = getattr(theirs, name)
    if kwargs.get("orthogonalize") is not None and np.iscomplexobj(args[0]):
        reference = by_parts(reference)
    if name == "correlate" and all(np.asarray(x).dtype == bool for x in args):
        reference = by_counts(reference)
    wanted, their_warnings = outcome(reference, copy.deepcopy(args), kwargs)
    placed = [put(queue, x) for x in args]
    *wanted_axes, wanted_last = wanted if isinstance(wanted, tuple) else [wanted]
    if draw and isinstance(wanted_last, np.ndarray) and wanted_last.ndim and draw.chance(0.3):
        kwargs["out"] = put(queue, draw.array(wanted_last.shape, wanted_last.dtype, may_repeat=False))
    got, our_warnings = outcome(getattr(ours, name), placed, kwargs)
    if isinstance(wanted, Exception):
        assert isinstance(got, type(wanted)), f"SciPy raises {wanted!r}, and clfftx gives {got!r}"
        return
    if isinstance(got, Exception):
        raise got
    assert our_warnings == their_warnings
    *axes, last = got if isinstance(got, tuple) else [got]
    for own, other in zip(axes, wanted_axes, strict=True):
        assert_close(own, other)
    assert last is kwargs.get("out", last)
    if any(isinstance(x, cl.array.Array) for x in placed):
        assert last.queue == queue
        assert "out" in kwargs or last is placed[0] or last.size == 0 or (last.flags.forc and last.offset == 0)
    else:
        assert type(last) is type(wanted_last)
    check(last, wanted_last)
    for x, before in zip(placed, copies, strict=True):
        np.testing.assert_array_equal(get(x), before)
