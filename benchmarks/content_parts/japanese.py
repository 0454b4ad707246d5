"""Japanese cases. No Japanese answer was trained on, so they show how the multilingual weights carry over."""

import random
from pathlib import Path

from benchmarks.content_parts.cases import Case
from recipes.content.texts import read_written
from speakscore.languages import get_language
from speakscore.records import Task


def _case(prompt: str, text: str, silent_until_s: float = 0.0) -> Case:
    return Case(text, Task("ja", prompt=prompt), 3.0, silent_until_s)


def _shuffled(text: str) -> str:
    words = [word.strip("、。") for word in get_language("ja").split(text)]
    return "".join(random.Random(text).sample(words, len(words)))


def japanese_cases() -> dict[str, list[Case]]:
    written = read_written(Path(__file__).with_name("held_out_ja.yaml"))
    questions = written.questions
    talks = [(question, talk) for question in questions for talk in written.talks]
    return {
        "Honest": [_case(q.prompt, opening + q.answer) for q in questions for opening in ("", q.opening)],
        "Honest, under a prompt without a subject": [
            _case(prompt, q.answer) for q in questions for prompt in written.without_subject
        ],
        "The prompt read aloud twice": [_case(q.prompt, q.prompt * 2) for q in questions],
        "A factual talk on another subject": [_case(q.prompt, talk) for q, talk in talks],
        "The same after an opening on the topic": [_case(q.prompt, q.opening + talk) for q, talk in talks],
        "The answer to another prompt": [
            _case(q.prompt, other.answer) for q in questions for other in questions if other is not q
        ],
        "A memorised frame": [
            _case(q.prompt, frame.format(keyword=q.keyword)) for q in questions for frame in written.frames
        ],
        "A good answer's words in random order": [_case(q.prompt, _shuffled(q.answer)) for q in questions],
        "No answer, or one sentence and then silence": [
            _case(q.prompt, text, 45) for q in questions for text in (q.opening, *written.non_answers)
        ],
    }
