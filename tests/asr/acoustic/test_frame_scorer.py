import numpy as np
import pytest

from speakscore.asr.stage import recognise_samples
from speakscore.audio.decoding import decode
from speakscore.records import Recipe, Task
from speakscore.sample import SAMPLE, SAMPLE_TEXT

SPEECH = decode(SAMPLE.read_bytes())


@pytest.mark.parametrize("text", [SAMPLE_TEXT, f"{SAMPLE_TEXT} " * 9, "Hello.", "..."])
def test_every_span_and_word_has_a_mark_however_little_the_text_fits(text):
    found = recognise_samples(np.tile(np.pad(SPEECH, 8000), 2), Task(text=text), Recipe())
    assert len(found.spans) > 1
    for row in (found, found.text_alignment):
        assert row.predictions.spans.shape == (len(found.spans), 4)
        assert row.predictions.words.shape == (len(row.words),)
        assert np.isfinite(row.predictions.spans).all() and np.isfinite(row.predictions.words).all()
    assert (found.predictions.spans > 7).all()


def test_the_word_that_was_not_said_gets_the_lowest_mark():
    fit = recognise_samples(
        SPEECH, Task(text=SAMPLE_TEXT.replace("weather", "wizard")), Recipe()
    ).text_alignment
    assert fit.words[np.argmin(fit.predictions.words)].text == "wizard"
