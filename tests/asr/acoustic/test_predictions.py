import numpy as np
import pytest

from speakscore.asr.stage import recognise_samples
from speakscore.audio.decoding import decode
from speakscore.records import FEATURE_VERSIONS, Recipe, Task
from speakscore.sample import SAMPLE, SAMPLE_TEXT

SPEECH = decode(SAMPLE.read_bytes())
pytestmark = pytest.mark.parametrize("recipe", [Recipe(feature_version=n) for n in FEATURE_VERSIONS])


@pytest.mark.parametrize("text", [SAMPLE_TEXT, f"{SAMPLE_TEXT} " * 9, "Hello.", "..."])
def test_every_span_and_word_has_a_prediction_however_badly_the_text_aligns(text, recipe):
    recognition = recognise_samples(np.tile(np.pad(SPEECH, 8000), 2), Task(text=text), recipe)
    assert len(recognition.spans) > 1
    for aligned in (recognition, recognition.text_alignment):
        assert aligned.predictions.spans.shape == (len(recognition.spans), 4)
        assert aligned.predictions.words.shape == (len(aligned.words),)
        assert np.isfinite(aligned.predictions.spans).all() and np.isfinite(aligned.predictions.words).all()
    assert (recognition.predictions.spans > 7).all()


def test_the_word_that_was_not_said_gets_the_lowest_prediction(recipe):
    text_alignment = recognise_samples(
        SPEECH, Task(text=SAMPLE_TEXT.replace("weather", "wizard")), recipe
    ).text_alignment
    assert text_alignment.words[np.argmin(text_alignment.predictions.words)].text == "wizard"
