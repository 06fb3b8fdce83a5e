"""What `scipy.fft.set_backend(clfftx)` calls."""

from collections.abc import Callable
from typing import Any

from . import fft


def call(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Leaves to SciPy the functions that clfftx lacks, long doubles, and another library's plans."""
    dtype = getattr(args[0] if args else kwargs.get("x"), "dtype", None)
    if method.__name__ not in fft.__all__ or kwargs.get("plan") is not None or getattr(dtype, "char", "") in ("g", "G"):
        return NotImplemented
    return getattr(fft, method.__name__)(*args, **kwargs)
