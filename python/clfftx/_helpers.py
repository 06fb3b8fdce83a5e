"""The functions of `clfftx.fft` that transform nothing."""

import contextlib
import functools
import operator
import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arguments import Integers, check_unused, checked_axis, integers
from ._arrays import Array, Input, as_array, is_resident
from ._elementwise import rolled

_LONGEST = 2**60
_of_thread = threading.local()


def _check_numpy(xp: Any, device: Any) -> None:
    if xp not in (None, np):
        raise NotImplementedError("frequencies are NumPy's arrays, so xp must be None or numpy")
    if device not in (None, "cpu"):
        raise ValueError('frequencies are on the host, so device must be None or "cpu"')


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> np.ndarray:
    """The frequency of each bin of `fft`, for `n` samples that lie `d` apart."""
    _check_numpy(xp, device)
    return np.fft.fftfreq(n, d)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> np.ndarray:
    """The frequency of each bin of `rfft`, for `n` samples that lie `d` apart."""
    _check_numpy(xp, device)
    return np.fft.rfftfreq(n, d)


def _shifted(x: Array, axes: Integers, sign: int) -> Array:
    shifts, listed = [0] * len(x.shape), integers(axes, "axes")
    for axis in range(len(x.shape)) if listed is None else listed:
        shifts[checked_axis(axis, len(x.shape))] += sign * (x.shape[axis] // 2)
    return rolled(x, shifts)


def fftshift(x: Input, axes: Integers = None) -> Array:
    """A copy with zero frequency in the middle of these axes, or of all. `clfftx.Side` centres without a copy."""
    array = as_array(x)
    return _shifted(array, axes, 1) if is_resident(array) else np.fft.fftshift(array, axes)


def ifftshift(x: Input, axes: Integers = None) -> Array:
    """Undoes `fftshift`, at odd lengths too."""
    array = as_array(x)
    return _shifted(array, axes, -1) if is_resident(array) else np.fft.ifftshift(array, axes)


@functools.lru_cache(256)
def _smooth_neighbours(target: int, real: bool) -> tuple[int, int]:
    if not 0 <= target <= _LONGEST:
        raise ValueError(f"the target is {target}, but a length lies between 0 and 2**60")
    if target == 0:
        return 0, 0
    odd_parts = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        for odd in odd_parts:
            if odd * prime < 2 * target:
                odd_parts.append(odd * prime)
    below = max(odd << (target // odd).bit_length() - 1 for odd in odd_parts if odd <= target)
    return below, min(odd << ((target - 1) // odd).bit_length() for odd in odd_parts)


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` on whose factors are at most 11, or 5 if `real`, as in SciPy.

    `clfftx.Device.fast_length` gives the best one for a device.
    """
    return _smooth_neighbours(operator.index(target), bool(real))[1]


def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest length up to `target` whose factors are at most 11, or 5 if `real`, as in SciPy."""
    return _smooth_neighbours(operator.index(target), bool(real))[0]


def get_workers() -> int:
    """What `set_workers` has set in this thread, or 1."""
    return int(getattr(_of_thread, "workers", 1))


@contextlib.contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Changes only what `get_workers` says, since the device does the work. A negative count starts from the cores'."""
    workers, before = operator.index(workers), get_workers()
    check_unused(workers, None)
    _of_thread.workers = workers if workers > 0 else workers + 1 + (os.cpu_count() or 1)
    try:
        yield
    finally:
        _of_thread.workers = before
