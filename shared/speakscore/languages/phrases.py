"""Finds keywords and phrases in a transcript, whatever their case, punctuation or inflection."""

from collections.abc import Iterable
from dataclasses import replace

from speakscore.languages import Language
from speakscore.records import Task


def without_furigana(text: str, language_code: str) -> str:
    """The text without the readings that Japanese may carry in brackets or `<ruby>`, which are no words."""
    if language_code != "ja":
        return text
    from speakscore.languages.ja.furigana import separate

    return separate(text)[0]


def plain_task(task: Task) -> Task:
    """The task without furigana in the texts that are compared in words or meaning, and not in sound."""

    def plain(text: str) -> str:
        return without_furigana(text, task.language)

    return replace(
        task,
        prompt=task.prompt and plain(task.prompt),
        topic=task.topic and plain(task.topic),
        keywords=tuple(map(plain, task.keywords)),
        samples=tuple(map(plain, task.samples)),
    )


def spoken_words(text: str, language: Language) -> list[str]:
    return [spoken for word in language.split(text) for spoken in language.spoken(word)]


def stems(text: str, language: Language) -> tuple[str, ...]:
    return tuple(language.stem(spoken) for spoken in spoken_words(text, language))


def distinct_phrases(phrases: Iterable[str], language: Language) -> dict[tuple[str, ...], str]:
    """The phrases keyed by their stems. Forms of one phrase count once, and one without words not at all."""
    distinct: dict[tuple[str, ...], str] = {}
    for phrase in phrases:
        if key := stems(phrase, language):
            distinct.setdefault(key, phrase)
    return distinct


def find_phrases(phrases: Iterable[str], text: str, language: Language) -> list[str]:
    """The phrases that occur in the text as consecutive whole words, in the order given."""
    wanted = distinct_phrases(phrases, language)
    stemmed_text = f" {' '.join(stems(text, language))} " if wanted else ""
    return [phrase for key, phrase in wanted.items() if f" {' '.join(key)} " in stemmed_text]
