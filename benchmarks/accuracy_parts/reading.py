"""Miscues, made by changing one word of the text that a good reading is judged against."""

from collections.abc import Iterator

from benchmarks.accuracy_parts.study import Study, share, table
from recipes.corpus import sentences
from recipes.degrade import generator
from recipes.utterances import Utterance
from speakscore.records import Task
from speakscore.result import Reading

_NOTHING = Reading(completeness=0, words=[])


def miscues(study: Study) -> Iterator[str]:
    vocabulary = [word for sentence in sentences(study.split) for word in sentence.text.split()]
    substituted, omitted, inserted, faultless = [], [], [], []
    for sentence in study.sentences(rated_from=7):
        words, rng = sentence.text.split(), generator(sentence.id)
        at = int(rng.integers(len(words)))
        other = next(str(word) for word in rng.choice(vocabulary, 50) if word not in words)
        texts = (
            [*words[:at], other, *words[at + 1 :]],
            [*words[:at], other, *words[at:]],
            words[:at] + words[at + 1 :],
        )
        changed, longer, shorter = (
            study.judge(
                f"miscue-{n}/{sentence.id}", sentence.path.read_bytes, Task(text=" ".join(text))
            ).reading
            or _NOTHING
            for n, text in enumerate(texts)
        )
        substituted.append(changed.words and changed.words[at].miscue)
        omitted.append(longer.words and longer.words[at].miscue)
        inserted.append(any(insertion.before == at for insertion in shorter.insertions))
        read = study.judge_utterance(Utterance((sentence,)), with_text=True).reading.words
        faultless += [
            word.miscue for word, rating in zip(read, sentence.word_ratings, strict=True) if rating == 10
        ]
    rows = [
        [
            "Another word was said",
            share(substituted),
            share(miscue == "substituted" for miscue in substituted),
        ],
        ["It was left out", share(omitted), share(miscue == "omitted" for miscue in omitted)],
        ["It was put in", share(inserted), share(inserted)],
        ["It was read, and rated 10", share(faultless), ""],
    ]
    yield table("Miscues", ["A word", "Marked", "Marked as just that"], rows)
