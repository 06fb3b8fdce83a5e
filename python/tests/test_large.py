import tracemalloc

import clfftx
import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
import scipy.fft
from support import Draw, assert_close

draw = Draw("large")


def slabs_of(queue, x, rows):
    return [cl.array.to_device(queue, x[start : start + rows].copy()) for start in range(0, len(x), rows)]


def joined(slabs):
    return np.concatenate([slab.get() for slab in slabs])


def test_a_mapped_file_passes_through_a_small_budget(tmp_path):
    x = draw.values((64, 64), "c8")
    mapped = np.memmap(tmp_path / "field", x.dtype, "w+", shape=x.shape)
    mapped[:] = x
    plan = clfftx.Plan(x.shape, x.dtype, device=[clfftx.get_device()] * 2, memory_budget=24 << 10)
    assert plan.describe().count("sweep of the host") == 2
    plan.forward(mapped, out=mapped)
    assert_close(np.fromfile(tmp_path / "field", x.dtype).reshape(x.shape), scipy.fft.fftn(x))


@pytest.mark.parametrize("mode, read, written", [("r", 8, 8), ("r+", 8, 40), ("r", 40, 8), ("c", 8, 8), ("r", 0, 1024)])
def test_one_file_mapped_twice(tmp_path, mode, read, written):
    whole, path = draw.values(2048, "c8"), tmp_path / "line"
    whole.tofile(path)
    x = np.memmap(path, "c8", mode)[read:][:1024]
    out = np.memmap(path, "c8", "r+", 8 * written, (1024,))
    if mode == "c":
        x[0] = 5
    wanted = scipy.fft.fft(x)
    clfftx.Plan(1024, "c8", memory_budget=8e3).forward(x, out=out)
    assert_close(np.asarray(out), wanted)


@pytest.mark.parametrize("is_one_file", [True, False])
def test_a_name_does_not_tell_which_file_is_mapped(tmp_path, is_one_file):
    values, path = draw.values((2, 1024), "c8"), tmp_path / "lines"
    values.T.tofile(path)
    x = np.memmap(path, "c8", "r", shape=(2, 1024), order="F")
    moved = path.rename(tmp_path / "moved")
    out = np.memmap(moved, "c8", "r+", shape=x.shape) if is_one_file else np.memmap(path, "c8", "w+", shape=x.shape)
    clfftx.Plan(x.shape, "c8", axes=1, memory_budget=8e3).forward(x, out=out)
    assert_close(np.asarray(out), scipy.fft.fft(values))


@pytest.mark.parametrize("width, budget", [(126, 96 << 10), (127, None)])
def test_padded_real_rows_in_place_take_no_copy(width, budget):
    x, bins = draw.values((256, width), "f4"), np.zeros((256, 64), "c8")
    reals, plan = bins.view("f4")[:, :width], clfftx.Plan(x.shape, x.dtype, memory_budget=budget)
    reals[:] = x
    for run, source, target, wanted in (plan.forward, reals, bins, scipy.fft.rfftn(x)), (plan.backward, bins, reals, x):
        tracemalloc.start()
        run(source, out=target)
        most_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert_close(target, wanted)
        assert most_bytes < x.nbytes / 2


def test_reversed_arrays_beyond_the_budget():
    x, out = draw.values((64, 64), "c8")[::-1], np.zeros((64, 64), "c8")[:, ::-1]
    assert_close(clfftx.Plan(x.shape, x.dtype, memory_budget=24 << 10).forward(x, out=out), scipy.fft.fftn(x))


def test_bad_budgets_devices_and_shares(queues):
    for arguments in {"memory_budget": "8G"}, {"memory_budget": np.nan}, {"device": queues}, {"device": []}:
        with pytest.raises((TypeError, ValueError), match=next(iter(arguments))):
            clfftx.Plan(8, "c8", **arguments)
    with pytest.raises(ValueError, match="a share each"):
        clfftx.SplitPlan(queues, (4, 4), "c8", shares=[1])


def test_the_functions_keep_to_the_budget(monkeypatch):
    monkeypatch.setenv("CLFFTX_MEMORY_BUDGET", "16K")
    x = draw.values((1001, 8), "f4")
    assert_close(clfftx.fft.rfft(x), scipy.fft.rfft(x))
    with pytest.raises(NotImplementedError, match="budget of 16384 bytes"):
        clfftx.fft.fft(np.zeros(4099, "c8"))


@pytest.mark.parametrize("name, dtype", [("hfft2", "c8"), ("ifft2", "f2")])
def test_padding_and_conjugating_beyond_the_budget(monkeypatch, name, dtype):
    monkeypatch.setenv("CLFFTX_MEMORY_BUDGET", "16K")
    x = draw.values((50, 70), dtype)[::-1]
    assert_close(getattr(clfftx.fft, name)(x, (64, 64)), getattr(scipy.fft, name)(x, (64, 64)))


def test_one_real_axis_in_segments(queue):
    x = draw.values(60, "f4")
    plan = clfftx.Plan(x.shape, x.dtype, device=queue)
    bins = plan.forward_segments(slabs_of(queue, x, 22))
    assert [slab.shape for slab in bins] == [(11,), (11,), (9,)]
    assert_close(joined(bins), scipy.fft.rfft(x))
    assert_close(joined(plan.backward_segments(bins)), x)


def test_segments_in_place_and_bad_ones(queue):
    x = draw.values((5, 4), "c8")
    plan, slabs = clfftx.Plan(x.shape, x.dtype, device=queue), slabs_of(queue, x, 2)
    assert_close(joined(plan.forward_segments(slabs, out=slabs)), scipy.fft.fftn(x))
    for error, words, given in [
        (TypeError, "list of PyOpenCL", [x]),
        (TypeError, "complex64", slabs_of(queue, x.real, 2)),
        (ValueError, "add up", slabs[:2]),
        (ValueError, "alike", slabs[::-1]),
        (ValueError, "fill its buffer", [cl.array.to_device(queue, x)[:2], *slabs[1:]]),
    ]:
        with pytest.raises(error, match=words):
            plan.forward_segments(given)
    with pytest.raises(ValueError, match="none in common"):
        plan.forward_segments(slabs, out=[slabs[1], slabs[0], slabs[2]])


@pytest.fixture
def queues(queue):
    return [queue, cl.CommandQueue(cl.Context([queue.device]))]


def scattered(queues, x, boxes):
    return [cl.array.to_device(queue, x[box].copy()) for queue, box in zip(queues, boxes, strict=True)]


def test_a_real_array_in_two_contexts(queues):
    x = draw.values((3, 4, 6), "f8")
    plan = clfftx.SplitPlan(queues, x.shape, x.dtype, shares=[2, 1], norm="ortho")
    assert [box[0] for box in plan.in_boxes] == [slice(0, 2), slice(2, 3)]
    bins = plan.forward(scattered(queues, x, plan.in_boxes))
    for part, box in zip(bins, plan.out_boxes, strict=True):
        assert_close(part, scipy.fft.rfftn(x, norm="ortho")[box])
    for part, box in zip(plan.backward(bins), plan.in_boxes, strict=True):
        assert_close(part, x[box])


def test_a_batch_is_shared_by_speed(queues):
    x = draw.values((6, 8), "c8")
    plan = clfftx.SplitPlan(queues, x.shape, x.dtype, batched=True)
    assert "0 exchanges" in repr(plan)
    assert_close(joined(plan.forward(scattered(queues, x, plan.in_boxes))), scipy.fft.fft(x))


def test_own_boxes_and_bad_ones(queues):
    x, everything, nothing = draw.values((4, 4), "f4"), (), (slice(0),)
    plan = clfftx.SplitPlan(queues, x.shape, x.dtype, [(everything, nothing), (nothing, everything)], kinds="dct2")
    assert_close(plan.forward(scattered(queues, x, plan.in_boxes))[1], scipy.fft.dctn(x))
    with pytest.raises(ValueError, match="an array for each"):
        plan.forward([x])
    with pytest.raises(ValueError, match="another context|other context"):
        plan.forward(scattered(queues[::-1], x, plan.in_boxes))
    with pytest.raises(ValueError, match="overlap"):
        clfftx.SplitPlan(queues, x.shape, x.dtype, [(everything, everything)] * 2)
