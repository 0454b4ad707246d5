"""One run of the accuracy benchmark: its speakers, its model, and the recordings that it has cached."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import structs

from benchmarks.speed_parts.workloads import spread
from recipes.cache import cached
from recipes.corpus import TRAITS, Sentence, sentences
from recipes.degrade import encoded
from recipes.recognitions import extracted
from recipes.utterances import Utterance, joined_utterances
from speakscore.asr.stage import recognise_samples
from speakscore.features.stage import measure
from speakscore.modelling.evaluation.display import markdown
from speakscore.models.bundle import Bundle
from speakscore.records import Features, Recognition, Task
from speakscore.result import Assessment
from speakscore.runtime.pipeline import extract
from speakscore.scoring.stage import assess

UNSCORABLE = 2.0  # what an answer without scores counts as
Recording = Callable[[], np.ndarray | bytes]


@dataclass(frozen=True)
class Study:
    split: str
    bundle: Bundle
    answer_count: int  # joined answers in each trial of a change
    sentence_count: int  # sentences of each bad kind

    def answers(self) -> Sequence[Utterance]:
        return spread(joined_utterances(self.split), self.answer_count)

    def sentences(self, rated_from: float = 0) -> Sequence[Sentence]:
        return spread([s for s in sentences(self.split) if s.ratings[0] >= rated_from], self.sentence_count)

    def recognition(self, utterance: Utterance) -> Recognition:
        """With the text. That of a training speaker comes from networks that did not learn from them."""
        if self.split == "train":
            return extracted(utterance)[0]
        task, recipe = Task(text=utterance.text), self.bundle.manifest.recipe
        return cached(
            f"accuracy/{utterance.key}",
            Recognition,
            lambda: recognise_samples(utterance.samples(), task, recipe),
        )

    def judge_utterance(self, utterance: Utterance, with_text: bool = False) -> Assessment:
        """The text changes only `text_alignment`, so one recognition serves with it and without."""
        recognition, task = self.recognition(utterance), Task(text=utterance.text if with_text else None)
        if not with_text:
            recognition = structs.replace(recognition, text_alignment=None)
        measured = partial(measure, recognition, task, self.bundle.manifest.recipe, utterance.samples)
        return assess(
            recognition,
            cached(f"accuracy/{utterance.key}-{with_text}", Features, measured),
            task,
            self.bundle,
        )

    def extraction(self, key: str, recording: Recording, task: Task) -> tuple[Recognition, Features]:
        def run() -> tuple[Recognition, Features]:
            made = recording()
            return extract(
                made if isinstance(made, bytes) else encoded(made), task, self.bundle.manifest.recipe
            )

        return cached(f"accuracy/{key}", tuple[Recognition, Features], run)

    def judge(self, key: str, recording: Recording, task: Task | None = None) -> Assessment:
        return assess(*self.extraction(key, recording, task or Task()), task or Task(), self.bundle)


def scores(results: Iterable[Assessment]) -> np.ndarray:
    """The scores of the results: a row for each, in the order of `TRAITS`."""
    return np.array([[r.scores[t].value if r.scores else UNSCORABLE for t in TRAITS] for r in results])


def share(hits: Iterable[object]) -> str:
    counted = [bool(hit) for hit in hits]
    return f"{np.mean(counted):.1%} ({sum(counted)} of {len(counted)})"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return f"### {title}\n\n{markdown(header, rows)}\n"
