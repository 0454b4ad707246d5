"""Builds the shipped word list from the CEFR-J and Octanove profiles: python -m recipes.language.word_list"""

import csv
import json
from collections import defaultdict

from recipes.corpus import DATA
from speakscore.features.language.word_list import WORD_LIST
from speakscore.languages.en import LANGUAGE

_LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")
OPEN_CLASSES = ("adjective", "noun", "verb")


def read_profiles() -> list[tuple[str, str, int]]:
    """Returns each spelling of each one-word entry, with its part of speech and its level from 1 to 6."""
    entries = []
    for path in sorted((DATA / "word-levels").glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            entries += [
                (spoken[0], row["pos"], _LEVELS.index(row["CEFR"]) + 1)
                for row in csv.DictReader(file)
                for spelling in row["headword"].split("/")
                if len(spoken := LANGUAGE.spoken(spelling)) == 1
            ]
    return entries


def main() -> None:
    by_stem = defaultdict(list)
    for word, part, level in read_profiles():
        by_stem[LANGUAGE.stem(word)].append((level, part))
    lines = []
    for stem, entries in sorted(by_stem.items()):
        classes = "".join(sorted({part[0] for _, part in entries if part in OPEN_CLASSES}))
        lines.append(f"{json.dumps(stem)}: {json.dumps([min(entries)[0], classes])}")
    WORD_LIST.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
