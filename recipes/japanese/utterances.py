"""What the mora model learns from: read sentences, altered copies of them, and synthetic words."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import signal

from recipes import degrade
from recipes.cache import cached
from recipes.japanese.clips import FOLDS, TRAINING_TABLES, Clip, clips
from recipes.japanese.synthesis import synthesise
from speakscore.asr.acoustic.mora_model import LAYERS
from speakscore.asr.stage import mora_whisper
from speakscore.asr.vad import find_speech
from speakscore.features.vocabulary import zipf_frequencies
from speakscore.languages.ja.kana import PHONES, VOWELS, kana_of

_COPIES = 3
_SYNTHETIC = 420
_MAX_JOINED = 3


@dataclass(frozen=True)
class Utterance:
    states: np.ndarray  # of `LAYERS`; empty unless the speech makes one window
    texts: tuple[str, ...]  # of its clips, or for synthetic speech its kana
    fold: int  # -1 for synthetic speech
    altered: bool


def _states(samples: np.ndarray) -> np.ndarray:
    speech = find_speech(samples.astype(np.float32))
    if len(speech.windows) != 1:
        return np.zeros((0, 0), np.float16)
    window = mora_whisper().encode(speech, speech.windows[0])
    return window.layers(LAYERS).astype(np.float16)


def _as_read(clip: Clip) -> Utterance:
    return Utterance(_states(clip.samples()), (clip.text,), clip.fold, False)


def _altered(group: list[Clip], rng: np.random.Generator) -> Utterance:
    """Clips end to end, each in another voice and mostly slower, as learners are."""
    parts = [
        degrade.at_tempo(
            signal.resample_poly(clip.samples(), rng.integers(17, 24), 20), rng.uniform(0.65, 1.2)
        )
        for clip in group
    ]
    samples = degrade.at_random(np.concatenate(parts), rng)
    return Utterance(_states(samples), tuple(clip.text for clip in group), group[0].fold, True)


def _nonsense(rng: np.random.Generator) -> str:
    """A word of random morae, which no language model could predict."""
    onsets = [[], *([c] for c in PHONES[8:]), *([c, "y"] for c in "kgnhbpmr")]
    phones = list[str]()
    for _ in range(rng.integers(2, 4)):
        onset = onsets[rng.integers(len(onsets))]
        phones += ["Q"] * bool(
            phones and phones[-1] in VOWELS and onset[:1] and onset[0][0] in "kstcp" and rng.random() < 0.5
        )
        phones += [*onset, rng.choice(list("auo") if "y" in onset else VOWELS)]
        phones += rng.choice(["R", "N", ""], p=[0.25, 0.15, 0.6]).split()
    return kana_of(phones)


def _synthetic(number: int) -> Utterance:
    rng = np.random.default_rng(number)
    common = [word for word in list(zipf_frequencies("ja"))[:8000] if word.isalpha() and not word.isascii()]
    words = [
        (_nonsense(rng) if rng.random() < 0.35 else common[rng.integers(len(common))])
        + rng.choice(["", "", "、", "は", "を", "に", "の", "が", "です。", "します。"])
        for _ in range(rng.choice([1, 1, 2, 4, 6]))
    ]
    samples, kana = synthesise("".join(words), rng.uniform(0.7, 1.25), rng.uniform(-0.1, 1.1))
    return Utterance(_states(degrade.at_random(samples, rng)), (kana,), -1, True)


def utterances() -> list[Utterance]:
    read = clips(*TRAINING_TABLES)
    makers = {clip.path.stem: partial(_as_read, clip) for clip in read}
    for copy in range(_COPIES):
        for fold in range(FOLDS):
            rng = np.random.default_rng([copy, fold])
            waiting = [read[n] for n in rng.permutation(len(read)) if read[n].fold == fold]
            while waiting:
                count, name = rng.integers(1, _MAX_JOINED + 1), f"altered-{copy}-{fold}-{len(waiting)}"
                makers[name], waiting = (
                    partial(_altered, waiting[:count], degrade.generator(name)),
                    waiting[count:],
                )
    makers |= {f"synthetic-{number}": partial(_synthetic, number) for number in range(_SYNTHETIC)}
    made = (cached(f"japanese/{name}", Utterance, make) for name, make in makers.items())
    return [utterance for utterance in made if len(utterance.states)]
