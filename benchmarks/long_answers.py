"""How long a live sentence takes behind another tenant's long recordings: python -m benchmarks.long_answers

`serve` runs with one ASR process. The long recording is the sample, repeated for ten minutes.
"""

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import typer

from recipes.degrade import encoded
from speakscore.audio.decoding import decode
from speakscore.records import SAMPLE_RATE_HZ
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from tests.support.service import new_tenant, open_store, serving

LONG_S = 598


def _time_sentences(client: httpx.Client, headers: dict[str, str], count: int, title: str) -> list[dict]:
    """Send sentences one after another, print their times from upload to result, and return their scores."""
    times_s, scores = [], []
    for number in range(count):
        time.sleep(0.2 + 0.1 * (number % 5))  # so that they arrive at every stage of the long one's work
        began = time.monotonic()
        reply = client.post(
            "/v1/responses?wait=300",
            files={"audio": SAMPLE.read_bytes()},
            data={"text": SAMPLE_TEXT},
            headers=headers,
        )
        times_s.append(time.monotonic() - began)
        scores.append(reply.raise_for_status().json()["scores"])
    print(f"| {title} | {statistics.median(times_s):.1f} s | {max(times_s):.1f} s |", flush=True)
    return scores


def main(sentences: int = 15) -> None:
    long = encoded(np.resize(decode(SAMPLE.read_bytes()), LONG_S * SAMPLE_RATE_HZ))
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), "--asr-processes", "1") as service:
        client = service.client
        with closing(open_store(Path(folder) / "data", api_key=None)) as store:
            other = new_tenant(store, "other")
        print("| Waiting before it | Median | Slowest |")
        [expected] = _time_sentences(client, other, 1, "The models, being loaded")
        _time_sentences(client, other, sentences, "Nothing")
        for count, priority in ((12, "bulk"), (6, "live")):
            uploads = [
                client.post(
                    "/v1/responses", files={"audio": long}, data={"priority": priority}
                ).raise_for_status()
                for _ in range(count)
            ]
            scores = _time_sentences(
                client, other, sentences, f"{count} `{priority}` recordings of 10 minutes"
            )
            assert scores == [expected] * sentences, "a sentence's scores depend on what it interrupted"
            for upload in uploads:
                client.delete(f"/v1/responses/{upload.json()['id']}").raise_for_status()


if __name__ == "__main__":
    typer.run(main)
