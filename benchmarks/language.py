"""The accuracy and cost of the language scores on nict-jle/dev, as Markdown: python -m benchmarks.language"""

import argparse

from benchmarks.language_parts import cost, levels, marks, recognised
from recipes.corpus import require_corpora
from recipes.language.examples import CORPUS

PARTS = {
    part.__name__: part
    for part in (
        *(levels.levels, levels.interviews, levels.topics, levels.changes),
        *(marks.marks, recognised.synthesised, cost.cost),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to measure")
    arguments = parser.parse_args()
    require_corpora(CORPUS)
    for name in arguments.parts:
        print(PARTS[name](), flush=True)


if __name__ == "__main__":
    main()
