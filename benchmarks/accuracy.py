"""The accuracy of the `en` model and of screening, as Markdown tables: python -m benchmarks.accuracy"""

import argparse

from benchmarks.accuracy_parts import delivery, phones, processors, raters, screening, steadiness
from benchmarks.accuracy_parts.study import Study
from recipes.corpus import require_corpora
from speakscore.models.bundle import shipped_bundles

PARTS = {
    part.__name__: part
    for part in (
        *(raters.sentences, raters.joined, steadiness.lengths, steadiness.recordings),
        *(delivery.fluency, delivery.shortcuts, delivery.talks, screening.screening, screening.choices),
        *(phones.learners, phones.natives, phones.on_purpose, processors.processors),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to measure")
    parser.add_argument("--split", choices=["dev", "train"], default="dev", help="choose rules on train only")
    parser.add_argument("--answers", type=int, default=40, help="joined answers in each trial of a change")
    parser.add_argument("--sentences", type=int, default=100, help="sentences of each bad kind")
    arguments = parser.parse_args()
    require_corpora()
    study = Study(arguments.split, shipped_bundles()["en"], arguments.answers, arguments.sentences)
    for name in arguments.parts:
        for table in PARTS[name](study):
            print(table, flush=True)


if __name__ == "__main__":
    main()
