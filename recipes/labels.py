"""Phone alignments of corpus sentences by pocketsphinx, which are the phone model's first labels."""

import numpy as np

from recipes.cache import cached
from recipes.corpus import Sentence
from speakscore.asr.alignment.sphinx import align_words
from speakscore.asr.vad import Speech, find_speech
from speakscore.records import Word


def aligned_text(sentence: Sentence) -> tuple[Word, ...]:
    def align() -> tuple[Word, ...]:
        speech = find_speech(sentence.samples())
        whole = Speech(speech.samples, speech.mask, (np.arange(len(speech.mask)),))
        return align_words(whole, [Word(word, 0, 0) for word in sentence.text.split()])

    return cached(f"labels/{sentence.id}", tuple[Word, ...], align)


def seed_sentences(train: list[Sentence]) -> list[Sentence]:
    """Well-pronounced sentences, which a native model aligns best. The phone model aligns the rest."""
    return [sentence for sentence in train if sentence.ratings[1] >= 8][::3]
