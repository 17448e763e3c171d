"""AES-256-GCM, with a key of its own for each purpose, all derived from the payload key.

The payload key may be several, with spaces between them. The first encrypts, and any decrypts.
"""

import os
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_NONCE_BYTES = 12


def key_ids(secrets: str) -> list[str]:
    """They tell keys apart without giving them away."""
    return [_derive(secret, b"turnkeeper key id")[:8].hex() for secret in secrets.split()]


class Seal:
    def __init__(self, secrets: str, purpose: bytes) -> None:
        self._ciphers = [AESGCM(_derive(secret, purpose)) for secret in secrets.split()]

    def close(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._ciphers[0].encrypt(nonce, plain, None)

    def open(self, sealed: bytes) -> bytes:
        for cipher in self._ciphers:
            with suppress(InvalidTag):
                return cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        raise ValueError("This is damaged, or was encrypted with another TURNKEEPER_PAYLOAD_KEY")


def _derive(secret: str, purpose: bytes) -> bytes:
    return HKDF(SHA256(), length=32, salt=None, info=purpose).derive(secret.encode())
