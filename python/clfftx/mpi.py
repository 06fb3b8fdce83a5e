"""Transforms of an array that is spread over the ranks of an MPI job. It needs mpi4py, and works with any MPI.

    from mpi4py import MPI
    import clfftx.mpi

    in_box, out_box = clfftx.mpi.boxes(MPI.COMM_WORLD, shape, "float32")
    plan = clfftx.mpi.Plan(MPI.COMM_WORLD, shape, "float32", in_box, out_box)
    y = plan.forward(x)  # rfftn(whole)[out_box], from x = whole[in_box]
"""

import operator
import os
import sys
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _devices, _native
from ._arguments import Norm, integers
from ._arrays import Array, Input, Output, Shape, as_array, empty, is_packed, is_resident, result_for
from ._elementwise import copy, packed
from ._recipe import norm_scale, number_type

__all__ = ["Box", "Plan", "boxes"]

Box: TypeAlias = tuple[slice, ...]


class _Whole(NamedTuple):
    """The transform as the library takes it, with the last axis first."""

    lengths: Shape
    kinds: tuple[str, ...]
    double: bool
    real: bool
    orthonormal: bool
    scales: tuple[float, float]

    @classmethod
    def of(cls, shape: Sequence[int], dtype: DTypeLike, kinds: str | Sequence[str], norm: Norm) -> "_Whole":
        lengths, dtype = (integers(shape, "shape") or ())[::-1], np.dtype(dtype)
        if dtype.char not in "fdFD":
            raise TypeError(f"a plan computes in float32, float64, complex64 or complex128, not in {dtype}")
        if min(lengths, default=0) < 1:
            raise ValueError(f"the shape {lengths[::-1]} has no elements")
        kinds = (kinds,) * len(lengths) if isinstance(kinds, str) else tuple(kinds)[::-1]
        if len(kinds) != len(lengths):
            raise ValueError(f"{len(lengths)} axes need a kind each, not {len(kinds)} in all")
        scales = norm_scale(norm, False, kinds, lengths), norm_scale(norm, True, kinds, lengths)
        return cls(lengths, kinds, dtype.char in "dD", dtype.kind == "f", norm == "ortho", scales)

    def spectrum_shape(self) -> Shape:
        halved = self.kinds.index("dft") if self.real and "dft" in self.kinds else None
        return tuple(length // 2 + 1 if axis == halved else length for axis, length in enumerate(self.lengths))[::-1]


class _Side(NamedTuple):
    box: Box
    dtype: np.dtype

    @classmethod
    def of(cls, name: str, box: Box, shape: Shape, dtype: np.dtype) -> "_Side":
        if not (isinstance(box, Sequence) and all(isinstance(part, slice) for part in box)):
            raise TypeError(f"{name} must be a tuple of slices")
        if len(box) > len(shape):
            raise ValueError(f"{name} has {len(box)} slices, but the array has {len(shape)} dimensions")
        box = (*box, *[slice(None)] * (len(shape) - len(box)))
        indices = [part.indices(length) for part, length in zip(box, shape, strict=True)]
        if any(step != 1 for _, _, step in indices):
            raise ValueError(f"the slices of {name} can have no step")
        return cls(tuple(slice(start, max(start, stop)) for start, stop, _ in indices), dtype)

    @property
    def shape(self) -> Shape:
        return tuple(part.stop - part.start for part in self.box)

    def ranges(self) -> list[tuple[int, int]]:
        return [(part.start, part.stop) for part in reversed(self.box)]


def boxes(comm: Any, shape: Sequence[int], dtype: DTypeLike, *, kinds: str | Sequence[str] = "dft") -> tuple[Box, Box]:
    """This rank's `in_box` and `out_box`, of those that need the fewest exchanges. It is not collective.

    They are slabs of the first axis and of the second, or pencils where there are more ranks than planes.
    """
    ranges = _native.rank_boxes(_Whole.of(shape, dtype, kinds, None), comm.Get_size(), comm.Get_rank())
    in_box, out_box = (tuple(slice(*ends) for ends in reversed(side)) for side in ranges)
    return in_box, out_box


class Plan:
    """This rank's share of the transform of all axes of an array of `shape`.

    `in_box` and `out_box` are tuples of slices: what this rank holds of the array, and of its spectrum. The ranks' boxes
    must cover each once. They may be of any size, and empty. A real `dtype` gives the half spectrum of `rfftn`.

    - `kinds`: "dft", "dct1" to "dct4" or "dst1" to "dst4", for all axes or for each. Real data is halved along its last
      DFT axis, and stays real if it has none.
    - `norm`: as in `clfftx.fft`.
    - `device`: as for `set_device`, or a `pyopencl.CommandQueue`. By default it is that of `get_device`; where a machine
      has several of that name and none was chosen, the ranks take them in turn.
    - `chunks`: an exchange is cut into so many, of which one travels while the next is computed. 0 chooses by the size.
    - `message_bytes`: what is longer travels in several messages. 0 is the most, 1 GiB.

    Making a plan, `forward` and `backward` are collective: all ranks of `comm` call them in the same order. A call
    succeeds on every rank or raises the same exception on all, and the plan stays usable. It has its own duplicate of
    `comm`, and each rank may drop it at any time.
    """

    def __init__(
        self,
        comm: Any,
        shape: Sequence[int],
        dtype: DTypeLike,
        in_box: Box,
        out_box: Box,
        *,
        kinds: str | Sequence[str] = "dft",
        norm: Norm = None,
        device: Any = None,
        chunks: int = 0,
        message_bytes: int = 0,
    ) -> None:
        own = _duplicate(comm)
        # MPI frees what is left when it ends.
        weakref.finalize(self, _free, own, os.getpid()).atexit = False
        request: Any
        try:
            whole = _Whole.of(shape, dtype, kinds, norm)
            is_complex = not whole.real or "dft" in whole.kinds
            self._input = _Side.of("in_box", in_box, whole.lengths[::-1], number_type(whole.double, not whole.real))
            self._output = _Side.of("out_box", out_box, whole.spectrum_shape(), number_type(whole.double, is_complex))
            if min(operator.index(chunks), operator.index(message_bytes)) < 0:
                raise ValueError("chunks and message_bytes cannot be negative")
            request = whole, self._input.ranges(), self._output.ranges(), _place(device), chunks, message_bytes
        except Exception as error:
            request = error
        self._share = _native.Share(own, request)

    @property
    def input_shape(self) -> Shape:
        """The shape of this rank's `in_box`."""
        return self._input.shape

    @property
    def output_shape(self) -> Shape:
        """The shape of this rank's `out_box`."""
        return self._output.shape

    @property
    def input_dtype(self) -> np.dtype:
        """The type that `forward` reads. Others are converted first, if they are of the same kind."""
        return self._input.dtype

    @property
    def output_dtype(self) -> np.dtype:
        """The type that `forward` gives."""
        return self._output.dtype

    @property
    def exchanges(self) -> int:
        """How often the data changes hands going forward."""
        return self._share.exchanges()

    def forward(self, x: Input, out: Output | None = None) -> Array:
        """From this rank's `in_box` of the array to its `out_box` of the spectrum, in a new array or in `out`.

        A PyOpenCL array gives one on its queue. The first of another context moves the plan there, which compiles.
        """
        return self._run(False, x, out, self._input, self._output)

    def backward(self, y: Input, out: Output | None = None) -> Array:
        """The inverse transform, from this rank's `out_box` of the spectrum to its `in_box` of the array."""
        return self._run(True, y, out, self._output, self._input)

    def describe(self) -> str:
        """The stages in words, for people. They number the axes from the last."""
        return self._share.describe()

    def __repr__(self) -> str:
        return f"<clfftx.mpi.Plan: {self.input_dtype} {self.input_shape} to {self.output_dtype} {self.output_shape}>"

    def _run(self, backward: bool, given: Input, out: Output | None, read: _Side, written: _Side) -> Array:
        request: Any
        try:
            x = as_array(given)
            if x.shape != read.shape:
                raise ValueError(f"the array has the shape {x.shape}, but this rank's box has {read.shape}")
            if not np.can_cast(x.dtype, read.dtype, "same_kind"):
                raise TypeError(f"the array holds {x.dtype}, but the plan takes {read.dtype}")
            result = result_for(x, out, written.shape, written.dtype)
            if not (is_resident(x) or result.flags.writeable):
                raise ValueError("out is read-only")
            x = packed(x, read.dtype)
            y = result if is_packed(result) and not _may_overlap(x, result) else empty(x, written.shape, written.dtype)
            if is_resident(x):
                x.finish()
                y.finish()
            request = (x.queue, x.base_data, y.base_data) if is_resident(x) else (None, x, y)
        except Exception as error:
            request = error
        self._share.run(backward, request)
        return result if y is result else copy(result, y)


def _may_overlap(x: Array, y: Array) -> bool:
    return bool(x.base_data == y.base_data if is_resident(x) else np.may_share_memory(x, y))


def _place(device: Any) -> Any:
    cl = sys.modules.get("pyopencl")
    if cl is not None and isinstance(device, cl.CommandQueue):
        return device
    if device is not None:
        return _devices.find(device)
    # This also says how to get a driver, if there is none.
    chosen = _devices.get_device()
    return chosen if _devices.was_set else None


def _duplicate(comm: Any) -> Any:
    from mpi4py import MPI

    if not MPI.Is_initialized() or MPI.Is_finalized():
        raise ValueError("MPI has not been started, or has been finalised")
    if not isinstance(comm, MPI.Comm):
        raise TypeError(f"comm must be an mpi4py communicator, not {type(comm).__name__}")
    if comm == MPI.COMM_NULL or comm.Is_inter():
        raise ValueError("the communicator is null, or an intercommunicator")
    return comm.Dup()


def _free(comm: Any, process: int) -> None:
    """Waits for no other rank. The collector may run in a thread or a process that must not call MPI."""
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or os.getpid() != process or mpi.Is_finalized():
        return
    if mpi.Query_thread() == mpi.THREAD_MULTIPLE or mpi.Is_thread_main():
        comm.Free()
