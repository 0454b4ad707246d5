"""Records to bytes and back, in a form that runs no code on loading."""

from typing import Any, TypeVar

import msgspec
import numpy as np

Record = TypeVar("Record")


def _encode_array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, value.tobytes()]
    raise NotImplementedError(f"cannot pack a {type(value).__name__}")


def _decode_array(_: type, value: Any) -> np.ndarray:
    dtype, shape, data = value
    return np.frombuffer(data, dtype).reshape(shape)


def pack(record: object) -> bytes:
    return msgspec.msgpack.encode(record, enc_hook=_encode_array)


def unpack(kind: type[Record], data: bytes) -> Record:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_decode_array)
