"""A transform with all of the library's stages."""

import dataclasses
import math
import numbers
import operator
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from . import _native, _segments
from ._arguments import Integers, Norm, axes_and_lengths, checked_axes, filtered_length, integers
from ._arrays import Array, DeviceArray, Input, Output, Shape, as_array, is_resident, replaced
from ._devices import find, get_device
from ._elementwise import converted, on_host, packed
from ._recipe import Attachment, Code, Description, Job, Operand, Taps, needs_double, norm_scale, number_type
from ._windows import WindowSpec, named_window

_MOST_LAYOUTS = 8
_Value = TypeVar("_Value")


@dataclasses.dataclass(frozen=True)
class Window:
    """The indices of an axis that an array holds: `count` from `start`, and then the axis's last `tail`.

    The others are zero when the array is read, and are dropped when it is written.
    """

    start: int
    count: int
    tail: int = 0


@dataclasses.dataclass(frozen=True, eq=False)
class Function:
    """The function `name` in the OpenCL C of `source`, to run within a transform:

        T name(T value, const long *index, long transform, __global const void *buffer0, ...)

    `T` is `float` or `double`, or `float2` or `double2` for complex values. `index[0]` counts along the last of the
    plan's axes, `index[1]` along the one before, and so on. `transform` numbers the other dimensions in C's order,
    with a summed one slowest. The code runs unchecked, so it must stay within its `buffers`, of which there may be 8.
    """

    name: str
    source: str
    buffers: Sequence[Input] = ()


@dataclasses.dataclass(frozen=True, eq=False, kw_only=True)
class Side:
    """How a plan's input or output lies in its array, in either direction.

    - `storage`: float16, float32, int8, uint8, int16, uint16, or "bfloat16" in an array of uint16. Unless it is
      float32, a complex number takes two along a further, last axis. Stores round to nearest, and saturate.
    - `windows`: a `Window` for each axis that is padded or cropped.
    - `centred`: the axes that have index 0 in their middle, as after `fftshift`.
    - `tapers`: for an axis, weights that multiply the array's elements, or a window as `clfftx.signal` names them.
    - `load`, `store`: a `Function` for each element after it is read, or before it is written.
    """

    storage: DTypeLike | None = None
    windows: Mapping[int, Window] | None = None
    centred: Integers = None
    tapers: Mapping[int, WindowSpec] | None = None
    load: Function | None = None
    store: Function | None = None


class Plan:
    """A transform of arrays of one shape, with its kernels built. Threads may share it.

    `shape` is that of the data before any window, and `axes` are transformed, by default all. `dtype` is that of the
    arithmetic; a real one halves the spectrum along the last DFT axis, unless `whole_spectrum` is set.

    - `kinds`: "dft", "dct1" to "dct4" or "dst1" to "dst4", for all axes or for each.
    - `norm`, `orthogonalize`: as in `clfftx.fft`.
    - `input`, `output`: the `Side` that `forward` reads, and the one that it writes. `backward` swaps them.
    - `device`: as for `set_device`; or a `pyopencl.CommandQueue`, for a plan that takes only PyOpenCL's arrays; or a
      list of devices, which share the work on NumPy's arrays by their speeds.
    - `memory_budget`: the most bytes of each device that NumPy's arrays take. Larger ones pass through in chunks.

    With any of the following, the plan only goes forward.

    - `measure`: stores the "magnitude", the "power", or the "decibels" down to `floor`, of each result.
    - `sum_axis`: adds the results along this other dimension, which keeps a length of 1.
    - `taps`: convolves with them, or with `correlate` correlates, and keeps the part that `mode` names. They have a
      dimension for each of `axes`, and are copied.
    - `spectra`, `spectrum_function`: transforms, multiplies by these real or complex values, maps each bin by this
      `Function`, and transforms back. The spectra too have a dimension for each of `axes`.

    Spectra and buffers are copied, except PyOpenCL's that are packed and of the right type. Each call reads those.
    """

    def __init__(
        self,
        shape: int | Sequence[int],
        dtype: DTypeLike,
        axes: Integers = None,
        *,
        kinds: str | Sequence[str] = "dft",
        norm: Norm = None,
        orthogonalize: bool | None = None,
        whole_spectrum: bool = False,
        input: Side | None = None,
        output: Side | None = None,
        measure: Literal["magnitude", "power", "decibels"] | None = None,
        floor: float = -math.inf,
        sum_axis: int | None = None,
        taps: Input | None = None,
        mode: Literal["full", "same", "valid"] = "full",
        correlate: bool = False,
        spectra: Input | None = None,
        spectrum_function: Function | None = None,
        device: Any = None,
        memory_budget: float | None = None,
    ) -> None:
        shape, dtype = integers(shape, "shape") or (), np.dtype(dtype)
        if dtype.char not in "fdFD":
            raise TypeError(f"a plan computes in float32, float64, complex64 or complex128, not in {dtype}")
        if min(shape, default=0) < 1:
            raise ValueError(f"the shape {shape} has no elements")
        if taps is None and (mode != "full" or correlate) or measure != "decibels" and floor != -math.inf:
            raise ValueError("mode and correlate need taps, and floor needs decibels")
        axes, lengths = (each[::-1] for each in axes_and_lengths(shape, None, integers(axes, "axes")))
        kinds = (kinds,) * len(axes) if isinstance(kinds, str) else tuple(kinds)[::-1]
        if len(kinds) != len(axes) or not axes:
            raise ValueError(f"a plan needs at least one axis and a kind for each, not {len(axes)} and {len(kinds)}")
        is_complex, has_dft = dtype.kind == "c", "dft" in kinds
        returns = not (taps is None and spectra is None and spectrum_function is None)
        if returns and norm is not None:
            raise ValueError("norm does not apply to a plan that transforms back by itself")
        bins = list(lengths)
        if has_dft and not is_complex and not whole_spectrum:
            bins[kinds.index("dft")] = bins[kinds.index("dft")] // 2 + 1
        is_orthogonal = norm == "ortho" if orthogonalize is None else bool(orthogonalize)

        maker = _Maker(shape, axes, needs_double(dtype))
        constants = maker.buffers("spectrum", spectrum_function)
        extents, filter, real_spectra = list(lengths if returns else bins), None, None
        if taps is not None:
            given = maker.array(taps, "the taps", dtype)
            filter = Taps(given.shape[::-1], mode, bool(correlate))
            extents = [filtered_length(n, m, mode) for n, m in zip(lengths, filter.lengths, strict=True)]
            constants.append(("taps", 0, converted(given, dtype)))
        if spectra is not None:
            given = maker.array(spectra, "the spectra", number_type(maker.double, is_complex or has_dft))
            if given.shape != tuple(bins[::-1]):
                raise ValueError(f"the spectra have the shape {given.shape}, but the plan's is {tuple(bins[::-1])}")
            real_spectra = given.dtype.kind != "c"
            constants.append(("spectra", 0, _kept(given, number_type(maker.double, not real_spectra))))
        summed = None if sum_axis is None else checked_axes([operator.index(sum_axis)], len(shape))[0]
        if summed in axes:
            raise ValueError(f"sum_axis {sum_axis} is a transformed axis")

        domain = "c2c" if is_complex else "r2c" if has_dft and not returns else "r2r"
        sides = [(input or Side(), lengths, is_complex), (output or Side(), extents, domain != "r2r" and not measure)]
        read, of_read = maker.operand("input", *sides[0], filter is None)
        written, of_written = maker.operand("output", *sides[1], filter is None)
        forward = Description(
            domain=domain,
            double=maker.double,
            backward=False,
            ndim=len(shape),
            axes=axes,
            lengths=lengths,
            input=read,
            output=written if summed is None else written._replace(shape=replaced(written.shape, [summed], [1])),
            kinds=kinds,
            scale=1.0 if filter else norm_scale(norm, returns, kinds, lengths),
            orthonormal=is_orthogonal and set(kinds) != {"dft"},
            whole_spectrum=bool(whole_spectrum),
            measure=(measure, float(floor)) if measure else None,
            summed=None if summed is None else (summed, 0),
            taps=filter,
            real_spectra=real_spectra,
            function=_code(spectrum_function),
        )
        device, *helpers = _several(device) if isinstance(device, list | tuple) else [device]
        plans = _native.Cache(_MOST_LAYOUTS, helpers, None if memory_budget is None else _bytes(memory_budget))
        self._forward = Job(forward, constants + of_read + of_written, plans)
        self._backward = None
        if not (returns or measure or summed is not None):
            read, of_read = maker.operand("input", *sides[1], True)
            written, of_written = maker.operand("output", *sides[0], True)
            scale = norm_scale(norm, True, kinds, lengths)
            backward = forward._replace(domain=domain[::-1], backward=True, input=read, output=written, scale=scale)
            self._backward = Job(backward, of_read + of_written, plans)
        self._place = maker.place(device)
        self.describe()

    @property
    def input_shape(self) -> tuple[int, ...]:
        """The shape that `forward` takes."""
        return self._forward.description.input.shape

    @property
    def input_dtype(self) -> np.dtype:
        """The type that `forward` reads. Others are converted first, if they are of the same kind."""
        return self._forward.description.input.dtype

    @property
    def output_shape(self) -> tuple[int, ...]:
        """The shape that `forward` gives."""
        return self._forward.description.output.shape

    @property
    def output_dtype(self) -> np.dtype:
        """The type that `forward` gives."""
        return self._forward.description.output.dtype

    def forward(self, x: Input, out: Output | None = None) -> Array:
        """Transforms `x` into a new array of its kind, or into `out`, which may overlap it.

        Strides that the plan has not met yet cost a compile.
        """
        return self._run(self._forward, as_array(x), out)

    def backward(self, x: Input, out: Output | None = None) -> Array:
        """The inverse transform, from the shape and type that `forward` gives to those that it takes."""
        return self._run(self._way_back(), as_array(x), out)

    def forward_segments(self, slabs: Sequence[DeviceArray], out: Sequence[DeviceArray] | None = None) -> list[Array]:
        """As `forward`, for an array that is larger than a buffer: up to 16 of PyOpenCL's, joined along dimension 0.

        All but the last have one shape, and each fills its buffer. `out` is `slabs`, or shares no buffer with them.
        """
        return _segments.run(self._forward, slabs, out)

    def backward_segments(self, slabs: Sequence[DeviceArray], out: Sequence[DeviceArray] | None = None) -> list[Array]:
        """The inverse of `forward_segments`."""
        return _segments.run(self._way_back(), slabs, out)

    def describe(self, topic: Literal["passes", "kernels", "device"] = "passes") -> str:
        """The forward transform of packed arrays in words, its OpenCL C, or what the planner knows of the device."""
        return self._forward.plans.describe(self._forward.recipe, self._place, topic)

    def tune(self, time_limit: float | None = None) -> tuple[float, float]:
        """Times other kernels for the forward transform of packed arrays, and keeps the fastest in the tuning file.

        It starts none after `time_limit` seconds. It returns the seconds of one transform before and after, or zeros
        if there was no time to measure.
        """
        return self._forward.plans.tune(self._forward.recipe, self._place, time_limit)

    def __repr__(self) -> str:
        return f"<clfftx.Plan: {self.input_dtype} {self.input_shape} to {self.output_dtype} {self.output_shape}>"

    def _way_back(self) -> Job:
        if self._backward is None:
            raise ValueError("a plan with a measure, a sum, taps, spectra or a spectrum function only goes forward")
        return self._backward

    def _run(self, job: Job, x: Array, out: Array | None) -> Array:
        wanted = job.description.input
        if x.shape != wanted.shape:
            raise ValueError(f"the array has the shape {x.shape}, but the plan's is {wanted.shape}")
        if x.dtype != wanted.dtype:
            is_exact = wanted.scalar == "bfloat16"
            casting: Any = "equiv" if is_exact else "same_kind" if wanted.dtype.kind in "fc" else "safe"
            if not np.can_cast(x.dtype, wanted.dtype, casting):
                raise TypeError(f"the array holds {x.dtype}, but the plan takes {wanted.dtype}")
        if type(x) is np.ndarray and not isinstance(self._place, _native.Device):
            raise TypeError("a plan for a queue takes only PyOpenCL's arrays")
        return job(x, out, (), self._place)


def _several(devices: Sequence[Any]) -> list[_native.Device]:
    if not devices or not all(isinstance(own, _native.Device | str | numbers.Integral) for own in devices):
        raise TypeError("a list as device holds one or more of clfftx.devices(); for several queues, use a SplitPlan")
    return [find(device) for device in devices]


def _bytes(budget: float) -> int:
    if not isinstance(budget, numbers.Real):
        raise TypeError(f"memory_budget must be a number of bytes, such as 8 << 30, not {budget!r}")
    if not 1 <= budget < 2**64:
        raise ValueError(f"memory_budget must be a positive number of bytes, not {budget}")
    return int(budget)


def _code(function: Function | None) -> Code | None:
    return None if function is None else (function.name, function.source, len(function.buffers))


def _kept(array: Array, dtype: np.dtype) -> Array:
    return packed(array, dtype) if is_resident(array) else converted(array, dtype)


class _Maker:
    """Turns a plan's arguments into the parts of a recipe."""

    def __init__(self, shape: Shape, axes: Shape, double: bool) -> None:
        self.shape, self.axes, self.double = shape, axes, double
        self.queue = None

    def noted(self, given: Input) -> Array:
        array = as_array(given)
        if array.size == 0 or array.dtype.hasobject:
            raise ValueError("a plan's further arrays must hold numbers")
        self.queue = array.queue if is_resident(array) else self.queue
        return array

    def array(self, given: Input, name: str, widest: np.dtype) -> Array:
        array = self.noted(given)
        if len(array.shape) != len(self.axes):
            raise ValueError(f"{name} have {len(array.shape)} dimensions, but the plan has {len(self.axes)} axes")
        if not np.can_cast(array.dtype, widest, "same_kind"):
            raise TypeError(f"{name} hold {array.dtype}, but the plan takes {widest}")
        return array

    def buffers(self, role: str, function: Function | None) -> list[Attachment]:
        arrays = map(self.noted, function.buffers if function else ())
        return [(f"{role} buffer", number, _kept(array, array.dtype)) for number, array in enumerate(arrays)]

    def numbered(self, axes: Sequence[int]) -> list[int]:
        checked = checked_axes(axes, len(self.shape))
        if not set(checked) <= set(self.axes):
            raise ValueError(f"of the axes {tuple(axes)}, one is not transformed")
        return [self.axes.index(axis) for axis in checked]

    def by_number(self, given: Mapping[int, _Value] | None) -> dict[int, _Value]:
        return dict(zip(self.numbered(list(given)), given.values(), strict=True)) if given else {}

    def operand(
        self, role: str, side: Side, extents: Sequence[int], is_complex: bool, needs_windows: bool
    ) -> tuple[Operand, list[Attachment]]:
        given = self.by_number(side.windows)
        windows = [given.get(number, Window(0, extent)) for number, extent in enumerate(extents)]
        if any(min(window.start, window.count, window.tail) < 0 for window in windows):
            raise ValueError("a window's start, count and tail cannot be negative")
        held = [window.count + window.tail for window in windows]
        shape = replaced(self.shape, self.axes, held)
        if isinstance(side.storage, str) and side.storage == "bfloat16":
            scalar, dtype = "bfloat16", np.dtype(np.uint16)
        else:
            scalar = np.dtype(number_type(self.double, False) if side.storage is None else side.storage).name
            dtype = np.dtype(scalar)
        if is_complex:
            shape, dtype = (shape, np.dtype(dtype.char.upper())) if dtype.char in "fd" else ((*shape, 2), dtype)
        function = side.load if role == "input" else side.store
        constants, tapers = self.buffers(role, function), self.by_number(side.tapers)
        for number, taper in tapers.items():
            weights = named_window(taper, held[number]) if isinstance(taper, str | tuple) else on_host(taper)
            if weights.ndim != 1:
                raise ValueError("a taper has one dimension")
            constants.append((f"{role} taper", number, weights.astype(np.float64, casting="same_kind")))
        spelt = tuple((own.start, own.count, own.tail) for own in windows) if needs_windows or given else ()
        centred = tuple(self.numbered(integers(side.centred, "centred") or ()))
        return Operand(shape, dtype, scalar, is_complex, spelt, centred, tuple(tapers), _code(function)), constants

    def place(self, device: Any) -> Any:
        cl = sys.modules.get("pyopencl")
        if cl is not None and isinstance(device, cl.CommandQueue):
            return device
        if device is not None and self.queue is not None:
            raise ValueError("a plan that reads PyOpenCL's arrays takes a queue as its device")
        return self.queue or (get_device() if device is None else find(device))
