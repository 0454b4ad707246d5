"""What must not move a score: the length of an answer, and how it was recorded."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks.accuracy_parts.sounds import silence
from benchmarks.accuracy_parts.study import Study, generator, scores, table
from benchmarks.speed_parts.workloads import spread
from speakscore.records import SAMPLE_RATE_HZ
from training import degrade
from training.corpus import TRAITS, joined_answers
from training.degrade import encoded

Change = Callable[[np.ndarray], np.ndarray | bytes]

RECORDINGS: dict[str, tuple[Change, float]] = {
    "Opus, 24 kbit/s": (lambda s: encoded(s, "ogg", "libopus", bit_rate=24_000), 0.25),
    "MP3, 64 kbit/s": (lambda s: encoded(s, "mp3", "libmp3lame", 44_100, 64_000), 0.25),
    "AAC, 64 kbit/s": (lambda s: encoded(s, "ipod", "aac", 44_100, 64_000), 0.25),
    "48 kHz stereo": (lambda s: encoded(np.stack([s, s]), rate_hz=48_000), 0.25),
    "48 kHz stereo, the voice in one channel": (
        lambda s: encoded(np.stack([0 * s, s]), rate_hz=48_000),
        0.25,
    ),
    "15 dB quieter": (lambda s: s * 10 ** (-15 / 20), 0.25),
    "5 s of silence at both ends": (lambda s: np.concatenate([silence(5), s, silence(5)]), 0.25),
    "8 kHz telephone": (degrade.telephone, 0.5),
    "White noise at 20 dB SNR": (lambda s: degrade.with_noise(s, 20, generator(str(len(s)))), 0.5),
}


def recordings(study: Study) -> Iterator[str]:
    takes = study.answers()
    before, rows = scores(map(study.judge_take, takes))[:, 0], []
    for number, (name, (change, limit)) in enumerate(RECORDINGS.items()):
        after = scores(
            study.judge(f"recording-{number}/{take.key}", lambda t=take, c=change: c(t.hearing().samples))
            for take in takes
        )[:, 0]
        rows.append(
            [name, f"{np.abs(after - before).mean():.2f}", f"{(after - before).mean():+.2f}", f"{limit}"]
        )
    header = ["Against the WAV file", "Mean absolute change in `overall`", "Mean change", "Limit"]
    yield table(f"The recording, on {len(takes)} joined answers", header, rows)


def lengths(study: Study) -> Iterator[str]:
    """Pieces are cut by the clock, in the middle of a word if need be."""
    gaps: dict[str, list[np.ndarray]] = {"Its two halves": [], "Its 10 s pieces": []}
    answers = spread(joined_answers(study.split, 20), study.answer_count // 2)
    for answer in answers:
        samples, means = answer.samples(), []
        for count in (1, 2, round(len(samples) / SAMPLE_RATE_HZ / 10)):
            results = [
                study.judge(f"length/{answer.speaker}-{number}-of-{count}", partial(np.asarray, piece))
                for number, piece in enumerate(np.array_split(samples, count))
            ]
            means.append(scores(results).mean(axis=0))
        for own, mean in zip(gaps.values(), means[1:], strict=True):
            own.append(np.abs(mean - means[0]))
    rows = [[name, *(f"{gap:.2f}" for gap in np.mean(own, axis=0))] for name, own in gaps.items()]
    yield table(
        f"All of a speaker's 80 s, for {len(answers)} speakers", ["Mean distance from", *TRAITS], rows
    )
