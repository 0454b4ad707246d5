"""Checks an item against its language and its model, so that no candidate meets a faulty one."""

from collections.abc import Mapping
from itertools import combinations

from speakscore.errors import SpeakscoreError
from speakscore.items.blanks import texts_sound_alike
from speakscore.items.item import CONTENT_TRAITS, Item
from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words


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


def check_trait(item: Item, model_traits: Mapping[str, tuple[float, float]]) -> None:
    scales = dict.fromkeys(CONTENT_TRAITS[item.kind], (0.0, 1.0)) | dict(model_traits)
    if item.trait not in scales:
        raise ItemError(
            f"Its model gives no trait {item.trait!r}. Name another model, or one of: {', '.join(scales)}."
        )
    low, high = scales[item.trait]
    if off_scale := [cut for cut in item.cuts if not low < cut <= high]:
        raise ItemError(
            f"The cut {off_scale[0]:g} must lie above {low:g} and at most at {high:g}, for {item.trait}."
        )
