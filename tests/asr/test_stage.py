from dataclasses import astuple, replace
from itertools import pairwise

import numpy as np
import pytest

from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.base import RecogniserError
from speakscore.asr.stage import default_whisper, recognise, recognise_samples
from speakscore.asr.vad import find_speech
from speakscore.audio.decoding import decode
from speakscore.languages.en import LANGUAGE
from speakscore.records import Recipe, Recognition, Task, pack, unpack
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from tests.support.recognised import realigned

SPEECH = decode(SAMPLE.read_bytes())
TINY = "whisper:openai/whisper-tiny"


@pytest.mark.parametrize("recipe", [Recipe(), Recipe(aligner="sphinx"), Recipe(TINY, aligner="none")])
def test_words_are_in_order_inside_the_speech_and_join_into_the_text(recipe):
    recognition = recognise_samples(np.pad(SPEECH, 48_000), Task(), recipe)
    assert "weather" in recognition.text
    assert " ".join(word.text for word in recognition.words) == recognition.text
    assert all(a.start_s <= a.end_s <= b.start_s + 1e-6 for a, b in pairwise(recognition.words))
    assert 3 <= recognition.words[0].start_s < 3.5
    assert recognition.words[-1].end_s <= 3.1 + len(SPEECH) / 16000
    assert all(word.phones for word in recognition.words) == (recipe.aligner != "none")
    assert (recognition.likeliest_language, recognition.language_probability > 0.9) == ("en", True)


def test_a_text_is_followed_across_windows_and_changes_nothing_in_the_transcript():
    samples = np.tile(np.pad(SPEECH, 8000), 4)
    plain, read = (recognise_samples(samples, Task(text=t), Recipe()) for t in (None, f"{SAMPLE_TEXT} " * 4))
    assert read.words == plain.words
    starts_s = [word.start_s for word in read.text_alignment.words if word.text == "favourite"]
    assert np.diff(starts_s) == pytest.approx([len(samples) / 4 / 16000] * 3, abs=0.06)


def test_a_recognition_passes_between_stages_whole():
    recognition = recognise(SAMPLE.read_bytes(), Task(text=SAMPLE_TEXT), Recipe())
    assert pack(unpack(Recognition, pack(recognition))) == pack(recognition)


def test_the_encoder_aligner_refuses_another_checkpoint():
    with pytest.raises(RecogniserError, match="whisper-base"):
        recognise_samples(SPEECH, Task(), Recipe(TINY))


@pytest.mark.parametrize("aligner", ["encoder", "sphinx", "none"])
@pytest.mark.parametrize("at_s", [0.6, 1.7, 3.1])
def test_no_word_is_stretched_over_a_long_pause(aligner, at_s):
    samples = np.insert(SPEECH, int(at_s * 16000), np.zeros(48_000, np.float32))
    assert (
        max(word.duration_s for word in recognise_samples(samples, Task(), Recipe(aligner=aligner)).words)
        < 1.5
    )


def test_without_the_phones_a_window_that_stopped_early_is_decoded_again_in_halves(monkeypatch):
    whisper, speech = default_whisper(), find_speech(np.tile(np.pad(SPEECH, 8000), 2))
    [window] = whisper.encode_and_decode(speech, LANGUAGE)
    cut = replace(window, hypotheses=(replace(window.hypotheses[0], ids=window.hypotheses[0].ids[:6]),))
    decoders = iter([lambda *_: [cut]])
    real = whisper.encode_and_decode
    monkeypatch.setattr(whisper, "encode_and_decode", lambda *given: next(decoders, real)(*given))
    assert [word.text for word in whisper.transcribe(speech, LANGUAGE).words].count("weather") == 2


@pytest.mark.parametrize("kept", [slice(0, 6), slice(-7, None)])
def test_speech_that_the_decoder_left_out_at_either_end_is_recovered(kept):
    [window] = default_whisper().encode_and_decode(find_speech(SPEECH), LANGUAGE)
    best = window.hypotheses[0]
    cut = replace(window, hypotheses=(Hypothesis(best.ids[kept], best.log_probabilities[kept]),))
    words = [word.text.lower() for word in realigned(cut).words]
    assert {"season", "weather", "trees"} <= set(words)


@pytest.mark.parametrize("kept", [np.r_[0:3, -3:0], np.r_[0:0]], ids=["the middle", "everything"])
def test_speech_that_the_decoder_skipped_is_encoded_and_decoded_again(kept):
    speech = find_speech(np.tile(np.pad(SPEECH, 8000), 2))
    [window] = default_whisper().encode_and_decode(speech, LANGUAGE)
    ids, log_probabilities = (np.array(part)[kept].tolist() for part in astuple(window.hypotheses[0])[:2])
    skipping = replace(window, hypotheses=(Hypothesis(tuple(ids), tuple(log_probabilities)),))
    without, words = (realigned(skipping, redecode).words for redecode in (None, speech))
    assert [word.text for word in words].count("weather") == 2 > [w.text for w in without].count("weather")
    assert all(a.start_s <= a.end_s <= b.start_s + 1e-6 for a, b in pairwise(words))


def test_gaps_are_decoded_again_only_for_a_recipe_that_asks_and_a_task_whose_content_counts():
    tasks = Task(prompt="Why?"), Task(keywords=("rain",)), Task(), Task(text="Rain.", prompt="Read this.")
    assert [Recipe(redecode_gaps=True).redecodes_gaps_of(task) for task in tasks] == [
        True,
        True,
        False,
        False,
    ]
    assert not Recipe().redecodes_gaps_of(tasks[0])
