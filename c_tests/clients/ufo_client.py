"""The fft and ifft tasks of ufo-filters against NumPy, in the current folder."""

import subprocess

import numpy as np

frames = np.random.default_rng(1).uniform(-1, 1, (3, 8, 16)).astype(np.float32)
frames.tofile("frames.raw")


def run(tasks):
    pipeline = f"read path=frames.raw raw-width=16 raw-height=8 raw-bitdepth=32 ! {tasks} ! write filename=out.raw"
    subprocess.run(["ufo-launch", "--quieter", *pipeline.split()], check=True)
    return np.fromfile("out.raw", np.float32)


def check(found, expected):
    error = np.linalg.norm(found - expected.ravel()) / np.linalg.norm(expected)
    print(f"error {error:.1e}")
    assert error < 1e-6


for rank, axes in (1, (2,)), (2, (1, 2)):
    check(run(f"fft dimensions={rank}").view(np.complex64), np.fft.fftn(frames, axes=axes))
    # The ifft task divides by the size although the plan already has; it does so on clFFT too.
    size = np.prod(frames.shape[-rank:])
    check(run(f"fft dimensions={rank} ! ifft dimensions={rank}") * size, frames)
