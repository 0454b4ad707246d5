"""The test platform of a chaos run: it sends answers, receives callbacks, and audits both."""

import io
import random
import threading
import time
import wave
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import numpy as np

from recipes.degrade import encoded
from speakscore.audio.decoding import decode
from speakscore.client import BadSignature, Client, verify_callback
from speakscore.result import Result
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from tests.support.receiver import Received, Receiver
from tests.support.servers import eventually

IN_FLIGHT = 12  # answers that are sent and still without a callback
REFUSED_SHARE = 0.03
_CLIP_S, _CLIP_WORDS = 2.3, 5
_TEXTS = (None, " ".join(SAMPLE_TEXT.split()[:_CLIP_WORDS]))


def clip() -> bytes:
    """The sample up to its first pause, so that a thousand answers are cheap."""
    with wave.open(str(SAMPLE)) as whole, wave.open(buffer := io.BytesIO(), "wb") as part:
        part.setparams(whole.getparams())
        part.writeframes(whole.readframes(int(_CLIP_S * whole.getframerate())))
    return buffer.getvalue()


def long_answer() -> bytes:
    """The sample four times, as a browser would record it: a window closes before the end."""
    return encoded(np.tile(np.pad(decode(SAMPLE.read_bytes()), 8000), 4), "ogg", "libopus", bit_rate=32_000)


class HeldStream:
    """A streamed answer whose last tenth is held back, so that a fault strikes in the middle of it."""

    def __init__(self, audio: bytes, over_s: float) -> None:
        self._audio, self._over_s = audio, over_s
        self._held_from = len(audio) * 9 // 10
        self._acknowledged = 0
        self.lost_bytes = 0
        self.reached_hold, self.released = threading.Event(), threading.Event()

    def pieces(self) -> Iterator[bytes]:
        for piece in np.array_split(np.frombuffer(self._audio[: self._held_from], np.uint8), 10):
            time.sleep(self._over_s / 10)
            yield piece.tobytes()
        self.released.wait()
        yield self._audio[self._held_from :]

    def note(self, message: dict) -> None:
        if message["type"] == "accepted" and not message["ended"]:
            self.lost_bytes += max(0, self._acknowledged - message["bytes"])
        elif message["type"] == "stored":
            self._acknowledged = message["bytes"]
            if self._acknowledged >= self._held_from:
                self.reached_hold.set()


class Traffic:
    def __init__(self, url: str, key: str, secret: str, seed: int, patience_s: float) -> None:
        self._client = Client(url, key, patience_s=patience_s)
        self._secret = secret
        self._patience_s = patience_s
        self._rng = random.Random(seed)
        self._clip, self._long_answer = clip(), long_answer()
        self._receiver = Receiver(self._receive)
        self._senders = ThreadPoolExecutor(3)
        self._streamer = ThreadPoolExecutor(1)
        self._room = threading.Semaphore(IN_FLIGHT)
        self._lock = threading.Lock()
        self._uploads: list[Future[str]] = []
        self._sent_as: list[tuple[bytes, str | None]] = []  # each answer's audio and text
        self._streams: dict[int, HeldStream] = {}
        self._taken: dict[int, list[tuple[str, Result]]] = defaultdict(list)
        self._bad_signatures = 0

    def __enter__(self) -> Self:
        self._receiver.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._senders.shutdown(wait=False, cancel_futures=True)
        self._streamer.shutdown(wait=False)
        self.release_stream()
        self._room.release(IN_FLIGHT)
        self._client.close()
        self._receiver.__exit__()

    @property
    def sent(self) -> int:
        return sum(upload.done() for upload in self._uploads)

    @property
    def callbacks(self) -> int:
        return sum(map(len, self._taken.values()))

    def _describe_next(self, long: bool) -> int:
        number = len(self._sent_as)
        self._sent_as.append(
            (self._long_answer, None) if long else (self._clip, _TEXTS[number % len(_TEXTS)])
        )
        return number

    def allow(self, count: int, long: bool = False) -> None:
        for _ in range(count):
            self._uploads.append(self._senders.submit(self._send, self._describe_next(long)))

    def hold_stream(self, long: bool) -> None:
        """Stream most of an answer, and wait until that is acknowledged. A long one gets early jobs."""
        number = self._describe_next(long)
        stream = self._streams[number] = HeldStream(self._sent_as[number][0], 3.0 if long else 0.0)
        self._uploads.append(sending := self._streamer.submit(self._send, number))
        eventually(lambda: stream.reached_hold.is_set() or sending.done(), self._patience_s, 0.01)

    def release_stream(self) -> None:
        for stream in self._streams.values():
            stream.released.set()

    def wait_until_sent(self) -> None:
        for number, upload in enumerate(self._uploads):
            if number not in self._streams or self._streams[number].released.is_set():
                upload.result(self._patience_s)

    def wait_for_callbacks(self) -> None:
        self.wait_until_sent()
        eventually(lambda: len(self._taken) == len(self._uploads), self._patience_s)

    def _send(self, number: int) -> str:
        self._room.acquire()
        audio, text = self._sent_as[number]
        fields = {"text": text, "metadata": {"number": number}, "callback_url": self._receiver.url}
        if stream := self._streams.get(number):
            return self._client.stream(stream.pieces(), on_message=stream.note, **fields).id
        return self._client.submit(audio, **fields).id

    def _receive(self, request: Received) -> tuple[int, dict[str, str]]:
        """Like a real receiver, it takes a moment and sometimes fails."""
        try:
            result = verify_callback(request.body, request.headers, self._secret)
        except BadSignature:
            self._bad_signatures += 1
            return 401, {}
        time.sleep(self._rng.uniform(0, 0.3))
        if self._rng.random() < REFUSED_SHARE:
            return 500, {}
        with self._lock:
            if result.metadata["number"] not in self._taken:
                self._room.release()
            self._taken[result.metadata["number"]].append((request.headers["webhook-id"], result))
        return 204, {}

    def audit(self) -> list[str]:
        """What is wrong, if anything. The same recording and text must get the same scores throughout."""
        stored = {result.id: result for result in self._client.results()}
        problems = [f"{self._bad_signatures} callbacks had a bad signature."] if self._bad_signatures else []
        if len(stored) != len(self._uploads):
            problems.append(f"{len(self._uploads)} answers were accepted, but {len(stored)} are stored.")
        for number, upload in enumerate(self._uploads):
            result, taken = stored.get(upload.result()), self._taken[number]
            first = stored.get(self._uploads[self._sent_as.index(self._sent_as[number])].result())
            if result is None:
                problem = "is lost"
            elif number in self._streams and self._streams[number].lost_bytes:
                problem = "lost audio that had been acknowledged"
            elif any(flag.code == "interrupted" for flag in result.flags):
                problem = "was ended by the server"
            elif (result.status, result.revision) != ("scored", 1):
                problem = f"is {result.status} at revision {result.revision}: {result.reason}"
            elif first and (result.scores, result.transcript) != (first.scores, first.transcript):
                problem = "has other scores or words than the same recording had before"
            elif len({event_id for event_id, _ in taken}) != 1:
                problem = "had more than one event"
            elif any(carried != result for _, carried in taken):
                problem = "had a callback that differs from its result"
            else:
                continue
            problems.append(f"The answer {upload.result()} {problem}.")
        return problems
