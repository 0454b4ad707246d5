"""A set of rated answers, and the work of measuring or scoring them all."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from threading import Lock

from speakscore.asr import stage as asr
from speakscore.errors import SpeakscoreError
from speakscore.modelling.datasets.examples import Example, RatedAnswer, ScoredAnswer
from speakscore.modelling.extraction import (
    CachedRecognition,
    ExtractionCache,
    UnreadableError,
    cached_extract,
)
from speakscore.models.bundle import Bundle
from speakscore.models.recipe import recipe_for, with_base
from speakscore.records import Features, Recipe
from speakscore.runtime.parallel import in_order
from speakscore.runtime.progress import with_progress
from speakscore.scoring.scorers.feature_based.inputs import Layout, answer_inputs
from speakscore.scoring.scorers.feature_based.scores import SCORES, with_scores
from speakscore.scoring.screening import screen
from speakscore.scoring.stage import assess, result_measures


@dataclass
class RatedSet:
    extractions: ExtractionCache
    answers: list[RatedAnswer] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def leave_out(self, reason: str, message: str | None = None) -> None:
        self.left_out[reason] += 1
        if message:
            print(message, file=sys.stderr)

    def _extracted(
        self, recipe: Recipe, workers: int
    ) -> Iterator[tuple[RatedAnswer, CachedRecognition, Features]]:
        loading = Lock()

        def load(needed: Recipe) -> None:
            with loading:  # once, and only if some answer is not in the cache
                asr.load(needed)

        def work(answer: RatedAnswer) -> tuple[CachedRecognition, Features] | UnreadableError:
            try:
                return cached_extract(self.extractions, answer.source, answer.task, recipe, load)
            except UnreadableError as error:
                return error

        done = with_progress("Measuring")(in_order(work, self.answers, workers), len(self.answers))
        for outcome, answer in zip(done, self.answers, strict=True):
            if isinstance(outcome, UnreadableError):
                self.leave_out("unreadable", f"{answer.place}: {outcome}")
            else:
                yield answer, *outcome

    def examples(
        self, recipe: Recipe, workers: int, base: Bundle | None = None
    ) -> tuple[list[Example], Layout]:
        """Extract the training examples, leaving out the answers that the service would refuse to score.

        With a `base` model, its scores are one more family.
        """
        families = (*recipe.families, SCORES) if base else recipe.families
        examples: list[Example] = []
        layout: Layout = {}
        for answer, cached, features in self._extracted(with_base(recipe, base), workers):
            recognition = cached.recognition
            if reason := screen(recognition, features, answer.task):
                self.leave_out(f"unscorable ({reason.code})", f"{answer.place}: {reason.detail}")
                continue
            if base:
                scores = assess(recognition, features, answer.task, base).scores or {}
                features = with_scores(features, scores, recognition, recipe.unit)
            layout = layout or {name: features.families[name].names for name in families}
            inputs = answer_inputs(features, recognition, layout, recipe.unit)
            measures = result_measures(recognition, features)
            examples.append(
                Example(answer, cached.recording, inputs, measures, recognition.signal.duration_s)
            )
        self.require(examples)
        return examples, layout

    def scored(self, bundle: Bundle, workers: int) -> list[ScoredAnswer]:
        scored = []
        for answer, cached, features in self._extracted(
            recipe_for(bundle, bundle.manifest.language), workers
        ):
            result = assess(cached.recognition, features, answer.task, bundle)
            if result.reason:
                self.leave_out(
                    f"unscorable ({result.reason.code})", f"{answer.place}: {result.reason.detail}"
                )
            else:
                scored.append(ScoredAnswer(answer, cached.recording, result.scores or {}, result.measures))
        self.require(scored)
        return scored

    def require(self, remaining: Sequence[object]) -> None:
        if not remaining:
            reasons = ", ".join(f"{count} {reason}" for reason, count in self.left_out.items())
            raise SpeakscoreError(f"There is no rated answer to use. Left out: {reasons or 'none'}.")

    def language(self) -> str:
        self.require(self.answers)
        languages = sorted({answer.task.language for answer in self.answers})
        if len(languages) > 1:
            raise SpeakscoreError(
                f"A model has one language, and the table has {' and '.join(languages)}. Split it."
            )
        return languages[0]
