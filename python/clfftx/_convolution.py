"""Linear convolution and correlation, as one filter of the library."""

import math
import warnings
from typing import Any, Literal, TypeAlias

import numpy as np

from ._arguments import Integers, check_mode, checked_axes, filtered_length, integers
from ._arrays import (
    Array,
    Input,
    Output,
    Shape,
    as_array,
    beside,
    broadcast,
    is_resident,
    part,
    replaced,
    result_for,
    transposed,
)
from ._elementwise import converted, copy, delivered, magnitude_bits, packed, product
from ._recipe import MOST_AXES, Description, Taps, needs_double, number_type, operand, shared_job, stored_type

Mode: TypeAlias = Literal["full", "same", "valid"]

# A filter in double is off by some 2**-53 of the product of its operands' norms. Below this, rounding mends that.
_EXACT_BITS = 49


def fftconvolve(
    in1: Input, in2: Input, mode: Mode = "full", axes: Integers = None, *, out: Output | None = None
) -> Array:
    """The linear convolution of two arrays of one rank, along `axes` or along all. Other dimensions broadcast.

    `mode` keeps the "full" result, its middle of the "same" shape as `in1`, or the "valid" part that meets no padding.
    If either array is PyOpenCL's, so is the result. A long signal with a short filter goes block by block.
    """
    x, y = _operands(in1, in2)
    if not x.shape:
        return product(x, y) if out is None else delivered(as_array(product(x, y)), out)
    if x.size == 0 or y.size == 0:
        return result_for(x, out, (0,), np.dtype(float))
    listed = integers(axes, "axes")
    if listed == ():
        raise ValueError("axes cannot be empty")
    return _convolve(x, y, mode, checked_axes(listed or range(len(x.shape)), len(x.shape)), None, out)


def oaconvolve(
    in1: Input, in2: Input, mode: Mode = "full", axes: Integers = None, *, out: Output | None = None
) -> Array:
    """The same as `fftconvolve`: both work block by block where that pays."""
    return fftconvolve(in1, in2, mode, axes, out=out)


def correlate(
    in1: Input, in2: Input, mode: Mode = "full", method: Literal["auto", "fft"] = "auto", *, out: Output | None = None
) -> Array:
    """The convolution of `in1` with `in2` reversed and conjugated, in the common type of the two.

    The method is always the FFT, so "direct" raises. With "auto", integer results are exact: where doubles cannot
    make them so, the call raises.
    """
    x, y = _operands(in1, in2)
    dtype, axes = np.result_type(x.dtype, y.dtype), tuple(range(len(x.shape)))
    if not axes:
        return fftconvolve(x, converted(y, y.dtype, conjugate=y.dtype.kind == "c"), out=out)
    check_mode(mode)
    if method not in ("auto", "direct", "fft"):
        raise ValueError(f'method is {method!r}, which is none of "auto", "direct" and "fft"')
    if method == "direct" or dtype.kind not in "biufc":
        raise NotImplementedError('clfftx correlates only numbers, and only by FFT: use method "auto" or "fft"')
    if x.size == 0 or y.size == 0:
        raise ValueError("neither array may be empty")
    if mode == "valid":
        _check_nested(x.shape, y.shape, axes)
    for axis, count in enumerate(y.shape):
        y = part(y, axis, count - 1, count, -1)
    if y.dtype.kind == "c":
        y = converted(y, y.dtype, conjugate=True)
    if method == "auto" and dtype.kind in "iu":
        _check_exact(x, y)
    result = _convolve(x, y, mode, axes, dtype, out)
    if not is_resident(result) and dtype.kind in "fc" and not np.isfinite(result).all():
        warnings.warn("by FFT, one NaN or infinity spoils the results around it", RuntimeWarning, stacklevel=2)
    return result


def _operands(in1: Any, in2: Any) -> tuple[Array, Array]:
    x, y = as_array(in1), as_array(in2)
    if len(x.shape) != len(y.shape):
        raise ValueError(f"in1 has {len(x.shape)} dimensions, but in2 has {len(y.shape)}")
    return (x, beside(x, y)) if is_resident(x) else (beside(y, x), y)


def _check_nested(one: Shape, other: Shape, axes: Shape) -> None:
    if any(one[at] < other[at] for at in axes) and any(one[at] > other[at] for at in axes):
        raise ValueError(f'with mode "valid", one of the shapes {one} and {other} must fit into the other')


def _norm_bits(x: Array) -> float:
    """On a device it is a bound, from the largest value."""
    if is_resident(x):
        return magnitude_bits(x) + math.log2(x.size) / 2
    return math.log2(np.square(x, dtype=np.float64).sum() + 1) / 2


def _check_exact(x: Array, y: Array) -> None:
    is_narrow = 8 * (x.dtype.itemsize + y.dtype.itemsize) + math.log2(x.size * y.size) / 2 <= _EXACT_BITS
    if not is_narrow and _norm_bits(x) + _norm_bits(y) > _EXACT_BITS:
        raise NotImplementedError(
            'these integers are too large for an exact result by FFT; convert them to floats, or use method "fft"'
        )


def _convolve(x: Array, y: Array, mode: str, axes: Shape, dtype: np.dtype | None, out: Array | None) -> Array:
    """Without `dtype`, the result has the type of the arithmetic."""
    # Along a single index, a convolution is a product.
    axes = tuple(sorted(axis for axis in axes if x.shape[axis] != 1 and y.shape[axis] != 1))
    others = [at for at in range(len(x.shape)) if at not in axes]
    if any(1 != x.shape[at] != y.shape[at] != 1 for at in others):
        raise ValueError(f"the shapes {x.shape} and {y.shape} do not broadcast along the other dimensions")
    check_mode(mode)
    if mode == "valid":
        _check_nested(x.shape, y.shape, axes)
    if mode == "same":
        for at in others:
            y = part(y, at, (y.shape[at] - 1) // 2, 1) if x.shape[at] == 1 else y
    elif y.size > x.size:
        x, y = y, x
    counts = [max(x.shape[at], y.shape[at]) for at in others]
    shape = replaced(x.shape, others, counts)
    if not axes:
        return delivered(product(broadcast(x, shape), broadcast(y, shape)), out)
    if len(axes) > MOST_AXES:
        raise NotImplementedError(f"a convolution has at most {MOST_AXES} axes")

    double = needs_double(x.dtype) | needs_double(y.dtype) if dtype is None else needs_double(dtype)
    is_complex = "c" in (x.dtype.kind, y.dtype.kind)
    number, stored = number_type(double, is_complex), stored_type(x.dtype, double, is_complex)
    per_transform = any(y.shape[at] > 1 for at in others)
    taps = transposed(broadcast(y, replaced(y.shape, others, counts)) if per_transform else y, [*others, *axes])
    # The taps may not overlap the output.
    taps = packed(taps, number) if out is None else converted(taps, number)
    inward = axes[::-1]
    lengths, tap_lengths = tuple(x.shape[at] for at in inward), tuple(y.shape[at] for at in inward)
    extents = [filtered_length(n, m, mode) for n, m in zip(lengths, tap_lengths, strict=True)]
    description = Description(
        domain="c2c" if is_complex else "r2r",
        double=double,
        backward=False,
        ndim=len(shape),
        axes=inward,
        lengths=lengths,
        input=operand(shape, stored),
        output=operand(replaced(shape, inward, extents), number),
        taps=Taps(tap_lengths, mode, per_transform=per_transform),
    )
    x = broadcast(x if x.dtype == stored else converted(x, stored), shape)
    job, attached = shared_job(description), [("taps", 0, taps)]
    if dtype is None or dtype == number:
        return job(x, out, attached)
    return copy(result_for(x, out, description.output.shape, dtype), job(x, None, attached))
