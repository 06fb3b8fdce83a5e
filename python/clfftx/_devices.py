"""The device that NumPy's arrays go to."""

import operator

from ._native import Device, find_device

_chosen: Device | None = None
was_set = False


def find(device: Device | int | str) -> Device:
    if isinstance(device, Device):
        return device
    return find_device(device if isinstance(device, str) else str(operator.index(device)))


def get_device() -> Device:
    """The device that transforms NumPy's arrays: that of `set_device`, else of `CLFFTX_DEVICE`, else the best."""
    global _chosen
    if _chosen is None:
        _chosen = find_device(None)
    return _chosen


def set_device(device: Device | int | str | None) -> None:
    """Chooses the device for NumPy's arrays, in all threads. PyOpenCL's arrays stay on their own.

    It is one of `devices()`, its number, a part of its name, "gpu" or "cpu". `None` brings back the default.
    """
    global _chosen, was_set
    _chosen, was_set = None if device is None else find(device), device is not None
