"""The CTC aligner, on constructed posteriors."""

import numpy as np
import pytest

from speakscore.asr.alignment import ctc
from speakscore.asr.alignment.morae import Posteriorgram
from speakscore.languages.ja.readings import read_text
from tests.support.japanese import posteriorgram


def aligned_words(heard: Posteriorgram, text: str) -> list[bool]:
    return [bool(word.phones) for word in heard.align(read_text(text)).words]


@pytest.mark.parametrize("seed", range(20))
def test_the_cost_is_that_of_the_path_and_zero_for_what_was_said(seed):
    rng = np.random.default_rng(seed)
    log_probabilities = np.log(rng.dirichlet(np.full(6, 0.05), rng.integers(1, 40)) + 1e-9)
    said = [[[[phone]]] for phone in ctc.greedy_decode(log_probabilities)[0].tolist()]
    path, cost = ctc.align(log_probabilities, said)
    assert cost == pytest.approx(0, abs=1e-4)
    assert all(path)

    words = [[rng.integers(5, size=(rng.integers(1, 4), 2)).tolist() for _ in range(2)] for _ in range(5)]
    path, cost = ctc.align(log_probabilities, words)
    steps = [step for step in path if step]
    edges = [edge for step in steps for edge in (step.start, step.end)]
    assert edges == sorted(edges)
    assert sum(step.costs.sum() for step in steps) <= cost + 1e-4
    assert all(len(s.unit_starts) == len(w[s.pronunciation]) for w, s in zip(words, path, strict=True) if s)


def test_the_reading_that_was_said_is_aligned():
    for kana in ("あした", "あす"):
        word = posteriorgram(f"{kana}いきます").align(read_text("明日行きます")).words[0]
        assert "".join(phone.symbol for phone in word.phones) == {"あした": "ashita", "あす": "asu"}[kana]


def test_a_long_reading_is_aligned_in_parts_around_a_skipped_sentence():
    sentences = [f"{number}番の電車が駅に着きました。" for number in range(11, 51)]
    said = [word for text in sentences[:20] + sentences[23:] for word in read_text(text)]
    heard = posteriorgram("".join(word.pronunciations[0].sound for word in said))
    assert len(heard.frames) > 3000
    aligned = aligned_words(heard, "".join(sentences))
    assert sum(aligned) == len(said)
    assert all(aligned[: 19 * 9]) and all(aligned[-16 * 9 :])
