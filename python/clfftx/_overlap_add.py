"""The inverse of a short-time transform, as one job."""

import warnings
from typing import Literal

import numpy as np

from ._arguments import checked_axis
from ._arrays import Array, Input, Output, as_array, empty, moved, part, restrided, transposed
from ._elementwise import clear, delivered
from ._frames import checked_nperseg, hop_and_length, window_weights
from ._recipe import Description, needs_double, number_type, operand, shared_job, stored_type
from ._windows import WindowSpec

# A sample whose squared weights sum to no more than this is left undivided.
_LEAST_WEIGHT = 1e-10

# Frames in the middle all meet the same weights, so the factors are those of a signal of a few frames.
_NORMALISE = """
{value} normalise({value} value, const long *index, long transform, __global const void *counts,
                  __global const void *factors) {{
    __global const long *own = counts;
    long signals = own[0], reach = own[1], skipped = own[2], hop = own[3];
    long frame = signals == 1 ? transform : transform / signals;
    if (frame > reach) frame = frame - skipped > reach ? frame - skipped : reach;
    return value * ((__global const {real} *)factors)[frame * hop + index[0]];
}}"""


def istft(
    Zxx: Input,
    fs: float = 1.0,
    window: WindowSpec = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: Literal["spectrum", "psd"] = "spectrum",
    *,
    out: Output | None = None,
) -> tuple[np.ndarray, Array]:
    """Times, and the signal whose `stft` is nearest to `Zxx`. The arguments must be those of that call.

    As in SciPy, there is a time for each index of the signal's first dimension.
    """
    spectra = as_array(Zxx)
    ndim = len(spectra.shape)
    if ndim < 2:
        raise ValueError("the spectra need at least two dimensions")
    time_axis, freq_axis = checked_axis(int(time_axis), ndim), checked_axis(int(freq_axis), ndim)
    if time_axis == freq_axis:
        raise ValueError("time_axis and freq_axis must differ")
    if scaling not in ("spectrum", "psd"):
        raise ValueError(f'scaling is {scaling!r}, which is neither "spectrum" nor "psd"')
    others = [at for at in range(ndim) if at not in (time_axis, freq_axis)]
    spectra = transposed(spectra, [time_axis, *others, freq_axis])
    count, bins = spectra.shape[0], spectra.shape[-1]
    implied = 2 * (bins - 1) if input_onesided else bins
    nperseg = checked_nperseg(nperseg) or implied
    if nfft is None:
        nfft = nperseg if input_onesided and nperseg == implied + 1 else implied
    hop, nfft = hop_and_length(nperseg, noverlap, nfft)
    weights = window_weights(window, nperseg)
    if len(weights) != nperseg:
        raise ValueError(f"the window has {len(weights)} weights, but a segment has {nperseg} samples")

    double = needs_double(spectra.dtype)
    length = nperseg + (count - 1) * hop
    signal = empty(spectra, (1, *spectra.shape[1:-1], length), number_type(double, not input_onesided))
    reach = -(-nperseg // hop)
    modelled = min(count, 2 * reach + 1)
    sums = np.zeros(nperseg + (modelled - 1) * hop)
    for frame in range(modelled):
        sums[frame * hop :][:nperseg] += weights**2
    edge = nperseg // 2 if boundary else 0
    kept = max(length - 2 * edge, 0) if edge or not boundary else 0
    if kept and (sums[edge : len(sums) - edge] <= _LEAST_WEIGHT).any():
        warnings.warn("the window fails the NOLA condition, so some samples cannot be recovered", stacklevel=2)

    if spectra.size == 0 or hop > nperseg:
        clear(signal, spectra)
    if spectra.size:
        real = "double" if double else "float"
        normalise = "normalise", _NORMALISE.format(real=real, value=real + "2" * (not input_onesided)), 2
        held = min(bins, nfft // 2 + 1 if input_onesided else nfft)
        description = Description(
            domain="c2r" if input_onesided else "c2c",
            double=double,
            backward=True,
            ndim=ndim,
            axes=(ndim - 1,),
            lengths=(nfft,),
            input=operand(spectra.shape, stored_type(spectra.dtype, double, True), [held]),
            output=operand(signal.shape, signal.dtype, [nperseg], tapered=(0,), function=normalise),
            scale=float(weights.sum() if scaling == "spectrum" else np.sqrt(fs * np.square(weights).sum())) / nfft,
            summed=(0, hop),
        )
        counts = np.array([signal.size // length, reach, count - modelled, hop], np.int64)
        factors = (1 / np.where(sums > _LEAST_WEIGHT, sums, 1)).astype(number_type(double, False))
        constants = ("output taper", 0, weights.tobytes()), ("output buffer", 0, counts.tobytes())
        shared_job(description, (*constants, ("output buffer", 1, factors.tobytes())))(spectra, signal)
    signal = part(restrided(signal, signal.shape[1:], signal.strides[1:]), -1, edge if kept else 0, kept)
    signal = moved(signal, -1, time_axis - (freq_axis < time_axis))
    return np.arange(signal.shape[0]) / float(fs), delivered(signal, out)
