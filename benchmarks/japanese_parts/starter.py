"""Whether each trait of `ja-starter` falls when an answer is made worse in just that way."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from benchmarks.japanese_parts.study import Study
from recipes import degrade
from recipes.japanese.clips import Clip
from recipes.japanese.recognitions import recognised
from recipes.japanese.starter import RECIPE
from recipes.japanese.synthesis import synthesise
from speakscore.asr.acoustic.mora_model import shipped_mora_model
from speakscore.features.stage import measure
from speakscore.models.bundle import find_bundle
from speakscore.records import SAMPLE_RATE_HZ, Recognition, Task
from speakscore.scoring.stage import assess

TRAITS = ("fluency", "accuracy", "content", "richness")
_SPEAKERS, _SENTENCES = 12, 3
_WRITTEN = yaml.safe_load(Path(__file__).with_name("answers.yaml").read_text("utf-8"))
Pair = tuple[str, dict[str, float], dict[str, float]]  # a change, and the scores before and after it


def _scores(recognition: Recognition, task: Task) -> dict[str, float]:
    features = measure(recognition, task, RECIPE, lambda: np.zeros(0))
    result = assess(recognition, features, task, find_bundle("ja-starter", "ja"))
    return {trait: score.value for trait, score in (result.scores or {}).items()}


def _joined(clips: list[Clip]) -> np.ndarray:
    """The clips' speech, with half a second between them."""
    parts = []
    for clip in clips:
        spoken = recognised(clip.path.stem, clip.samples).recognition.speech_intervals
        start, end = (
            int(time_s * SAMPLE_RATE_HZ) for time_s in (spoken[0].start_s - 0.25, spoken[-1].end_s + 0.25)
        )
        parts.append(clip.samples()[max(start, 0) : end])
    return np.concatenate(parts)


def _with_pauses(samples: np.ndarray, recognition: Recognition) -> np.ndarray:
    places = [int(word.start_s * SAMPLE_RATE_HZ) for word in recognition.words[4::5]]
    return np.concatenate([np.pad(part, (0, SAMPLE_RATE_HZ)) for part in np.split(samples, places)])


def _garbled(samples: np.ndarray, recognition: Recognition) -> np.ndarray:
    """Every fourth word is played backwards, which keeps the timing and the voice."""
    garbled = samples.copy()
    for word in recognition.words[1::4]:
        part = slice(int(word.start_s * SAMPLE_RATE_HZ), int(word.end_s * SAMPLE_RATE_HZ))
        garbled[part] = samples[part][::-1]
    return garbled


def _real_pairs(study: Study, clips: list[Clip]) -> Iterator[Pair]:
    def heard(change: str, samples: Callable[[], np.ndarray]) -> Recognition:
        return study.aligner(clips[0], f"-joined-{change}", samples)(Task("ja"))

    samples = _joined(clips)
    before = heard("plain", lambda: samples)
    changes = {
        "fluency: a second's pause after every fifth word": partial(_with_pauses, samples, before),
        "fluency: at 70% of the speed": partial(degrade.at_tempo, samples, 0.7),
        "accuracy: every fourth word played backwards": partial(_garbled, samples, before),
        "richness: the first sentence three times": partial(_joined, clips[:1] * _SENTENCES),
    }
    for number, (title, change) in enumerate(changes.items()):
        yield title, _scores(before, Task("ja")), _scores(heard(str(number), change), Task("ja"))


def _content_pairs() -> Iterator[Pair]:
    def said(name: str, text: str, prompt: str) -> dict[str, float]:
        task = Task("ja", prompt=prompt)
        return _scores(
            recognised(name, lambda: synthesise(text)[0]).aligner(shipped_mora_model())(task), task
        )

    for number, (prompt, answer) in enumerate(_WRITTEN["answers"].items()):
        before = said(f"answer-{number}", answer, prompt)
        for other in _WRITTEN["answers"].keys() - {prompt}:
            yield "content: under another question", before, said(f"answer-{number}", answer, other)
        yield "content: stock phrases in its place", before, said("answer-empty", _WRITTEN["empty"], prompt)


def rows(study: Study) -> Iterator[list[str]]:
    answers = [clips[:_SENTENCES] for clips in study.by_speaker if len(clips) >= _SENTENCES][:_SPEAKERS]
    changes = defaultdict[str, list[dict[str, float]]](list)
    for title, before, after in [
        *(p for clips in answers for p in _real_pairs(study, clips)),
        *_content_pairs(),
    ]:
        changes[title].append({trait: after.get(trait, 0) - before[trait] for trait in before})
    for title, moves in changes.items():
        fell = sum(move[title.partition(":")[0]] < 0 for move in moves)
        means = [f"{np.mean([m[t] for m in moves]):+.1f}" if t in moves[0] else "" for t in TRAITS]
        yield [title, f"{fell} of {len(moves)}", *means]
