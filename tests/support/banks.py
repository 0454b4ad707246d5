"""A small bank, and a test to take on it without speech models."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from fastapi.testclient import TestClient
from playwright.sync_api import Page, expect
from sqlalchemy import update

from speakscore.db.columns import now
from speakscore.items.media import read_media
from speakscore.responses.store import Store
from speakscore.result import Assessment
from speakscore.sittings.tables import sitting_turns, sittings
from tests.support.stored import finish, wav

ANSWERS = Path(__file__).parent / "answers"  # synthesised by Piper, in its public-domain LJSpeech voice

READING = {"kind": "reading", "text": "The boats leave at noon."}
CHOICE = {
    "kind": "multiple_choice",
    "prompt": "You are thirsty. What do you say?",
    "options": ["Could I have a glass of water?", "Please close the window.", "The library opens at nine."],
    "correct": "Could I have a glass of water?",
}
BLANK = {"kind": "blank_filling", "text": "The day after Friday is ___.", "accepted": ["Saturday"]}
SENTENCE = {
    "kind": "sentence_generation",
    "required_words": ["umbrella", "rain", "bus stop"],
    "samples": ["I got wet in the rain because I had left my umbrella at home."],
}
OPEN = {
    "kind": "open_answer",
    "prompt": "What do you like to do at the weekend?",
    "keywords": ["family", "cook", "football", "cinema"],
}
KINDS = {"reading": READING, "choice": CHOICE, "blank": BLANK, "sentence": SENTENCE, "open": OPEN}

PATIENCE_MS = 60_000

_seeds = count(1)


def ok(reply, status: int = 200):
    assert reply.status_code == status, reply.text
    return reply.json() if reply.content else None


def refused(reply, status: int = 422) -> str:
    return ok(reply, status)["detail"]


def put_items(api, items: dict[str, dict]) -> None:
    for item_id, item in items.items():
        ok(api.put(f"/v1/items/{item_id}", json=item))


def graded_pool(size: int) -> dict[str, dict]:
    """From the easiest, `r00`, to the hardest."""
    middles = [4 * index / (size - 1) - 2 for index in range(size)]
    parameters = {"discrimination": 2, "calibrated": True}
    return {
        f"r{index:02}": READING | parameters | {"thresholds": [middle - 0.3, middle, middle + 0.3]}
        for index, middle in enumerate(middles)
    }


@dataclass
class Taker:
    """Takes one test through the API. `finish` stands in for the workers."""

    api: TestClient
    store: Store
    id: str
    link: str

    @classmethod
    def start(cls, api, store: Store, form: dict, **fields) -> "Taker":
        ok(api.put("/v1/forms/form", json=form))
        invitation = ok(api.post("/v1/tests", json={"form": "form"} | fields), 201)
        return cls(api, store, invitation["id"], invitation["link"])

    @property
    def token(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.link.partition('#')[2]}"}

    @property
    def report(self) -> dict:
        return ok(self.api.get(f"/v1/tests/{self.id}"))

    def next(self) -> dict:
        return ok(self.api.post(f"/v1/tests/{self.id}/next"))

    def send(self, turn: int, audio: bytes | None = None):
        files = {"audio": audio or wav(next(_seeds))}
        return self.api.post(f"/v1/tests/{self.id}/answers", data={"turn": turn}, files=files)

    def step(self) -> dict:
        """As the candidate's page gets it."""
        return ok(self.api.get("/take/api/step", headers=self.token))

    def upload(self, turn: int, audio: bytes, state: str = "ended", recorder: str = "one", **fields):
        """Send a piece of an answer, as the candidate's page does without its socket."""
        query = {"recorder": recorder, "offset": 0, "state": state} | fields
        return self.api.post(
            f"/take/api/answers/{turn}/audio", params=query, content=audio, headers=self.token
        )

    def pass_time(self, seconds: float) -> None:
        """Move the running clocks of the test's turns on."""
        row = sitting_turns.c
        running = update(sitting_turns).where(row.sitting_id == self.id, row.running_since.is_not(None))
        with self.store.write() as conn:
            conn.execute(running.values(counted_s=row.counted_s + seconds))

    def expire(self) -> None:
        with self.store.write() as conn:
            conn.execute(update(sittings).where(sittings.c.id == self.id).values(expires_at=now()))

    def recording(self, turn: int) -> bytes:
        return self.api.get(f"/v1/responses/{self.report['turns'][turn - 1]['response_id']}/audio").content

    def answer(self, *assessments: Assessment) -> dict:
        """One turn for each. Returns the report."""
        for assessment in assessments:
            ok(self.send(self.next()["question"]["turn"]), 202)
            finish(self.store, assessment)
        return self.report


def microphone_file(folder: Path) -> Path:
    """The word Saturday, as a WAV file that Chromium plays over and over into its microphone."""
    path = folder / "microphone.wav"
    path.write_bytes(read_media((ANSWERS / "saturday.opus").read_bytes()).data)
    return path


def press(page: Page, label: str) -> None:
    """Press a button by keyboard alone, so it must have the focus already."""
    button = page.get_by_role("button", name=label, exact=True)
    expect(button).to_be_enabled(timeout=PATIENCE_MS)
    expect(button).to_be_focused()
    page.keyboard.press("Enter")


def pass_microphone_check(page: Page, go_on: str = "Start the test") -> None:
    press(page, "Check the microphone")
    press(page, go_on)
