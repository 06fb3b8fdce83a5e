import clfftx
import numpy as np
import pytest
import scipy.fft
import scipy.signal
from clfftx import Function, Plan, Side, Window
from support import Draw, assert_close, get, put

draw = Draw("plan")


def test_a_real_plan_goes_both_ways(place):
    plan, x = Plan((3, 4, 6), "f4", axes=(2, 0), norm="ortho", device=place), draw.values((3, 4, 6), "f4")
    assert (plan.output_shape, plan.output_dtype) == ((2, 4, 6), np.complex64)
    bins = plan.forward(put(place, x))
    assert_close(bins, scipy.fft.rfftn(x, axes=(2, 0), norm="ortho"))
    out = put(place, np.zeros_like(x))
    assert plan.backward(bins, out=out) is out
    assert_close(out, x)
    assert "origin" in plan.describe() and "__kernel" in plan.describe("kernels")


def test_kinds_mix():
    x = draw.values((5, 6), "f8")
    plan = Plan(x.shape, x.dtype, kinds=("dft", "dct2"))
    assert_close(plan.forward(x), scipy.fft.rfft(scipy.fft.dct(x), axis=0))


def test_windows_centring_and_tapers():
    x, weights = draw.values((2, 5), "c8"), np.arange(1.0, 6)
    there = Side(windows={1: Window(2, 5)}, tapers={-1: weights})
    plan = Plan((2, 9), "c8", 1, input=there, output=Side(centred=1, windows={1: Window(2, 5)}))
    wanted = scipy.fft.fftshift(scipy.fft.fft(np.pad(x * weights, [(0, 0), (2, 2)])), 1)[:, 2:7]
    assert_close(plan.forward(x), wanted.astype("c8"))


def test_a_radios_samples_become_summed_decibels(place):
    source = """float2 centre(float2 value, const long *index, long frame, __global const void *gains) {
        return (value - 127.5f) * ((__global const float *)gains)[frame];
    }"""
    samples, gains = draw.values((3, 8, 2), "u1"), np.float32([1, 2, 3])
    load = Function("centre", source, [put(place, gains)])
    there = Side(storage="u1", load=load, tapers={1: "hann"})
    plan = Plan((3, 8), "c8", 1, input=there, output=Side(storage="f2"), measure="decibels", floor=-9, sum_axis=0)
    frames = (samples - 127.5) @ [1, 1j] * gains[:, None] * scipy.signal.get_window("hann", 8)
    wanted = 10 * np.log10((abs(scipy.fft.fft(frames)) ** 2).sum(0, keepdims=True))
    assert_close(plan.forward(put(place, samples)), wanted.astype("f2"))
    with pytest.raises(ValueError, match="only goes forward"):
        plan.backward(wanted)
    with pytest.raises(TypeError, match="takes uint8"):
        plan.forward(put(place, samples.astype("i4")))


def test_bfloat16_and_the_whole_spectrum():
    x = np.float32([1, -2, 0.5, 3, 0])
    plan = Plan(5, "f4", input=Side(storage="bfloat16"), whole_spectrum=True)
    assert_close(plan.forward((x.view("u4") >> 16).astype("u2")), scipy.fft.fft(x))


def test_taps_are_copied(place):
    x, taps = draw.values((2, 9), "c8"), draw.values(4, "c8")
    given = put(place, taps.copy())
    plan = Plan(x.shape, x.dtype, -1, taps=given, mode="same", correlate=True)
    given *= 0
    assert_close(plan.forward(put(place, x)), np.array([scipy.signal.correlate(row, taps, "same") for row in x]))


def test_spectra_and_a_spectrum_function(place):
    source = """double2 shade(double2 value, const long *bin, long transform, __global const void *shades) {
        return value * ((__global const double *)shades)[bin[1]];
    }"""
    x, weights, shades = draw.values((4, 6), "f8"), draw.values((4, 4), "f8"), np.array([1.0, 2, 3, 2])
    weights[3] = weights[1]
    shade = Function("shade", source, [put(place, shades)])
    plan = Plan(x.shape, x.dtype, spectra=put(place, weights), spectrum_function=shade)
    wanted = scipy.fft.irfft2(scipy.fft.rfft2(x) * weights * shades[:, None])
    assert_close(get(plan.forward(put(place, x))), wanted)


def test_tuning_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("CLFFTX_TUNING_FILE", str(tmp_path / "tuning.jsonl"))
    plan, x = Plan((64, 2), "c8", -1), draw.values((64, 2), "c8")
    before, after = plan.tune()
    assert before > 0 and after > 0 and "tuned for this plan" in plan.describe()
    assert_close(plan.forward(x), scipy.fft.fft(x))


@pytest.mark.parametrize(
    "error, words, kwargs",
    [
        (TypeError, "int32", {"dtype": "i4"}),
        (ValueError, "no elements", {"shape": (4, 0)}),
        (ValueError, "none of dft", {"kinds": "dct5"}),
        (ValueError, "a kind for each", {"kinds": ["dft"] * 3}),
        (ValueError, "need taps", {"mode": "same"}),
        (ValueError, "none of magnitude", {"measure": "loudness"}),
        (ValueError, "transformed axis", {"sum_axis": 1}),
        (ValueError, "not transformed", {"input": Side(centred=0)}),
        (ValueError, "none of float16", {"input": Side(storage="i4")}),
        (ValueError, "must hold", {"input": Side(windows={1: Window(3, 9)})}),
        (ValueError, "6 weights", {"input": Side(tapers={1: np.ones(5)})}),
        (ValueError, "the shape", {"spectra": np.ones(6)}),
        (TypeError, "complex128", {"taps": [1j]}),
        (NotImplementedError, "windows", {"taps": [1, 2], "input": Side(windows={1: Window(0, 3)})}),
        (clfftx.Error, "missing", {"input": Side(load=Function("f", "missing f;"))}),
    ],
)
def test_a_bad_plan_says_why(error, words, kwargs):
    with pytest.raises(error, match=words):
        Plan(**{"shape": (4, 6), "dtype": "f4", "axes": 1} | kwargs)
