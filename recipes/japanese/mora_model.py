"""Trains the mora model: `python -m recipes.japanese.mora_model`.

A first model learns each word's usual reading. It then chooses the reading that each speaker used, and the
final one learns from those, from altered copies of the clips, and from synthetic speech.
"""

import re
from dataclasses import asdict
from functools import cache

import numpy as np
from safetensors.numpy import save_file

from recipes.cache import cached
from recipes.japanese.utterances import Utterance, utterances
from speakscore.asr.acoustic.files import mora_model_file
from speakscore.asr.acoustic.mora_model import MoraModel
from speakscore.asr.alignment.morae import Posteriorgram
from speakscore.languages.ja.kana import PHONES, kana_of, phones_of
from speakscore.languages.ja.readings import read_text

_EPOCHS = 14


def _classes(texts: list[str], sounds: list[str]) -> list[int]:
    """The phones of words said together. A vowel runs on into the next word, except at punctuation."""
    phrases = "".join(
        sound + " " * bool(re.search(r"\W\Z", text)) for text, sound in zip(texts, sounds, strict=True)
    )
    return [PHONES.index(phone) for phrase in phrases.split() for phone in phones_of(phrase)]


def _labels(utterance: Utterance, model: MoraModel | None = None) -> list[int]:
    words = read_text(utterance.texts[0])
    sounds = [word.pronunciations[0].sound for word in words]
    if model:
        states = utterance.states.astype(np.float32)
        aligned = Posteriorgram(model.log_probabilities(states), np.arange(len(states))).align(words).words
        sounds = [
            kana_of([p.symbol for p in word.phones]) or usual
            for word, usual in zip(aligned, sounds, strict=True)
        ]
    return _classes([word.text for word in words], sounds)


@cache
def _examples() -> list[tuple[Utterance, list[int]]]:
    from recipes.japanese.network import train

    everything = utterances()
    as_read = [utterance for utterance in everything if not utterance.altered]
    first = cached(
        "japanese/first-model", MoraModel, lambda: train([(u.states, _labels(u)) for u in as_read], 6)
    )
    by_text = {utterance.texts[0]: _labels(utterance, first) for utterance in as_read}
    by_text |= {u.texts[0]: _classes([""], [u.texts[0]]) for u in everything if u.fold < 0}
    return [
        (utterance, [phone for text in utterance.texts for phone in by_text[text]])
        for utterance in everything
        if by_text.keys() >= set(utterance.texts)
    ]


@cache
def model_without(fold: int | None) -> MoraModel:
    """A model that has not heard the speakers of a fold, or for None the one that ships."""

    def trained() -> MoraModel:
        from recipes.japanese.network import train

        return train([(u.states, labels) for u, labels in _examples() if u.fold != fold], _EPOCHS)

    return cached(f"japanese/model-without-{fold}", MoraModel, trained)


if __name__ == "__main__":
    save_file({k: v.astype(np.float16) for k, v in asdict(model_without(None)).items()}, mora_model_file())
