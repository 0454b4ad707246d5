import numpy as np
import pytest
from scipy import stats

from speakscore.audio.pitch import track_pitch
from speakscore.features.acoustic import STATISTICS, statistics
from speakscore.features.contours import contours
from speakscore.records import Span
from tests.support.measured import evenly, features_of, recognised, silence, voice

ACOUSTIC = ("eng", "zcr", "vpr", "f0", "mfc")
NOISE = np.random.default_rng(0).normal(0, 0.1, 16_000).astype(np.float32)


def acoustic(samples: np.ndarray) -> dict[str, float]:
    """The acoustic features of the middle of one second, clear of its edges."""
    recognition = recognised(evenly("ah", 1.0), spans=(Span(0.1, 0.9),))
    tables = features_of(recognition, samples, families=ACOUSTIC, unit="span").families.values()
    return {name: value for table in tables for name, value in zip(table.names, table.values[0], strict=True)}


def test_the_families_have_the_sizes_in_the_paper():
    families = features_of(recognised(evenly("ah")), families=ACOUSTIC).families
    assert [table.values.shape[1] for table in families.values()] == [24, 24, 24, 23, 288]


def test_statistics_agree_with_scipy():
    values, time = np.random.default_rng(1).gamma(2, size=101), np.linspace(0, 1, 101)
    line = stats.linregress(time, values)
    expected = [
        *(values.min(), values.max(), np.ptp(values), values.argmin() / 100, values.argmax() / 100),
        *(values.mean(), line.slope, line.intercept),
        np.mean((values - line.intercept - line.slope * time) ** 2),
        *(values.std(), stats.skew(values), stats.kurtosis(values, fisher=False)),
    ]
    assert statistics(values) == pytest.approx(expected)


@pytest.mark.parametrize("count", [1, 2, 50])
def test_a_constant_has_no_shape(count):
    values = dict(zip(STATISTICS, statistics(np.full(count, 0.1)), strict=True))
    assert [values[name] for name in ("slope", "error", "sd", "skewness", "kurtosis")] == pytest.approx(
        [0] * 5
    )


def test_a_sine_wave():
    values = acoustic((0.5 * np.sin(2 * np.pi * 400 * np.arange(16_000) / 16_000 + 0.1)).astype(np.float32))
    emphasis = abs(1 - 0.97 * np.exp(-2j * np.pi * 400 / 16_000))
    assert values["eng_mean"] == pytest.approx(
        0.5 * emphasis * np.sqrt(np.mean(np.hamming(400) ** 2) / 2), 0.01
    )
    assert values["zcr_mean"] == pytest.approx(800 / 16_000, 0.01)
    assert values["f0_mean"] == pytest.approx(400, 0.01)
    assert values["vpr_mean"] > 0.95


def test_noise_is_unvoiced():
    values = acoustic(NOISE)
    assert values["f0_max"] == 0
    assert values["vpr_mean"] < 0.4
    assert values["zcr_mean"] == pytest.approx(0.5, abs=0.02)


def test_a_rising_pitch_has_its_slope_and_delta():
    values = acoustic(voice(np.linspace(100, 200, 16_000), 1.0))
    assert (values["f0_offset"], values["f0_slope"]) == pytest.approx((110, 79), abs=1)
    assert values["f0_delta_mean"] == pytest.approx(1.0, abs=0.02)
    assert (values["f0_minpos"], values["f0_maxpos"]) == (0, 1)


def test_cepstra_agree_with_the_textbook():
    emphasised = NOISE[1:] - 0.97 * NOISE[:-1]
    edges = 700 * (np.geomspace(1, 1 + 8000 / 700, 28) - 1)
    bank = np.array(
        [np.interp(np.fft.rfftfreq(512, 1 / 16_000), edges[b : b + 3], [0, 1, 0]) for b in range(26)]
    )
    order = np.arange(1, 13)
    cosines = np.sqrt(2 / 26) * np.cos(np.pi * np.outer(order, np.arange(26) + 0.5) / 26)
    pieces = [emphasised[160 * frame - 201 : 160 * frame + 199] * np.hamming(400) for frame in (49, 50, 51)]
    cepstra = [cosines @ np.log(bank @ np.abs(np.fft.rfft(piece, 512)) ** 2) for piece in pieces]
    expected = np.mean(cepstra, axis=0) * (1 + 11 * np.sin(np.pi * order / 22))
    assert contours(NOISE, track_pitch(NOISE))[4:, 0, 50] == pytest.approx(expected, abs=0.01)


@pytest.mark.filterwarnings("ignore:n_fft")
@pytest.mark.parametrize("count", [1, 159, 160, 161, 163, 164, 4000])
def test_any_length_of_silence_gives_finite_contours(count):
    samples = silence(count / 16_000)
    assert np.isfinite(contours(samples, track_pitch(samples))).all()
