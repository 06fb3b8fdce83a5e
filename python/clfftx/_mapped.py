"""Two mappings of one file share their memory, although their addresses differ.

A name does not tell which file was mapped, since it may have changed or been given to another. So the bytes decide:
if they differ the files are two, and if not, either mapping has the input.
"""

import mmap
from typing import Any

import numpy as np

_COMPARED_BYTES = 1 << 20


def as_seen_by(out: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The values of `x`, in an array that overlaps `out` only where their addresses show it."""
    written, read = _mapping(out), _mapping(x)
    if written is None or read is None or written is read or written.mode == "c":
        return x
    (first, end), (out_first, out_end) = _span(x, read), _span(out, written)
    if end <= out_first or out_end <= first:
        return x
    # A private mapping may have changes of its own, beside bytes that it still shares.
    if read.mode == "c":
        return x.copy()
    shared = range(max(first, written.offset), min(end, written.offset + written.nbytes))
    pieces = (shared[at : at + _COMPARED_BYTES] for at in range(0, len(shared), _COMPARED_BYTES))
    if not all(np.array_equal(_bytes(read, piece), _bytes(written, piece)) for piece in pieces):
        return x
    if len(shared) < end - first:
        return x.copy()
    return np.ndarray(x.shape, x.dtype, written, _place(x, read) - written.offset, x.strides)


def _mapping(view: Any) -> np.memmap | None:
    """The whole of which this is a view. Only that has the right offset."""
    while view is not None and not (isinstance(view, np.memmap) and isinstance(view.base, mmap.mmap)):
        view = view.obj if isinstance(view, memoryview) else getattr(view, "base", None)
    return view


def _place(view: np.ndarray, whole: np.memmap) -> int:
    """Where in the file the view's first element lies."""
    return view.ctypes.data - whole.ctypes.data + whole.offset


def _span(view: np.ndarray, whole: np.memmap) -> tuple[int, int]:
    steps = [stride * (count - 1) for count, stride in zip(view.shape, view.strides, strict=True)]
    first = _place(view, whole) + sum(min(step, 0) for step in steps)
    return first, first + sum(map(abs, steps)) + view.itemsize


def _bytes(whole: np.memmap, of_file: range) -> np.ndarray:
    return np.ndarray(len(of_file), np.uint8, whole, of_file.start - whole.offset)
