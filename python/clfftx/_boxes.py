"""An array's transform and its boxes, as the plans of several ranks or devices take them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arguments import Norm, integers
from ._arrays import Array, Input, Output, Shape, as_array, empty, is_packed, is_resident, result_for
from ._elementwise import copy, packed
from ._mapped import as_seen_by
from ._recipe import norm_scale, number_type

Box: TypeAlias = tuple[slice, ...]


class Whole(NamedTuple):
    """The transform as the library takes it, with the last axis first."""

    lengths: Shape
    kinds: tuple[str, ...]
    # Empty, or the count of transforms.
    batch: Shape
    double: bool
    real: bool
    orthonormal: bool
    scales: tuple[float, float]

    @classmethod
    def of(
        cls, shape: Sequence[int], dtype: DTypeLike, kinds: str | Sequence[str], norm: Norm, batched: bool = False
    ) -> "Whole":
        shape, dtype = integers(shape, "shape") or (), np.dtype(dtype)
        if dtype.char not in "fdFD":
            raise TypeError(f"a plan computes in float32, float64, complex64 or complex128, not in {dtype}")
        if min(shape, default=0) < 1:
            raise ValueError(f"the shape {shape} has no elements")
        batch, lengths = shape[: bool(batched)], shape[bool(batched) :][::-1]
        kinds = (kinds,) * len(lengths) if isinstance(kinds, str) else tuple(kinds)[::-1]
        if len(kinds) != len(lengths):
            raise ValueError(f"{len(lengths)} axes need a kind each, not {len(kinds)} in all")
        scales = norm_scale(norm, False, kinds, lengths), norm_scale(norm, True, kinds, lengths)
        return cls(lengths, kinds, batch, dtype.char in "dD", dtype.kind == "f", norm == "ortho", scales)

    def signal_part(self, name: str, box: Box) -> "Part":
        return Part.of(name, box, self.batch + self.lengths[::-1], number_type(self.double, not self.real))

    def spectrum_part(self, name: str, box: Box) -> "Part":
        halved = self.kinds.index("dft") if self.real and "dft" in self.kinds else None
        bins = tuple(length // 2 + 1 if axis == halved else length for axis, length in enumerate(self.lengths))
        is_complex = not self.real or halved is not None
        return Part.of(name, box, self.batch + bins[::-1], number_type(self.double, is_complex))

    def best_boxes(self, shares: Sequence[float]) -> list[tuple[Box, Box]]:
        def box(ranges: Sequence[tuple[int, int]]) -> Box:
            return tuple(slice(*ends) for ends in reversed(ranges))

        return [(box(signal), box(spectrum)) for signal, spectrum in _native.best_boxes(self, shares)]


class Part(NamedTuple):
    box: Box
    dtype: np.dtype

    @classmethod
    def of(cls, name: str, box: Box, shape: Shape, dtype: np.dtype) -> "Part":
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


class Passage:
    """One part's arrays for a transform: `source` and `target` are packed, apart, and free of pending work."""

    def __init__(self, given: Input, out: Output | None, read: Part, written: Part) -> None:
        x = as_array(given)
        if x.shape != read.shape:
            raise ValueError(f"the array has the shape {x.shape}, but its box has {read.shape}")
        if not np.can_cast(x.dtype, read.dtype, "same_kind"):
            raise TypeError(f"the array holds {x.dtype}, but the plan takes {read.dtype}")
        self._result = result_for(x, out, written.shape, written.dtype)
        if not (is_resident(x) or self._result.flags.writeable):
            raise ValueError("out is read-only")
        self.source = packed(x if is_resident(x) else as_seen_by(self._result, x), read.dtype)
        suits = is_packed(self._result) and not _may_overlap(self.source, self._result)
        self.target = self._result if suits else empty(x, written.shape, written.dtype)
        if is_resident(x):
            self.source.finish()
            self.target.finish()

    def result(self) -> Array:
        """Once the target is complete."""
        return self._result if self.target is self._result else copy(self._result, self.target)


def _may_overlap(x: Array, y: Array) -> bool:
    return bool(x.base_data == y.base_data if is_resident(x) else np.may_share_memory(x, y))
