"""What an answer's flags say that it matches. A rater gets it here, and nothing else of another answer."""

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from speakscore.audio.decoding import decode
from speakscore.audio.wav import as_wav
from speakscore.errors import Forbidden, NotFound
from speakscore.ingest import rater_view
from speakscore.ingest.dependencies import CallerDep, StoreDep
from speakscore.integrity import texts
from speakscore.integrity.texts import StoredText
from speakscore.records import SAMPLE_RATE_HZ
from speakscore.responses import queries as responses
from speakscore.result import Flag
from speakscore.tenants.keys import Caller

router = APIRouter(prefix="/v1/responses/{response_id}", tags=["integrity"])

_WAV = "audio/wav"


def _flags(conn: Connection, caller: Caller, response_id: str) -> list[Flag]:
    if rater_view.is_blind(conn, caller, response_id):
        raise Forbidden("This answer is to be rated without the machine's findings.")
    return responses.result(conn, caller.tenant, response_id).flags


@router.get("/matching-audio", response_class=Response, responses={200: {"content": {_WAV: {}}}})
def get_matching_audio(store: StoreDep, caller: CallerDep, response_id: str) -> Response:
    """Get the part of another answer's recording that a flag of this answer names."""
    with store.read() as conn:
        flag = next((flag for flag in _flags(conn, caller, response_id) if flag.other_id), None)
        if flag is None or flag.other_id is None:
            raise NotFound("No flag of this answer names another answer.")
        try:
            other = responses.get(conn, caller.tenant, flag.other_id)
        except NotFound:
            raise NotFound("The other answer has been erased.") from None
    start, end = (round((time_s or 0) * SAMPLE_RATE_HZ) for time_s in (flag.other_start_s, flag.other_end_s))
    audio = as_wav(decode(store.blobs.get(other.audio_key))[start:end])
    return Response(audio, media_type=_WAV, headers={"Cache-Control": "no-store"})


@router.get("/matching-text")
def get_matching_text(store: StoreDep, caller: CallerDep, response_id: str) -> StoredText:
    """Get the listed text that a flag of this answer names, as it is now."""
    with store.read() as conn:
        named = [flag.listed_text for flag in _flags(conn, caller, response_id) if flag.listed_text]
        if not named:
            raise NotFound("No flag of this answer names a listed text.")
        return texts.get(conn, caller.tenant, named[0])
