import inspect

import clfftx
import numpy as np
import pytest
import scipy.fft
import scipy.signal
from support import COMPLEX_TYPES, REAL_TYPES, Draw, assert_close, compare, get, put

TRANSFORMS = [name for name in clfftx.fft.__all__ if "out" in inspect.signature(getattr(clfftx.fft, name)).parameters]
ROW, GRID = np.arange(6.0), np.arange(12.0).reshape(3, 4)


@pytest.mark.parametrize("module", ["fft", "signal"])
def test_signatures_are_scipys(module):
    def parameters(package, name):
        found = inspect.signature(getattr(getattr(package, module), name)).parameters.values()
        return [(each.name, each.kind, each.default) for each in found if each.name != "out"]

    assert len(TRANSFORMS) == 26
    for name in getattr(clfftx, module).__all__:
        assert parameters(clfftx, name) == parameters(scipy, name), name
        assert getattr(getattr(clfftx, module), name).__doc__


@pytest.mark.parametrize("name", TRANSFORMS)
def test_random_call(name, seed, queue, longest):
    draw = Draw(name, seed)
    ndim = draw.between(2 if name[-1] == "2" else 1, 4)
    shape = [draw.between(1, longest if at < 2 else 4) for at in draw.random.permutation(ndim)]
    is_complex = not name.startswith(("rfft", "ihfft")) and draw.chance(0.6)
    x = draw.array(shape, draw(*COMPLEX_TYPES if is_complex else REAL_TYPES))
    count = {"2": 2, "n": draw.between(1, min(ndim, 3))}.get(name[-1], 1)
    axes = [int(axis) - draw(0, ndim) for axis in draw.random.permutation(ndim)[:count]]
    lengths = [max(1, shape[axis] + draw.between(-3, 5)) for axis in axes]
    if name[-1] in "2n":
        kwargs = {"axes": draw(axes, axes, None), "s": draw(None, [draw(n, n, -1) for n in lengths])}
    else:
        kwargs = {"axis": axes[0], "n": draw(None, lengths[0])}
    if "fft" not in name:
        kwargs |= {"type": draw.between(1, 4), "orthogonalize": draw(None, None, False, True)}
    kwargs |= {"norm": draw(None, "backward", "ortho", "forward"), "workers": draw(None, 1, -1)}
    compare(name, x, queue=draw(None, queue), draw=draw, overwrite_x=draw(False, True), **kwargs)


@pytest.mark.parametrize(
    "name, x, kwargs",
    [
        *[(name, x, {}) for name in ("fft", "fftn", "rfftn", "irfftn", "dctn", "fft2") for x in (3, [], GRID[:0])],
        *[("fft", ROW, {"n": n}) for n in (0, -1, 6.0, "6")],
        *[("fft", ROW, {"axis": axis}) for axis in (1, -2, 0.0, None, (0,))],
        *[("fft", ROW, {"norm": norm}) for norm in ("none", 1, [])],
        *[("fft", ROW, {"workers": workers}) for workers in (0, -9999, 1.5)],
        *[("fftn", GRID, {"axes": axes}) for axes in ((), (0, 0), (0, -2), 2, (1.0,), "a")],
        *[("fftn", GRID, {"s": s}) for s in ((), (1, 2, 3), (1.0, 2), (None, 2), (0, 2), (-2, 2), 2.0)],
        *[("dct", ROW, {"type": kind}) for kind in (0, 5, 2.0, None)],
        *[(name, ROW + 1j, {}) for name in ("rfft", "ihfft", "rfftn", "ihfftn")],
        *[(name, GRID, {"axes": ()}) for name in ("rfftn", "irfftn", "dctn")],
        *[(name, GRID[:, :0], {"n": 3}) for name in ("fft", "irfft", "dst")],
        ("fft", ROW, {"plan": object()}),
        ("fft2", GRID, {"s": 3}),
        ("irfft", ROW[:1], {}),
        ("irfftn", GRID[:, :1], {}),
        ("dct", ROW[:1], {"type": 1}),
        ("fft", ["a"], {}),
        ("fft", [0, 1, 2, 3, 4, 5], {}),
        ("fft", list("012345"), {}),
    ],
)
def test_odd_call(name, x, kwargs, place):
    compare(name, x, queue=place, **kwargs)


@pytest.mark.parametrize("norm, orthogonalize", [("ortho", False), (None, True)])
def test_complex_data_is_orthogonalized_as_real_data_is(norm, orthogonalize):
    compare("dct", ROW + 1j * ROW**2, norm=norm, orthogonalize=orthogonalize)


def test_objects_become_doubles():
    compare("fft", ROW.astype(object))
    compare("fft", ROW.astype("m8[s]"))


def test_what_opencl_lacks_raises():
    with pytest.raises(NotImplementedError, match="float128"):
        clfftx.fft.fft(ROW.astype(np.longdouble))


@pytest.mark.parametrize("name", ["rfftn", "hfftn"])
def test_more_axes_than_a_plan_has(name, queue):
    compare(name, Draw(name).values((2, 1, 1, 1, 2, 1, 1, 1, 1, 3), "f4"), queue=queue, norm="ortho")


def test_more_loops_than_a_plan_has(place):
    x = Draw("loops").values((2,) * 11, "c8").T
    compare("fft", x, queue=place, axis=4)


def test_out_may_overlap_the_input(place):
    values = Draw("overlap").values(20, "c8")
    for source, target in [(slice(8), slice(8)), (slice(8), slice(3, 11)), (slice(8), slice(7, None, -1))]:
        whole, wanted = put(place, values.copy()), values.copy()
        wanted[target] = scipy.fft.fft(values[source])
        clfftx.fft.fft(whole[source], out=whole[target])
        assert_close(whole, wanted)


def test_an_unsuitable_out_is_refused(queue):
    out = np.zeros(6, complex)
    with pytest.raises(ValueError, match="shape"):
        clfftx.fft.fft(ROW, out=out[:5])
    with pytest.raises(TypeError, match="complex64"):
        clfftx.fft.fft(ROW, out=out.astype("c8"))
    with pytest.raises(TypeError, match="NumPy"):
        clfftx.fft.fft(ROW, out=put(queue, out))
    with pytest.raises(TypeError, match="PyOpenCL"):
        clfftx.fft.fft(put(queue, ROW), out=out)
    with pytest.raises(ValueError, match="collide"):
        clfftx.fft.fft(ROW, out=np.lib.stride_tricks.as_strided(out, (6,), (0,)))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        clfftx.fft.fft(ROW, out=out)
    assert not get(out).any()


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
@pytest.mark.parametrize("axes", [None, 1, (-1, 0), (0, 0), 3])
def test_shifts(name, axes, place):
    compare(name, np.arange(30.0).reshape(3, 2, 5), queue=place, axes=axes)


def test_lengths_and_frequencies():
    for name in ("next_fast_len", "prev_fast_len"):
        for target in [*range(-1, 300), 4097, 1_000_003, 2**40 + 1, 2**62, 13.0]:
            compare(name, target)
            compare(name, target, real=True)
    for name in ("fftfreq", "rfftfreq"):
        for n in (7, 8, 3.0):
            compare(name, n, d=0.1)


def test_the_backend_moves_calls_over():
    clfftx.clear_cache()
    plans = clfftx._recipe._shared_plans
    with scipy.fft.set_backend(clfftx):
        assert_close(scipy.fft.fft(x=ROW), np.fft.fft(ROW))
        assert len(plans) == 1
        assert_close(scipy.signal.fftconvolve(ROW, ROW), np.convolve(ROW, ROW))
        assert len(plans) == 3
        assert scipy.fft.fft(ROW.astype(np.longdouble)).dtype == np.clongdouble
        assert scipy.fft.fht(ROW, 0.1, 0).shape == ROW.shape


def test_most_of_each_row_is_cropped(place):
    compare("fft", Draw("cropped").values((3, 20), "c8"), n=2, queue=place)
