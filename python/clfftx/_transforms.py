"""From the arguments of a function of `clfftx.fft` to its job. Each function goes by the name of its 1D form."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._arguments import axes_and_lengths, check_unused, checked_axis, checked_lengths, integers
from ._arrays import Array, Shape, as_array, replaced, result_for
from ._elementwise import clear, converted, copy
from ._recipe import MOST_AXES, Description, needs_double, norm_scale, number_type, operand, shared_job, stored_type

_Runner: TypeAlias = Callable[[Array, Array | None], Array]

_CONJUGATE = "{0} conjugate({0} value, const long *index, long transform) {{ return ({0})(value.x, -value.y); }}"
_FROM_REAL, _TO_REAL = ("rfft", "ihfft"), ("irfft", "hfft")


class _Call(NamedTuple):
    name: str
    norm: str | None
    type: int | None
    orthogonalize: bool | None


def along_axis(
    name: str, x: Any, n: Any, axis: Any, norm: Any, workers: Any, plan: Any, out: Any,
    type: Any = 0, orthogonalize: Any = None,
) -> Array:  # fmt: skip
    if workers is not None or plan is not None:
        check_unused(workers, plan)
    x = as_array(x)
    n = n if n is None else operator.index(n)
    return _of_axis(name, x.shape, x.dtype, n, operator.index(axis), norm, operator.index(type), orthogonalize)(x, out)


def along_axes(
    name: str, x: Any, s: Any, axes: Any, norm: Any, workers: Any, plan: Any, out: Any,
    type: Any = 0, orthogonalize: Any = None,
) -> Array:  # fmt: skip
    check_unused(workers, plan)
    x = as_array(x)
    call = _Call(name, norm, operator.index(type), orthogonalize)
    return _of_axes(call, x.shape, x.dtype, integers(s, "s"), integers(axes, "axes"))(x, out)


@functools.lru_cache(256)
def _of_axis(name: str, shape: Shape, dtype: np.dtype, n: int | None, axis: int, *others: Any) -> _Runner:
    axis = checked_axis(axis, len(shape))
    if n is None:
        n = 2 * (shape[axis] - 1) if name in _TO_REAL else shape[axis]
    return _runner(_Call(name, *others), shape, dtype, (axis,), checked_lengths((n,)))


@functools.lru_cache(256)
def _of_axes(call: _Call, shape: Shape, dtype: np.dtype, s: Shape | None, axes: Shape | None) -> _Runner:
    axes, lengths = axes_and_lengths(shape, s, axes)
    if not axes:
        if call.name in _FROM_REAL + _TO_REAL:
            raise ValueError("a real transform needs at least one axis")
        return lambda x, out: x if out is None else copy(result_for(x, out, shape, dtype), converted(x, dtype))
    if s is None and call.name in _TO_REAL:
        lengths = (*lengths[:-1], max(2 * (lengths[-1] - 1), 1))
    return _runner(call, shape, dtype, axes, lengths)


def _runner(call: _Call, shape: Shape, dtype: np.dtype, axes: Shape, lengths: Shape) -> _Runner:
    if len(axes) > MOST_AXES:
        return _in_two_steps(call, axes, lengths)
    description = _describe(call, shape, dtype, axes[::-1], lengths[::-1])
    result = description.output
    if math.prod(result.shape) and "dct1" in description.kinds and 1 in lengths:
        raise RuntimeError("a DCT of type 1 needs two points")
    if not math.prod(shape):
        return lambda x, out: clear(result_for(x, out, result.shape, result.dtype), x)
    job = shared_job(description).__call__

    def run(x: Array, out: Array | None) -> Array:
        try:
            return job(x, out)
        except NotImplementedError:
            if type(x) is not np.ndarray:
                raise
        return _unfused(description, x, out)

    return run


def _unfused(fused: Description, x: np.ndarray, out: Array | None) -> Array:
    """For an array that exceeds the device. It goes in sweeps, which convert, pad and conjugate nothing."""
    domain = "c2c" if fused.whole_spectrum else fused.domain
    counts = (fused.lengths[0] // 2 + 1, *fused.lengths[1:]) if domain == "c2r" else fused.lengths
    data = np.zeros(replaced(x.shape, fused.axes, counts), number_type(fused.double, domain[0] == "c"))
    common = tuple(slice(min(both)) for both in zip(x.shape, data.shape, strict=True))
    copy(data[common], x[common], conjugate=fused.input.function is not None)
    input, output = operand(data.shape, data.dtype), operand(fused.output.shape, fused.output.dtype)
    result = shared_job(fused._replace(domain=domain, whole_spectrum=False, input=input, output=output))(data, out)
    return result if fused.output.function is None else np.conjugate(result, out=result)


def _in_two_steps(call: _Call, axes: Shape, lengths: Shape) -> _Runner:
    name = {"rfft": "fft", "hfft": "fft", "irfft": "ifft", "ihfft": "ifft"}.get(call.name, call.name)
    inner = call, lengths[-MOST_AXES:], axes[-MOST_AXES:]
    outer = call._replace(name=name), lengths[:-MOST_AXES], axes[:-MOST_AXES]
    first, second = (outer, inner) if call.name in _TO_REAL else (inner, outer)

    def step(own: tuple[_Call, Shape, Shape], x: Array, out: Array | None) -> Array:
        return _of_axes(own[0], x.shape, x.dtype, *own[1:])(x, out)

    return lambda x, out: step(second, step(first, x, None), out)


def _describe(call: _Call, shape: Shape, dtype: np.dtype, axes: Shape, lengths: Shape) -> Description:
    name, double, is_complex = call.name, needs_double(dtype), dtype.kind == "c"
    is_inverse, kind = name.startswith("i"), "dft"
    conjugate = "conjugate", _CONJUGATE.format("double2" if double else "float2"), 0
    taken = given = lengths
    halved = (lengths[0] // 2 + 1, *lengths[1:])
    load = store = None
    if name in _TO_REAL:
        domain, backward, taken, load = "c2r", True, halved, None if is_inverse else conjugate
    elif name in _FROM_REAL or name in ("fft", "ifft") and not is_complex:
        if is_complex:
            raise TypeError(f"{name} takes real input, not {dtype}")
        domain, backward, store = "r2c", False, conjugate if is_inverse else None
        given = halved if name in _FROM_REAL else lengths
    else:
        domain, backward = "c2c" if is_complex else "r2r", is_inverse
        if name not in ("fft", "ifft"):
            if call.type not in (1, 2, 3, 4):
                raise ValueError(f"invalid {name[-3:].upper()} type {call.type}: it is 1, 2, 3 or 4")
            kind = f"{name[-3:]}{call.type}"
    kinds = (kind,) * len(axes)
    held = [min(shape[axis], count) for axis, count in zip(axes, taken, strict=True)]
    is_orthogonal = call.norm == "ortho" if call.orthogonalize is None else bool(call.orthogonalize)
    return Description(
        domain=domain,
        double=double,
        backward=backward,
        ndim=len(shape),
        axes=axes,
        lengths=lengths,
        input=operand(shape, stored_type(dtype, double, domain[0] == "c"), held, function=load),
        output=operand(replaced(shape, axes, given), number_type(double, domain[2] == "c"), given, function=store),
        kinds=kinds,
        scale=norm_scale(call.norm, is_inverse, kinds, lengths),
        orthonormal=is_orthogonal and kind != "dft",
        whole_spectrum=domain == "r2c" and name not in _FROM_REAL,
    )
