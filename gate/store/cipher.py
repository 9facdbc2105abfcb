"""Authenticated encryption under keys derived from the gate's secret."""

import os
import zlib

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

LEAST_SECRET_LENGTH = 32
NONCE_BYTES = 12


def derive(material: bytes, purpose: str, length: int = 32) -> bytes:
    return HKDF(SHA256(), length, salt=None, info=purpose.encode()).derive(material)


class Cipher:
    """A blob opens only under the gate and the name that it was sealed for."""

    def __init__(self, secret: str, gate: str) -> None:
        self._key = AESGCM(derive(secret.encode(), f"human-eval-gate state {gate}"))

    def seal(self, name: str, data: bytes) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._key.encrypt(nonce, zlib.compress(data, 3), name.encode())

    def open(self, name: str, sealed: bytes) -> bytes | None:
        """None if the secret is another, or the blob was changed."""
        nonce, body = sealed[:NONCE_BYTES], sealed[NONCE_BYTES:]
        try:
            return zlib.decompress(self._key.decrypt(nonce, body, name.encode()))
        except (InvalidTag, ValueError):
            return None
