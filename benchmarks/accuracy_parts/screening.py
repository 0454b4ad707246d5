"""Bad recordings that must be refused, weak speakers who must not be, and multiple choice."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.accuracy_parts.delivery import start_of
from benchmarks.accuracy_parts.study import Study, share, table
from benchmarks.speed_parts.workloads import corpus_clips, spread
from recipes import degrade, sounds
from recipes.corpus import Sentence, sentences
from recipes.degrade import generator
from recipes.utterances import sentence_utterances
from speakscore.records import Task
from speakscore.result import Assessment

Spoil = Callable[[Sentence, np.random.Generator], np.ndarray | bytes]
_FORMATS = (("wav", "pcm_s16le"), ("ogg", "libopus"), ("webm", "libopus"), ("ipod", "aac"), ("flac", "flac"))


def _cut_off(sentence: Sentence, rng: np.random.Generator) -> bytes:
    whole = degrade.encoded(sentence.samples(), *_FORMATS[rng.integers(len(_FORMATS))])
    return whole[: int(len(whole) * rng.uniform(0.3, 0.7))]


def _at_peak(sentence: Sentence, peak_db: float) -> np.ndarray:
    samples = sentence.samples()
    return samples / np.abs(samples).max() * 10 ** (peak_db / 20)


def _hiss_at(rng: np.random.Generator, level_db: float) -> np.ndarray:
    samples = sounds.hiss(rng)
    return samples / samples.std() * 10 ** (level_db / 20)


_KINDS: dict[str, tuple[str, Spoil]] = {
    "A dead signal": ("technical", lambda _, rng: _hiss_at(rng, rng.uniform(-120, -85))),
    "Silence": ("no_attempt", lambda _, rng: _hiss_at(rng, rng.uniform(-75, -50))),
    "Noise": ("no_attempt", lambda _, rng: sounds.hiss(rng)),
    "Tones": ("no_attempt", lambda _, rng: sounds.tones(rng)),
    "Synthesised music": ("no_attempt", lambda _, rng: sounds.music(rng)),
    "Not audio": ("technical", lambda _, rng: rng.bytes(20_000)),
    "A file cut off": ("technical", _cut_off),
    "Speech in noise at 0 dB SNR": (
        "technical",
        lambda s, rng: degrade.with_noise(s.samples(), 0, rng, rng.random()),
    ),
    "Speech clipped by 30 dB": ("technical", lambda s, _: _at_peak(s, 30)),
    "Speech with its peaks at -65 dBFS": ("technical", lambda s, _: _at_peak(s, -65)),
}


def _other_texts(study: Study, sentence: Sentence, count: int) -> list[str]:
    texts = sorted({other.text for other in sentences(study.split)} - {sentence.text})
    return list(map(str, generator(sentence.id).choice(texts, count, replace=False)))


def _refused(result: Assessment, kind: str) -> bool:
    return result.reason is not None and result.reason.kind == kind


def _flagged_low(result: Assessment) -> bool:
    return bool(result.scores and result.needs_review and result.scores["overall"].value <= 4)


def _bad_rows(study: Study) -> Iterator[list[str]]:
    sample = study.sentences(rated_from=5)
    for name, (kind, spoil) in _KINDS.items():
        results = [study.judge(f"bad/{name}/{s.id}", partial(spoil, s, generator(s.id))) for s in sample]
        yield [name, f"`{kind}`", share(_refused(result, kind) for result in results)]
    asked = Task(prompt=sounds.PROMPTS[0])
    few = [
        study.judge(f"few/{s.id}", partial(start_of, study, s, min(3, len(s.text.split()))), asked)
        for s in sample
    ]
    yield [
        "Three unrelated words, to a prompt",
        "`no_attempt`",
        share(_refused(r, "no_attempt") for r in few),
    ]
    clips = spread(corpus_clips("ja"), study.sentence_count)
    japanese = [study.judge(f"japanese/{clip.path.stem}", clip.path.read_bytes) for clip in clips]
    yield ["Japanese, sent as English", "`no_attempt`", share(_refused(r, "no_attempt") for r in japanese)]
    wrong = [
        study.judge(f"wrong/{s.id}", s.path.read_bytes, Task(text=_other_texts(study, s, 1)[0]))
        for s in study.sentences()
    ]
    caught = share(_refused(result, "no_attempt") or _flagged_low(result) for result in wrong)
    yield ["Another sentence than the text", "`no_attempt`, or flagged and 4 or less", caught]


def screening(study: Study) -> Iterator[str]:
    rows = list(_bad_rows(study))
    fair = [
        utterance for utterance in sentence_utterances(study.split) if utterance.sentences[0].ratings[0] >= 5
    ]
    for case, with_text in (("with the text", True), ("without it", False)):
        refused = share(not study.judge_utterance(utterance, with_text).scores for utterance in fair)
        rows.append([f"Sentences rated 5 or more, {case}", "Any refusal, which is a mistake", refused])
    yield table("Screening", ["Recording", "Outcome", "Share"], rows)


def choices(study: Study) -> Iterator[str]:
    identified, rejected = [], []
    for number, sentence in enumerate(replace(study, sentence_count=3 * study.sentence_count).sentences()):
        others = _other_texts(study, sentence, 4)
        options = [*others[: number % 4], sentence.text, *others[number % 4 + 1 :]]
        for name, texts, right, hits in (
            ("read", options, number % 4, identified),
            ("unrelated", others, None, rejected),
        ):
            task = Task(choices=tuple(texts), brief=True)
            hits.append(
                study.judge(f"choice-{name}/{sentence.id}", sentence.path.read_bytes, task).choice == right
            )
    rows = [
        ["One of the options, which is identified", share(identified)],
        ["Another sentence: none", share(rejected)],
    ]
    yield table("Multiple choice, with four options", ["What was read", "Right"], rows)
