import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from speakscore.audio.pitch import track_pitch
from speakscore.errors import SpeakscoreError
from speakscore.features.families import FAMILIES
from speakscore.features.stage import measure
from speakscore.models.measures import MEASURES, SCORE_MEASURES, grows_with_length
from speakscore.records import Features, Phone, Recipe, Recognition, Span, Task, Word, pack, unpack
from tests.support.measured import evenly, features_of, measures_of, recognised, voice
from tests.support.paths import ROOT

TWO_SPANS = recognised(
    [Word("good", 0, 0.5), Word("morning", 0.5, 1), Word("to", 2, 2.25), Word("you", 2.25, 5)],
    spans=(Span(0, 1, np.array([1, 0], np.float16)), Span(2, 5, np.array([5, 8], np.float16))),
)


def test_an_answer_without_words_has_no_features():
    assert measure(Recognition(), Task(), Recipe(families=("chen",)), pytest.fail) == Features()


def test_spans_get_a_row_each_and_the_measures_stay_whole():
    features = features_of(TWO_SPANS, families=("chen", "encoder"), unit="span")
    chen = features.families["chen"]
    assert chen.values[:, chen.names.index("wpsec")] == pytest.approx([2, 2 / 3])
    assert chen.values[:, chen.names.index("longpmn")].tolist() == [0, 0]
    assert features.families["encoder"].values.tolist() == [[1, 0], [5, 8]]
    assert features.measures["longpmn"] == 1
    assert unpack(Features, pack(features)).measures == features.measures


def test_an_answer_weighs_its_spans_by_their_length():
    assert features_of(TWO_SPANS, families=("encoder",)).families["encoder"].values.tolist() == [[4, 6]]


@pytest.mark.parametrize(
    ("family", "cause"), [("encoder", "need a Whisper"), ("mfcc", "'mfcc'. Choose from")]
)
def test_a_family_that_cannot_be_measured_is_refused(family, cause):
    with pytest.raises(SpeakscoreError, match=cause):
        features_of(recognised(evenly("hello")), families=(family,))


def test_what_does_not_apply_is_left_out():
    absent = {"l6", "vowel_shift", "kwd_first", "keyword_coverage", "prompt_similarity", "pitch_range"}
    assert not absent & set(measures_of("hello there", prompt=" "))


def test_the_audio_is_decoded_once():
    calls = []
    recipe = Recipe(families=tuple(FAMILIES), unit="span")
    measure(TWO_SPANS, Task(), recipe, lambda: calls.append(1) or voice(120, 5))
    assert calls == [1]


def test_with_the_pitch_given_the_readable_measures_need_no_audio():
    recognition = structs.replace(TWO_SPANS, pitch_hz=track_pitch(voice(120, 5)).hz)
    assert measure(recognition, Task(), Recipe(), pytest.fail) == features_of(TWO_SPANS, voice(120, 5))


def test_the_catalogue_and_the_manual_cover_every_measure():
    names = [name for family in FAMILIES.values() for name in family.names or ()]
    assert len(names) == len(set(names))
    measures = {name: entry for name, entry in MEASURES.items() if name not in SCORE_MEASURES}
    assert list(measures) == [name for f in FAMILIES.values() if f.readable or f.describe for name in f.names]
    manual = (ROOT / "docs/measures.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\w+)`( †)? \|.*\| (.+) \| (higher|lower|neither) \|$", manual, re.MULTILINE)
    directions = {1: "higher", -1: "lower", 0: "neither"}
    assert rows == [
        (name, " †" * entry.grows_with_length, entry.unit, directions[entry.direction])
        for name, entry in measures.items()
    ]


def test_features_that_grow_with_length_are_marked():
    assert all(map(grows_with_length, ["voa", "kwd_both", "word_count", "mfc3_delta_max", "eng_range"]))
    assert not any(map(grows_with_length, ["wpsec", "pitch_range", "f0_maxpos", "mfc3_mean", "encoder_7"]))


def test_the_readable_measures_import_nothing_slow():
    script = "import sys, tests.support.measured as a; a.measures_of('hi there'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"librosa", "numba", "scipy", "pandas", "wordfreq", "onnx", "huggingface_hub"} & set(loaded)


LENGTHS_S = st.sampled_from([0.0, 0.02, 0.15, 0.6])
TEXTS = st.sampled_from(["um", "the", "The,", "21", "well-known", "…", "né", "猫", "えーと"])


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(TEXTS, LENGTHS_S, LENGTHS_S), min_size=1, max_size=6), st.sampled_from(["en", "ja"])
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_value_is_finite(pieces, language):
    words, end_s = [], 0.0
    for text, gap_s, length_s in pieces:
        start_s, end_s = end_s + gap_s, end_s + gap_s + length_s
        words.append(Word(text, start_s, end_s, phones=(Phone("AH", start_s, end_s, -1.0),)))
    recognition = recognised(words, 8.0, spans=tuple(Span(w.start_s, w.end_s, np.ones(2)) for w in words))
    task = Task(language, keywords=("the", "!"))
    for unit, rows in (("span", len(words)), ("answer", 1)):
        features = features_of(
            recognition, voice(130, end_s + 0.1), task, families=tuple(FAMILIES), unit=unit
        )
        assert np.isfinite(list(features.measures.values())).all()
        for table in features.families.values():
            assert table.values.shape == (rows, len(table.names))
            assert np.isfinite(table.values).all()
