"""The transforms of `scipy.fft`, with its arguments and results.

A NumPy array, or whatever NumPy makes one of, gives a NumPy array. A PyOpenCL array gives one on its queue, without
waiting. Half and single precision give single; doubles and integers give double.

- `n` and `s` crop the axes or pad them with zeros. -1 in `s` keeps a length.
- `norm` says which direction is divided by the length: "backward" (the default), "forward", or "ortho" for its root
  both ways. `orthogonalize` weighs the end points of types 1 to 3, as "ortho" does by default.
- `out` takes the result. It has the result's shape and type, and may be the input or overlap it.
- `overwrite_x` and `workers` change nothing, and `plan` must be `None`.
"""

from typing import SupportsIndex

from ._arguments import Integers, Norm
from ._arrays import Array, Input, Output
from ._helpers import fftfreq, fftshift, get_workers, ifftshift, next_fast_len, prev_fast_len, rfftfreq, set_workers
from ._transforms import along_axes, along_axis

__all__ = [
    "fft", "fft2", "fftn", "ifft", "ifft2", "ifftn", "rfft", "rfft2", "rfftn", "irfft", "irfft2", "irfftn", "hfft",
    "hfft2", "hfftn", "ihfft", "ihfft2", "ihfftn", "dct", "dctn", "idct", "idctn", "dst", "dstn", "idst", "idstn",
    "fftfreq", "rfftfreq", "fftshift", "ifftshift", "next_fast_len", "prev_fast_len", "get_workers", "set_workers",
]


def fft(
    x: Input, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The discrete Fourier transform, along one axis."""
    return along_axis("fft", x, n, axis, norm, workers, plan, out)


def fft2(
    x: Input, s: Integers = None, axes: Integers = (-2, -1), norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The discrete Fourier transform, along two axes."""
    return along_axes("fft", x, s, axes, norm, workers, plan, out)


def fftn(
    x: Input, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The discrete Fourier transform, along all axes or these."""
    return along_axes("fft", x, s, axes, norm, workers, plan, out)


def ifft(
    x: Input, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The inverse of `fft`, along one axis."""
    return along_axis("ifft", x, n, axis, norm, workers, plan, out)


def ifft2(
    x: Input, s: Integers = None, axes: Integers = (-2, -1), norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The inverse of `fft2`, along two axes."""
    return along_axes("ifft", x, s, axes, norm, workers, plan, out)


def ifftn(
    x: Input, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The inverse of `fftn`, along all axes or these."""
    return along_axes("ifft", x, s, axes, norm, workers, plan, out)


def rfft(
    x: Input, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The spectrum of real data, along one axis. It has n // 2 + 1 bins."""
    return along_axis("rfft", x, n, axis, norm, workers, plan, out)


def rfft2(
    x: Input, s: Integers = None, axes: Integers = (-2, -1), norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The spectrum of real data, along two axes. The last of them is halved."""
    return along_axes("rfft", x, s, axes, norm, workers, plan, out)


def rfftn(
    x: Input, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The spectrum of real data, along all axes or these. The last of them is halved."""
    return along_axes("rfft", x, s, axes, norm, workers, plan, out)


def irfft(
    x: Input, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """Real data from the half spectrum of `rfft`, along one axis. `n` defaults to 2 (bins - 1)."""
    return along_axis("irfft", x, n, axis, norm, workers, plan, out)


def irfft2(
    x: Input, s: Integers = None, axes: Integers = (-2, -1), norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """Real data from the half spectrum of `rfft2`, along two axes. The last is the halved one."""
    return along_axes("irfft", x, s, axes, norm, workers, plan, out)


def irfftn(
    x: Input, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """Real data from the half spectrum of `rfftn`, along all axes or these. The last is the halved one."""
    return along_axes("irfft", x, s, axes, norm, workers, plan, out)


def hfft(
    x: Input, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The real spectrum of Hermitian data, along one axis. The input is its first n // 2 + 1 values."""
    return along_axis("hfft", x, n, axis, norm, workers, plan, out)


def hfft2(
    x: Input, s: Integers = None, axes: Integers = (-2, -1), norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The real spectrum of Hermitian data, along two axes. The last is halved in the input."""
    return along_axes("hfft", x, s, axes, norm, workers, plan, out)


def hfftn(
    x: Input, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The real spectrum of Hermitian data, along all axes or these. The last is halved in the input."""
    return along_axes("hfft", x, s, axes, norm, workers, plan, out)


def ihfft(
    x: Input, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The inverse of `hfft`, along one axis."""
    return along_axis("ihfft", x, n, axis, norm, workers, plan, out)


def ihfft2(
    x: Input, s: Integers = None, axes: Integers = (-2, -1), norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The inverse of `hfft2`, along two axes."""
    return along_axes("ihfft", x, s, axes, norm, workers, plan, out)


def ihfftn(
    x: Input, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, plan: None = None, out: Output | None = None,
) -> Array:
    """The inverse of `hfftn`, along all axes or these."""
    return along_axes("ihfft", x, s, axes, norm, workers, plan, out)


def dct(
    x: Input, type: int = 2, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None,
    *, out: Output | None = None,
) -> Array:
    """The cosine transform of type 1 to 4, along one axis."""
    return along_axis("dct", x, n, axis, norm, workers, None, out, type, orthogonalize)


def dctn(
    x: Input, type: int = 2, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, *, orthogonalize: bool | None = None, out: Output | None = None,
) -> Array:
    """The cosine transform of type 1 to 4, along all axes or these."""
    return along_axes("dct", x, s, axes, norm, workers, None, out, type, orthogonalize)


def idct(
    x: Input, type: int = 2, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None,
    *, out: Output | None = None,
) -> Array:
    """The inverse of `dct` of the same type, along one axis."""
    return along_axis("idct", x, n, axis, norm, workers, None, out, type, orthogonalize)


def idctn(
    x: Input, type: int = 2, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, orthogonalize: bool | None = None, *, out: Output | None = None,
) -> Array:
    """The inverse of `dctn` of the same type, along all axes or these."""
    return along_axes("idct", x, s, axes, norm, workers, None, out, type, orthogonalize)


def dst(
    x: Input, type: int = 2, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None,
    *, out: Output | None = None,
) -> Array:
    """The sine transform of type 1 to 4, along one axis."""
    return along_axis("dst", x, n, axis, norm, workers, None, out, type, orthogonalize)


def dstn(
    x: Input, type: int = 2, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, orthogonalize: bool | None = None, *, out: Output | None = None,
) -> Array:
    """The sine transform of type 1 to 4, along all axes or these."""
    return along_axes("dst", x, s, axes, norm, workers, None, out, type, orthogonalize)


def idst(
    x: Input, type: int = 2, n: SupportsIndex | None = None, axis: int = -1, norm: Norm = None,
    overwrite_x: bool = False, workers: int | None = None, orthogonalize: bool | None = None,
    *, out: Output | None = None,
) -> Array:
    """The inverse of `dst` of the same type, along one axis."""
    return along_axis("idst", x, n, axis, norm, workers, None, out, type, orthogonalize)


def idstn(
    x: Input, type: int = 2, s: Integers = None, axes: Integers = None, norm: Norm = None, overwrite_x: bool = False,
    workers: int | None = None, orthogonalize: bool | None = None, *, out: Output | None = None,
) -> Array:
    """The inverse of `dstn` of the same type, along all axes or these."""
    return along_axes("idst", x, s, axes, norm, workers, None, out, type, orthogonalize)
