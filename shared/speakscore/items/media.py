"""A prompt's sound or picture, in a form that every browser plays or shows."""

import hashlib
import io
from dataclasses import dataclass

from PIL import Image

from speakscore.audio import decoding
from speakscore.audio.wav import as_wav
from speakscore.items.checks import ItemError
from speakscore.records import SAMPLE_RATE_HZ

MAX_PICTURE_BYTES = 5 * 2**20
MAX_AUDIO_S = 300
_PICTURE_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "WEBP": "image/webp", "GIF": "image/gif"}
MEDIA_TYPES = ("audio/wav", *_PICTURE_TYPES.values())


@dataclass(frozen=True)
class Media:
    data: bytes
    media_type: str

    @property
    def id(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def read_media(data: bytes) -> Media:
    """Identify and check a picture or sound by its content. SVG is refused, since it can hold scripts."""
    try:
        picture = Image.open(io.BytesIO(data), formats=list(_PICTURE_TYPES))
    except Image.UnidentifiedImageError:
        return _sound(data)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise ItemError(f"The picture cannot be used: {error}") from error
    if len(data) > MAX_PICTURE_BYTES:
        raise ItemError(f"The picture is larger than {MAX_PICTURE_BYTES // 2**20} MB.")
    try:
        picture.load()
    except (OSError, SyntaxError, ValueError) as error:
        raise ItemError(f"The picture is damaged: {error}") from error
    # A phone's photograph with a depth map is a JPEG that Pillow calls MPO.
    return Media(data, _PICTURE_TYPES.get(picture.format or "", "image/jpeg"))


def _sound(data: bytes) -> Media:
    """Convert a sound to WAV, which also drops any tags that could give an answer away."""
    try:
        samples = decoding.decode(data)
    except decoding.AudioError as error:
        raise ItemError(f"{error} It is not a PNG, JPEG, WebP or GIF picture either.") from error
    if len(samples) > MAX_AUDIO_S * SAMPLE_RATE_HZ:
        raise ItemError(f"A prompt's audio may last {MAX_AUDIO_S // 60} minutes at most.")
    return Media(as_wav(samples), "audio/wav")
