"""The transform of a signal's overlapping frames, with their trend and taper, as one job."""

import dataclasses
import math
import warnings
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from ._arrays import Array, as_array, beside, broadcast, empty, is_resident, part, restrided
from ._elementwise import clear, converted, copy, on_host, reflect
from ._recipe import Attachment, Code, Description, needs_double, number_type, operand, shared_job, stored_type
from ._windows import named_window

Detrend: TypeAlias = Literal["constant", "linear", False] | Callable[[Any], Any] | None

# Each buffer holds a complex number for each frame.
_WITHOUT_MEAN = """
{value} detrend({value} value, const long *index, long frame, __global const void *means) {{
    return value - ((__global const {real}2 *)means)[frame]{part};
}}"""
_WITHOUT_LINE = """
{value} detrend({value} value, const long *index, long frame, __global const void *means,
                __global const void *slopes) {{
    {real} from_middle = ({real})(2 * index[0] - {last}) / 2;
    return value - ((__global const {real}2 *)means)[frame]{part}
        - from_middle * ((__global const {real}2 *)slopes)[frame]{part};
}}"""


def window_weights(window: Any, length: int) -> np.ndarray:
    """`length` is that of a named window."""
    if isinstance(window, str | tuple):
        return named_window(window, length)
    weights = on_host(window)
    if weights.ndim != 1:
        raise ValueError("a window is a name, a tuple, or an array of one dimension")
    if weights.dtype.kind == "c":
        raise NotImplementedError("a window must be real")
    return weights.astype(np.float64)


def fitted_window(window: Any, nperseg: Any, samples: int) -> np.ndarray:
    """The window of a signal of so many samples. A named one is shortened to fit."""
    length = 256 if nperseg is None else nperseg
    if isinstance(window, str | tuple) and length > samples:
        warnings.warn(f"nperseg = {length} exceeds the signal, so its {samples} samples are one segment", stacklevel=3)
        length = samples
    weights = window_weights(window, length)
    if len(weights) > samples or len(weights) == 0:
        raise ValueError(f"the window has {len(weights)} weights, but the signal has {samples} samples")
    if not isinstance(window, str | tuple) and nperseg not in (None, len(weights)):
        raise ValueError(f"nperseg is {nperseg}, but the window has {len(weights)} weights")
    return weights


def checked_nperseg(nperseg: Any) -> int | None:
    if nperseg is not None and int(nperseg) < 1:
        raise ValueError(f"nperseg must be a positive integer, not {nperseg}")
    return None if nperseg is None else int(nperseg)


def hop_and_length(nperseg: int, noverlap: Any, nfft: Any) -> tuple[int, int]:
    if nfft is not None and nfft < nperseg:
        raise ValueError(f"nfft is {nfft}, but must be at least nperseg, {nperseg}")
    hop = nperseg - (nperseg // 2 if noverlap is None else int(noverlap))
    if hop < 1:
        raise ValueError(f"noverlap is {noverlap}, but must be less than nperseg, {nperseg}")
    return hop, nperseg if nfft is None else int(nfft)


def is_double(x: Array) -> bool:
    """By the rule of `scipy.signal`, in which short integers become single."""
    return needs_double(np.result_type(x.dtype, np.complex64))


def extended(x: Array, boundary: str | None, edge: int, padding: int) -> Array:
    """With `edge` more samples at each end of the last axis, and then `padding` zeros."""
    if edge == padding == 0:
        return x
    count = x.shape[-1]
    dtype = number_type(is_double(x), x.dtype.kind == "c")
    result = empty(x, (*x.shape[:-1], count + 2 * edge + padding), dtype)
    copy(part(result, -1, edge, count), x)
    clear(part(result, -1, count + 2 * edge, padding), x)
    for start, mirrored, end in ((0, edge, 0), (edge + count, count - 2, count - 1)) if edge else ():
        target = part(result, -1, start, edge)
        mirror, last = part(x, -1, mirrored, edge, -1), broadcast(part(x, -1, end, 1), target.shape)
        if boundary == "zeros":
            clear(target, x)
        elif boundary == "odd":
            reflect(target, mirror, last)
        else:
            copy(target, mirror if boundary == "even" else last)
    return result


def mapped(function: Callable[[Array], Array], frames: Array) -> Array:
    """Calls a user's detrending function on a copy, which it may change."""
    result = as_array(function(converted(frames, frames.dtype)))
    if is_resident(result) != is_resident(frames) or result.shape != frames.shape:
        raise ValueError("the detrending function must return an array of the kind and shape that it gets")
    if result.dtype.kind == "c" and frames.dtype.kind != "c":
        raise NotImplementedError("the detrending function must keep real data real")
    return beside(frames, result)


@dataclasses.dataclass
class Frames:
    """A signal's frames: a view whose first dimension counts them, and whose last holds their samples."""

    view: Array
    weights: np.ndarray
    nfft: int
    is_onesided: bool
    double: bool
    load: Code | None = None
    trends: tuple[Attachment, ...] = ()

    @classmethod
    def of(cls, x: Array, weights: np.ndarray, hop: int, nfft: int, is_onesided: bool, double: bool) -> "Frames":
        stored = stored_type(x.dtype, double, x.dtype.kind == "c")
        x = x if x.dtype == stored else converted(x, stored)
        count = (x.shape[-1] - len(weights)) // hop + 1
        view = restrided(x, (count, *x.shape[:-1], len(weights)), (hop * x.strides[-1], *x.strides))
        return cls(view, weights, nfft, is_onesided, double)

    @property
    def bins(self) -> int:
        return self.nfft // 2 + 1 if self.is_onesided else self.nfft

    def frequencies(self, fs: float) -> np.ndarray:
        return (np.fft.rfftfreq if self.is_onesided else np.fft.fftfreq)(self.nfft, 1 / fs)

    def times(self, hop: int, fs: float) -> np.ndarray:
        """Of the frames' middles. A second array of them could take longer than a GPU's whole transform."""
        first = len(self.weights) / 2
        times = np.arange(first, first + self.view.shape[0] * hop, hop)
        times /= float(fs)
        return times

    def remove_trend(self, kind: Any) -> None:
        """Has the job subtract each frame's mean or line, which bin 0 of another transform gives."""
        if kind not in ("constant", "c", "linear", "l"):
            raise ValueError(f'detrend is {kind!r}, which is none of "constant", "linear", a function and False')
        count = len(self.weights)
        is_linear = kind[0] == "l" and count > 1
        from_middle = np.arange(count) - (count - 1) / 2
        fits = [(np.ones(count), 1 / count)] + [(from_middle, 12 / (count**3 - count or 1))] * is_linear
        is_complex, real = self.view.dtype.kind == "c", "double" if self.double else "float"
        for number, (weights, scale) in enumerate(fits):
            fit = dataclasses.replace(self, weights=weights, nfft=count, is_onesided=not is_complex, trends=())
            self.trends += (("input buffer", number, fit.transform(scale, None, bins=1)),)
        source = (_WITHOUT_LINE if is_linear else _WITHOUT_MEAN).format(
            real=real, value=real + "2" * is_complex, part="" if is_complex else ".x", last=count - 1
        )
        self.load = "detrend", source, len(fits)

    def transform(
        self, scale: float, out: Array | None, measure: str | None = None, summed: bool = False, bins: int = 0
    ) -> Array:
        """Into the frames' shape, with bins in place of samples. One-sided powers count their negative twins too."""
        view, bins, is_complex = self.view, bins or self.bins, self.view.dtype.kind == "c"
        tapers = [("input taper", 0, self.weights.tobytes())]
        doubles = measure == "power" and self.is_onesided
        if doubles:
            has_twin = 2 * np.arange(bins) % self.nfft != 0
            tapers.append(("output taper", 0, np.where(has_twin, math.sqrt(2), 1).tobytes()))
        shape = (1 if summed else view.shape[0], *view.shape[1:-1], bins)
        stored = stored_type(view.dtype, self.double, is_complex)
        description = Description(
            domain="c2c" if is_complex else "r2c",
            double=self.double,
            backward=False,
            ndim=len(shape),
            axes=(len(shape) - 1,),
            lengths=(self.nfft,),
            input=operand(view.shape, stored, [len(self.weights)], tapered=(0,), function=self.load),
            output=operand(shape, number_type(self.double, measure is None), [bins], tapered=(0,) * doubles),
            scale=float(scale),
            whole_spectrum=not is_complex and not self.is_onesided,
            measure=(measure, 0.0) if measure else None,
            summed=(0, 0) if summed else None,
        )
        return shared_job(description, tuple(tapers))(view, out, self.trends)
