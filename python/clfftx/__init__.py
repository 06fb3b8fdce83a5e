"""SciPy's FFT and signal functions on any OpenCL device.

`clfftx.fft` and `clfftx.signal` take SciPy's arguments, with NumPy's or PyOpenCL's arrays. `Plan` does what those
have no word for. The package is also a backend for `scipy.fft.set_backend`.
"""

import os as _os

from . import _native, fft, mpi, signal
from ._backend import call as __ua_function__  # noqa: F401
from ._devices import get_device, set_device
from ._native import Device, Error, NoDeviceError, __version__, devices
from ._plan import Function, Plan, Side, Window
from ._recipe import clear_cache
from ._split_plan import SplitPlan

__all__ = [
    "Device",
    "Error",
    "Function",
    "NoDeviceError",
    "Plan",
    "Side",
    "SplitPlan",
    "Window",
    "__version__",
    "clear_cache",
    "devices",
    "fft",
    "get_device",
    "mpi",
    "set_device",
    "signal",
]

__ua_domain__ = "numpy.scipy.fft"

if hasattr(_os, "register_at_fork"):
    _os.register_at_fork(after_in_child=_native.note_fork)
