"""The interface of a scorer. A bundle names its scorers, which run in that order."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from speakscore.models.bundle import Bundle
from speakscore.records import Features, Recognition, Task
from speakscore.result import Flag, Reading, Score


@dataclass(frozen=True)
class ScorerInput:
    """An answer that has passed screening."""

    recognition: Recognition
    features: Features
    task: Task = field(default_factory=Task)
    reading: Reading | None = None
    flags: Sequence[Flag] = ()  # from screening and from earlier scorers
    scores: Mapping[str, Score] = field(default_factory=dict)  # from earlier scorers


@dataclass(frozen=True)
class ScorerOutput:
    """What one scorer adds to a result. It leaves out a trait that does not apply to the answer."""

    scores: dict[str, Score] = field(default_factory=dict)
    effects: dict[str, float] = field(default_factory=dict)  # by label, as a share of the scale
    flags: Sequence[Flag] = ()
    transcript_word_scores: Sequence[float] = ()
    text_word_scores: Sequence[float] = ()


Scorer = Callable[[ScorerInput, Bundle], ScorerOutput]
