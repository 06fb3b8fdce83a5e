"""Short-time transforms, spectrograms and Welch's method."""

import warnings
from typing import Any, Literal

import numpy as np

from ._arguments import checked_axis
from ._arrays import Array, Input, Output, as_array, empty, is_resident, moved, part, replaced, restrided, result_for
from ._elementwise import angles, copy, median
from ._frames import Detrend, Frames, checked_nperseg, extended, fitted_window, hop_and_length, is_double, mapped
from ._recipe import number_type
from ._windows import WindowSpec

_MEASURES = {"psd": "power", "complex": None, "magnitude": "magnitude", "angle": None, "phase": None}


def stft(
    x: Input,
    fs: float = 1.0,
    window: WindowSpec = "hann_periodic",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = False,
    return_onesided: bool = True,
    boundary: Literal["even", "odd", "constant", "zeros"] | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: Literal["spectrum", "psd"] = "spectrum",
    *,
    out: Output | None = None,
) -> tuple[np.ndarray, np.ndarray, Array]:
    """The short-time Fourier transform: frequencies, times, and the spectra with time as a new, last axis.

    Segments overlap by half unless `noverlap` says otherwise. `boundary` extends the signal by half a segment at each
    end, and `padded` adds zeros so that the last segment is whole.
    """
    if scaling not in ("spectrum", "psd"):
        raise ValueError(f'scaling is {scaling!r}, which is neither "spectrum" nor "psd"')
    if boundary not in ("even", "odd", "constant", "zeros", None):
        raise ValueError(f'boundary is {boundary!r}, which is none of "even", "odd", "constant", "zeros" and None')
    signal, axis = as_array(x), int(axis)
    if signal.size == 0:
        return np.empty(signal.shape), np.empty(signal.shape), result_for(signal, out, signal.shape, np.dtype(float))
    signal = moved(signal, checked_axis(axis, len(signal.shape)), -1)
    weights = fitted_window(window, checked_nperseg(nperseg), signal.shape[-1])
    hop, nfft = hop_and_length(len(weights), noverlap, nfft)
    edge = 0 if boundary is None else len(weights) // 2
    padding = (len(weights) - signal.shape[-1] - 2 * edge) % hop % len(weights) if padded else 0
    is_onesided, double = _is_onesided(signal, return_onesided), is_double(signal)
    frames = Frames.of(extended(signal, boundary, edge, padding), weights, hop, nfft, is_onesided, double)
    frequencies, times = frames.frequencies(fs), frames.times(hop, fs)
    if boundary is not None:
        times -= len(weights) / 2 / float(fs)
    _detrend_together(frames, detrend, axis)
    out, by_frame = _picture(frames, axis, True, out)
    frames.transform(_scale(weights, fs, "density" if scaling == "psd" else scaling), by_frame)
    return frequencies, times, out


def spectrogram(
    x: Input,
    fs: float = 1.0,
    window: WindowSpec = ("tukey_periodic", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Literal["density", "spectrum"] = "density",
    axis: int = -1,
    mode: Literal["psd", "complex", "magnitude", "angle", "phase"] = "psd",
    *,
    out: Output | None = None,
) -> tuple[np.ndarray, np.ndarray, Array]:
    """Frequencies, times, and each segment's spectrum in the form of `mode`, with time as a new, last axis.

    Segments have 256 samples and overlap by an eighth, unless you say otherwise. "phase" is the angle, unwrapped along
    the frequencies. Detrending reads the signal once more; with `detrend=False` all is one pass.
    """
    if mode not in _MEASURES:
        raise ValueError(f"mode is {mode!r}, which is none of {list(_MEASURES)}")
    signal, axis = as_array(x), int(axis)
    if signal.shape[checked_axis(axis, len(signal.shape))] == 0:
        raise ValueError("the signal has no samples")
    if signal.size == 0:
        return np.empty(signal.shape), np.empty(signal.shape), result_for(signal, out, signal.shape, np.dtype(float))
    signal = moved(signal, checked_axis(axis, len(signal.shape)), -1)
    weights = fitted_window(window, nperseg, signal.shape[-1])
    hop, nfft = hop_and_length(len(weights), len(weights) // 8 if noverlap is None else noverlap, nfft)
    scale = _scale(weights, fs, scaling)
    frames = Frames.of(signal, weights, hop, nfft, _is_onesided(signal, return_onesided), is_double(signal))
    _detrend_together(frames, detrend, axis)
    out, by_frame = _picture(frames, axis, mode == "complex", out)
    if mode in ("angle", "phase"):
        angles(by_frame, frames.transform(scale, None), unwrap=mode == "phase")
    else:
        frames.transform(scale, by_frame, _MEASURES[mode])
    return frames.frequencies(fs), frames.times(hop, fs), out


def welch(
    x: Input,
    fs: float = 1.0,
    window: WindowSpec = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: Literal["density", "spectrum"] = "density",
    axis: int = -1,
    average: Literal["mean", "median"] = "mean",
    *,
    out: Output | None = None,
) -> tuple[np.ndarray, Array]:
    """Frequencies, and the power of the segments' spectra, averaged by Welch's method.

    Segments have 256 samples and overlap by half, unless you say otherwise. The mean is summed within the transform,
    and the median needs room for the whole spectrogram.
    """
    signal, axis = as_array(x), int(axis)
    if signal.size == 0:
        return np.empty(signal.shape), result_for(signal, out, signal.shape, np.dtype(float))
    axis = checked_axis(axis, len(signal.shape))
    weights = fitted_window(window, checked_nperseg(nperseg), signal.shape[axis])
    hop, nfft = hop_and_length(len(weights), noverlap, nfft)
    if not fs > 0:
        raise ValueError(f"fs must be positive, not {fs}")
    scale, is_onesided = _scale(weights, fs, scaling), bool(return_onesided) and signal.dtype.kind != "c"
    frames = Frames.of(moved(signal, axis, -1), weights, hop, nfft, is_onesided, is_double(signal))
    count = frames.view.shape[0]
    if average not in ("mean", "median") and count > 1:
        raise ValueError(f'average is {average!r}, which is neither "mean" nor "median"')
    _detrend_each(frames, detrend)
    out = result_for(signal, out, replaced(signal.shape, [axis], [frames.bins]), number_type(frames.double, False))
    powers = moved(out, axis, -1)
    if average == "median":
        # The median of so many exponential variables, as a share of their mean.
        terms = np.arange(1, count + count % 2)
        bias = np.sum((-1.0) ** (terms + 1) / terms)
        median(powers, moved(frames.transform(scale / bias**0.5, None, "power"), 0, -1))
    else:
        frames.transform(scale / count**0.5, restrided(powers, (1, *powers.shape), (0, *powers.strides)), "power", True)
    return frames.frequencies(fs), out


def _is_onesided(signal: Array, is_asked: bool) -> bool:
    if is_asked and signal.dtype.kind == "c":
        warnings.warn("the input is complex, so the spectrum has both sides", stacklevel=3)
    return bool(is_asked) and signal.dtype.kind != "c"


def _scale(weights: np.ndarray, fs: float, scaling: str) -> float:
    """That of a bin, whose square is that of a power."""
    if scaling not in ("density", "spectrum"):
        raise ValueError(f'scaling is {scaling!r}, which is neither "density" nor "spectrum"')
    if scaling == "density" and fs < 0:
        raise ValueError(f"fs must be positive, not {fs}")
    return float(1 / (np.sqrt(fs * np.square(weights).sum()) if scaling == "density" else abs(weights.sum())))


def _detrend_together(frames: Frames, detrend: Any, axis: int) -> None:
    """A function gets all frames at once, with their samples along `axis` and their count along the last other."""
    if callable(detrend):
        frames.view = moved(moved(mapped(detrend, moved(moved(frames.view, 0, -2), -1, axis)), axis, -1), -2, 0)
    elif detrend:
        frames.remove_trend(detrend)


def _detrend_each(frames: Frames, detrend: Any) -> None:
    """A function gets one frame at a time, with its samples along the last axis."""
    if not callable(detrend):
        return _detrend_together(frames, detrend, -1)

    def frame(array: Array, number: int) -> Array:
        return restrided(part(array, 0, number, 1), array.shape[1:], array.strides[1:])

    given = frames.view
    frames.view = empty(given, given.shape, number_type(frames.double, given.dtype.kind == "c"))
    for number in range(given.shape[0]):
        copy(frame(frames.view, number), mapped(detrend, frame(given, number)))


def _picture(frames: Frames, axis: int, is_complex: bool, out: Array | None) -> tuple[Array, Array]:
    """The result, with its bins along `axis` and its frames last, and a view of it in the order of the frames."""
    count, *others, _ = frames.view.shape
    axis %= len(others) + 1
    shape, dtype = (*others[:axis], frames.bins, *others[axis:], count), number_type(frames.double, is_complex)
    # Bins are fastest side by side, but PyOpenCL computes only with arrays in C's or Fortran's order.
    if out is None and (not is_resident(frames.view) or not others):
        out = empty(frames.view, shape, dtype, [at for at in range(len(shape)) if at != axis] + [axis])
    out = result_for(frames.view, out, shape, dtype)
    return out, moved(moved(out, axis, -1), -2, 0)
