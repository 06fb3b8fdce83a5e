"""The windows that `scipy.signal.get_window` knows by name, from their textbook definitions.

Each function gives the symmetric window of n points, for n of at least 2.
"""

import functools
import numbers
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Input

WindowSpec: TypeAlias = str | tuple[Any, ...] | Input


def _offsets(n: int) -> np.ndarray:
    return np.arange(n) - (n - 1) / 2


def _span(n: int) -> np.ndarray:
    return np.linspace(-1, 1, n)


def _cosine_sum(n: int, terms: Sequence[float]) -> np.ndarray:
    return np.cos(np.pi * np.outer(_span(n), np.arange(len(terms)))) @ np.asarray(terms, float)


def _bartlett_hann(n: int) -> np.ndarray:
    return _cosine_sum(n, [0.62, 0.38]) - 0.24 * abs(_span(n))


def _bohman(n: int) -> np.ndarray:
    away = abs(_span(n))
    return np.where(away < 1, (1 - away) * np.cos(np.pi * away) + np.sin(np.pi * away) / np.pi, 0)


def _parzen(n: int) -> np.ndarray:
    away = abs(_offsets(n)) / (n / 2)
    return np.where(away <= 0.5, 1 - 6 * away**2 * (1 - away), 2 * (1 - away) ** 3)


def _tukey(n: int, alpha: float = 0.5) -> np.ndarray:
    if alpha <= 0:
        return np.ones(n)
    return 0.5 - 0.5 * np.cos(np.pi * np.minimum((1 - abs(_span(n))) / min(alpha, 1), 1))


def _exponential(n: int, center: float | None = None, tau: float = 1.0) -> np.ndarray:
    return np.exp(-abs(_offsets(n) if center is None else np.arange(n) - center) / tau)


def _kaiser_bessel_derived(n: int, beta: float) -> np.ndarray:
    sums = np.cumsum(np.kaiser(n // 2 + 1, beta))
    half = np.sqrt(sums[:-1] / sums[-1])
    return np.concatenate([half, half[::-1]])


def _chebyshev(n: int, attenuation: float) -> np.ndarray:
    order, bins = n - 1, np.arange(n)
    x = np.cosh(np.arccosh(10 ** (abs(attenuation) / 20)) / order) * np.cos(np.pi * bins / n)
    inside, outside = np.cos(order * np.arccos(x.clip(-1, 1))), np.cosh(order * np.arccosh(abs(x).clip(1)))
    response = np.where(abs(x) <= 1, inside, outside * np.sign(x) ** order)
    window = np.fft.ifft(response * np.exp(-1j * np.pi * bins * order / n)).real
    return window / window.max()


def _taylor(n: int, nbar: int = 4, sll: float = 30, norm: bool = True) -> np.ndarray:
    a, m = np.arccosh(10 ** (sll / 20)) / np.pi, np.arange(1, nbar)
    zeros = nbar**2 * (a**2 + (m - 0.5) ** 2) / (a**2 + (nbar - 0.5) ** 2)
    terms = [(-1) ** (k + 1) * np.prod(1 - k**2 / zeros) / np.prod(1 - k**2 / m[m != k] ** 2) for k in m]
    window = 1 + np.cos(2 * np.pi * np.outer(_offsets(n), m) / n) @ np.array(terms)
    return window / (1 + sum(terms)) if norm else window


def _slepian(n: int, bandwidth: float) -> np.ndarray:
    """The top eigenvector of Slepian's tridiagonal matrix, by inverse iteration from above its eigenvalue."""
    diagonal = _offsets(n) ** 2 * np.cos(2 * np.pi * bandwidth / n)
    beside = np.arange(n + 1) * (n - np.arange(n + 1)) / 2
    window = np.ones(n)
    # Noda's shift, which stays above the eigenvalue for as long as the vector is positive.
    for _ in range(100):
        padded = np.pad(window, 1)
        ratios = diagonal + (beside[:-1] * padded[:-2] + beside[1:] * padded[2:]) / window
        pivots, values = (ratios.max() + 1e-14 * n * n - diagonal).tolist(), window.tolist()
        couplings = beside.tolist()
        for at in range(1, n):
            factor = couplings[at] / pivots[at - 1]
            pivots[at] -= factor * couplings[at]
            values[at] += factor * values[at - 1]
        values.append(0.0)
        for at in reversed(range(n)):
            values[at] = (values[at] + couplings[at + 1] * values[at + 1]) / pivots[at]
        previous, window = window, np.maximum(np.array(values[:n]) / max(values), 1e-300)
        if abs(window - previous).max() < 1e-14 * n:
            break
    return window if n % 2 else window * n**2 / (n**2 + bandwidth)


def _cosines(*terms: float) -> Callable[[int], np.ndarray]:
    return lambda n: _cosine_sum(n, terms)


# The names of each window, its function, and the least and the most parameters.
_WINDOWS: list[tuple[str, Callable[..., np.ndarray], int, int]] = [
    ("barthann, brthan, bth", _bartlett_hann, 0, 0),
    ("bartlett, bart, brt", np.bartlett, 0, 0),
    ("blackman, black, blk", _cosines(0.42, 0.5, 0.08), 0, 0),
    ("blackmanharris, blackharr, bkh", _cosines(0.35875, 0.48829, 0.14128, 0.01168), 0, 0),
    ("bohman, bman, bmn", _bohman, 0, 0),
    ("boxcar, box, ones, rect, rectangular", np.ones, 0, 0),
    ("chebwin, cheb", _chebyshev, 1, 1),
    ("cosine, halfcosine", lambda n: np.cos(np.pi * _offsets(n) / n), 0, 0),
    ("dpss", _slepian, 1, 1),
    ("exponential, poisson", _exponential, 0, 2),
    ("flattop, flat, flt", _cosines(0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368), 0, 0),
    ("gaussian, gauss, gss", lambda n, std: np.exp(-0.5 * (_offsets(n) / std) ** 2), 1, 1),
    ("general_cosine, general cosine", _cosine_sum, 1, 1),
    (
        "general_gaussian, general gaussian, general_gauss, general gauss, ggs",
        lambda n, power, width: np.exp(-0.5 * abs(_offsets(n) / width) ** (2 * power)),
        2,
        2,
    ),
    ("general_hamming, general hamming", lambda n, alpha: _cosine_sum(n, [alpha, 1 - alpha]), 1, 1),
    ("hamming, hamm, ham", _cosines(0.54, 0.46), 0, 0),
    ("hann, han", _cosines(0.5, 0.5), 0, 0),
    ("kaiser, ksr", np.kaiser, 1, 1),
    ("kaiser_bessel_derived, kaiser bessel derived, kbd", _kaiser_bessel_derived, 1, 1),
    ("lanczos, sinc", lambda n: np.sinc(_span(n)), 0, 0),
    ("nuttall, nutl, nut", _cosines(0.3635819, 0.4891775, 0.1365995, 0.0106411), 0, 0),
    ("parzen, parz, par", _parzen, 0, 0),
    ("taylor, taylorwin", _taylor, 0, 3),
    ("triangle, triang, tri", lambda n: 1 - 2 * abs(_offsets(n)) / (n + n % 2), 0, 0),
    ("tukey, tuk", _tukey, 0, 1),
]
_BY_NAME = {name: row[1:] for row in _WINDOWS for name in row[0].split(", ")}


def named_window(window: str | tuple[Any, ...], n: int) -> np.ndarray:
    """The window of a name, or of a name and parameters. It is periodic unless the name ends in `_symmetric`."""
    if not isinstance(n, numbers.Integral) or n < 1:
        raise ValueError(f"a window's length must be a positive integer, not {n}")
    name, *parameters = window if isinstance(window, tuple) and window else (window,)
    if not isinstance(name, str):
        raise ValueError(f"the window {window!r} does not start with a name")
    is_symmetric = name.endswith("_symmetric")
    row = _BY_NAME.get(name.removesuffix("_symmetric" if is_symmetric else "_periodic"))
    if row is None:
        raise ValueError(f"no window has the name {name!r}")
    function, least, most = row
    if not least <= len(parameters) <= most:
        refusal = TypeError if parameters and most and function is not _slepian else ValueError
        raise refusal(f"the window {name!r} takes {least} to {most} parameters, not {len(parameters)}")
    if function is _kaiser_bessel_derived and (n % 2 or not is_symmetric):
        raise ValueError("a Kaiser-Bessel derived window is symmetric, and of even length")
    if function is _exponential and is_symmetric and parameters and parameters[0] is not None:
        raise ValueError("a symmetric exponential window takes None as its centre")
    if function is _slepian and n > 1 and not 0 < parameters[0] < n / 2:
        raise ValueError("the bandwidth of a dpss window lies between 0 and half its length")
    if function is _chebyshev and abs(parameters[0]) < 45:
        warnings.warn("below 45 dB, a Chebyshev window does not suit spectral analysis", stacklevel=4)
    hashable = tuple(tuple(each) if np.ndim(each) else np.array(each).item() for each in parameters)
    return _weights(function, int(n), is_symmetric, hashable)


@functools.lru_cache(16)
def _weights(function: Callable[..., np.ndarray], n: int, is_symmetric: bool, parameters: tuple) -> np.ndarray:
    weights = function(n + (not is_symmetric), *parameters)[:n] if n > 1 else np.ones(1)
    weights.flags.writeable = False
    return weights
