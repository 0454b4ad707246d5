import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import betabinom

from speakscore.models.bundle import shipped_bundles
from speakscore.monitor.drift import bundled_reference, compare
from speakscore.monitor.faults import critical_count
from speakscore.monitoring.reference import Observation, Reference, build_reference
from tests.support.traffic import population


def reference_of(answers) -> Reference:
    return Reference.model_validate_json(json.dumps(build_reference(answers), allow_nan=False))


def moved(report) -> dict[str, str]:
    return {feature.name: feature.direction for feature in report.features if feature.drifted}


def with_measure(answers, name, values):
    return [replace(a, measures={**a.measures, name: v}) for a, v in zip(answers, values, strict=True)]


@pytest.fixture(scope="module")
def reference() -> Reference:
    return reference_of(population(0, 125, 20))


def test_the_reference_recovers_how_alike_a_speakers_answers_are(reference):
    features = reference.strata["any"].features
    assert features["snr_db"].level.icc == pytest.approx(0.9, abs=0.07)
    assert features["silmean"].level.icc == pytest.approx(0.3, abs=0.07)


@pytest.mark.parametrize(("speakers", "each", "named"), [(10, 20, True), (40, 5, True), (10, 20, False)])
def test_windows_without_drift_seldom_alarm(speakers, each, named):
    # A reference is a draw of speakers too, and the promised rate is an average over such draws.
    references, statuses = [reference_of(population(seed, 125, 8)) for seed in range(10)], []
    for seed, reference in enumerate(references * 10, 10):
        window = population(seed, speakers, each)
        statuses.append(
            compare(
                reference, window if named else [replace(a, speaker=None) for a in window], newest_first=True
            ).status
        )
    assert statuses.count("ok") >= 98


def test_it_names_what_moved_which_way_and_the_effect_on_scores(reference):
    report = compare(reference, population(1, 100, 5, {"wpsec": 1.0, "snr_db": -2.0}))
    assert moved(report) == {"snr_db": "lower", "wpsec": "higher", "score:overall": "higher"}
    noise, speed = (next(f for f in report.features if f.name == name) for name in ("snr_db", "wpsec"))
    assert report.features[0] == noise
    assert speed.live_mean - speed.reference_mean == pytest.approx(0.5, abs=0.1)
    assert speed.score_effect["overall"] == pytest.approx(1, abs=0.25)
    assert noise.score_effect["overall"] == pytest.approx(0, abs=0.25)
    assert report.score_shift["overall"] == pytest.approx(1, abs=0.25)
    assert "speed while speaking (higher)" in report.detail
    assert sum(speed.histogram.live) == pytest.approx(1, abs=0.01)
    assert sum(speed.histogram.reference) == pytest.approx(1, abs=0.01)


def test_a_small_move_is_no_drift_however_certain():
    reference = reference_of(population(0, 2000, 2))
    assert compare(reference, population(1, 2000, 2, {"silmean": 0.2})).status == "ok"


def test_a_change_of_spread_alone_is_drift(reference):
    window = population(1, 100, 5)
    stuck = [replace(answer, scores={"overall": 6.0}) for answer in window]
    split = with_measure(window, "silmean", [0.1, 0.7] * 250)
    assert moved(compare(reference, stuck)) == {"score:overall": "narrower"}
    assert moved(compare(reference, split)) == {"silmean": "wider"}


def test_one_busy_and_unusual_speaker_is_no_drift(reference):
    window = population(1, 1, 150, {"wpsec": 3}) + population(2, 10, 5)
    assert compare(reference, window).status == "ok"


def test_short_and_long_answers_are_each_compared_with_their_like():
    long = {"shift": {"silmean": 3}, "duration_s": 40}
    reference = reference_of(population(0, 125, 10) + population(0, 125, 2, **long))
    assert compare(reference, population(1, **long)).status == "ok"
    assert compare(reference, population(1, **long) + population(2)).status == "ok"
    assert moved(compare(reference, population(1, duration_s=40))) == {"silmean": "lower"}


def test_a_measure_that_is_nearly_always_zero_drifts_only_when_many_leave_it():
    reference = reference_of(with_measure(population(0, 125, 8), "clipped_share", [0.0] * 1000))
    window = population(1, 10, 20)
    assert compare(reference, with_measure(window, "clipped_share", [0.2] * 20 + [0] * 180)).status == "ok"
    window = with_measure(population(1), "clipped_share", [0.2] * 200)
    assert moved(compare(reference, window)) == {"clipped_share": "higher"}


def test_faster_audio_shows_in_adjusted_speed_where_a_more_fluent_group_does_not():
    def speaking(answers, speed=1.0, runs=1.0):
        lengths = [runs * math.exp(a.measures["snr_db"] / 12) for a in answers]
        rates = [
            speed * length**0.28 * (1 + a.measures["silmean"])
            for a, length in zip(answers, lengths, strict=True)
        ]
        steady = {"word_frequency": 5.5, "pace_variation": 0.3}
        return [
            replace(answer, measures={**answer.measures, **steady, "wdpchk": length, "wpsec": rate})
            for answer, length, rate in zip(answers, lengths, rates, strict=True)
        ]

    reference = reference_of(speaking(population(0, 125, 8)))
    assert moved(compare(reference, speaking(population(1), speed=1.07))) == {"adjusted_speed": "higher"}
    assert moved(compare(reference, speaking(population(1), runs=2))).keys() == {"wpsec", "wdpchk"}


def test_counts_that_grow_with_length_are_not_watched():
    reference = reference_of(with_measure(population(0), "word_count", range(200)))
    assert "word_count" not in reference.strata["any"].features


@pytest.mark.parametrize(
    ("window", "status", "words"),
    [
        ([], "insufficient_data", "has 0 from 0"),
        (population(1, 49, 1), "insufficient_data", "has 49 from 49"),
        (population(1, 50, 1), "ok", "None of 6"),
        (population(1, 7, 30), "insufficient_data", "has 140 from 7"),
        ([replace(a, speaker=None) for a in population(1, 140, 1)], "insufficient_data", "Without `speaker`"),
        (
            [Observation({"other": 1.0}, {}, str(n)) for n in range(60)],
            "insufficient_data",
            "that the reference",
        ),
    ],
)
def test_too_little_data_is_said_so(reference, window, status, words):
    report = compare(reference, window)
    assert (report.status, words in report.detail) == (status, True)


@pytest.mark.parametrize("count", [0, 1, 19])
def test_a_reference_of_too_few_answers_judges_nothing(count):
    report = compare(reference_of(population(0)[:count]), population(1))
    assert report.status == "insufficient_data"
    assert "Pin a period" in report.detail


def test_units_do_not_matter(reference):
    def stretched(answers):
        return with_measure(answers, "l6", [1000 * math.exp(a.measures["l6"]) for a in answers])

    window = population(1, shift={"l6": 0.8})
    reports = (
        compare(reference, window),
        compare(reference_of(stretched(population(0, 125, 20))), stretched(window)),
    )
    plain, other = (next(f.effect_size for f in report.features if f.name == "l6") for report in reports)
    assert other == pytest.approx(plain, abs=0.01)


@pytest.fixture(scope="module")
def shipped() -> Reference:
    return bundled_reference(shipped_bundles()["en"])


def recorded(count, each=20, seed=1, **measures):
    """Answers that have only the measures of their recordings, which are good unless given."""
    good = {"snr_db": 36.0, "bandwidth_hz": 7750.0, "speech_level_db": -23.0, "clipped_share": 0.003}
    return [Observation(good | measures, {}, f"{seed}-{n // each}") for n in range(count)]


@pytest.mark.parametrize(
    "measures",
    [
        {"bandwidth_hz": 8000.0, "snr_db": 60.0, "speech_level_db": -12.0, "clipped_share": 0.0},
        {"bandwidth_hz": 6800.0, "snr_db": 26.0, "speech_level_db": -38.0, "clipped_share": 0.01},
    ],
    ids=["better", "a little worse"],
)
def test_recordings_that_differ_without_harm_are_no_drift(shipped, measures):
    assert compare(shipped, recorded(500, 1, **measures), newest_first=True).status == "ok"


@pytest.mark.parametrize("each", [1, 20])
@pytest.mark.parametrize(
    ("name", "value"),
    [("bandwidth_hz", 3900.0), ("snr_db", 10.0), ("speech_level_db", -52.0), ("clipped_share", 0.1)],
)
def test_a_fault_in_every_recording_shows_within_thirty_answers(shipped, name, value, each):
    window = recorded(30, each, 2, **{name: value}) + recorded(470)
    for answers in (window, [replace(answer, speaker=None) for answer in window]):
        assert list(moved(compare(shipped, answers, newest_first=True))) == [name]


def test_a_fault_that_has_ended_shows_while_it_fills_much_of_the_window(shipped):
    window = recorded(60, seed=3) + recorded(62, seed=2, bandwidth_hz=3900.0) + recorded(92)
    assert moved(compare(shipped, window, newest_first=True)) == {"bandwidth_hz": "lower"}
    assert (
        compare(shipped, recorded(20, seed=2, bandwidth_hz=3900.0) + recorded(480), newest_first=True).status
        == "ok"
    )


def test_refusals_count_and_their_reason_is_named(shipped):
    refused = [replace(answer, refusal="too_noisy") for answer in recorded(30, seed=2, snr_db=0.0)]
    for window in (refused, refused + recorded(470)):
        report = compare(shipped, window, newest_first=True)
        assert (moved(report), report.refused) == ({"refused_share": "higher"}, 30)
        assert "too_noisy" in report.detail


def test_faults_as_common_as_in_the_baseline_are_no_drift():
    def traffic(seed):
        refused = [replace(answer, refusal="no_speech") for answer in recorded(60, 1, -seed, snr_db=0.0)]
        return refused + recorded(240, 1, seed, bandwidth_hz=3900.0)

    assert compare(Reference.of(traffic(1)), traffic(2)).status == "ok"


@pytest.mark.parametrize(("trials", "share"), [(2, 0.0), (11, 0.015), (25, 0.2), (500, 0.01)])
def test_the_critical_count_is_that_of_scipys_beta_binomial(trials, share):
    tails = betabinom.sf(np.arange(trials + 2) - 1, trials, max(share * 125, 0.5), (1 - share) * 125)
    assert critical_count(trials, share, 125, 0.001) == np.argmax(tails <= 0.001)


def test_a_change_in_the_speech_shows_in_the_latest_answers_unless_one_item_explains_it(reference):
    latest, earlier = population(1, 30, 1, {"silmean": 2}), population(2, 94, 5)
    report = compare(reference, latest + earlier, newest_first=True)
    assert (moved(report), report.features[0].window) == ({"silmean": "higher"}, "latest")
    assert "latest 30" in report.detail
    to_one_item = [replace(answer, item="a long sentence") for answer in latest]
    assert compare(reference, to_one_item + earlier, newest_first=True).status == "ok"


def open_answers(seed, speakers=100, duration_s=60, item=None, grammar=0.0, **shift):
    return [
        replace(a, scores=a.scores | {"grammar": a.measures["l6"] + 7 + grammar}, has_text=False, item=item)
        for a in population(seed, speakers, 1, {"silmean": 3, "wpsec": -2, "snr_db": 1} | shift, duration_s)
    ]


@pytest.mark.parametrize("form", [{}, {"duration_s": 8, "item": "Describe your room."}])
def test_open_answers_are_not_compared_with_read_speech_but_their_recordings_are(shipped, form):
    for read in (shipped, Reference.of(population(0, 125, 8))):
        report = compare(read, open_answers(1, **form), newest_first=True)
        assert (report.status, "Pin a baseline" in report.detail) == ("ok", True)
        assert moved(compare(read, open_answers(1, snr_db=-3, **form))) == {"snr_db": "lower"}


def test_the_latest_open_answers_are_compared_with_earlier_ones(shipped):
    window = open_answers(1, 30, grammar=-1) + open_answers(2, 200)
    assert moved(compare(shipped, window, newest_first=True)) == {"score:grammar": "lower"}


def test_a_baseline_watches_the_traits_of_open_answers_whatever_the_mix():
    pinned = Reference.of(population(0, 125, 8, duration_s=60) + open_answers(1))
    pinned = Reference.model_validate_json(pinned.model_dump_json())
    assert compare(pinned, open_answers(2)).status == "ok"
    assert moved(compare(pinned, open_answers(2, grammar=-0.5) + population(3))) == {"score:grammar": "lower"}


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(-1e6, 1e6) | st.sampled_from([math.nan, math.inf, 0.0]), min_size=1, max_size=6),
    st.integers(1, 90),
)
def test_any_values_give_finite_findings_and_agree_with_themselves(values, speakers):
    picks = np.random.default_rng(speakers).choice(values, 90)
    answers = [
        Observation({"x": x}, {"overall": 5.0}, str(n % speakers), n % 30) for n, x in enumerate(picks)
    ]
    report = compare(reference_of(answers), answers)
    assert report.status != "drift"
    json.dumps(report.model_dump(), allow_nan=False)
