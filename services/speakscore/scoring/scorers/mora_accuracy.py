"""How accurately Japanese was said. This needs no ratings."""

import math

from rapidfuzz.distance import Levenshtein

from speakscore.languages.ja.kana import morae, phones_of
from speakscore.languages.ja.readings import readable
from speakscore.records import Recognition
from speakscore.result import Factor, Reading, TraitExplanation
from speakscore.scoring.japanese.miscues import transcript_words
from speakscore.scoring.scorers.base import ScorerOutput
from speakscore.scoring.scorers.calibration import REACH_SD, SCALE, bounded_score

_MISJUDGED_SHARE = 0.04  # of words; the interval is that of so many errors of the judge


def reading_accuracy(reading: Reading) -> ScorerOutput:
    """How much was said as written.

    That is ten times the morae of the words without a miscue, over those of the text and the insertions.
    """
    top, counts = SCALE[1], [len(morae(word.kana or "")) for word in reading.words]
    added = readable([insertion.text for insertion in reading.insertions])
    lost = {
        label: sum(count for count, word in zip(counts, reading.words, strict=True) if word.miscue == miscue)
        for label, miscue in (("words left out", "omitted"), ("words said otherwise", "substituted"))
    } | {"words added": sum(len(morae(word.pronunciations[0].sound)) for word in added)}
    total = max(sum(counts) + lost["words added"], 1)
    factors = [
        Factor(label=label, points=-top * count / total, value=count, unit="morae", usual=(0, 0))
        for label, count in lost.items()
    ]
    reach = top * REACH_SD * math.sqrt(_MISJUDGED_SHARE * (1 - _MISJUDGED_SHARE) / max(len(counts), 1))
    return ScorerOutput(
        {"accuracy": bounded_score(top * (1 - sum(lost.values()) / total), reach, reach)},
        {"accuracy": TraitExplanation(baseline=top, factors=factors)},
    )


def misheard_share(recognition: Recognition) -> float:
    """The share of the transcript's phones that the mora model heard as others, or not at all.

    Whisper mends mispronounced words, and the mora model has no vocabulary to do so with. Extra sounds do not
    count, since Whisper leaves out fillers and repeats.
    """
    written = phones_of("".join(word.pronunciations[0].sound for word in transcript_words(recognition)))
    edits = Levenshtein.editops(written, [phone.symbol for phone in recognition.decoded_phones])
    return sum(edit.tag != "insert" for edit in edits) / max(len(written), 1)
