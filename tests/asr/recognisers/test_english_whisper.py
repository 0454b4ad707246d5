from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from recipes.sounds import VOICES, spoken
from speakscore.asr.encoded_window import Hypothesis
from speakscore.asr.recognisers.whisper.english.attention import cross_attention
from speakscore.asr.recognisers.whisper.english.lattice import Lattice
from speakscore.asr.recognisers.whisper.english.numerals import is_half_spelt
from speakscore.asr.stage import default_whisper, recognise_samples, speech_for
from speakscore.audio.decoding import decode
from speakscore.languages.en import LANGUAGE
from speakscore.languages.phrases import spoken_words
from speakscore.records import Recipe, Task, pack
from speakscore.sample import SAMPLE, SAMPLE_TEXT

SPEECH = decode(SAMPLE.read_bytes())
RECIPE = Recipe(feature_version=2)


@cache
def window():
    return default_whisper(2).encode_and_decode(speech_for(SPEECH, RECIPE), LANGUAGE)[0]


def test_a_window_decodes_to_the_same_bits_alone_and_in_a_batch():
    speech = speech_for(SPEECH, RECIPE)
    [frames] = speech.windows
    parts = frames[:90], frames, frames[120:]
    together = default_whisper(2).encode_and_decode(replace(speech, windows=parts), LANGUAGE)
    assert (together[1].hypotheses, together[1].languages) == (window().hypotheses, window().languages)


@pytest.mark.parametrize("text", [SAMPLE_TEXT, SAMPLE_TEXT.replace("weather", "wizard")])
def test_an_expected_text_changes_neither_the_search_nor_teacher_forcing(text):
    plain = default_whisper(2)
    expecting, ids = plain.expecting(" " + text), plain.decoder.ids(" " + text)
    [decoded] = expecting.encode_and_decode(speech_for(SPEECH, RECIPE), LANGUAGE)
    assert decoded.hypotheses == window().hypotheses
    assert pack(expecting.teacher_force(decoded, ids)) == pack(plain.teacher_force(decoded, ids))


def test_states_are_widened_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    last = halves[np.isfinite(halves)][None]
    assert np.array_equal(replace(window(), inner=[], last=last).layers([0]), last.astype(np.float32))


def test_it_agrees_with_the_decoder_of_version_1():
    ids = default_whisper().decoder.ids(" " + SAMPLE_TEXT.replace("weather", "wizard"))
    (old, old_states), (new, states) = (default_whisper(n).teacher_force(window(), ids) for n in (1, 2))
    assert new == pytest.approx(old, abs=0.3, rel=0.1)
    assert np.corrcoef(states.ravel(), old_states.ravel())[0, 1] > 0.99
    text = default_whisper().decoder.text(window().hypotheses[0].ids)
    assert spoken_words(text.replace("favorite", "favourite"), LANGUAGE) == spoken_words(
        SAMPLE_TEXT, LANGUAGE
    )


def test_its_encoder_gives_the_states_of_version_1_up_to_rounding():
    speech = speech_for(SPEECH, RECIPE)
    old = default_whisper().encode(speech, speech.windows[0])
    for layer in range(6):
        assert np.corrcoef(window().layers([layer]).ravel(), old.layers([layer]).ravel())[0, 1] > 0.99


def test_the_compiled_attention_is_attention():
    rng = np.random.default_rng(0)
    queries, memory = rng.standard_normal((3, 128), np.float32), rng.integers(-127, 128, (256, 37), np.int8)
    scales, context = rng.uniform(0.002, 0.02, 256).astype(np.float32), np.empty((3, 128), np.float32)
    cross_attention(queries, memory, scales, context)
    keys, values = (memory * scales[:, None]).reshape(2, 2, 64, 37)
    weights = np.exp(np.einsum("thd,hdf->thf", queries.reshape(3, 2, 64), keys))
    expected = np.einsum("thf,hdf->thd", weights / weights.sum(axis=2, keepdims=True), values)
    assert context == pytest.approx(expected.reshape(3, 128), abs=1e-3)


def test_a_hypothesis_that_rejoins_a_better_one_leaves_the_beam_and_returns_in_the_n_best_list():
    def hypothesis(*ids, each):
        return Hypothesis(ids, (each,) * len(ids), each * len(ids))

    best, lagging = hypothesis(1, 2, 3, 4, each=-0.25), hypothesis(8, 9, 2, 3, each=-0.5)
    other, lattice = hypothesis(1, 2, 3, 5, each=-1.0), Lattice()
    assert lattice.recombined([best, lagging, other], 3) == [best, other]
    n_best = lattice.n_best([hypothesis(1, 2, 3, 4, 6, each=-0.25)], 5, str)
    assert [(h.ids, h.total) for h in n_best] == [((1, 2, 3, 4, 6), -1.25), ((8, 9, 2, 3, 4, 6), -2.5)]


@pytest.mark.parametrize("voice", VOICES[:2])
def test_no_part_of_a_number_is_lost(voice):
    text = "The car cost forty three thousand dollars last year."
    transcript = recognise_samples(spoken(text, voice, steady=True), Task(), RECIPE).text
    assert spoken_words(transcript, LANGUAGE) == spoken_words(text, LANGUAGE)


def test_a_number_is_in_words_or_in_digits():
    assert all(map(is_half_spelt, [" twelve.5", " Forty%", " ten:30"]))
    assert not any(map(is_half_spelt, [" twelve. 5", " 12.5", " forty-three", " five, 6"]))
