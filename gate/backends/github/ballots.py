"""Opens the ballots that ballot.js seals: ECDH on P-256, HKDF-SHA-256 and AES-256-GCM.

A ballot is `gate-ballot:ROUND:RATER:DATA:end`. DATA is the Base64 of a one-time public key, a
nonce and the ciphertext. The round and the rater are authenticated along with it.
"""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Annotated

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from pydantic import BaseModel, Field

from gate.store.cipher import NONCE_BYTES, derive

PREFIX = "gate-ballot:"
_BALLOT = re.compile(rf"{PREFIX}([\w-]{{1,40}}):([\w-]{{1,100}}):([A-Za-z0-9+/=\s]+):end", re.ASCII)
_POINT_BYTES = 65
_P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


class Answer(BaseModel):
    task: Annotated[str, Field(pattern=r"^[a-z0-9]{1,40}$")]
    answers: dict[str, str] = Field(default_factory=dict)
    note: str = ""
    skipped: bool = False
    unclear: bool = False
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None


class _Contents(BaseModel):
    answers: Annotated[list[Answer], Field(min_length=1)]


@dataclass(frozen=True, slots=True)
class Ballot:
    round: str
    rater: str
    data: str


def own_words(comment: str) -> str:
    """The comment without what it quotes."""
    return re.sub(r"(?m)^ *>.*$", "", comment)


def ballots_in(comment: str) -> list[Ballot] | None:
    """None if the comment is about something else; empty if its ballot is damaged."""
    text = own_words(comment)
    if PREFIX not in text:
        return None
    return [Ballot(*parts) for parts in _BALLOT.findall(text)]


class BallotBox:
    """A round's key pair. Every run derives the same one from the secret."""

    def __init__(self, secret: str, gate: str, round: str) -> None:
        # Eight spare bytes make the bias of the remainder negligible (FIPS 186-5, A.2.1).
        bits = derive(secret.encode(), f"human-eval-gate ballots {round} {gate}", 40)
        number = int.from_bytes(bits) % (_P256_ORDER - 1) + 1
        self._key = ec.derive_private_key(number, ec.SECP256R1())

    @property
    def public_key(self) -> str:
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return b64encode(point).decode()

    def open(self, ballot: Ballot) -> list[Answer] | None:
        """None if any part of the ballot was changed."""
        try:
            data = b64decode(ballot.data)
            point, rest = data[:_POINT_BYTES], data[_POINT_BYTES:]
            sender = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
            key = derive(self._key.exchange(ec.ECDH(), sender) + point, "human-eval-gate ballot")
            binding = f"{ballot.round}:{ballot.rater}".encode()
            plain = AESGCM(key).decrypt(rest[:NONCE_BYTES], rest[NONCE_BYTES:], binding)
            return _Contents.model_validate_json(plain).answers
        except (InvalidTag, ValueError):
            return None
