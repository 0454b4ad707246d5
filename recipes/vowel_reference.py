"""Rebuilds the reference vowel lengths behind `vowel_shift`: python -m recipes.vowel_reference"""

import json
from collections import defaultdict
from statistics import fmean

from rich.progress import track

from recipes.corpus import TRAITS, sentences
from speakscore.asr.alignment.sphinx import align_words
from speakscore.asr.vad import find_speech
from speakscore.features.chen import VOWEL_REFERENCE, relative_vowel_lengths
from speakscore.languages.en import LANGUAGE
from speakscore.records import Word

LOWEST_RATING = 8.5


def main() -> None:
    fluent = [s for s in sentences("train") if s.rater_means[TRAITS.index("overall")] >= LOWEST_RATING]
    lengths, count = defaultdict(list), 0
    for sentence in track(fluent, "Aligning"):
        words = [Word(text, 0, 0) for text in LANGUAGE.split(sentence.text)]
        phones = [
            phone for word in align_words(find_speech(sentence.samples()), words) for phone in word.phones
        ]
        count += bool(phones)
        for symbol, length in relative_vowel_lengths(phones):
            lengths[symbol].append(length)
    means = {symbol: round(fmean(lengths[symbol]), 3) for symbol in sorted(lengths)}
    VOWEL_REFERENCE.write_text(json.dumps({"sentences": count, "relative_lengths": means}, indent=1) + "\n")


if __name__ == "__main__":
    main()
