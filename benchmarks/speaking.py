"""The speaking score after silence, and holes in transcripts: python -m benchmarks.speaking"""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from benchmarks.accuracy_parts.study import share, table
from recipes.corpus import DATA, joined_answers, require_corpora
from recipes.degrade import encoded
from recipes.nict_jle import read_learners
from recipes.sounds import VOICES, silence, spoken
from speakscore.asr.stage import recognise_samples
from speakscore.models.bundle import SHIPPED, open_bundle
from speakscore.records import Recognition, Task
from speakscore.runtime.pipeline import extract
from speakscore.scoring.stage import assess

MODEL = open_bundle(SHIPPED / "en")
TASK = Task(prompt="Look at the pictures and tell the story.", answer_s=60)
_STORY_COUNT, _STORY_WORDS = 20, range(60, 110)
_HOLE_S = 3.0


def _scores(*parts: np.ndarray) -> list[float]:
    recognition, features = extract(encoded(np.concatenate(parts)), TASK, MODEL.manifest.recipe)
    scores = assess(recognition, features, TASK, MODEL).scores
    return [scores[trait].value if scores else 0.0 for trait in ("overall", "fluency")]


def _ways_of_telling(story: str, voice: str) -> dict[str, list[float]]:
    sentences = re.split(r"(?<=[.?!]) ", story)
    third = max(1, len(sentences) // 3)
    eight, opening, rest = (
        spoken(" ".join(part), voice, steady=True)
        for part in (story.split()[:8], sentences[:third], sentences[third:])
    )
    return {
        "Eight words, then silence": _scores(eight, silence(57)),
        "A third, then silence": _scores(opening, silence(45)),
        "A third, 20 s of silence, then the rest": _scores(opening, silence(20), rest),
        "The whole story": _scores(opening, rest),
    }


def pauses() -> str:
    learners = read_learners(DATA / "nict-jle" / "dev")
    tasks = [task for learner in learners for task in learner.tasks if task.stage == 4]
    stories = [task.text for task in tasks if len(task.words) in _STORY_WORDS][:_STORY_COUNT]
    told = [_ways_of_telling(story, VOICES[number % 2]) for number, story in enumerate(stories)]
    scores = {way: np.array([story[way] for story in told]) for way in told[0]}
    _, stopped, *_ = scores.values()
    rows = [
        [way, *(f"{mean:.1f}" for mean in values.mean(axis=0)), share(values[:, 0] < stopped[:, 0])]
        for way, values in scores.items()
    ]
    header = ["Answer", "`overall`", "`fluency`", "`overall` is below the second row's"]
    return table(f"{len(stories)} learners' stories spoken by Piper", header, rows)


def _has_hole(recognition: Recognition) -> bool:
    """Whether there is so much speech between two words, before the first or after the last."""
    speech = recognition.speech_intervals
    edges = [(0.0, 0.0), *((word.start_s, word.end_s) for word in recognition.words), (np.inf, np.inf)]
    return any(
        sum(max(0, min(end_s, part.end_s) - max(start_s, part.start_s)) for part in speech) >= _HOLE_S
        for (_, start_s), (end_s, _) in pairwise(edges)
    )


def holes() -> str:
    rows = []
    for redecode, name in ((False, "Decoded once"), (True, "Gaps decoded again")):
        recipe = replace(MODEL.manifest.recipe, redecode_gaps=redecode)
        found = (_has_hole(recognise_samples(a.samples(), TASK, recipe)) for a in joined_answers("dev"))
        rows.append([name, share(found)])
    return table("Joined speechocean762 answers", ["Transcript", "Skips 3 s of speech or more"], rows)


if __name__ == "__main__":
    require_corpora()
    for part in (pauses, holes):
        print(part(), flush=True)
