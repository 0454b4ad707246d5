"""Decides from its alignment whether an accepted answer to a blank was said.

For English the model is a logistic regression, fitted by `recipes.blanks`. Whisper misrecognises many lone
words, and writes words into a sentence that were not said, so the transcript is only a part of the evidence.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from speakscore.languages.en import LANGUAGE
from speakscore.languages.phrases import find_phrases
from speakscore.records import WORST_NATS, Recognition, Task
from speakscore.scoring.miscue_models import network
from speakscore.scoring.miscue_models.features import word_features
from speakscore.scoring.word_matching import Comparison

WEIGHTS = Path(__file__).with_name("blanks.safetensors")
# Log odds, chosen in folds of speechocean762's training set.
_SAID_ABOVE, _TRANSCRIBED_SAID_ABOVE, _CLOSE_ABOVE = 0.6, 0.0, -0.25


def _features(comparison: Comparison, number: int) -> list[float]:
    """What the miscue classifier sees and says of a word, and the decoder's confidence in it."""
    row, nats, is_alone = (
        word_features(comparison, number),
        comparison.words[number].nats,
        len(comparison.words) == 1,
    )
    rivals = [comparison.transcript[index].nats for index in comparison.rivals(number)]
    lead = nats - max(sum(rivals), WORST_NATS) if rivals else 0.0
    miscue_odds = network.log_odds(np.array(row, float), network.shipped_weights())
    return [*row, np.clip(miscue_odds, -8, 8).item() / 4, nats / 3, lead / 3, is_alone, is_alone * nats / 3]


def filling_features(recognition: Recognition) -> tuple[np.ndarray, bool]:
    """A row for each word of the aligned filling, and whether the transcript has them all."""
    aligned = recognition.filling_alignment
    assert aligned
    comparison, own = (
        Comparison.of(aligned.words, recognition.words, LANGUAGE),
        range(aligned.start, aligned.end),
    )
    rows = np.array([_features(comparison, number) for number in own], float)
    return rows, all(comparison.matches[number].exact for number in own)


@cache
def _weights() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)


def _evidence(recognition: Recognition) -> tuple[float, bool]:
    """The log odds that the filling's least likely word was said, and whether the transcript has it all."""
    rows, is_transcribed = filling_features(recognition)
    if not len(rows):
        return -np.inf, False
    return float((rows @ _weights()["weights"] + _weights()["bias"]).min()), is_transcribed


def spoken_filling(recognition: Recognition, task: Task) -> int | None:
    """The index of the filling that was said, or None."""
    assert recognition.filling_alignment
    if task.language == "ja":
        from speakscore.scoring.japanese import blanks

        return blanks.spoken_filling(recognition)
    odds, is_transcribed = _evidence(recognition)
    was_said = odds > (_TRANSCRIBED_SAID_ABOVE if is_transcribed else _SAID_ABOVE)
    return recognition.filling_alignment.index if was_said else None


def doubtful_filling(recognition: Recognition, task: Task) -> str | None:
    """Why a person might hear an accepted answer in speech that earns no credit, if they might."""
    if task.language == "ja":
        from speakscore.scoring.japanese import blanks

        heard = blanks.doubtful_filling(recognition, task)
        return None if heard is None else f"This may be an accepted answer, but it sounded like {heard!r}."
    if recognition.filling is not None:
        return None
    odds, is_transcribed = _evidence(recognition)
    if is_transcribed:
        return "The transcript has an accepted answer, but its sounds were not heard."
    if odds > _CLOSE_ABOVE and not find_phrases(task.fillings, recognition.text, LANGUAGE):
        return "This may be an accepted answer, said unclearly."
    return None
