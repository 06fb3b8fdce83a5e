"""Runs a few lines of OpenCL C for each element of PyOpenCL's arrays. Shapes and strides are arguments."""

import contextlib
import functools
import math
import struct
import sys
import threading
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, Shape

_LEAST_RANK = 4
_GROUP = 64
_BITS = {1: "char", 2: "short", 4: "int", 8: "long"}
# A kernel object holds its arguments.
_one_launch = threading.Lock()

_FRAME = """
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef struct {{ long first, line, strides[{rank}]; }} Place;
{accessors}
__kernel void each(Place counts{parameters}) {{
    long rest = get_global_id(0), line = counts.line;
    if (rest >= counts.first) return;
    {starts}
    for (int at = 0; at < {rank} && rest > 0; at++) {{
        long count = counts.strides[at], outer = rest < count ? 0 : rest / count, index = rest - outer * count;
        rest = outer;
        {steps}
    }}
    {body}
}}
"""

_ACCESSORS = """
typedef {value} {name}_t;
typedef union {{ {stored} value; uchar bytes[{size}]; }} {name}_u;
{name}_t {name}_get(__global uchar *at) {{ {name}_u own; {read} return {unpack}; }}
void {name}_put(__global uchar *at, {name}_t value) {{ {name}_u own; {pack}; {write} }}
#define {name}_at(k) ({name} + (k) * {name}_place.line)
#define {name}_re(k) {name}_get({name}_at(k))
#define {name}_im(k) {imaginary}
#define {name}_set(k, re, im) {name}_put({name}_at(k), re){set_imaginary}
"""


def _scalar_bytes(dtype: np.dtype) -> int:
    return dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize


def _accessors(name: str, dtype: np.dtype, is_aligned: bool) -> str:
    size = _scalar_bytes(dtype)
    if dtype.kind not in "biufc" or size > 8:
        raise NotImplementedError(f"OpenCL has no {dtype}")
    if dtype.kind in "fc":
        value = "double" if size == 8 else "float"
    else:
        value = ("" if dtype.kind == "i" else "u") + _BITS[size]
    stored, unpack, pack = value, "own.value", "own.value = value"
    if dtype.kind == "f" and size == 2:
        half = "0, (half *)&own.value)"
        stored, unpack, pack = "ushort", f"vload_half({half}", f"vstore_half_rte(value, {half}"
    if is_aligned and dtype.isnative:
        loop, own, other = "", "own.value", f"*(__global {stored} *)at"
    else:
        loop, own = f"for (int i = 0; i < {size}; i++)", "own.bytes[i]"
        other = "at[i]" if dtype.isnative else f"at[{size - 1} - i]"
    second = f"{name}_at(k) + {size}"
    return _ACCESSORS.format(
        name=name, value=value, stored=stored, size=size, unpack=unpack, pack=pack,
        read=f"{loop} {own} = {other};", write=f"{loop} {other} = {own};",
        imaginary=f"{name}_get({second})" if dtype.kind == "c" else "0",
        set_imaginary=f", {name}_put({second}, im)" if dtype.kind == "c" else "",
    )  # fmt: skip


@functools.lru_cache(64)
def _kernel(context: Any, device: Any, body: str, rank: int, operands: tuple[tuple[str, np.dtype, bool], ...]) -> Any:
    if not device.double_fp_config and any(dtype.char in "dD" for _, dtype, _ in operands):
        raise NotImplementedError(_native.NO_DOUBLE)
    names = [operand[0] for operand in operands]
    source = _FRAME.format(
        rank=rank,
        accessors="".join(_accessors(*operand) for operand in operands),
        parameters="".join(f", __global uchar *{name}, Place {name}_place" for name in names),
        starts=" ".join(f"{name} += {name}_place.first;" for name in names),
        steps=" ".join(f"{name} += index * {name}_place.strides[at];" for name in names),
        body=body,
    )
    cl = sys.modules["pyopencl"]
    return cl.Kernel(cl.Program(context, source).build(["-w"], [device]), "each")


def forget() -> None:
    _kernel.cache_clear()


def _check_bounds(x: Array) -> None:
    steps = [stride * (count - 1) for count, stride in zip(x.shape, x.strides, strict=True)]
    lowest, highest = (x.offset + sum(pick(step, 0) for step in steps) for pick in (min, max))
    if lowest < 0 or highest + x.dtype.itemsize > x.base_data.size:
        raise ValueError("an array's offset and strides reach beyond its buffer")


def launch(queue: Any, body: str, shape: Shape, line: int = 1, **arrays: Array) -> None:
    """Runs `body` for each index of `shape`, with which each array's shape starts. It writes the array named `to`.

    For an array `x`, `x_re(k)`, `x_im(k)` and `x_set(k, re, im)` reach element k of a further, last axis, whose
    length is `line`. `x_t` is the type of their values.
    """
    size = math.prod(shape)
    if size == 0 or line == 0:
        return
    innermost_first = sorted((at for at in range(len(shape)) if shape[at] > 1), key=arrays["to"].strides.__getitem__)
    rank = max(len(innermost_first), _LEAST_RANK)

    def place(first: int, along_line: int, each: Shape, rest: int) -> bytes:
        values = [each[at] for at in innermost_first] + [rest] * (rank - len(innermost_first))
        return struct.pack(f"={rank + 2}q", first, along_line, *values)

    arguments, operands = [place(size, line, shape, 1)], []
    for name, x in arrays.items():
        _native.note_use(x.base_data, queue)
        _check_bounds(x)
        arguments += [x.base_data, place(x.offset, x.strides[-1] if x.strides else 0, x.strides, 0)]
        operands.append((name, x.dtype, math.gcd(x.offset, *x.strides) % _scalar_bytes(x.dtype) == 0))
    kernel = _kernel(queue.context, queue.device, body, rank, tuple(operands))
    cl = sys.modules["pyopencl"]
    group = min(_GROUP, kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, queue.device))
    wait_for, events = [event for x in arrays.values() for event in x.events], arrays["to"].events
    # Dropping the event of a transfer from the host would wait for it.
    spent = {id(own) for own in wait_for if not isinstance(own, cl.NannyEvent) or own.command_execution_status <= 0}
    with _one_launch:
        for number, argument in enumerate(arguments):
            kernel.set_arg(number, argument)
        events.append(cl.enqueue_nd_range_kernel(queue, kernel, (size + -size % group,), (group,), wait_for=wait_for))
    # Another thread may be adding its own.
    for own in [own for own in events if id(own) in spent]:
        with contextlib.suppress(ValueError):
            events.remove(own)
