"""The work around transforms, done where the data is: by NumPy on the host, and by a kernel on a device.

Each kernel runs on the queue of the array that it reads, whose memory must not overlap the one that it writes.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from ._arrays import Array, Input, as_array, beside, empty, is_packed, is_resident, part, restrided, result_for
from ._kernels import launch

_UNWRAP = """
    to_t last = 0, turns = 0, pi = 3.14159265358979323846{f};
    for (long k = 0; k < line; k++) {{
        to_t angle = atan2(x_im(k), x_re(k)), step = k > 0 ? angle - last : 0;
        turns += isnan(step) ? step : step > pi ? -1 : step < -pi ? 1 : 0;
        to_set(k, angle + 2 * pi * turns, 0);
        last = angle;
    }}
"""

# Reals that are not negative are ordered as their bits are, so a rank is found bit by bit.
_MEDIAN = """
    {bits} low = 0, high = ~({bits})0;
    for ({bits} bit = high / 4 + 1; bit > 0; bit /= 2) {{
        long below = 0;
        for (long k = 0; k < line; k++) below += as_{bits}(x_re(k)) < (low | bit);
        if (below <= (line - 1) / 2) low |= bit;
    }}
    long reached = 0;
    x_t nan = 0;
    for (long k = 0; k < line; k++) {{
        {bits} own = as_{bits}(x_re(k));
        if (own <= low) reached++; else high = min(high, own);
        if (isnan(x_re(k))) nan = x_re(k);
    }}
    to_set(0, as_{real}(low) / 2 + as_{real}(reached > line / 2 ? low : high) / 2 + nan, 0);
"""


def copy(to: Array, x: Array, conjugate: bool = False) -> Array:
    """Converts too. Reals are rounded to integers, which wrap around."""
    rounds = to.dtype.kind in "biu" and x.dtype.kind == "f"
    if not is_resident(x):
        x = np.rint(x).astype(np.int64) if rounds else x.conj() if conjugate else x
        np.copyto(to, x, casting="unsafe")
        return to
    real = "(long)rint(x_re(0))" if rounds else "x_re(0)"
    real += " != 0" if to.dtype.kind == "b" else ""
    launch(x.queue, f"to_set(0, {real}, {'-' * conjugate}x_im(0));", to.shape, to=to, x=x)
    return to


def converted(x: Array, dtype: DTypeLike, order: Sequence[int] | None = None, conjugate: bool = False) -> Array:
    return copy(empty(x, x.shape, dtype, order), x, conjugate)


def packed(x: Array, dtype: DTypeLike) -> Array:
    return x if x.dtype == dtype and is_packed(x) else converted(x, dtype)


def on_host(x: Input) -> np.ndarray:
    """For parameters, such as a window, and never for data. It waits for an array on a device."""
    array = as_array(x)
    return packed(array, array.dtype).get() if is_resident(array) else array


def delivered(result: Array, out: Array | None) -> Array:
    """For a view of a private array. PyOpenCL's own operations take only contiguous ones."""
    if out is not None:
        return copy(result_for(result, out, result.shape, result.dtype), result)
    is_usable = not is_resident(result) or result.offset == 0 and result.flags.forc
    return result if is_usable else converted(result, result.dtype)


def clear(to: Array, like: Array) -> Array:
    if is_resident(to):
        launch(like.queue, "to_set(0, 0, 0);", to.shape, to=to)
    else:
        to[...] = 0
    return to


def reflect(to: Array, x: Array, centre: Array) -> None:
    """`2 centre - x`."""
    if is_resident(x):
        body = "to_set(0, 2 * (to_t)centre_re(0) - x_re(0), 2 * (to_t)centre_im(0) - x_im(0));"
        launch(x.queue, body, to.shape, to=to, x=x, centre=centre)
    else:
        np.subtract(2 * centre.astype(to.dtype), x, out=to)


def product(x: Array, y: Array) -> Array:
    """Of arrays of one shape, in NumPy's result type."""
    if not is_resident(x):
        return x * y
    to = empty(x, x.shape, np.result_type(x.dtype, y.dtype))
    number = "to_t" if to.dtype.kind in "fc" else "ulong"
    body = f"{number} a = x_re(0), b = x_im(0), c = y_re(0), d = y_im(0); to_set(0, a * c - b * d, a * d + b * c);"
    launch(x.queue, body, x.shape, to=to, x=x, y=y)
    return to


def angles(to: Array, x: Array, unwrap: bool) -> None:
    """Unwrapped along the last axis."""
    if not is_resident(x):
        to[...] = np.unwrap(np.angle(x)) if unwrap else np.angle(x)
    elif unwrap:
        launch(x.queue, _UNWRAP.format(f="f" * (to.dtype.char == "f")), x.shape[:-1], x.shape[-1], to=to, x=x)
    else:
        launch(x.queue, "to_set(0, atan2(x_im(0), x_re(0)), 0);", x.shape, to=to, x=x)


def median(to: Array, x: Array) -> None:
    """Along the last axis, of reals that are not negative. `x` is spent."""
    if is_resident(x):
        real, bits = ("float", "uint") if x.dtype.char == "f" else ("double", "ulong")
        launch(x.queue, _MEDIAN.format(real=real, bits=bits), to.shape, x.shape[-1], to=to, x=x)
    else:
        to[...] = np.median(x, axis=-1, overwrite_input=True)


def magnitude_bits(x: Array) -> int:
    """The bits that the largest magnitude of these integers on a device takes. It waits for them."""
    most = beside(x, np.zeros(1, np.int32))
    body = """
        int bits = 64 - clz((ulong)abs(x_re(0)));
        if (bits > to_re(0)) atomic_max((volatile __global int *)to, bits);
    """
    launch(x.queue, body, x.shape, to=restrided(most, x.shape, [0] * len(x.shape)), x=x)
    return int(most.get()[0])


def rolled(x: Array, shifts: Sequence[int]) -> Array:
    """As `numpy.roll` along every axis of a resident array."""
    to = empty(x, x.shape, x.dtype)
    shifts = [shift % max(count, 1) for shift, count in zip(shifts, x.shape, strict=True)]
    axes = [axis for axis, shift in enumerate(shifts) if shift]
    for wraps in itertools.product((False, True), repeat=len(axes)):
        source, target = x, to
        for axis, is_wrapped in zip(axes, wraps, strict=True):
            shift, rest = shifts[axis], x.shape[axis] - shifts[axis]
            first, start, count = (rest, 0, shift) if is_wrapped else (0, shift, rest)
            source, target = part(source, axis, first, count), part(target, axis, start, count)
        copy(target, source)
    return to
