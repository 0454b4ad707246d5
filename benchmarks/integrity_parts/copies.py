"""`duplicate_audio`, through the database, on speakers that nothing was fitted or chosen on."""

from collections import defaultdict
from collections.abc import Callable
from itertools import combinations

import numpy as np

from benchmarks.integrity_parts.bench import new_bench, print_table, share
from recipes import degrade
from recipes.integrity.speakers import REPORTING_TABLES, TRAINING_TABLES, speakers
from speakscore.asr.vad import FRAME_SAMPLES, find_speech
from speakscore.audio.decoding import decode
from speakscore.integrity.copies import find_copy
from speakscore.responses import erasure
from tests.support.compared import fingerprinted

_JOINED_EVERY = 6
_CHANGES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Opus, 24 kbit/s": lambda x: degrade.through_codec(x, "ogg", "libopus", 24_000),
    "Opus, 12 kbit/s": lambda x: degrade.through_codec(x, "ogg", "libopus", 12_000),
    "MP3, 32 kbit/s": lambda x: degrade.through_codec(x, "mp3", "libmp3lame", 32_000),
    "8 kHz telephone": degrade.telephone,
    "Louder, into clipping": lambda x: np.clip(1.5 * x / np.abs(x).max(), -1, 1),
    "Pink noise at 20 dB SNR": lambda x: degrade.with_noise(x, 20, degrade.generator(str(len(x))), 1),
}


def _trimmed(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cut up to 15% of the speech off each end, and lower the volume by up to 12 dB."""
    first, last = np.flatnonzero(find_speech(samples).mask)[[0, -1]] * FRAME_SAMPLES
    head, tail = (rng.uniform(0, 0.15, 2) * (last - first)).astype(int)
    return samples[first + head : last - tail] * np.float32(10 ** -rng.uniform(0, 0.6))


def _same_text_matches() -> list[bool]:
    """Compare every two readings of one text by different speakers, whether or not a key leads there."""
    readings = defaultdict(dict)
    for table in (*TRAINING_TABLES, *REPORTING_TABLES, "commonvoice-ja/other-speakers"):
        for speaker in speakers(table):
            for file, text in zip(speaker.files, speaker.texts, strict=True):
                readings[text][speaker.name] = file
    groups = (
        [fingerprinted(decode(file.read_bytes())).fingerprint.landmarks for file in files.values()]
        for files in readings.values()
        if len(files) > 1
    )
    return [bool(find_copy(*pair)) for group in groups for pair in combinations(group, 2)]


def report() -> None:
    rng, learners = np.random.default_rng(0), speakers(REPORTING_TABLES[0])
    files = [file for table in REPORTING_TABLES for speaker in speakers(table) for file in speaker.files[10:]]
    originals = [
        [decode(speaker.files[0].read_bytes()) for speaker in learners],
        [np.concatenate([decode(f.read_bytes()) for f in s.files[1:10]]) for s in learners[::_JOINED_EVERY]],
    ]
    with new_bench() as bench:
        honest = [bench.flags(fingerprinted(decode(file.read_bytes()))) for file in files]
        honest += [bench.flags(fingerprinted(samples)) for kind in originals for samples in kind]

        def is_flagged(samples: np.ndarray) -> bool:
            """The copy is erased afterwards, so that the next can match only the original."""
            [answer] = bench.new_answers(1)
            flags = bench.flags(fingerprinted(samples), answer)
            erasure.erase(bench.store, "default", answer.id)
            return bool(flags)

        trimmed = [[_trimmed(samples, rng) for samples in kind] for kind in originals]
        outcomes = {
            name: [[is_flagged(change(samples)) for samples in kind] for kind in trimmed]
            for name, change in ({"Nothing else": lambda x: x} | _CHANGES).items()
        }
    outcomes["All"] = [
        [one for row in column for one in row] for column in zip(*outcomes.values(), strict=True)
    ]
    header = ["Trimmed, at another volume, and", "Sentences", "Joined answers"]
    print_table(header, [[name, *map(share, row)] for name, row in outcomes.items()])
    print(f"\nHonest recordings flagged: {share(honest)}")
    print(f"Two speakers' readings of one text that match: {share(_same_text_matches())}")
