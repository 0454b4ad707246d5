"""Errors whose message is written for the user. A refusal has the HTTP status that it stands for."""


class SpeakscoreError(Exception):
    """The command line prints the message and exits 1; the API maps it to a problem document."""


class Refusal(SpeakscoreError):
    status = 422
    code = "invalid"
    retry_after_s: int | None = None


class Unauthorised(Refusal):
    status, code = 401, "unauthorised"


class Forbidden(Refusal):
    status, code = 403, "forbidden"


class NotFound(Refusal):
    status, code = 404, "not_found"


class Conflict(Refusal):
    status, code = 409, "conflict"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class KeyReused(Refusal):
    code = "idempotency_key_reused"


class UnknownModel(Refusal):
    code = "unknown_model"


class RateLimited(Refusal):
    status, code, retry_after_s = 429, "rate_limited", 1


class Busy(Refusal):
    status, code, retry_after_s = 503, "backlog_full", 30


class Unavailable(Refusal):
    """The database or the audio store is temporarily unusable, through no fault of the answer."""

    status, code, retry_after_s = 503, "unavailable", 5


class WrongStore(Unavailable):
    """The audio store works, but is not the one that goes with the database."""


class DiskFull(Unavailable):
    status, code, retry_after_s = 507, "disk_full", 60
