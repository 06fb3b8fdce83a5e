"""A transform of an array that lies in boxes on several devices."""

import functools
from collections.abc import Sequence
from typing import Any

from numpy.typing import DTypeLike

from . import _native
from ._arguments import Norm
from ._arrays import Array, DeviceArray, is_resident
from ._boxes import Box, Part, Passage, Whole


class SplitPlan:
    """The transform of all axes of an array of `shape`, of which each of PyOpenCL's `queues` holds a box.

    A box is a tuple of slices of the whole. `boxes` has an input box and an output box for each queue, and those of a
    side cover it once. By default they are the ones that need the fewest exchanges, in sizes that follow `shares`, or
    else the devices' measured speeds. The queues may be of any contexts. A real `dtype` gives the half spectrum of
    `rfftn`.

    - `kinds`, `norm`: as for `Plan`.
    - `batched`: the first dimension counts transforms, and is not transformed.
    """

    def __init__(
        self,
        queues: Sequence[Any],
        shape: Sequence[int],
        dtype: DTypeLike,
        boxes: Sequence[tuple[Box, Box]] | None = None,
        *,
        shares: Sequence[float] | None = None,
        kinds: str | Sequence[str] = "dft",
        norm: Norm = None,
        batched: bool = False,
    ) -> None:
        self._queues, self._whole = list(queues), Whole.of(shape, dtype, kinds, norm, batched)
        if shares is not None and len(shares) != len(self._queues):
            raise ValueError(f"{len(self._queues)} queues need a share each, not {len(shares)} in all")
        if boxes is None:
            boxes = self._whole.best_boxes(_native.speeds_of(self._queues) if shares is None else shares)
        elif shares is not None:
            raise ValueError("shares only size the boxes that the plan chooses")
        self._inputs = [self._whole.signal_part("an input box", box) for box, _ in boxes]
        self._outputs = [self._whole.spectrum_part("an output box", box) for _, box in boxes]
        self._forward = self._build(False, self._inputs, self._outputs)

    @property
    def in_boxes(self) -> list[Box]:
        """What each queue holds of the array."""
        return [part.box for part in self._inputs]

    @property
    def out_boxes(self) -> list[Box]:
        """What each queue holds of the spectrum."""
        return [part.box for part in self._outputs]

    def forward(self, parts: Sequence[DeviceArray], out: Sequence[DeviceArray] | None = None) -> list[Array]:
        """From an array for each of `in_boxes` to one for each of `out_boxes`. It returns when they are complete."""
        return self._run(self._forward, parts, out, self._inputs, self._outputs)

    def backward(self, parts: Sequence[DeviceArray], out: Sequence[DeviceArray] | None = None) -> list[Array]:
        """The inverse transform, from `out_boxes` to `in_boxes`. Its first call builds its kernels."""
        return self._run(self._backward, parts, out, self._outputs, self._inputs)

    def __repr__(self) -> str:
        return f"<clfftx.{self._forward.describe()}>"

    @functools.cached_property
    def _backward(self) -> _native.Split:
        return self._build(True, self._outputs, self._inputs)

    def _build(self, backward: bool, read: list[Part], written: list[Part]) -> _native.Split:
        boxes = [(one.ranges(), other.ranges()) for one, other in zip(read, written, strict=True)]
        return _native.Split(self._queues, self._whole, backward, boxes)

    def _run(
        self, split: _native.Split, parts: Sequence[Any], out: Sequence[Any] | None,
        read: list[Part], written: list[Part],
    ) -> list[Array]:
        outs = [None] * len(read) if out is None else out
        if not len(parts) == len(outs) == len(read):
            raise ValueError(f"the plan has {len(read)} queues, and takes an array for each")
        if not all(map(is_resident, parts)):
            raise TypeError("the parts must be PyOpenCL's arrays; a Plan with several devices takes NumPy's")
        passages = [Passage(*each) for each in zip(parts, outs, read, written, strict=True)]
        # A buffer from the pool may still be in use on its array's queue.
        for passage in passages:
            passage.source.queue.finish()
        split.run([each.source.base_data for each in passages], [each.target.base_data for each in passages])
        return [passage.result() for passage in passages]
