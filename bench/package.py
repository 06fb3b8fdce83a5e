"""Times the package against CuPy and PyTorch with data on the device, or against SciPy with NumPy's arrays."""

import argparse
import functools
import importlib
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import clfftx
import numpy as np
import scipy.fft
import scipy.signal

CASES = Path(__file__).parent / "cases" / "gpu.txt"
ROUNDS = 7
ROUND_SECONDS = 0.01


def seconds(call: Callable[[], Any], wait: Callable[[], Any] = lambda: None, rounds: int = ROUNDS) -> float:
    """Of one warm call that makes its result anew: the median of rounds of calls, each round waited for at its end."""

    def timed(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return (time.perf_counter() - start) / calls

    timed(2)
    calls = math.ceil(ROUND_SECONDS / timed(1))
    return statistics.median(timed(calls) for _ in range(rounds))


@functools.cache
def noise(count: int, dtype: str) -> np.ndarray:
    return np.random.default_rng(0).random(count, np.dtype(dtype)) - 0.5


class OnDevice:
    def __init__(self, shrink: int) -> None:
        self.cl, self.arrays, self.cupy, self.torch, self.cupy_fft, self.cupy_signal = map(
            importlib.import_module, "pyopencl pyopencl.array cupy torch cupyx.scipy.fft cupyx.scipy.signal".split()
        )
        self.queue = self.cl.CommandQueue(self.cl.Context([self.cl.Device.from_int_ptr(clfftx.get_device().int_ptr)]))
        self.shrink = shrink

    def both(self, x: np.ndarray) -> tuple[Any, Any]:
        return self.arrays.to_device(self.queue, x), self.cupy.asarray(x)

    def race(self, name: str, ours: Callable[[], Any], theirs: Callable[[], Any], factor: Any = 1) -> float:
        """Also compares the first rows of the results, of which the rival's is first multiplied by `factor`."""
        got, wanted = ours(), self.cupy.asarray(theirs())
        rows = 2**22 * len(got) // got.size + 1
        first = got[:rows].get() if got.flags.c_contiguous else got.T[:1000].get().T
        wanted = wanted[tuple(map(slice, first.shape))].get() * factor
        error = np.linalg.norm(first - wanted) / np.linalg.norm(wanted)
        if not error < 1e-5:
            raise SystemExit(f"{name}: the results differ by {error}")
        del got
        own, rival = seconds(ours, self.queue.finish), seconds(theirs, self.cupy.cuda.Device().synchronize)
        print(f"| {name} | {own * 1e6:.1f} | {rival * 1e6:.1f} | {rival / own:.2f} |", flush=True)
        clfftx.clear_cache()
        self.cupy.fft.config.get_plan_cache().clear()
        return rival / own

    def jobs(self) -> None:
        x, y = self.both(noise(2**11, "f4").view("c8"))
        self.race("fft of 1024 points", lambda: clfftx.fft.fft(x), lambda: self.cupy.fft.fft(y))

        samples = noise(2**27 // self.shrink, "f4")[: 2**26 // self.shrink]
        (x, y), (taps, their_taps) = self.both(samples), self.both(noise(1025, "f4"))
        tensor, hann = self.torch.as_tensor(y, device="cuda"), self.torch.hann_window(1024, device="cuda")
        self.race(
            "spectrogram, against PyTorch",
            lambda: clfftx.signal.spectrogram(x, 1, "hann", 1024, 768, detrend=False, scaling="spectrum")[2],
            lambda: self.torch.stft(tensor, 1024, 256, window=hann, center=False, return_complex=True).abs().pow(2),
            np.where(np.arange(513) % 512, 2, 1)[:, None] / 512**2,
        )
        self.race(
            "oaconvolve", lambda: clfftx.signal.oaconvolve(x, taps), lambda: self.cupy_signal.oaconvolve(y, their_taps)
        )

        x, y = self.both(samples[: 4096 * (4096 // self.shrink)].reshape(-1, 4096))
        taps, their_taps = self.both(noise(65 * 65, "f4").reshape(65, 65))
        self.race(
            "fftconvolve",
            lambda: clfftx.signal.fftconvolve(x, taps),
            lambda: self.cupy_signal.fftconvolve(y, their_taps),
        )
        self.race("dctn", lambda: clfftx.fft.dctn(x), lambda: self.cupy_fft.dctn(y))

    def batches(self) -> None:
        speeds, uploaded = [], functools.cache(lambda real, count: self.both(noise(count, real)))
        for line in CASES.read_text().splitlines():
            if line.startswith("#") or line.endswith(" 0"):
                continue
            kind, precision, lengths, mebibytes = line.split()
            real, shape = np.dtype(f"float{precision[1:]}"), tuple(map(int, lengths.split("x")))[::-1]
            dtype, total = np.result_type(real, 1j) if kind == "c2c" else real, int(mebibytes) * 2**20 // self.shrink
            count = total // dtype.itemsize // math.prod(shape)
            if count == 0:
                continue
            whole = uploaded(real.str[1:], total // real.itemsize)
            x, y = (each.view(dtype)[: count * math.prod(shape)].reshape(count, *shape) for each in whole)
            name, axes = "fftn" if kind == "c2c" else "rfftn", tuple(range(1, len(shape) + 1))
            ours = functools.partial(getattr(clfftx.fft, name), x, axes=axes)
            theirs = functools.partial(getattr(self.cupy.fft, name), y, axes=axes)
            speeds.append(self.race(f"{name} {precision} {lengths}", ours, theirs))
        print(f"| The {len(speeds)} batches, geometric mean | | | {statistics.geometric_mean(speeds):.2f} |")


def host_jobs(power: int) -> Iterator[tuple[str, str, tuple[np.ndarray, ...], dict[str, Any]]]:
    """Each has 2**power elements."""
    real, square = noise(2**25, "f4")[: 2**power], (2 ** (power // 2), -1)
    complex = noise(2**25, "f4").view("c8")[: 2**power]
    yield "fft, one axis", "fft", (complex,), {}
    yield "fft, rows of 1024", "fft", (complex.reshape(-1, 1024),), {}
    yield "fft2", "fft2", (complex.reshape(square),), {}
    yield "fft2 in double", "fft2", (complex.reshape(square).astype("c16"),), {}
    yield "rfft2", "rfft2", (real.reshape(square),), {}
    yield "dctn", "dctn", (real.reshape(square),), {}
    yield "oaconvolve, 1025 taps", "oaconvolve", (real, noise(1025, "f4")), {}
    yield "spectrogram", "spectrogram", (real,), {}


def on_host(powers: range) -> None:
    speeds: dict[str, list[float]] = {}
    for power in powers:
        for title, name, args, kwargs in host_jobs(power):
            modules = (clfftx.fft, scipy.fft) if name in clfftx.fft.__all__ else (clfftx.signal, scipy.signal)
            ours, theirs = (functools.partial(getattr(module, name), *args, **kwargs) for module in modules)
            with scipy.fft.set_workers(-1):
                rival = seconds(theirs, rounds=3)
            # Threads cost more than they gain on small arrays.
            rival = min(rival, seconds(theirs, rounds=3)) if power < 20 else rival
            speeds.setdefault(title, []).append(rival / seconds(ours, rounds=3))
    print(f"Speed over SciPy {scipy.__version__} on {os.cpu_count()} cores, by the input's elements")
    print("| Job | " + " | ".join(f"2^{power}" for power in powers) + " |")
    for title, row in speeds.items():
        print(f"| {title} | " + " | ".join(f"{speed:.2f}" for speed in row) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["host", "device"], default="host", help="device needs CUDA")
    parser.add_argument("--shrink", type=int, default=1, help="divides the largest sizes by this power of two")
    arguments = parser.parse_args()
    print(clfftx.get_device().name, flush=True)
    if arguments.part == "host":
        return on_host(range(12, 26 - arguments.shrink.bit_length(), 2))
    races = OnDevice(arguments.shrink)
    print(f"CuPy {races.cupy.__version__}, PyTorch {races.torch.__version__}\n| Job | clfftx, us | Rival, us | Speed |")
    races.jobs()
    races.batches()


if __name__ == "__main__":
    main()
