"""Speed, memory and error rate beside faster-whisper, as one Markdown table: python -m benchmarks.speed"""

import argparse
import os
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed_parts import local_rows, service_rows
from benchmarks.speed_parts.bench import Bench, Sizes
from benchmarks.speed_parts.table import heading
from recipes.corpus import require_corpora
from speakscore.records import DEFAULT_RECOGNISER

ROWS = {
    "sentences": local_rows.throughput("sentences", target=3),
    "answers": local_rows.throughput("answers", target=2),
    "long": local_rows.throughput("long"),
    "ja-sentences": local_rows.throughput("ja-sentences"),
    "ja-answers": local_rows.throughput("ja-answers"),
    "ja-long": local_rows.throughput("ja-long"),
    "embedded": service_rows.embedded,
    "cluster": service_rows.cluster,
    "scaling": service_rows.scaling,
    "length": local_rows.length,
    "start": local_rows.start,
    "features": local_rows.features,
}
LONGER_ROWS = {
    "wer": local_rows.error_rate("wer", margin_points=1.5),
    "cer": local_rows.error_rate("cer", margin_points=2),
    "memory": service_rows.memory,
}


def main() -> None:
    every = ROWS | LONGER_ROWS
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--rows", nargs="+", choices=every, default=list(ROWS), help="what to measure")
    parser.add_argument("--no-fastest", action="store_true", help="leave out the peer at its fastest")
    for size in fields(Sizes):
        flag = "--" + size.name.replace("_", "-")
        parser.add_argument(flag, type=int, default=size.default, metavar="N", help=size.metadata["help"])
    arguments = parser.parse_args()
    require_corpora()
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "SPEAKSCORE_THREADS"):
        os.environ.pop(name, None)  # both sides get every core that this process may use
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile the libraries again
    os.environ["SPEAKSCORE_RECOGNISERS"] = DEFAULT_RECOGNISER  # the peer's checkpoint, in Japanese too
    sizes = Sizes(**{size.name: getattr(arguments, size.name) for size in fields(Sizes)})
    with TemporaryDirectory(prefix="speakscore-bench-") as folder:
        bench = Bench(sizes, Path(folder), with_fastest=not arguments.no_fastest)
        print(heading(), flush=True)
        for name in arguments.rows:
            for row in every[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
