"""Encrypts an answer under the hash of its whole request, the key and the body included, which is stored nowhere.

So the database holds nothing of a request and nothing readable of its answer, and only the same request opens it.
"""

import hashlib
from typing import NamedTuple

import orjson

from peerlode_core.sealing import seal, unseal


class Kept(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class Fingerprint:
    """Of a request whose body arrives in pieces. A form's boundary, which is new at each sending, is left out."""

    def __init__(self, *head: str, boundary: bytes = b"") -> None:
        self._hash, self._boundary, self._rest = hashlib.sha256(orjson.dumps(head)), boundary, b""

    def add(self, piece: bytes) -> None:
        if self._boundary:  # the last bytes wait, since they may be the start of a boundary
            *parts, last = (self._rest + piece).split(self._boundary)
            cut = max(len(last) - len(self._boundary), 0)
            piece, self._rest = b"\0".join([*parts, last[:cut]]), last[cut:]
        self._hash.update(piece)

    def seal(self, answer: Kept) -> bytes:
        return seal(self._key(), orjson.dumps(answer[:2]) + b"\n" + answer.body)

    def open(self, sealed: bytes) -> Kept | None:
        """None if it answered another request."""
        from cryptography.exceptions import InvalidTag

        try:
            head, _, body = unseal(self._key(), sealed).partition(b"\n")
        except InvalidTag:
            return None
        status, headers = orjson.loads(head)
        return Kept(status, headers, body)

    def _key(self) -> bytes:
        whole = self._hash.copy()
        whole.update(self._rest)
        return whole.digest()
