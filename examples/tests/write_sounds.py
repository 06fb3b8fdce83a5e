"""Writes WAV files as recorders and editors do, and with `scene` the one that the manual shows."""

import math
import struct
import sys

RATE = 16000
PCM, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
PCM_GUID = bytes.fromhex("0100000000001000800000aa00389b71")


def chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def write(path: str, frames: list[list[float]], tag: int, bits: int, extra: bytes = b"") -> None:
    def encode(sample: float) -> bytes:
        if tag == FLOAT:
            return struct.pack("<f", sample)
        return round(sample * 2 ** (bits - 1)).to_bytes(bits // 8, "little", signed=True)

    channels = len(frames[0]) if frames else 1
    frame_bytes = channels * bits // 8
    form = struct.pack("<HHIIHH", tag, channels, RATE, RATE * frame_bytes, frame_bytes, bits)
    if tag == EXTENSIBLE:
        form += struct.pack("<HHI", 22, bits, 3) + PCM_GUID
    data = b"".join(encode(sample) for frame in frames for sample in frame)
    with open(path, "wb") as file:
        file.write(chunk(b"RIFF", b"WAVE" + extra + chunk(b"fmt ", form) + chunk(b"data", data) + extra))


def scene(time: float) -> list[float]:
    """A sweep on the left, and a plucked scale on the right."""
    note, age = int(time / 0.75), time % 0.75
    pitch = 262 * 2 ** ([0, 2, 4, 5, 7, 9, 11, 12][note] / 12)
    partials = (math.exp(-age * (4 + 1.5 * k)) * math.sin(2 * math.pi * k * pitch * age) / k for k in range(1, 15))
    return [0.1 * math.sin(2 * math.pi * (300 + 600 * time) * time), 0.4 * min(1, 200 * age) * sum(partials)]


if sys.argv[1:] == ["scene"]:
    write("scene.wav", [scene(at / RATE) for at in range(6 * RATE)], PCM, 16)
else:
    tone = [0.5 * math.sin(2 * math.pi * 1000 * at / RATE) for at in range(3000)]
    mono = [[sample] for sample in tone]
    write("16.wav", mono, PCM, 16)
    write("float.wav", mono, FLOAT, 32, chunk(b"JUNK", b"odd") + chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"an editor")))
    write("24-opposed.wav", [[sample, -sample] for sample in tone], EXTENSIBLE, 24)
    write("empty.wav", [], PCM, 16)
