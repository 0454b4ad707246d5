"""A client for the HTTP API. It imports nothing of the service beyond the shapes of results and reports."""

import json
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self, TypedDict, Unpack
from urllib.parse import quote

import httpx
from standardwebhooks import Webhook, WebhookVerificationError

from speakscore.client.retries import ApiError, Backoff, Unreachable
from speakscore.client.streaming import Streamer
from speakscore.errors import SpeakscoreError
from speakscore.report import Invitation, Report
from speakscore.result import Result

_TESTS = "/v1/tests"
_LONG_POLL_S = 30.0
_TIMEOUT = httpx.Timeout(_LONG_POLL_S + 30, connect=10)


class BadSignature(SpeakscoreError):
    """The callback was not signed with this secret, or is more than five minutes old."""


class Fields(TypedDict, total=False):
    text: str | None
    language: str | None
    prompt: str | None
    keywords: Sequence[str]
    topic: str | None
    samples: Sequence[str]
    answer_s: float | None
    item_id: str | None
    speaker: str | None
    group: str | None
    model: str | None
    priority: Literal["live", "bulk"]
    callback_url: str | None
    metadata: Mapping[str, Any] | None


class Filters(TypedDict, total=False):
    status: str | None
    speaker: str | None
    item_id: str | None
    needs_review: bool | None
    updated_since: datetime | None
    speaker_contains: str | None
    group: str | None
    flag: str | None
    created_since: datetime | None
    created_before: datetime | None


class Candidate(TypedDict, total=False):
    speaker: str | None
    group: str | None
    callback_url: str | None
    metadata: dict[str, Any]


class Totalling(Candidate, total=False):
    form: str | None
    weights: dict[str, float]
    pass_mark: float | None
    bands: dict[str, float]
    review_borderline: bool


def verify_callback(body: bytes, headers: Mapping[str, str], secret: str) -> Result | Report:
    """Verify a callback, and return its answer's result or its test's report.

    Pass the body exactly as it was received.
    """
    try:
        event = Webhook(secret).verify(body, dict(headers))
    except WebhookVerificationError as error:
        raise BadSignature(str(error)) from error
    return (Report if "type" in event else Result).model_validate(event)


def check_address(url: str) -> None:
    if not url.startswith(("http://", "https://")):
        raise SpeakscoreError(f"The service's address must start with http:// or https://, unlike {url!r}.")


class Client:
    """A thread-safe API client.

    Each call retries through restarts, rate limits and full backlogs for up to `patience_s`.
    """

    def __init__(self, url: str, key: str, *, patience_s: float = 60) -> None:
        check_address(url)
        self.patience_s = patience_s
        headers = {b"Authorization": f"Bearer {key.strip()}".encode()}
        try:
            self._http = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT)
        except httpx.InvalidURL as error:
            raise SpeakscoreError(f"{url!r} is not an address: {error}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def submit(
        self, audio: bytes | str | Path, *, idempotency_key: str | None = None, **fields: Unpack[Fields]
    ) -> Result:
        """Submit a recording or its path. Retries share an idempotency key, so they make no second answer."""
        form = {name: _form_value(name, value) for name, value in fields.items() if value is not None}
        response = self._request(
            "POST",
            "/v1/responses",
            data=form,
            files={"audio": ("audio", audio if isinstance(audio, bytes) else Path(audio).read_bytes())},
            headers={"Idempotency-Key": idempotency_key or uuid.uuid4().hex},
        )
        return Result.model_validate_json(response.content)

    def stream(
        self,
        pieces: Iterable[bytes],
        *,
        sample_rate: int | None = None,
        on_message: Callable[[dict[str, Any]], object] | None = None,
        idempotency_key: str | None = None,
        **fields: Unpack[Fields],
    ) -> Result:
        """Send an answer while it is recorded, and return its final result.

        `pieces` yields a file's bytes or, with `sample_rate`, raw 16-bit mono samples. It is read in another
        thread. `on_message` gets each of the server's messages, such as a `partial` transcript.
        """
        start = _query(fields) | ({"format": "pcm_s16le", "sample_rate": sample_rate} if sample_rate else {})
        headers = {
            "Authorization": self._http.headers["Authorization"],
            "Idempotency-Key": idempotency_key or uuid.uuid4().hex,
        }
        url = self._http.base_url.join("v1/responses/stream")
        return Streamer(url, headers, start, on_message).run(pieces, self.patience_s)

    def stream_token(self, **fields: Unpack[Fields]) -> str:
        """Make a short-lived token with which a browser streams one answer with these fields."""
        return self._request("POST", "/v1/stream-tokens", json=_query(fields)).json()["token"]

    def get(self, response_id: str, wait_s: float = 0) -> Result:
        response = self._request("GET", _path(response_id), params={"wait": min(wait_s, _LONG_POLL_S)})
        return Result.model_validate_json(response.content)

    def wait(self, response_id: str, timeout_s: float = float("inf")) -> Result:
        """Wait for the final result. Raises TimeoutError if there is none in time."""
        deadline = time.monotonic() + timeout_s
        while True:
            result = self.get(response_id, max(0, deadline - time.monotonic()))
            if result.status not in ("queued", "processing") and not result.rescoring:
                return result
            if time.monotonic() >= deadline:
                raise TimeoutError(f"The answer {response_id} has no final result after {timeout_s:g} s.")
            time.sleep(0.1)  # A service that is stopping replies at once.

    def results(self, **filters: Unpack[Filters]) -> Iterator[Result]:
        """Yield every matching result, following the list's pages."""
        return map(Result.model_validate, self._listed("/v1/responses", filters))

    def rate(
        self,
        response_id: str,
        rater: str,
        scores: Mapping[str, float],
        *,
        scales: Mapping[str, tuple[float, float]] | None = None,
        final: bool = False,
        revision: int | None = None,
        comment: str | None = None,
    ) -> Result:
        rating = {"rater": rater, "scores": dict(scores), "scales": dict(scales or {}), "final": final}
        noted = {"revision": revision, "comment": comment}
        response = self._request("POST", f"{_path(response_id)}/ratings", json=rating | _query(noted))
        return Result.model_validate_json(response.content)

    def remove_rating(self, response_id: str, rater: str, trait: str | None = None) -> Result:
        path = _path(rater, f"{_path(response_id)}/ratings")
        return Result.model_validate_json(
            self._request("DELETE", path, params=_query({"trait": trait})).content
        )

    def requeue(self, response_id: str) -> Result:
        return Result.model_validate_json(self._request("POST", f"{_path(response_id)}/requeue").content)

    def delete(self, response_id: str) -> None:
        self._request("DELETE", _path(response_id))

    def erase_speaker(self, speaker: str) -> None:
        self._request("DELETE", _path(speaker, "/v1/speakers"))

    def start_test(
        self, form: str, *, expires_in_s: int | None = None, **candidate: Unpack[Candidate]
    ) -> Invitation:
        """Start a test. If a reply is lost, the retry starts another, and the first expires unused."""
        given = _query({"form": form, "expires_in_s": expires_in_s, **candidate})
        return Invitation.model_validate_json(self._request("POST", _TESTS, json=given).content)

    def collect(self, response_ids: Sequence[str], **fields: Unpack[Totalling]) -> Report:
        """Make a test of submitted answers. Its status is `scoring` until they all have their results."""
        given = _query({"responses": list(response_ids), **fields})
        return Report.model_validate_json(self._request("POST", f"{_TESTS}/collect", json=given).content)

    def report(self, test_id: str, wait_s: float = 0) -> Report:
        """Return a test's report, after waiting up to `wait_s` while one of its answers is being scored."""
        deadline = time.monotonic() + wait_s
        while True:
            wait = min(max(0, deadline - time.monotonic()), _LONG_POLL_S)
            response = self._request("GET", _path(test_id, _TESTS), params={"wait": wait})
            report = Report.model_validate_json(response.content)
            if report.status != "scoring" or time.monotonic() >= deadline:
                return report
            time.sleep(0.1)

    def reports(
        self, *, form: str | None = None, speaker: str | None = None, provisional: bool | None = None
    ) -> Iterator[Report]:
        filters = {"form": form, "speaker": speaker, "provisional": provisional}
        return map(Report.model_validate, self._listed(_TESTS, filters))

    def printable_report(self, test_id: str) -> str:
        """Return an ended test's report as a page of HTML."""
        return self._request("GET", f"{_path(test_id, _TESTS)}/report.html").text

    def delete_test(self, test_id: str, *, keep_answers: bool = False) -> None:
        self._request("DELETE", _path(test_id, _TESTS), params={"keep_answers": keep_answers})

    def check_key(self) -> None:
        """Raise unless the service answers and knows the key, whatever its role."""
        self._request("GET", "/v1/me")

    def export(self, file: BinaryIO, **filters: Unpack[Filters]) -> None:
        """Write the results as CSV."""
        # The service reads every result before it sends the first byte.
        timeout = httpx.Timeout(None, connect=_TIMEOUT.connect)
        response = self._request("GET", "/v1/export", stream=True, params=_query(filters), timeout=timeout)
        try:
            file.writelines(response.iter_bytes())
        except httpx.TransportError as error:
            raise Unreachable(f"The export was cut short: {error}") from error
        finally:
            response.close()

    def _listed(self, path: str, filters: Mapping[str, object]) -> Iterator[Any]:
        query = _query(filters)
        while True:
            page = self._request("GET", path, params=query).json()
            yield from page["items"]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]

    def _request(self, method: str, path: str, *, stream: bool = False, **parts: Any) -> httpx.Response:
        backoff = Backoff(self.patience_s)
        while True:
            try:
                response = self._http.send(self._http.build_request(method, path, **parts), stream=stream)
                if response.is_success:
                    return response
                response.read()
            except httpx.TransportError as error:
                backoff.wait_or_raise(Unreachable(f"No reply from {self._http.base_url}: {error}"))
            else:
                retry_after = response.headers.get("retry-after", "")
                backoff.wait_or_raise(
                    _api_error(response), int(retry_after) if retry_after.isdecimal() else 0
                )


def _path(name: str, under: str = "/v1/responses") -> str:
    """Dots are escaped too, or a name such as `..` would be taken for part of the path."""
    return f"{under}/{quote(name, safe='').replace('.', '%2E')}"


def _form_value(name: str, value: Any) -> Any:
    return json.dumps(dict(value)) if name == "metadata" else value


def _query(filters: Mapping[str, object]) -> dict[str, Any]:
    present = {name: value for name, value in filters.items() if value is not None}
    return {
        name: value.isoformat() if isinstance(value, datetime) else value for name, value in present.items()
    }


def _api_error(response: httpx.Response) -> ApiError:
    if not response.headers.get("content-type", "").startswith("application/problem+json"):
        return ApiError(
            response.status_code, "not_speakscore", f"{response.url} did not reply as speakscore."
        )
    problem = response.json()
    return ApiError(response.status_code, problem["code"], problem["detail"])
