"""Blanks. One word of a read sentence is made the blank, and a wrong answer is the same under another key."""

from datetime import UTC, datetime

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.japanese_parts.readings import LENGTHS, longest_word, with_added, word_bounds
from benchmarks.japanese_parts.study import Aligner, Study, Trials, assessed
from recipes.degrade import generator
from recipes.japanese.clips import Clip
from speakscore.items.item import BankItem
from speakscore.items.marking import mark
from speakscore.languages.ja.readings import read_text
from speakscore.languages.ja.words import ReadableWord
from speakscore.records import Task
from speakscore.result import Result


def _marked(aligner: Aligner, texts: list[str], index: int, key: str) -> Result:
    text = "".join([*texts[:index], "＿＿", *texts[index + 1 :]])
    item = BankItem(id="blank", version=1, kind="blank_filling", language="ja", text=text, accepted=(key,))
    now = datetime.now(UTC)
    return mark(item, Result(**dict(assessed(aligner, item.task)), id="", created_at=now, updated_at=now))


def _wrong_keys(study: Study, word: ReadableWord, rng: np.random.Generator) -> dict[str, str]:
    offered = [study.other_word(rng, word) for _ in range(200)]
    sound = word.pronunciations[0].sound
    nearest = min(
        offered, key=lambda other: Levenshtein.normalized_distance(other.pronunciations[0].sound, sound)
    )
    keys = {"another word": offered[0].text, "the nearest in sound of 200 words": nearest.text}
    if longer := with_added(word, str(rng.choice(list(LENGTHS)))):
        keys["the word with a long vowel, doubled consonant or ん more"] = longer
    return keys


def _trials(study: Study, clip: Clip, aligner: Aligner, index: int, how: str) -> Trials:
    words = read_text(clip.text)
    texts, rng = [word.text for word in words], generator("blanks", clip.path.stem, str(index))
    result = _marked(aligner, texts, index, texts[index])
    yield f"Right answer {how}: marked right", bool(result.item.correct)
    yield f"Right answer {how}: sent to review", result.needs_review
    for title, key in _wrong_keys(study, words[index], rng).items():
        yield (
            f"False credit {how}: the key is {title}",
            bool(_marked(aligner, texts, index, key).item.correct),
        )


def blanks(study: Study) -> Trials:
    for clip in study.clips:
        aligner, words = study.aligner(clip), read_text(clip.text)
        places = [index for index, word in enumerate(words) if word.text.isalpha()]
        for index in generator("places", clip.path.stem).permutation(places)[:2]:
            yield from _trials(study, clip, aligner, index, "in its sentence")
        alignment, index = aligner(Task("ja", clip.text)).text_alignment, longest_word(clip)
        if study.alters_audio and alignment and (bounds := word_bounds(alignment.words, index)):
            alone = study.aligner(
                clip, "-word", lambda c=clip, b=bounds: np.pad(c.samples()[slice(*b)], 8000)
            )
            yield from _trials(study, clip, alone, index, "cut out and played alone")
