"""Two mappings of one file share their memory, although their addresses differ."""

import mmap
import os
from typing import Any

import numpy as np


def as_seen_by(out: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The values of `x`, in an array that overlaps `out` only where their addresses show it."""
    written, read = _mapping(out), _mapping(x)
    if written is None or read is None or written is read or written.mode == "c" or not _are_one_file(written, read):
        return x
    # From an address of `x` to that of the same byte in the other mapping.
    shift = written.ctypes.data - written.offset - read.ctypes.data + read.offset
    (first, end), (out_first, out_end) = _bounds(x, shift), _bounds(out)
    if end <= out_first or out_end <= first:
        return x
    # A private mapping may have changes of its own.
    if read.mode == "c" or first < written.ctypes.data or end > _bounds(written)[1]:
        return x.copy()
    return np.ndarray(x.shape, x.dtype, written, x.ctypes.data + shift - written.ctypes.data, x.strides)


def _mapping(view: Any) -> np.memmap | None:
    """The whole of which this is a view. Only that has the right offset."""
    while view is not None and not (isinstance(view, np.memmap) and isinstance(view.base, mmap.mmap)):
        view = view.obj if isinstance(view, memoryview) else getattr(view, "base", None)
    return view


def _are_one_file(one: np.memmap, other: np.memmap) -> bool:
    if one.filename is None or other.filename is None:
        return False
    try:
        return os.path.samefile(one.filename, other.filename)
    except OSError:
        # A file may be removed while it is mapped.
        return os.fspath(one.filename) == os.fspath(other.filename)


def _bounds(x: np.ndarray, shift: int = 0) -> tuple[int, int]:
    steps = [stride * (count - 1) for count, stride in zip(x.shape, x.strides, strict=True)]
    first = x.ctypes.data + shift + sum(min(step, 0) for step in steps)
    return first, first + sum(map(abs, steps)) + x.itemsize
