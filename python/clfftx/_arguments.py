"""SciPy's rules for axes, shapes, modes and workers."""

import operator
import os
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

from ._arrays import Shape

Integers: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | np.ndarray | None
Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None


def integers(given: Any, name: str) -> tuple[int, ...] | None:
    if given is None:
        return None
    try:
        return tuple(map(operator.index, given if np.iterable(given) else [given]))
    except TypeError as error:
        raise ValueError(f"{name} must be an integer, or a sequence of them") from error


def checked_axes(axes: Sequence[int], ndim: int) -> tuple[int, ...]:
    if not all(-ndim <= axis < ndim for axis in axes):
        raise ValueError(f"the axes {tuple(axes)} exceed the array's {ndim} dimensions")
    checked = tuple(axis % ndim for axis in axes)
    if len(set(checked)) < len(checked):
        raise ValueError(f"all axes must be unique, and {tuple(axes)} are not")
    return checked


def checked_axis(axis: int, ndim: int) -> int:
    if not -ndim <= axis < ndim:
        raise np.exceptions.AxisError(axis, ndim)
    return axis % ndim


def axes_and_lengths(shape: Shape, s: Shape | None, axes: Shape | None) -> tuple[Shape, Shape]:
    if axes is None:
        count = len(shape if s is None else s)
        if count > len(shape):
            raise ValueError(f"s has {count} lengths, but the array has {len(shape)} dimensions")
        axes = tuple(range(-count, 0))
    axes = checked_axes(axes, len(shape))
    if s is not None and len(s) != len(axes):
        raise ValueError(f"s has {len(s)} lengths, for {len(axes)} axes")
    given = s or (-1,) * len(axes)
    return axes, checked_lengths(tuple(shape[at] if n == -1 else n for at, n in zip(axes, given, strict=True)))


def checked_lengths(lengths: Shape) -> Shape:
    if any(length < 1 for length in lengths):
        raise ValueError(f"invalid number of data points in {lengths}: each axis needs at least one")
    return lengths


def check_unused(workers: int | None, plan: object) -> None:
    if plan is not None:
        raise NotImplementedError("plan must be None; the functions keep their own, and clfftx.Plan runs by itself")
    if workers is not None and (operator.index(workers) == 0 or workers < -(os.cpu_count() or 1)):
        raise ValueError(f"workers is {workers}, which leaves none")


def check_mode(mode: str) -> None:
    if mode not in ("full", "same", "valid"):
        raise ValueError(f'mode is {mode!r}, which is none of "full", "same" and "valid"')


def filtered_length(length: int, taps: int, mode: str) -> int:
    check_mode(mode)
    return {"full": length + taps - 1, "same": length, "valid": abs(length - taps) + 1}[mode]
