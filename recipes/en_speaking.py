"""Adds the scorers of open answers to the delivery model in `en`: python -m recipes.en_speaking

Run it after `recipes.en`, `recipes.language.level` or `recipes.content`.
"""

import json
from dataclasses import replace

from recipes.language.level import TRAITS as LANGUAGE_TRAITS
from recipes.timing import fit_timing
from speakscore.models.bundle import FORMAT_VERSION, SHIPPED, Bundle, open_bundle, write_bundle
from speakscore.scoring.scorers import language
from speakscore.scoring.scorers.calibration import SCALE

_SCORERS = ("delivery", "timing", "language", "content", "speaking")
_TRAITS = (
    *("overall", "pronunciation", "fluency", "prosody", "delivery"),
    *("grammar", "vocabulary", "content", "proficiency"),
)
_FAMILIES = (*language.FAMILIES, "relevance")


def main() -> Bundle:
    delivery = open_bundle(SHIPPED / "en")
    manifest = delivery.manifest.model_copy(
        update={
            "format_version": FORMAT_VERSION,
            "recipe": replace(delivery.manifest.recipe, families=_FAMILIES, unit="answer"),
            "traits": dict.fromkeys(_TRAITS, SCALE),
            "scorers": _SCORERS,
            "parameters": {
                "delivery": delivery.manifest.parameters["delivery"],
                "timing": fit_timing(),
                "language": json.loads(LANGUAGE_TRAITS.read_bytes()),
            },
        }
    )
    card = (delivery.folder / "card.md").read_text("utf-8")
    return write_bundle(delivery.folder, manifest, delivery.arrays, {}, card)


if __name__ == "__main__":
    print(main().model_name)
