"""The flag for a stretch of another language: python -m benchmarks.other_language

A Japanese sentence with at least 2 s of speech, from speakers whom the limits were not chosen on, is put at
the same level between two sentences of a speechocean762 `dev` speaker. False flags are on joined answers.
"""

import numpy as np

from benchmarks.accuracy_parts.study import share, table
from benchmarks.speed_parts.workloads import spread
from recipes.corpus import clips, joined_answers, require_corpora
from speakscore.asr.stage import recognise_samples
from speakscore.asr.vad import find_speech
from speakscore.records import FEATURE_VERSIONS, FRAME_S, SAMPLE_RATE_HZ, Interval, Recipe, Task

_COUNT = 40
_MIN_SPEECH_S = 2.0


def _stretches(samples: np.ndarray) -> tuple[Interval, ...]:
    return recognise_samples(samples, Task(), Recipe(feature_version=FEATURE_VERSIONS[-1])).other_language


def _is_found(before: np.ndarray, japanese: np.ndarray, after: np.ndarray) -> bool:
    start_s, end_s = np.cumsum([len(before), len(japanese)]) / SAMPLE_RATE_HZ
    stretches = _stretches(np.concatenate([before, japanese * (before.std() / japanese.std()), after]))
    return any(start_s < (stretch.start_s + stretch.end_s) / 2 < end_s for stretch in stretches)


if __name__ == "__main__":
    require_corpora()
    answers = spread(joined_answers("dev"), _COUNT)
    recordings = (clip.samples() for clip in clips("commonvoice-ja/other-speakers"))
    sentences = (one for one in recordings if find_speech(one).mask.sum() * FRAME_S >= _MIN_SPEECH_S)
    found = (
        _is_found(answer.sentences[0].samples(), japanese, answer.sentences[1].samples())
        for answer, japanese in zip(answers, sentences, strict=False)
    )
    rows = [
        ["A Japanese sentence between two English ones", share(found)],
        ["Ten English sentences of a learner", share(_stretches(answer.samples()) for answer in answers)],
    ]
    print(table("Another language", ["Answer", "Flagged"], rows))
