"""A test's report as one HTML page for the candidate. It names no flag and no answer key."""

import base64
import hashlib
from contextlib import suppress
from pathlib import Path

from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from speakscore.errors import Conflict, NotFound
from speakscore.ingest.printable.feedback import feedback
from speakscore.responses import queries as responses
from speakscore.responses.store import Store
from speakscore.sittings.queries import Sitting

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "report.css").read_text("utf-8")
# A page that opens the report as a blob passes its policy on, so that policy must have this too.
STYLE_POLICY = (
    f"style-src 'self' 'sha256-{base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"
)
_HEADERS = {"Content-Security-Policy": f"default-src 'none'; {STYLE_POLICY}", "Cache-Control": "no-store"}
_TEMPLATES = Environment(loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined)


def printable_report(store: Store, sitting: Sitting) -> HTMLResponse:
    if not sitting.stop_reason:
        raise Conflict("The test has not ended, so it has no report to print yet.")
    answers = {}
    with store.read() as conn:
        for number, turn in enumerate(sitting.progress.latest.values(), 1):
            if turn.response_id:
                with suppress(NotFound):  # erased this instant
                    answers[number] = responses.result(conn, sitting.tenant, turn.response_id)
    page = _TEMPLATES.get_template("report.html").render(
        style=_STYLE,
        taken_at=min((turn.shown_at for turn in sitting.turns), default=sitting.created_at),
        form=sitting.form.form,
        report=sitting.report,
        feedback=feedback(answers),
    )
    return HTMLResponse(page, headers=_HEADERS)
