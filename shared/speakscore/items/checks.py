"""Checks an item against its language and its model, so that no candidate meets a faulty one."""

from itertools import combinations

from speakscore.errors import SpeakscoreError
from speakscore.items.blanks import texts_sound_alike
from speakscore.items.item import CONTENT_TRAITS, Item
from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words
from speakscore.models.bundle import Manifest
from speakscore.models.speaking import LANGUAGE_TRAITS


class ItemError(SpeakscoreError):
    code = "invalid_item"


def check_wording(item: Item) -> None:
    language = get_language(item.language)
    texts = (*item.options, *item.accepted, *item.words, *filter(None, [item.task.text]))
    if silent := [text for text in texts if not spoken_words(text, language)]:
        raise ItemError(f"{silent[0]!r} has no word that can be said.")
    for first, second in combinations(item.options, 2):
        if texts_sound_alike(first, second, language):
            raise ItemError(f"The options {first!r} and {second!r} sound the same.")


def _model_traits(item: Item, manifest: Manifest) -> dict[str, tuple[float, float]]:
    """The traits that the model gives an answer to this item. A model that `train` made gives all of its."""
    if manifest.scorers[-1] != "speaking":
        return manifest.traits
    lacking = [*LANGUAGE_TRAITS * (item.kind != "open_answer"), *["content"] * (not item.task.has_content)]
    return {trait: scale for trait, scale in manifest.traits.items() if trait not in lacking}


def check_trait(item: Item, manifest: Manifest) -> None:
    scales = dict.fromkeys(CONTENT_TRAITS[item.kind], (0.0, 1.0)) | _model_traits(item, manifest)
    if item.trait not in scales:
        raise ItemError(
            f"Its model gives no trait {item.trait!r} for such an item. "
            f"Name another model, or one of: {', '.join(scales)}."
        )
    low, high = scales[item.trait]
    if off_scale := [cut for cut in item.cuts if not low < cut <= high]:
        raise ItemError(
            f"The cut {off_scale[0]:g} must lie above {low:g} and at most at {high:g}, for {item.trait}."
        )
