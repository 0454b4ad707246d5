"""The clips under study, and how each is judged."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from recipes.japanese.clips import Clip
from recipes.japanese.recognitions import recognised
from speakscore.asr.acoustic.mora_model import MoraModel
from speakscore.languages.ja.readings import read_text
from speakscore.languages.ja.words import ReadableWord
from speakscore.records import Features, Recognition, Task
from speakscore.result import Assessment
from speakscore.scoring.stage import assess

Aligner = Callable[[Task], Recognition]
Trials = Iterator[tuple[str, bool]]  # each trial's row in the table, and its outcome


@dataclass
class Study:
    clips: list[Clip]
    recogniser: str
    model_for: Callable[[Clip], MoraModel | None]
    alters_audio: bool  # which needs more recognition
    words: list[ReadableWord] = field(init=False)  # of all the texts

    def __post_init__(self) -> None:
        self.words = [word for clip in self.clips for word in read_text(clip.text)]

    @property
    def by_speaker(self) -> list[list[Clip]]:
        speakers = sorted({clip.speaker for clip in self.clips})
        return [[clip for clip in self.clips if clip.speaker == speaker] for speaker in speakers]

    def aligner(
        self, clip: Clip, change: str = "", samples: Callable[[], np.ndarray] | None = None
    ) -> Aligner:
        """The aligner of a clip, or of the samples that a named change makes of it."""
        recognition = recognised(clip.path.stem + change, samples or clip.samples, self.recogniser)
        return recognition.aligner(self.model_for(clip))

    def other_word(self, rng: np.random.Generator, *unlike: ReadableWord) -> ReadableWord:
        """A word drawn from the running texts, particles included, that cannot sound like any of these."""
        sounds = {p.sound for word in unlike for p in word.pronunciations}
        while True:
            word = self.words[rng.integers(len(self.words))]
            if word.text.isalpha() and sounds.isdisjoint(p.sound for p in word.pronunciations):
                return word


def assessed(aligner: Aligner, task: Task) -> Assessment:
    return assess(aligner(task), Features(), task, None)


def shares(trials: Trials) -> dict[str, str]:
    outcomes = defaultdict[str, list[bool]](list)
    for title, outcome in trials:
        outcomes[title].append(outcome)
    return {title: f"{np.mean(row):.1%} ({sum(row)} of {len(row)})" for title, row in outcomes.items()}
