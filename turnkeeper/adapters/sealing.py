"""AES-256-GCM, with a key of its own for each purpose, all derived from the payload key."""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_NONCE_BYTES = 12


def key_id(secret: str) -> str:
    """Tells keys apart without giving them away."""
    return _derive(secret, b"turnkeeper key id")[:8].hex()


class Seal:
    def __init__(self, secret: str, purpose: bytes) -> None:
        self._cipher = AESGCM(_derive(secret, purpose))

    def close(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        except InvalidTag as error:
            raise ValueError("This was damaged, or encrypted with another key") from error


def _derive(secret: str, purpose: bytes) -> bytes:
    return HKDF(SHA256(), length=32, salt=None, info=purpose).derive(secret.encode())
