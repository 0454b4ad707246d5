"""Speed, memory and error rate beside faster-whisper, as one Markdown table: python -m benchmarks.speed

It takes about five minutes on two idle cores, and needs speechocean762 and commonvoice-ja. Long answers are
read sentences played end to end, as Opus. An English open answer has a prompt, so it gets every score.
Times leave out start-up, except in the row about it. A stream is sent ahead up to its last seconds, which
come in real time while the service catches up; `benchmarks.streaming` times whole streams in real time.
"""

import argparse
import os
from dataclasses import fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed_parts import local_rows, service_rows
from benchmarks.speed_parts.bench import QUICK, Bench, Sizes
from benchmarks.speed_parts.table import heading
from recipes.corpus import require_corpora

ROWS = {
    "answers": local_rows.throughput("answers", target=2.2),
    "sentences": local_rows.throughput("sentences", target=6),
    "long": local_rows.throughput("long", target=2),
    "ja-long": local_rows.throughput("ja-long", target=1.5),
    "readings": local_rows.throughput("readings"),
    "long-reading": local_rows.throughput("long-reading"),
    "ja-sentences": local_rows.throughput("ja-sentences"),
    "ja-default": local_rows.japanese_default,
    "start": local_rows.start,
    "embedded": service_rows.embedded,
    "cluster": service_rows.cluster,
}
LONGER_ROWS = {
    "natives": local_rows.throughput("natives", target=2.2),
    "wer": local_rows.error_rate("wer", margin_points=1.5),
    "cer": local_rows.error_rate("cer", margin_points=2),
    "memory": service_rows.memory,
    "scaling": service_rows.scaling,
    "length": local_rows.length,
    "features": local_rows.features,
}


def main() -> None:
    every = ROWS | LONGER_ROWS
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    default = f"what to measure; by default all but {', '.join(LONGER_ROWS)}"
    parser.add_argument("--rows", nargs="+", choices=every, default=list(ROWS), help=default)
    parser.add_argument("--peer-defaults", action="store_true", help="run the peer with its default settings")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that the benchmark works")
    for size in fields(Sizes):
        meaning = f"{size.metadata['help']} ({size.default})"
        parser.add_argument("--" + size.name.replace("_", "-"), type=int, metavar="N", help=meaning)
    arguments = parser.parse_args()
    require_corpora()
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "SPEAKSCORE_THREADS", "SPEAKSCORE_RECOGNISERS"):
        os.environ.pop(name, None)  # both sides get every core that this process may use
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile the libraries again
    given = {size.name: value for size in fields(Sizes) if (value := getattr(arguments, size.name))}
    sizes = replace(QUICK if arguments.quick else Sizes(), **given)
    with TemporaryDirectory(prefix="speakscore-bench-") as folder:
        bench = Bench(sizes, Path(folder), "defaults" if arguments.peer_defaults else "fastest")
        print(heading(arguments.peer_defaults), flush=True)
        for name in arguments.rows:
            for row in every[name](bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
