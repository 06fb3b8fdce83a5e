"""Writes scene.wav, whose spectrogram the manual shows."""

import math
import wave
from array import array

RATE = 16000


def scene(time: float) -> list[float]:
    """A sweep on the left, and a plucked scale on the right."""
    note, age = int(time / 0.75), time % 0.75
    pitch = 262 * 2 ** ([0, 2, 4, 5, 7, 9, 11, 12][note] / 12)
    partials = (math.exp(-age * (4 + 1.5 * k)) * math.sin(2 * math.pi * k * pitch * age) / k for k in range(1, 15))
    return [0.1 * math.sin(2 * math.pi * (300 + 600 * time) * time), 0.4 * min(1, 200 * age) * sum(partials)]


samples = array("h", (round(32767 * sample) for at in range(6 * RATE) for sample in scene(at / RATE)))
with wave.open("scene.wav", "wb") as file:
    file.setparams((2, samples.itemsize, RATE, 0, "NONE", ""))
    file.writeframes(samples)
