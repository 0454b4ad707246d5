"""The interface of a scorer. A bundle names its scorers, which run in that order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from speakscore.models.bundle import Bundle
from speakscore.records import Features, Recognition, Task
from speakscore.result import Cefr, Flag, GrammarNote, Reading, Score, TraitExplanation

WEAK_WORD = 8.0  # a word that scores below this is pointed out


@dataclass(frozen=True)
class ScorerInput:
    """An answer that has passed screening."""

    recognition: Recognition
    features: Features
    task: Task = field(default_factory=Task)
    reading: Reading | None = None
    flags: Sequence[Flag] = ()  # from screening and from earlier scorers
    scores: Mapping[str, Score] = field(default_factory=dict)  # from earlier scorers
    explanations: Mapping[str, TraitExplanation] = field(default_factory=dict)  # of those scores


@dataclass(frozen=True)
class ScorerOutput:
    """What one scorer adds to a result. It leaves out a trait that does not apply to the answer."""

    scores: dict[str, Score] = field(default_factory=dict)
    explanations: dict[str, TraitExplanation] = field(default_factory=dict)  # by trait
    flags: Sequence[Flag] = ()
    transcript_word_scores: Sequence[float] = ()
    text_word_scores: Sequence[float] = ()
    grammar_notes: Sequence[GrammarNote] | None = None  # None where grammar was not judged
    cefr: Cefr | None = None
    construct: str | None = None  # what `overall` rates, where that depends on the task

    def merged(self, later: "ScorerOutput") -> "ScorerOutput":
        """This output with that of a later scorer, whose score of a trait replaces this one's."""
        return ScorerOutput(
            scores=self.scores | later.scores,
            explanations=self.explanations | later.explanations,
            flags=[*self.flags, *later.flags],
            transcript_word_scores=later.transcript_word_scores or self.transcript_word_scores,
            text_word_scores=later.text_word_scores or self.text_word_scores,
            grammar_notes=self.grammar_notes if later.grammar_notes is None else later.grammar_notes,
            cefr=later.cefr or self.cefr,
            construct=later.construct or self.construct,
        )


Scorer = Callable[[ScorerInput, Bundle], ScorerOutput]


def total_points(explanation: TraitExplanation) -> float:
    return explanation.baseline + sum(factor.points for factor in explanation.factors)
