"""Says what to compute, and has the native module run it.

Whatever is given for each axis lists the axes in the library's order, which starts with the halved one.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _kernels, _native
from ._arrays import Array, Blank, Shape, empty, result_for
from ._devices import get_device
from ._elementwise import converted, copy
from ._mapped import as_seen_by

MOST_AXES = 8
_MOST_PLANS = 64

# A slot of `src/attachments.rs`, a number within it, and a packed array. A taper may be the bytes of its doubles.
Attachment: TypeAlias = tuple[str, int, Any]
# A function's name, its source, and how many buffers it takes.
Code: TypeAlias = tuple[str, str, int]

_shared_plans = _native.Cache(_MOST_PLANS)


class Operand(NamedTuple):
    """One of a transform's two arrays. Complex numbers of narrow scalars are pairs, along a further, last axis."""

    shape: Shape
    dtype: np.dtype
    scalar: str
    is_complex: bool
    # The start, count and tail of the indices that it holds. A filter takes none.
    windows: tuple[tuple[int, int, int], ...] = ()
    centred: tuple[int, ...] = ()
    tapered: tuple[int, ...] = ()
    function: Code | None = None


class Taps(NamedTuple):
    lengths: Shape
    mode: str
    correlate: bool = False
    per_transform: bool = False


class Description(NamedTuple):
    # One of c2c, r2c, c2r and r2r.
    domain: str
    double: bool
    backward: bool
    # That of the arrays, without an axis of pairs.
    ndim: int
    axes: tuple[int, ...]
    lengths: Shape
    input: Operand
    output: Operand
    kinds: tuple[str, ...] = ()
    scale: float = 1.0
    orthonormal: bool = False
    whole_spectrum: bool = False
    # Its name, and the floor of decibels.
    measure: tuple[str, float] | None = None
    # A dimension of length 1 in the output, and how far apart its results are added along the first axis.
    summed: tuple[int, int] | None = None
    taps: Taps | None = None
    # Not `None` for a product with spectra.
    real_spectra: bool | None = None
    function: Code | None = None


class Job:
    def __init__(
        self, description: Description, constants: Sequence[Attachment] = (), plans: _native.Cache = _shared_plans
    ) -> None:
        self.description, self.plans = description, plans
        self.recipe = _native.Recipe(description, constants)
        self._result = description.output.shape, description.output.dtype
        self._blank = Blank(*self._result)

    def __call__(
        self, x: Array, out: Array | None = None, attached: Sequence[Attachment] = (), device: Any = None
    ) -> Array:
        """Neither array may be empty."""
        if type(x) is np.ndarray:
            place, out = device or get_device(), result_for(x, out, *self._result)
            x = x if out.base is None else as_seen_by(out, x)
        else:
            place = x.queue
            out = self._blank.beside(x) if out is None else result_for(x, out, *self._result)
        target, tries = out, 0
        while True:
            try:
                unsuitable = self.plans.run(self.recipe, place, x, target, attached)
            except NotImplementedError:
                # What exceeds the device cannot go backwards.
                unsuitable = "input" if _is_reversed(x) else "output" if _is_reversed(target) else None
                if unsuitable is None:
                    raise
            if unsuitable is None:
                return out if target is out else copy(out, target)
            # Each array for its own sake, and then both for their loops'.
            if (tries := tries + 1) > 3:
                raise NotImplementedError(f"no copy of the {unsuitable} has a layout that the library takes")
            x, target = self._repacked(unsuitable, x, target)

    def _repacked(self, unsuitable: str, x: Array, target: Array) -> tuple[Array, Array]:
        own = self.description

        def order(array: Array) -> list[int] | None:
            """With the axes innermost, all other dimensions are one loop."""
            others = [at for at in range(own.ndim) if at not in own.axes]
            return [*others, *own.axes[::-1], *range(own.ndim, len(array.shape))] if unsuitable == "both" else None

        if unsuitable != "output":
            x = converted(x, own.input.dtype, order(x))
        if unsuitable != "input":
            fresh = empty(x, target.shape, target.dtype, order(target))
            # Frames that lie far apart leave gaps as they were.
            target = copy(fresh, target) if own.summed else fresh
        return x, target


def _is_reversed(x: Array) -> bool:
    return isinstance(x, np.ndarray) and min(x.strides) < 0


@functools.lru_cache(_MOST_PLANS)
def shared_job(description: Description, constants: tuple[Attachment, ...] = ()) -> Job:
    return Job(description, constants)


def clear_cache() -> None:
    """Lets go of the plans, kernels and spare buffers that the functions keep. A `Plan` keeps its own."""
    _shared_plans.clear()
    _kernels.forget()
    _native.clear_pool()


def number_type(double: bool, is_complex: bool) -> np.dtype:
    return np.dtype(("fF", "dD")[double][is_complex])


def operand(shape: Shape, dtype: np.dtype, held: Sequence[int] = (), **others: Any) -> Operand:
    """One that holds the first so many indices of each axis."""
    scalar = np.finfo(dtype).dtype if dtype.kind == "c" else dtype
    return Operand(shape, dtype, scalar.name, dtype.kind == "c", tuple((0, count, 0) for count in held), **others)


def stored_type(dtype: np.dtype, double: bool, is_complex: bool) -> np.dtype:
    """`dtype` if kernels load it, else the type to convert it to."""
    loaded = ("FD" if double else "F") if is_complex else "bBhHefd" if double else "bBhHef"
    return dtype if dtype.isnative and dtype.char in loaded else number_type(double, is_complex)


def needs_double(dtype: np.dtype) -> bool:
    """By the rule of `scipy.fft`, in which integers become doubles."""
    if dtype.char in "gG" and np.finfo(dtype).bits > 64:
        raise NotImplementedError(f"OpenCL has no {dtype}; convert to float64 or complex128")
    return dtype.char not in "efF"


def norm_scale(norm: str | None, backward: bool, kinds: Sequence[str], lengths: Sequence[int]) -> float:
    if norm not in {None, "backward", "ortho", "forward"}:
        raise ValueError(f'norm is {norm!r}, which is none of "backward", "ortho" and "forward"')
    gain = math.prod(
        length if kind == "dft" else 2 * (length + {"dct1": -1, "dst1": 1}.get(kind, 0))
        for kind, length in zip(kinds, lengths, strict=True)
    )
    # The library refuses what has no gain.
    gain = max(gain, 1)
    return 1 / math.sqrt(gain) if norm == "ortho" else 1 / gain if backward != (norm == "forward") else 1.0
