"""`second_speaker` on read sentences joined into answers."""

from collections import defaultdict
from itertools import cycle

import numpy as np

from benchmarks.integrity_parts.bench import print_table, share
from recipes import degrade
from recipes.integrity import mixtures
from recipes.integrity.mixtures import CHANNELS, Mixture
from recipes.integrity.speakers import REPORTING_TABLES, held_out_speakers, speakers
from tests.support.compared import fingerprinted

_HONEST, _CHANGED, _PAIRS = 492, 82, 300


def _rows_of(answer: Mixture, channel: str) -> list[str]:
    kinds = {"all": True, channel: True}
    if len(answer.speakers) == 2:
        first, second = (speaker.group for speaker in answer.speakers)
        kinds |= {
            "of one gender and age group": first == second and bool(first[1]),
            "with one long-term spectrum": answer.same_spectrum,
            "under 10 s of the second": answer.second_s < 10,
        }
    return [kind for kind, applies in kinds.items() if applies]


def _is_flagged(samples: np.ndarray) -> bool:
    return bool(fingerprinted(samples).second_voice)


def report(held_out: bool) -> None:
    rng, outcomes = np.random.default_rng(0), defaultdict(list)
    chosen = held_out_speakers() if held_out else [s for table in REPORTING_TABLES for s in speakers(table)]
    cases = {
        "One voice": mixtures.one_voice(chosen, _HONEST, rng),
        "Two voices": mixtures.two_voices(chosen, _PAIRS, rng),
    }
    for case, answers in cases.items():
        for answer, channel in zip(answers, cycle(CHANNELS)):
            flagged = _is_flagged(CHANNELS[channel](answer.samples, rng))
            for row in _rows_of(answer, channel):
                outcomes[f"{case}, {row}"].append(flagged)
    for answer in mixtures.one_voice(chosen, _CHANGED, rng):
        before, after = np.array_split(answer.samples, 2)
        changes = {"12 dB quieter": after / 4, "in noise at 15 dB": degrade.with_noise(after, 15, rng, 1)}
        for name, changed in changes.items():
            outcomes[f"One voice, its second half {name}"].append(
                _is_flagged(np.concatenate([before, changed]))
            )
    print_table(["Answers", "Flagged"], [[row, share(flags)] for row, flags in sorted(outcomes.items())])
