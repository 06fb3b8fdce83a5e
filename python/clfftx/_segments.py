"""An array that is larger than a buffer, as slabs of its first dimension."""

from collections.abc import Sequence
from typing import Any

from ._arrays import Array, as_array, empty, is_packed, is_resident
from ._recipe import Job, Operand


def run(job: Job, slabs: Sequence[Any], out: Sequence[Any] | None) -> list[Array]:
    inputs = _checked("the input", slabs, job.description.input)
    written = job.description.output
    if out is None:
        rows = written.shape[0]
        each = inputs[0].shape[0] if rows == job.description.input.shape[0] else -(-rows // len(inputs))
        counts = [min(each, rows - start) for start in range(0, rows, each)]
        out = [empty(inputs[0], (count, *written.shape[1:]), written.dtype) for count in counts]
    outputs = _checked("out", out, written)
    job.plans.run_segments(job.recipe, inputs[0].queue, inputs, outputs)
    return outputs


def _checked(name: str, given: Sequence[Any], wanted: Operand) -> list[Array]:
    if not (isinstance(given, Sequence) and given and all(map(is_resident, given))):
        raise TypeError(f"{name} must be a list of PyOpenCL's arrays")
    slabs = [as_array(slab) for slab in given]
    if any(slab.dtype != wanted.dtype for slab in slabs):
        raise TypeError(f"the slabs of {name} must hold {wanted.dtype}")
    shapes = [slab.shape for slab in slabs]
    fit = all(shape and shape[0] and shape[1:] == wanted.shape[1:] for shape in shapes)
    if not fit or sum(shape[0] for shape in shapes) != wanted.shape[0] or len(set(shapes[:-1])) > 1:
        raise ValueError(f"the slabs of {name}, {shapes}, must add up to {wanted.shape}, all but the last alike")
    # The library goes by the buffers' sizes.
    if not all(map(is_packed, slabs)) or any(slab.base_data.size != slab.nbytes for slab in slabs[:-1]):
        raise ValueError(f"each slab of {name} must be in C's order, and fill its buffer, which a pool's may not")
    return slabs
