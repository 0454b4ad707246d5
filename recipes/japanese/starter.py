"""Writes the bundle `ja-starter`: `python -m recipes.japanese.starter`.

Nothing is fitted. The bundle holds set weights, and the usual range of each measure among native readers.
"""

import numpy as np

from recipes import FEATURE_VERSION
from recipes.japanese.clips import held_out_clips
from recipes.japanese.mora_model import model_without
from recipes.japanese.recognitions import recognised
from speakscore.features.stage import measure
from speakscore.languages.ja import LANGUAGE
from speakscore.models.bundle import SHIPPED, UNCALIBRATED, Bundle, Manifest, write_bundle
from speakscore.models.recipe import JAPANESE_RECOGNISER
from speakscore.monitoring.reference import Observation, build_reference
from speakscore.records import Recipe, Task
from speakscore.scoring.scorers.calibration import SCALE
from speakscore.scoring.scorers.starter import starter_measures
from speakscore.scoring.stage import assess

FOLDER = SHIPPED / "ja-starter"
RECIPE = Recipe(JAPANESE_RECOGNISER, aligner="mora", families=("relevance",), feature_version=FEATURE_VERSION)
# The points for one unit of each measure beyond the natives' median, or for the rate one of its logarithm.
WEIGHTS = {"articulation_rate": 4.5, "pause_share": -5, "pause_rate": -5, "doubt": -4, "misheard_share": -15}
POINTS_BY_VARIETY = [[0.7, 0], [2, 3], [3, 6], [4, 8.5], [6, 10]]
_MIN_MORAE = 20  # a shorter sentence has no place to pause


def main() -> None:
    answers = [
        (clip, recognised(clip.path.stem, clip.samples).aligner(model_without(clip.fold))(task), task)
        for clip in held_out_clips()
        for task in [Task("ja", clip.text)]
    ]
    natives = [
        starter_measures(recognition, task)
        for _, recognition, task in answers
        if sum(LANGUAGE.syllables(word.text) for word in recognition.words) >= _MIN_MORAE
    ]
    usual = {
        name: np.quantile([row[name] for row in natives], [0.05, 0.5, 0.95]).round(3).tolist()
        for name in WEIGHTS
    }
    manifest = Manifest(
        name=FOLDER.name,
        language="ja",
        construct=UNCALIBRATED,
        recipe=RECIPE,
        traits=dict.fromkeys(("overall", "fluency", "accuracy", "content", "richness"), SCALE),
        scorers=("content", "starter"),
        parameters={
            "starter": {"natives": usual, "weights": WEIGHTS, "points_by_variety": POINTS_BY_VARIETY}
        },
    )
    observations = []
    for clip, recognition, task in answers:
        result = assess(
            recognition, measure(recognition, task, RECIPE, clip.samples), task, Bundle(FOLDER, manifest)
        )
        if result.scores:
            scores = {trait: score.value for trait, score in result.scores.items()}
            observations.append(
                Observation(result.measures, scores, clip.speaker, recognition.signal.duration_s)
            )
    documents = {"reference": build_reference(observations)}
    print(f"The norms are those of {len(natives)} sentences.")
    write_bundle(FOLDER, manifest, {}, documents, (FOLDER / "card.md").read_text("utf-8"))


if __name__ == "__main__":
    main()
