"""Finds answers to a sentence item that did not do its task, and so get the lowest category."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from speakscore.items.blanks import sound_alike
from speakscore.items.item import CONTENT_TRAITS, Item
from speakscore.languages import Language, get_language
from speakscore.languages.echo import echoed_words
from speakscore.languages.phrases import plain_task, spoken_words, stems, without_furigana
from speakscore.result import Flag

_ECHO_SHARE = 0.7  # of the words that are no required ones


def _is_prompt_read_aloud(item: Item, said: str, language: Language) -> bool:
    """An answer may rework the prompt's words, as in "Put into the past: ...", if a sample does so too."""
    words, prompt = language.split(said), without_furigana(item.prompt or "", language.code)
    task = plain_task(item.task)
    echoed = echoed_words(words, prompt, language)
    required = {stem for phrase in task.keywords for stem in stems(phrase, language)}
    own = [
        spoken
        for index, word in enumerate(words)
        for spoken in language.spoken(word)
        if index not in echoed and spoken not in language.fillers and language.stem(spoken) not in required
    ]
    if not echoed or len(echoed) < _ECHO_SHARE * (len(echoed) + len(own)):
        return False

    def overlap(text: str) -> float:
        return Indel.normalized_similarity(spoken_words(said, language), spoken_words(text, language))

    return all(overlap(sample) <= overlap(prompt) for sample in task.samples)


def _unsaid(missing: Sequence[str], said: str, language: Language) -> list[str]:
    """The missing words that the transcript does not have in another spelling either."""
    if language.code == "ja":
        from speakscore.languages.ja.blanks import search

        return [phrase for phrase in missing if not search("", phrase, "", said)[0]]
    heard = set(spoken_words(said, language))
    return [
        phrase
        for phrase in missing
        if not any(sound_alike(" ".join(spoken_words(phrase, language)), word, language) for word in heard)
    ]


def task_not_done(item: Item, said: str, used: Sequence[str], missing: Sequence[str]) -> Flag | None:
    """The flag that says why. It asks for review, since a recogniser can miss a word that was said."""
    language = get_language(item.language)
    if _is_prompt_read_aloud(item, said, language):
        return Flag(code="prompt_echo", detail="The prompt was read aloud, and no sentence was made.")
    unsaid = _unsaid(missing, said, language) if item.without_words == "lowest" else []
    # An item that is graded by its content gives partial credit itself.
    is_partly_done = item.trait in CONTENT_TRAITS[item.kind] and len(unsaid) < len(used) + len(missing)
    if unsaid and not is_partly_done:
        return Flag(code="missing_words", detail=f"These required words were not heard: {', '.join(unsaid)}.")
    return None
