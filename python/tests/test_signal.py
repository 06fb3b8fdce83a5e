import functools
from fractions import Fraction

import clfftx
import numpy as np
import pytest
import scipy.signal
from clfftx._windows import _BY_NAME, named_window
from support import COMPLEX_TYPES, REAL_TYPES, Draw, assert_close, compare, get, outcome, put

SIGNAL, GRID = np.arange(40.0) ** 1.5, np.arange(12.0).reshape(3, 4)
WINDOWS = ["hann", "hamming", "boxcar", ("kaiser", 4), ("tukey", 0.3), "triang_symmetric"]


def any_type(draw):
    return draw(*COMPLEX_TYPES if draw.chance(0.3) else REAL_TYPES)


def lowest_precision(*arrays):
    """SciPy transforms each operand in its own precision, and filters halves as halves."""
    return np.float32 if any(x.dtype.char in "efF" for x in arrays) else None


@pytest.mark.parametrize("round", range(3))
@pytest.mark.parametrize("name", ["fftconvolve", "oaconvolve", "correlate"])
def test_random_convolution(name, round, seed, queue, longest):
    draw = Draw(f"{name}{round}", seed)
    ndim, mode = round + 1, draw("full", "same", "valid")
    shapes = [[draw.between(1, longest if at < 2 else 3) for at in range(ndim)] for _ in range(2)]
    kwargs = {"method": draw("auto", "fft")} if name == "correlate" else {}
    if name != "correlate" and draw.chance(0.6):
        kwargs["axes"] = [int(axis) - draw(0, ndim) for axis in draw.random.permutation(ndim)[: draw.between(1, ndim)]]
        for at in set(range(ndim)) - {axis % ndim for axis in kwargs["axes"]}:
            shapes[0][at], shapes[1][at] = draw((3, 3), (1, 3), (4, 1))
    elif mode == "valid":
        shapes = draw(list, reversed)([np.max(shapes, axis=0), np.min(shapes, axis=0)])
    elif ndim == 1 and draw.chance(0.5):
        shapes[0] = [3000 + shapes[0][0]]
    first = any_type(draw)
    x, y = (draw.array(shape, draw(first, any_type(draw))) for shape in shapes)
    if name == "correlate" and np.result_type(x, y).char in "e?":
        # SciPy's direct method refuses these, or adds in halves.
        kwargs["method"] = "fft"
    floor = float(np.abs(x).max()) * float(np.abs(y).max())
    check = functools.partial(assert_close, precision=lowest_precision(x, y), floor=floor)
    compare(name, x, y, queue=draw(None, queue), draw=draw, check=check, mode=mode, **kwargs)


@pytest.mark.parametrize("name", ["fftconvolve", "oaconvolve", "correlate"])
@pytest.mark.parametrize(
    "x, y, kwargs",
    [
        (2, 3j, {}),
        (2, [3], {}),
        (np.array(2.0), np.array(3.0), {}),
        (GRID[0, :0], GRID[0], {}),
        (np.array([2]), np.array([1, 2, 3]), {"mode": "same"}),
        (GRID, GRID, {"mode": "half"}),
        (GRID, GRID.T, {"mode": "valid"}),
        *[(GRID, GRID[:2], {"axes": axes}) for axes in ((), 1, 2, (0, 0))],
        (GRID, GRID, {"method": "fast"}),
    ],
)
def test_odd_convolution(name, x, y, kwargs, place):
    compare(name, x, y, queue=place, **kwargs)


def test_integer_correlation_is_exact_or_refused(place):
    x, y = np.array([2**20, -3, 2**20 + 1]), np.array([2**22 + 1, 5])
    compare("correlate", x, y, queue=place)
    compare("correlate", x.astype("i4"), y.astype("i4"), queue=place)
    with pytest.raises(NotImplementedError, match="too large"):
        clfftx.signal.correlate(put(place, x << 10), y << 10)
    with pytest.raises(NotImplementedError, match="only by FFT"):
        clfftx.signal.correlate(put(place, x), y, method="direct")


def test_boolean_correlation_is_exact(place):
    x = np.arange(40) % 13 == 0
    compare("correlate", x, x[:15], method="fft", queue=place)


def test_correlation_warns_of_spreading_nan():
    compare("correlate", np.array([1, np.nan, 2]), np.ones(2), method="fft")


def test_queued_calls_each_keep_their_taps(queue):
    x, taps = put(queue, SIGNAL[:3]), [SIGNAL[at : at + 2] for at in range(1, 9)]
    results = [clfftx.signal.fftconvolve(x, each) for each in taps]
    for result, each in zip(results, taps, strict=True):
        assert_close(result, np.convolve(SIGNAL[:3], each))


def halve(frames):
    return frames / 2


def segments(draw, longest):
    nperseg = draw.between(2, longest)
    window = draw(*WINDOWS, draw.random.uniform(0.5, 1, nperseg))
    noverlap, nfft = draw(None, draw.between(-2, nperseg - 1)), draw(None, nperseg + draw.between(0, 5))
    return {"fs": draw(1.0, 48, 0.3), "window": window, "nperseg": nperseg, "noverlap": noverlap, "nfft": nfft}


def assert_same_angles(got, wanted, magnitudes):
    """Weak bins have no angle to speak of, and one of π may be either."""
    assert_close(magnitudes * np.exp(1j * get(got)), magnitudes * np.exp(1j * wanted), floor=30 * magnitudes.max())


@pytest.mark.parametrize("name", ["stft", "spectrogram"])
def test_a_rate_may_be_a_fraction(name):
    rate = Fraction(30000, 1001)
    got = getattr(clfftx.signal, name)(SIGNAL, rate, nperseg=8)
    np.testing.assert_allclose(got[1], getattr(scipy.signal, name)(SIGNAL, float(rate), nperseg=8)[1])


@pytest.mark.parametrize("round", range(3))
@pytest.mark.parametrize("name", ["stft", "spectrogram", "welch"])
def test_random_frames(name, round, seed, queue, longest):
    draw = Draw(f"{name}{round}", seed)
    kwargs, place = segments(draw, longest), draw(None, queue)
    shape, axis = [draw.between(1, 3) for _ in range(round + 1)], draw.between(-round - 1, round)
    shape[axis] = kwargs["nperseg"] + draw.between(0, 5 * longest)
    x = draw.array(shape, any_type(draw))
    may_halve = x.dtype.isnative and x.dtype.char in "fdFD"
    kwargs |= {"axis": axis, "return_onesided": draw(True, True, False)}
    kwargs["detrend"] = draw(False, False, "constant", "linear", halve if may_halve else None)
    kwargs["scaling"] = draw("spectrum", "psd" if name == "stft" else "density")
    if name == "stft":
        boundaries = ["zeros", "even", "constant", None] + ["odd"] * (x.dtype.kind not in "bu" and x.itemsize > 2)
        kwargs |= {"boundary": draw(*boundaries), "padded": draw(True, False)}
    elif name == "spectrogram":
        kwargs["mode"] = draw("psd", "psd", "complex", "magnitude", "angle", "phase")
    else:
        kwargs["average"] = draw("mean", "median")
    if x.dtype.char == "e" and kwargs["detrend"]:
        # SciPy detrends halves as halves.
        x = x.astype("f4")
    # A trend is removed no more exactly than the data was stored.
    trendy = outcome(getattr(scipy.signal, name), [x], kwargs | {"detrend": False})[0][-1]
    check = functools.partial(assert_close, floor=float(np.abs(trendy).max()))
    if kwargs.get("mode") in ("angle", "phase"):
        strong = outcome(scipy.signal.spectrogram, [x], kwargs | {"mode": "magnitude"})[0][-1]
        check = functools.partial(assert_same_angles, magnitudes=strong * (strong > 1e-2 * np.abs(x).max() / 48))
    compare(name, x, queue=place, draw=draw, check=check, **kwargs)


@pytest.mark.parametrize("round", range(3))
def test_random_inverse(round, seed, queue, longest):
    draw = Draw(f"istft{round}", seed)
    kwargs, is_onesided = segments(draw, longest), draw(True, True, False)
    nfft = kwargs["nfft"] or kwargs["nperseg"]
    shape = [draw.between(1, 3) for _ in range(round + 2)]
    time_axis, freq_axis = (int(axis) - draw(0, len(shape)) for axis in draw.random.permutation(len(shape))[:2])
    shape[time_axis], shape[freq_axis] = draw.between(1, 30), nfft // 2 + 1 if is_onesided else nfft
    kwargs |= {"time_axis": time_axis, "freq_axis": freq_axis, "input_onesided": is_onesided}
    kwargs |= {"boundary": draw(True, False), "scaling": draw("spectrum", "psd")}
    # Dividing by a small weight enlarges a frame's rounding errors too.
    window = kwargs["window"]
    weights = window if isinstance(window, np.ndarray) else named_window(window, kwargs["nperseg"])
    check = functools.partial(assert_close, floor=1 / weights[weights > 1e-5].min(initial=1))
    spectra = draw.array(shape, draw(*COMPLEX_TYPES, "f4", "i2"))
    compare("istft", spectra, queue=draw(None, queue), draw=draw, check=check, **kwargs)


@pytest.mark.parametrize(
    "name, kwargs",
    [
        *[("stft", {"boundary": boundary, "nperseg": 8}) for boundary in ("zeros", "even", "odd", "constant")],
        ("stft", {}),
        ("spectrogram", {"mode": "phase", "nperseg": 8, "detrend": False}),
        ("spectrogram", {"nperseg": 8, "detrend": "linear"}),
        ("spectrogram", {"nperseg": 8, "detrend": halve}),
        ("welch", {"nperseg": 8, "detrend": halve}),
        ("welch", {"nperseg": 8, "detrend": False, "average": "median"}),
        ("welch", {"nperseg": 8, "detrend": False, "average": "median", "noverlap": 5}),
    ],
)
def test_each_option_of_frames(name, kwargs, place):
    compare(name, Draw("options").values(44, "c16"), queue=place, **kwargs)


@pytest.mark.parametrize("name", ["stft", "spectrogram", "welch"])
@pytest.mark.parametrize(
    "kwargs",
    [
        {"nperseg": 0},
        {"noverlap": 8},
        {"nfft": 7},
        {"window": "gauss"},
        {"window": "hanning"},
        {"window": np.ones(7)},
        {"window": np.ones((2, 4))},
        {"window": np.ones(80), "nperseg": 80},
        {"detrend": "cubic"},
        {"detrend": True},
        {"scaling": "power"},
        {"boundary": "wrap"},
        {"mode": "power"},
        {"average": "mode"},
    ],
)
def test_bad_frames(name, kwargs):
    compare(name, SIGNAL, **{"nperseg": 8} | kwargs)


@pytest.mark.parametrize("name", ["stft", "spectrogram", "welch", "istft"])
def test_empty_signals(name, place):
    compare(name, np.zeros((0, 5, 300)), queue=place)


@pytest.mark.parametrize(
    "kwargs",
    [{"nperseg": 0}, {"nfft": 7}, {"noverlap": 8}, {"window": np.ones(7)}, {"time_axis": -2}, {"scaling": "density"}],
)
def test_bad_inverse(kwargs):
    compare("istft", np.ones((5, 4)), **kwargs)


@pytest.mark.parametrize("name", _BY_NAME)
def test_windows(name):
    parameters = {
        "chebwin": [(60,), (30,)],
        "dpss": [(0.4,), (2.5,), (30,)],
        "exponential": [(None, 3), (2, 0.5)],
        "gaussian": [(2.5,)],
        "general_cosine": [([1, 0.5, 0.2],)],
        "general_gaussian": [(1.5, 7)],
        "general_hamming": [(0.7,)],
        "kaiser": [(8.6,)],
        "kaiser_bessel_derived": [(5,)],
        "taylor": [(6,), (5, 45, False)],
        "tukey": [(0,), (0.3,), (1.5,)],
    }
    own = next((value for key, value in parameters.items() if _BY_NAME[key] == _BY_NAME[name]), [])
    for window in [(name + end, *each) for end in ("", "_periodic", "_symmetric") for each in [(), (1, 2, 3, 4), *own]]:
        for n in (1, 2, 7, 8, 255):
            got, ours = outcome(named_window, (window, n), {})
            wanted, theirs = outcome(scipy.signal.get_window, (window, n), {})
            if isinstance(wanted, Exception):
                assert type(got) is type(wanted), (window, n)
            else:
                assert ours == theirs, (window, n)
                np.testing.assert_allclose(got, wanted, rtol=0, atol=1e-11, err_msg=f"{window} {n}")
