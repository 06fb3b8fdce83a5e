"""Convolutions and short-time transforms of `scipy.signal`, with its arguments and results.

Data may be NumPy's or PyOpenCL's, as in `clfftx.fft`; frequencies and times are always NumPy's. `out` takes the result.

A `window` is an array, or any name or tuple that `scipy.signal.get_window` takes. `detrend` is `False`, "constant",
"linear", or a function that gets and returns arrays of the data's kind.
"""

from ._convolution import correlate, fftconvolve, oaconvolve
from ._overlap_add import istft
from ._spectra import spectrogram, stft, welch

__all__ = ["correlate", "fftconvolve", "istft", "oaconvolve", "spectrogram", "stft", "welch"]
