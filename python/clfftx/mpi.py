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
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _devices, _native
from ._arguments import Norm
from ._arrays import Array, Input, Output, Shape, is_resident
from ._boxes import Box, Part, Passage, Whole

__all__ = ["Box", "Plan", "boxes"]


def boxes(comm: Any, shape: Sequence[int], dtype: DTypeLike, *, kinds: str | Sequence[str] = "dft") -> tuple[Box, Box]:
    """This rank's `in_box` and `out_box`, of those that need the fewest exchanges. It is not collective.

    They are slabs of the first axis and of the second, or pencils where there are more ranks than planes.
    """
    return Whole.of(shape, dtype, kinds, None).best_boxes([1.0] * comm.Get_size())[comm.Get_rank()]


class Plan:
    """This rank's share of the transform of all axes of an array of `shape`.

    `in_box` and `out_box` are tuples of slices: what this rank holds of the array, and of its spectrum. The ranks'
    boxes must cover each once. They may be of any size, and empty. A real `dtype` gives the half spectrum of `rfftn`.

    - `kinds`: "dft", "dct1" to "dct4" or "dst1" to "dst4", for all axes or for each. Real data is halved along its last
      DFT axis, and stays real if it has none.
    - `norm`: as in `clfftx.fft`.
    - `device`: as for `set_device`, or a `pyopencl.CommandQueue`. By default it is that of `get_device`; where a
      machine has several of that name and none was chosen, the ranks take them in turn.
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
            whole = Whole.of(shape, dtype, kinds, norm)
            self._input, self._output = whole.signal_part("in_box", in_box), whole.spectrum_part("out_box", out_box)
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

    def __copy__(self) -> "Plan":
        # Another object would outlive the communicator, which is freed with this one.
        return self

    def __repr__(self) -> str:
        return f"<clfftx.mpi.Plan: {self.input_dtype} {self.input_shape} to {self.output_dtype} {self.output_shape}>"

    def _run(self, backward: bool, given: Input, out: Output | None, read: Part, written: Part) -> Array:
        request: Any
        try:
            passage = Passage(given, out, read, written)
            x, y = passage.source, passage.target
            request = (x.queue, x.base_data, y.base_data) if is_resident(x) else (None, x, y)
        except Exception as error:
            request = error
        self._share.run(backward, request)
        return passage.result()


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
