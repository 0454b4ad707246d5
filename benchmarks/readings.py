"""Miscues and background talkers in the corpora's `dev` readings: python -m benchmarks.readings"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks.accuracy_parts.study import scores, share, table
from recipes import sounds
from recipes.corpus import require_corpora, sentences
from recipes.degrade import encoded
from recipes.miscue_examples import KINDS, SPOKEN_KINDS, Recording, examples, rated, spoken_examples, unrated
from speakscore.asr.vad import find_speech, frame_power
from speakscore.models.bundle import SHIPPED, open_bundle
from speakscore.records import SAMPLE_RATE_HZ, Recipe, Recognition, Task
from speakscore.result import Assessment, Reading
from speakscore.runtime.pipeline import extract
from speakscore.scoring.miscues import judge_reading
from speakscore.scoring.stage import assess

MODEL = open_bundle(SHIPPED / "en")
_SENTENCE_COUNT = 40


def _reading(recognition: Recognition) -> Reading | None:
    written = recognition.text_alignment.written if recognition.text_alignment else ()
    return judge_reading(recognition, Task(text=" ".join(text for text, _ in written)))


def _marked_shares(recordings: Sequence[Recording]) -> list[str]:
    marked: dict[str, list[bool]] = defaultdict(list)
    for _, (kind, recognition, written) in examples(recordings):
        if reading := _reading(recognition):
            marked[kind] += [reading.words[index].miscue is not None for index in written]
    inserted = []
    for recording in (
        one for one in recordings if one.has_words and min(one.ratings) >= 8 and len(one.words) >= 3
    ):
        at = len(recording.words) // 2
        if reading := _reading(recording.aligned_to(recording.words[:at] + recording.words[at + 1 :])):
            inserted.append(any(insertion.before == at for insertion in reading.insertions))
    return [*(share(marked[kind]) for kind in KINDS), share(inserted)]


def miscues() -> str:
    columns = _marked_shares(unrated("librispeech/dev")), _marked_shares(rated("dev")[::3])
    names = [kind.capitalize() for kind in (*KINDS, "inserted")]
    return table(
        "Miscues",
        ["Words that are marked", "LibriSpeech", "speechocean762"],
        zip(names, *columns, strict=True),
    )


def synthesised() -> str:
    marked, others = defaultdict(list), []
    for _, (kind, recognition, (at,)) in spoken_examples(
        "dev", dict.fromkeys(SPOKEN_KINDS, 60), sounds.VOICES
    ):
        marks = [word.miscue is not None for word in _reading(recognition).words]
        marked[kind].append(marks.pop(at))
        others += marks
    rows = [
        [kind.capitalize(), share(marks)] for kind, marks in (*marked.items(), ("their other words", others))
    ]
    return table("Synthesised miscues", ["Words that are marked", "Piper"], rows)


def _judge(samples: np.ndarray, text: str, recipe: Recipe) -> Assessment:
    return assess(*extract(encoded(samples), Task(text=text), recipe), Task(text=text), MODEL)


def _with_talker(samples: np.ndarray, talker: np.ndarray, decibels: float) -> np.ndarray:
    """The recording with another talker throughout, who begins 3 s earlier and ends 3 s later."""
    own, other = (frame_power(one)[find_speech(one).mask].mean() for one in (samples, talker))
    padded = np.pad(samples, 3 * SAMPLE_RATE_HZ)
    return padded + np.resize(talker, len(padded)) * np.float32((own / other) ** 0.5 * 10 ** (-decibels / 20))


def background() -> str:
    good = [one for one in sentences("dev") if one.ratings[0] >= 7]
    good, recipe = good[:: len(good) // _SENTENCE_COUNT][:_SENTENCE_COUNT], MODEL.manifest.recipe
    talkers = [one.samples() for one in unrated("librispeech/dev")[::7]]
    alone, rows = scores(_judge(one.samples(), one.text, recipe) for one in good)[:, 0], []
    for decibels in (25, 18):
        results = [
            _judge(_with_talker(one.samples(), talker, decibels), one.text, recipe)
            for one, talker in zip(good, talkers, strict=False)
        ]
        change = scores(results)[:, 0] - alone
        rows.append(
            [
                f"{decibels} dB quieter",
                *(f"{change.mean():+.2f}", f"{np.abs(change).mean():.2f}"),
                share(result.flags or result.reason for result in results),
            ]
        )
    header = ["The talker is", "Mean change of `overall`", "Mean absolute change", "Flagged or refused"]
    return table("A background talker", header, rows)


if __name__ == "__main__":
    require_corpora()
    for part in (miscues, synthesised, background):
        print(part(), flush=True)
