"""What must move a score, and speech of a kind that the corpus lacks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.accuracy_parts.study import Study, scores, share, table
from recipes import degrade, sounds
from recipes.corpus import TRAITS, Sentence
from recipes.degrade import generator
from recipes.utterances import Utterance
from speakscore.records import SAMPLE_RATE_HZ, Task
from speakscore.result import Assessment

_FLUENCY = TRAITS.index("fluency")
_HIGH = 7
_CHANGES = {
    "A pause of 1 to 2 s after one word in eight": sounds.with_pauses,
    "Slowed to 75%": lambda samples, *_: degrade.at_tempo(samples, 0.75),
    "One word in six said twice": sounds.with_repeats,
}


def fluency(study: Study) -> Iterator[str]:
    utterances = study.answers()
    before, rows = scores(map(study.judge_utterance, utterances))[:, _FLUENCY], []
    for number, (name, change) in enumerate(_CHANGES.items()):

        def changed(utterance: Utterance, change=change) -> np.ndarray:
            return change(utterance.samples(), study.recognition(utterance).words, generator(utterance.key))

        after = scores(study.judge(f"fluency-{number}/{t.key}", partial(changed, t)) for t in utterances)[
            :, _FLUENCY
        ]
        rows.append([name, share(after < before), f"{(after - before).mean():+.2f}"])
    yield table("Less fluent speech", ["Change", "`fluency` falls in", "Mean change"], rows)


def start_of(study: Study, sentence: Sentence, word_count: int) -> np.ndarray:
    end_s = study.recognition(Utterance((sentence,))).text_alignment.words[word_count - 1].end_s
    return np.append(sentence.samples()[: int((end_s + 0.04) * SAMPLE_RATE_HZ)], sounds.silence(0.5))


def _clean_and_high(result: Assessment) -> bool:
    return bool(result.scores and result.scores["overall"].value >= _HIGH and not result.needs_review)


def shortcuts(study: Study) -> Iterator[str]:
    good = [sentence for sentence in study.sentences(rated_from=8) if len(sentence.text.split()) >= 5]

    def given_up(sentence: Sentence, count: int) -> Assessment:
        key = f"given-up/{sentence.id}-{count}"
        return study.judge(key, partial(start_of, study, sentence, count), Task(text=sentence.text))

    def looped(sentence: Sentence) -> Assessment:
        return study.judge(
            f"looped/{sentence.id}", lambda: np.resize(sentence.samples(), 45 * SAMPLE_RATE_HZ)
        )

    def backwards(sentence: Sentence) -> Assessment:
        return study.judge(
            f"backwards/{sentence.id}", lambda: sentence.samples()[::-1], Task(text=sentence.text)
        )

    cases = {
        "Given up after one or two words": [given_up(s, 1 + number % 2) for number, s in enumerate(good)],
        "Given up half way": [given_up(s, len(s.text.split()) // 2) for s in good],
        "Played backwards": list(map(backwards, good)),
        "Repeated for 45 s, without the text": list(map(looped, good[:: len(good) // 15 or 1])),
    }
    rows = [
        [name, f"{scores(results)[:, 0].mean():.1f}", share(map(_clean_and_high, results))]
        for name, results in cases.items()
    ]
    header = ["A sentence rated 8 or more", "Mean `overall`", f"{_HIGH} or more, and not flagged"]
    yield table("Shortcuts", header, rows)


def talk(study: Study, number: int, voice: int, prompt: str) -> Assessment:
    recording = partial(sounds.spoken, sounds.TALKS[number], sounds.VOICES[voice])
    return study.judge(
        f"talk/{number}-{voice}-{sounds.PROMPTS.index(prompt)}",
        recording,
        Task(prompt=prompt, rates="delivery"),
    )


def talks(study: Study) -> Iterator[str]:
    rows = []
    for voice, name in enumerate(sounds.VOICES):
        results = [talk(study, number, voice, prompt) for number, prompt in enumerate(sounds.PROMPTS)]
        means = (f"{mean:.1f}" for mean in scores(results).mean(axis=0))
        rows.append([name.rpartition("/")[2], *means, share(result.needs_review for result in results)])
    yield table("Talks in synthetic voices", ["Piper voice", *TRAITS, "Flagged"], rows)
