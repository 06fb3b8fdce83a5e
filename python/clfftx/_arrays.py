"""Making and viewing arrays, alike for NumPy's and for PyOpenCL's, which are called resident."""

import functools
import math
import sys
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native


class DeviceArray(Protocol):
    """A `pyopencl.array.Array`."""

    @property
    def base_data(self) -> Any: ...

    @property
    def queue(self) -> Any: ...


Input: TypeAlias = ArrayLike | DeviceArray
Output: TypeAlias = np.ndarray | DeviceArray
# Of either kind. A result is of its input's.
Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]


def is_resident(x: object) -> bool:
    module = sys.modules.get("pyopencl.array")
    return module is not None and isinstance(x, module.Array)


def as_array(x: Any) -> Array:
    if not is_resident(x):
        return np.asarray(x)
    if x.queue is None:
        raise ValueError("the PyOpenCL array has no queue; give it one with its with_queue")
    _native.enter_driver()
    return x


def packed_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * max(1, math.prod(shape[at + 1 :])) for at in range(len(shape)))


def _resident(
    like: Array, shape: Shape, dtype: np.dtype, strides: Shape, data: Any, offset: int, events: list[Any]
) -> Array:
    # PyOpenCL's ordinary constructor takes longer than a short transform.
    return sys.modules["pyopencl.array"].Array(
        None, shape, dtype, "C", like.allocator, data, offset, strides, events,
        _fast=True, _size=math.prod(shape), _context=like.context, _queue=like.queue,
    )  # fmt: skip


@functools.cache
def _pooled_buffer_type() -> type:
    buffer_type: Any = sys.modules["pyopencl"].Buffer

    class PooledBuffer(buffer_type):
        def release(self) -> None:
            _native.withdraw(self)
            super().release()

    return PooledBuffer


class Blank:
    """Makes packed arrays on a device. All but the first are copies of its attributes, which is twice as fast."""

    def __init__(self, shape: Shape, dtype: np.dtype) -> None:
        self._shape, self._dtype, self._bytes = shape, dtype, math.prod(shape) * dtype.itemsize
        self._pattern: tuple[type, dict[str, Any]] | None = None

    def beside(self, like: Array) -> Array:
        queue, allocator = like.queue, like.allocator
        if self._bytes and allocator is None:
            data, events = _native.take_buffer(queue, self._bytes, _pooled_buffer_type)
        else:
            data, events = allocator(self._bytes) if self._bytes else None, []
        if self._pattern is None:
            strides = packed_strides(self._shape, self._dtype.itemsize)
            array = _resident(like, self._shape, self._dtype, strides, data, 0, events)
            own = dict.fromkeys(("queue", "context", "allocator", "base_data", "events"))
            self._pattern = type(array), vars(array) | own
            return array
        made: Array = object.__new__(self._pattern[0])
        made.__dict__ = self._pattern[1].copy()
        made.queue, made.context, made.allocator = queue, like.context, allocator
        made.base_data, made.events = data, events
        return made


def empty(like: Array, shape: Shape, dtype: DTypeLike, order: Sequence[int] | None = None) -> Array:
    """A packed array beside `like`. `order` lists its dimensions from the outermost in memory."""
    if order is not None:
        return transposed(empty(like, tuple(shape[at] for at in order), dtype), np.argsort(order).tolist())
    return Blank(shape, np.dtype(dtype)).beside(like) if is_resident(like) else np.empty(shape, dtype)


def beside(like: Array, x: Array) -> Array:
    """`x` where `like` is, and on its queue. A host array is uploaded without waiting for that queue."""
    if not is_resident(like):
        return x
    if is_resident(x):
        if x.context != like.context:
            raise ValueError("the arrays belong to different OpenCL contexts")
        return _resident(like, x.shape, x.dtype, x.strides, x.base_data, x.offset, x.events)
    cl = sys.modules["pyopencl"]
    x = np.asarray(x, np.float64 if x.dtype.hasobject else x.dtype, order="C")
    data = cl.Buffer(like.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) if x.size else None
    return _resident(like, x.shape, x.dtype, x.strides, data, 0, [])


def result_for(x: Array, out: Array | None, shape: Shape, dtype: np.dtype) -> Array:
    """A new array for the result, or `out` once it is checked."""
    if out is None:
        return empty(x, shape, dtype)
    if not (is_resident(out) if is_resident(x) else isinstance(out, np.ndarray)):
        raise TypeError(f"out must be a {'PyOpenCL' if is_resident(x) else 'NumPy'} array, as the input is")
    if out.shape != shape:
        raise ValueError(f"out has the shape {out.shape}, but the result's is {shape}")
    if out.dtype != dtype:
        raise TypeError(f"out holds {out.dtype}, but the result is {dtype}")
    if is_resident(x) and out.context != x.context:
        raise ValueError("out belongs to another OpenCL context than the input")
    return out


def restrided(x: Array, shape: Sequence[int], strides: Sequence[int]) -> Array:
    if is_resident(x):
        return _resident(x, tuple(shape), x.dtype, tuple(strides), x.base_data, x.offset, x.events)
    return np.lib.stride_tricks.as_strided(x, shape, strides)


def transposed(x: Array, order: Sequence[int]) -> Array:
    if is_resident(x):
        return restrided(x, [x.shape[at] for at in order], [x.strides[at] for at in order])
    return x.transpose(order)


def moved(x: Array, source: int, target: int) -> Array:
    order = list(range(len(x.shape)))
    order.insert(target % len(order), order.pop(source))
    return transposed(x, order)


def broadcast(x: Array, shape: Sequence[int]) -> Array:
    """To a shape of the same rank."""
    return restrided(x, shape, [0 if count == 1 else stride for count, stride in zip(x.shape, x.strides, strict=True)])


def part(x: Array, axis: int, first: int, count: int, step: int = 1) -> Array:
    """`count` indices of an axis, which must have them."""
    if not is_resident(x):
        return moved(moved(x, axis, 0)[first::step][:count], 0, axis)
    shape, strides = list(x.shape), list(x.strides)
    offset = x.offset + first * strides[axis]
    shape[axis], strides[axis] = count, step * strides[axis]
    return _resident(x, tuple(shape), x.dtype, tuple(strides), x.base_data, offset, x.events)


def is_packed(x: Array) -> bool:
    """In C's order, and from the start of its buffer."""
    if is_resident(x):
        return bool(x.offset == 0 and x.flags.c_contiguous)
    return bool(x.flags.c_contiguous and x.flags.aligned)


def replaced(shape: Sequence[int], axes: Sequence[int], counts: Sequence[int]) -> Shape:
    changes = dict(zip(axes, counts, strict=True))
    return tuple(changes.get(at, count) for at, count in enumerate(shape))
