"""Lists the OpenCL devices, and checks a few transforms on each against NumPy."""

import argparse
import sys

import numpy as np

import clfftx


def _worst_error(dtype: type[np.floating]) -> float:
    """In units of the type's epsilon."""
    random = np.random.default_rng(0)
    signal, picture, taps = (random.standard_normal(shape).astype(dtype) for shape in ((8, 1009), (48, 64), 33))
    pairs = [
        (clfftx.fft.fft(signal * 1j), np.fft.fft(signal.astype(float) * 1j)),
        (clfftx.fft.rfft2(picture), np.fft.rfft2(picture.astype(float))),
        (clfftx.signal.fftconvolve(signal.ravel(), taps), np.convolve(signal.ravel().astype(float), taps)),
    ]
    errors = [np.linalg.norm(got - wanted) / np.linalg.norm(wanted) for got, wanted in pairs]
    return float(np.max(errors) / np.finfo(dtype).eps)


def _check(device: clfftx.Device) -> bool:
    clfftx.set_device(device)
    is_right = True
    for dtype in (np.float32, np.float64):
        if dtype is np.float64 and not device.has_double:
            print("     float64: the device has none")
            continue
        try:
            error = _worst_error(dtype)
            passes, words = error < 16, f"error {error:.1f} epsilon"
        except (RuntimeError, MemoryError) as failure:
            passes, words = False, str(failure)
        print(f"     {dtype.__name__}: {'right' if passes else 'FAILED'}, {words}", flush=True)
        is_right &= passes
    return is_right


def _main() -> int:
    parser = argparse.ArgumentParser("python -m clfftx", description=__doc__)
    parser.add_argument("--list", action="store_true", help="only list them")
    parser.add_argument("--device", help='only this one: a number, a part of a name, "gpu" or "cpu"')
    parser.add_argument("--version", action="version", version=f"clfftx {clfftx.__version__}")
    arguments = parser.parse_args()
    try:
        clfftx.set_device(arguments.device)
        chosen = clfftx.get_device()
    except clfftx.NoDeviceError as error:
        print(error, file=sys.stderr)
        return 1
    are_right = True
    for device in clfftx.devices() if arguments.device is None else [chosen]:
        print(f"{'*' if device == chosen else ' '} {device.number}  {device.name}", flush=True)
        are_right &= arguments.list or _check(device)
    return 0 if are_right else 1


if __name__ == "__main__":
    sys.exit(_main())
