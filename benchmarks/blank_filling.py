"""How often a blank is marked right, in `dev.csv`: python -m benchmarks.blank_filling

`recipes.blanks` says how the blanks and the wrong answers are constructed.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import structs

from recipes.blanks import Trial, trials
from recipes.corpus import require_corpora
from recipes.miscue_examples import rated
from speakscore.items.blanks import find_filling
from speakscore.items.item import Item
from speakscore.languages.en import LANGUAGE
from speakscore.records import Recognition
from speakscore.scoring.blanks import doubtful_filling, spoken_filling


def verdicts(item: Item, recognition: Recognition) -> list[bool]:
    """Whether the answer is right by the transcript alone, whether it is marked right, and if reviewed."""
    if not recognition.filling_alignment:
        return [False] * 3
    recognition = structs.replace(recognition, filling=spoken_filling(recognition, item.task))
    said, doubtful = recognition.text, doubtful_filling(recognition, item.task) is not None
    plain, full = (
        find_filling(item.text, item.accepted, said, LANGUAGE, n) for n in (None, recognition.filling)
    )
    return [
        plain.accepted is not None,
        full.accepted is not None and not doubtful,
        full.among_others or doubtful,
    ]


def report(all_trials: Iterable[Trial]) -> None:
    by_title = defaultdict(list)
    for trial in all_trials:
        by_title[f"{trial.said} | {trial.key}"].append(verdicts(trial.item, trial.recognition))
    print(
        "| Said | The key holds | Answers | Marked right by the transcript alone | Marked right | Reviewed |"
    )
    for title, rows in sorted(by_title.items()):
        print(
            f"| {title} | {len(rows)} |", " | ".join(f"{share:.1%}" for share in np.mean(rows, axis=0)), "|"
        )


if __name__ == "__main__":
    require_corpora()
    report(trials(rated("dev")[::9]))
