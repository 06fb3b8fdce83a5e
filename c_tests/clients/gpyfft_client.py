"""Debian's gpyfft against NumPy. The first argument is the folder of the library that must answer."""

import os
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from gpyfft.fft import FFT

wanted = os.environ.get("CLFFTX_TEST_DEVICE", "")
devices = [
    device
    for platform in cl.get_platforms()
    for device in platform.get_devices()
    if (device.type & cl.device_type.GPU if wanted == "gpu" else wanted in f"{platform.name}: {device.name}")
]
device = max(devices, key=lambda each: (each.type & cl.device_type.GPU, bool(each.double_fp_config)))
print(f"Device: {device.platform.name}: {device.name}")
context = cl.Context([device])
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)


def noise(shape, dtype):
    values = random.uniform(-1, 1, shape) + 1j * random.uniform(-1, 1, shape)
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def check(transform, result, expected, forward=True):
    for event in transform.enqueue(forward=forward):
        event.wait()
    error = np.linalg.norm(result.get() - expected) / np.linalg.norm(expected)
    assert error < 5 * np.finfo(result.dtype).eps, error


def in_place(shape, axes, dtype=np.complex64):
    host = noise(shape, dtype)
    data = cla.to_device(queue, host)
    transform = FFT(context, queue, data, axes=axes)
    check(transform, data, np.fft.fftn(host, axes=axes))
    check(transform, data, host, forward=False)
    return transform


def real_round_trip():
    host = noise((4, 6), np.float32)
    data = cla.to_device(queue, host)
    spectrum = cla.zeros(queue, (4, 4), np.complex64)
    check(FFT(context, queue, data, spectrum, axes=(1, 0)), spectrum, np.fft.rfft2(host))
    data.fill(0)
    check(FFT(context, queue, spectrum, data, axes=(1, 0), real=True), data, host, forward=False)


def callback():
    host = noise(16, np.complex64)
    data = cla.to_device(queue, host)
    source = b"""float2 pre(__global void *in, uint at, __global void *user) {
        return 2 * ((__global float2 *)in)[at];
    }"""
    transform = FFT(context, queue, data)
    transform.plan.set_callback(b"pre", source, "pre")
    check(transform, data, 2 * np.fft.fft(host))


# One plan outlives gpyfft's teardown at exit, which aborts clFFT.
survivor = in_place(16, (0,))
in_place((16, 3), (0,))
in_place((48, 60), (1, 0))
in_place(149, (0,))
if device.double_fp_config:
    in_place((5, 16), (1,), np.complex128)
real_round_trip()
callback()

loaded = {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "libclFFT" in line}
assert loaded == {os.path.realpath(f"{sys.argv[1]}/libclFFT.so.2")}, loaded
